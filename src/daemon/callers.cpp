#include "daemon/callers.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "daemon/log.h"
#include "os/spawn.h"

namespace gpuq::daemon {
namespace {

constexpr Seconds shelf_life_of_names{60};

// After that a caller goes on under the name that it last had, or else under its number.
constexpr Seconds patience_for_first_name{20};
constexpr Seconds patience_for_fresh_name{1};

}  // namespace

Callers::Callers(const Instance& instance, const Settings& settings)
    : is_shared_(instance.is_shared), settings_(settings) {}

std::optional<Caller> Callers::identify(const os::Peer& peer) {
  if (!is_shared_ || peer.uid == 0) return Caller{peer, own_name_, true};
  auto& user = users_[peer.uid];
  if (!user.answer && os::SteadyClock::now() >= user.stale_at) ask_about(peer.uid, user);
  if (user.awaited_until) return std::nullopt;
  if (user.names.empty()) return Caller{peer, std::to_string(peer.uid)};
  return Caller{peer, user.names.front(),
                std::ranges::find_first_of(user.names, settings_.admins) != user.names.end()};
}

void Callers::watch(os::Poller& poller) {
  for (auto& entry : users_) {
    auto& user = entry.second;
    if (user.answer) poller.on_readable(user.answer.get(), [&user] { read_answer(user); });
    poller.wake_by(user.awaited_until);
    if (user.awaited_until && *user.awaited_until <= os::SteadyClock::now()) {
      log(fmt::format("the name service is slow to say who user {} is", entry.first));
      user.awaited_until.reset();
    }
  }
}

void Callers::ask_about(uid_t uid, User& user) {
  try {
    auto pipe = os::make_pipe();
    os::spawn({.program = os::this_program,
               .arguments = {"gpuq", "names-of", std::to_string(uid)},
               .descriptors = {{STDOUT_FILENO, pipe.write.get()}, {STDERR_FILENO, STDERR_FILENO}}});
    user.answer = std::move(pipe.read);
    user.awaited_until =
        os::SteadyClock::now() + (user.names.empty() ? patience_for_first_name : patience_for_fresh_name);
  } catch (const Error& error) {
    log(fmt::format("cannot find out who user {} is: {}", uid, error.what()));
  }
}

void Callers::read_answer(User& user) {
  if (os::read_some(user.answer.get(), user.received)) return;
  // An outage looks like an account that has gone. The user keeps the name, but no group.
  const auto lines = split(trim(user.received), '\n');
  if (user.received.ends_with('\n')) {
    user.names.assign(lines.begin(), lines.end());
  } else if (!user.names.empty()) {
    user.names.resize(1);
  }
  user = {.names = std::move(user.names), .stale_at = os::SteadyClock::now() + shelf_life_of_names};
}

}  // namespace gpuq::daemon
