#include "backend/daemon_client.h"

#include <thread>

#include "backend/daemon_start.h"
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

// Nothing if the daemon went away first.
std::optional<protocol::Reply> converse(const os::Fd& connection, std::string_view call) {
  os::send_some(connection, call);
  std::string line;
  while (!line.ends_with('\n')) {
    if (!os::read_some(connection.get(), line)) return std::nullopt;
  }
  auto reply = protocol::decode_reply(line);
  if (const auto* refusal = std::get_if<protocol::Refusal>(&reply)) {
    if (refusal->misfit) throw MisfitError(*refusal->misfit);
    if (refusal->denied) throw PermissionError(refusal->message);
    throw Error(refusal->message);
  }
  return reply;
}

}  // namespace

protocol::Reply DaemonClient::insist(const protocol::Call& call) const {
  const auto line = protocol::encode_call(call);
  bool stopped = false;
  for (int losses = 0; losses < most_quick_losses;) {
    const auto connection = stopped ? await_restart() : connect_or_start_daemon(instance_);
    const auto began = os::SteadyClock::now();
    auto reply = converse(connection, line);
    stopped = reply && std::holds_alternative<protocol::Stopping>(*reply);
    if (reply && !stopped) return std::move(*reply);
    if (!reply && !is_safe_to_repeat(call)) {
      fail(
          "the daemon ended before it replied, so this may or may not have been done; look before you try "
          "again");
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
  const auto connection = connect_to_daemon(instance_);
  const auto reply = connection ? converse(connection, protocol::encode_call(call)) : std::nullopt;
  if (!reply || std::holds_alternative<protocol::Stopping>(*reply)) return std::nullopt;
  return std::get<protocol::DaemonStatus>(*reply);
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
