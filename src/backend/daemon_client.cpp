#include "backend/daemon_client.h"

#include <algorithm>
#include <thread>

#include "backend/daemon_start.h"
#include "backend/job_stream.h"
#include "backend/shared_daemon.h"
#include "os/poller.h"
#include "os/process.h"
#include "os/socket.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

// A call that brings the daemon down every time must not go on doing so.
constexpr int most_quick_losses = 5;
constexpr Seconds quick_loss{10};

bool is_safe_to_repeat(const protocol::Call& call) {
  const auto* act = std::get_if<protocol::Act>(&call.body);
  const bool requeues =
      act != nullptr && (act->action == JobAction::Requeue || act->action == JobAction::RequeueHeld);
  return !requeues && !std::holds_alternative<protocol::Signal>(call.body);
}

// Nothing if the daemon went away first. A visitor takes a listing's records, which are then not in the
// reply.
std::optional<protocol::Reply> converse(const os::Fd& connection, std::string_view call,
                                        const JobVisitor& visitor = {}) {
  os::send_some(connection, call);
  std::string received;
  auto end = std::string::npos;
  while (end == std::string::npos) {
    const auto searched = received.size();
    if (!os::read_some(connection.get(), received)) return std::nullopt;
    end = received.find('\n', searched);
  }
  auto reply = protocol::decode_reply(std::string_view(received).substr(0, end));
  if (std::holds_alternative<std::vector<JobRecord>>(reply)) {
    if (!visitor) return protocol::read_job_stream(connection.get(), received.substr(end + 1));
    if (!protocol::visit_job_stream(connection.get(), received.substr(end + 1), visitor)) return std::nullopt;
  }
  if (const auto* refusal = std::get_if<protocol::Refusal>(&reply); refusal && !refusal->busy) {
    if (refusal->misfit) throw MisfitError(*refusal->misfit);
    if (refusal->denied) throw PermissionError(refusal->message);
    throw Error(refusal->message);
  }
  return reply;
}

// Pauses before a call that was turned away is made again: longer each time, and for good only for a wait.
void back_off(const protocol::Refusal& refusal, const protocol::Call& call, int earlier_refusals) {
  constexpr int told_at = 7;
  constexpr int given_up_at = 30;
  if (earlier_refusals >= given_up_at && !std::holds_alternative<protocol::Wait>(call.body))
    fail("{}; try again when some of your other commands have ended", refusal.message);
  if (earlier_refusals == told_at)
    tell("gpuq", "notice", refusal.message + "; trying again every few seconds");
  std::this_thread::sleep_for(Milliseconds(20) * (1 << std::min(earlier_refusals, 8)));
}

}  // namespace

protocol::Reply DaemonClient::insist(const protocol::Call& call, const JobVisitor& visitor) const {
  const auto line = protocol::encode_call(call);
  bool stopped = false;
  int refusals = 0;
  for (int losses = 0; losses < most_quick_losses;) {
    const auto connection = stopped ? await_restart() : connect_or_start_daemon(instance_);
    const auto began = os::SteadyClock::now();
    auto reply = converse(connection, line, visitor);
    stopped = reply && std::holds_alternative<protocol::Stopping>(*reply);
    if (const auto* busy = reply ? std::get_if<protocol::Refusal>(&*reply) : nullptr) {
      back_off(*busy, call, refusals++);
      continue;
    }
    if (reply && !stopped) return std::move(*reply);
    if (!reply && !is_safe_to_repeat(call)) {
      fail(
          "the daemon ended before it replied, so this may or may not have been done; "
          "look before you try again");
    }
    // A wait of days should not fail because the lab's daemon took a minute to come back.
    stopped |= instance_.is_shared && std::holds_alternative<protocol::Wait>(call.body);
    losses = stopped || os::SteadyClock::now() - began > quick_loss ? 0 : losses + 1;
  }
  fail("the daemon keeps ending before it replies; see {}", instance_.log().native());
}

os::Fd DaemonClient::await_restart() const {
  tell("gpuq", "notice",
       fmt::format("the daemon was stopped; waiting until {} starts it",
                   instance_.is_shared ? "an administrator" : "another command"));
  while (std::filesystem::exists(instance_.state)) {
    if (auto connection = connect_to_daemon(instance_)) return connection;
    std::this_thread::sleep_for(Milliseconds(200));
  }
  fail("the queue's folder {} was removed", instance_.state.native());
}

std::optional<protocol::DaemonStatus> DaemonClient::call_if_running(const protocol::Call& call) const {
  for (int refusals = 0;; ++refusals) {
    const auto connection = connect_to_daemon(instance_);
    const auto reply = connection ? converse(connection, protocol::encode_call(call)) : std::nullopt;
    if (!reply || std::holds_alternative<protocol::Stopping>(*reply)) return std::nullopt;
    if (const auto* status = std::get_if<protocol::DaemonStatus>(&*reply)) return *status;
    back_off(std::get<protocol::Refusal>(*reply), call, refusals);
  }
}

std::optional<protocol::DaemonStatus> DaemonClient::status() const {
  return call_if_running({protocol::Status{}});
}

std::optional<protocol::DaemonStatus> DaemonClient::stop() const {
  auto last = call_if_running({protocol::Stop{}});
  if (const auto daemon = last ? os::find_process(last->pid) : std::nullopt) {
    while (os::is_alive(daemon->id)) std::this_thread::sleep_for(Milliseconds(2));
  }
  return last;
}

}  // namespace gpuq
