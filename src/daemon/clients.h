#pragma once

#include <list>

#include "daemon/client.h"
#include "os/socket.h"

namespace gpuq::daemon {

// The daemon's socket and all who are connected to it. Each user has a share of connections, memory, listings
// and waits. Past that, their own stalled connections make way, or else the newcomer is told to try again.
class Clients {
 public:
  Clients(const Path& socket, os::Audience audience);

  auto begin() { return clients_.begin(); }
  auto end() { return clients_.end(); }

  void watch(os::Poller& poller);
  void stop_listening() { listener_.close(); }

  // How many reactions since `watch` only moved bytes, and left nothing to decide.
  int chores() const { return chores_; }

 private:
  struct Share {
    std::int64_t most;
    std::string_view what;  // Follows the amount; empty for bytes.
    std::int64_t (*taken_by)(const Client&);
  };

  void accept();
  void serve(Client& client);
  void keep_within(const Share& share, Client& newcomer);
  void turn_away_extra_waits();

  os::Fd listener_;
  os::Audience audience_;
  std::list<Client> clients_;
  std::int64_t most_connections_;  // Of all users.
  std::int64_t most_per_user_;
  int chores_ = 0;
  bool held_much_ = false;
};

}  // namespace gpuq::daemon
