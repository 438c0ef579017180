#include "daemon/clients.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "syntax/amounts.h"

namespace gpuq::daemon {
namespace {

constexpr std::int64_t most_connections_per_user = 256;
constexpr std::int64_t most_listings_per_user = 8;
constexpr Bytes most_bytes_per_user = protocol::max_call_size + 8 * mebibyte;
constexpr int most_accepted_at_once = 32;

// A working command is seldom silent for longer.
constexpr Seconds stalled_after{1};

protocol::Refusal over_share(std::int64_t most, std::string_view what) {
  const auto limit = what.empty() ? format_size(most) + " of messages" : fmt::format("{} {}", most, what);
  return {.message = fmt::format("you are at the daemon's limit of {} for one user", limit), .busy = true};
}

}  // namespace

// The other half of the descriptors is for the jobs.
Clients::Clients(const Path& socket, os::Audience audience)
    : listener_(os::listen_at(socket, audience)),
      audience_(audience),
      most_connections_(sysconf(_SC_OPEN_MAX) / 2),
      most_per_user_(std::min(most_connections_per_user, most_connections_ / 4)) {}

void Clients::watch(os::Poller& poller) {
  turn_away_extra_waits();
  const auto gone = clients_.remove_if([](const Client& client) { return client.is_done(); });
  // Or one large call would set the daemon's size for good.
  if (gone > 0 && std::exchange(held_much_, false)) malloc_trim(0);
  chores_ = 0;
  for (auto& client : clients_) {
    client.watch(poller, [this, &client] {
      serve(client);
      if (!client.call()) ++chores_;
    });
  }
  // Further callers wait in the socket's backlog.
  if (std::ssize(clients_) >= most_connections_) return;
  poller.on_readable(listener_.get(), [this] {
    accept();
    ++chores_;
  });
}

void Clients::accept() {
  for (int count = 0; count < most_accepted_at_once && std::ssize(clients_) < most_connections_; ++count) {
    auto socket =
        audience_ == os::Audience::Everyone ? os::accept_anyone(listener_) : os::accept_from(listener_);
    if (!socket) return;
    keep_within({most_per_user_, "connections", [](const Client&) -> std::int64_t { return 1; }},
                clients_.emplace_back(std::move(socket)));
  }
}

void Clients::serve(Client& client) {
  client.serve();
  held_much_ |= client.size() > mebibyte;
  if (client.is_done()) return;
  keep_within({most_bytes_per_user, "", [](const Client& other) { return other.size(); }}, client);
  if (!client.call() || !client.is_listing()) return;
  keep_within({most_listings_per_user, "listings at once",
               [](const Client& other) -> std::int64_t { return other.is_listing() ? 1 : 0; }},
              client);
}

void Clients::keep_within(const Share& share, Client& newcomer) {
  while (!newcomer.is_done()) {
    std::int64_t taken = 0;
    auto* loser = &newcomer;
    auto earliest = os::SteadyClock::now() - stalled_after;
    for (auto& client : clients_) {
      if (client.user() != newcomer.user() || client.is_done() || share.taken_by(client) == 0) continue;
      taken += share.taken_by(client);
      if (const auto since = client.silent_since(); since && *since < earliest) {
        earliest = *since;
        loser = &client;
      }
    }
    if (taken <= share.most) return;
    loser->dismiss(over_share(share.most, share.what));
  }
}

// Only after a turn, which has answered those whose jobs had ended. The rest of a user's connections stay
// free for their other commands.
void Clients::turn_away_extra_waits() {
  const auto most = most_per_user_ * 3 / 4;
  std::map<uid_t, std::int64_t> waits;
  for (auto& client : clients_) {
    if (client.is_waiting() && ++waits[client.user()] > most)
      client.dismiss(over_share(most, "commands that wait for jobs"));
  }
}

}  // namespace gpuq::daemon
