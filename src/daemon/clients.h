#pragma once

#include <list>
#include <optional>
#include <string>

#include "backend/protocol.h"
#include "os/file.h"
#include "os/poller.h"
#include "os/socket.h"

namespace gpuq::daemon {

// One connection. Neither reading nor writing ever blocks, so a stalled command holds up nobody else.
class Client {
 public:
  explicit Client(os::Fd socket) : socket_(std::move(socket)) {}

  // Its call, from when that is whole until it has been answered.
  const std::optional<protocol::Call>& call() const { return call_; }

  void answer(const protocol::Reply& reply);
  void watch(os::Poller& poller);
  bool is_done() const { return !socket_; }
  bool was_large() const { return reply_.size() > mebibyte / 16; }

 private:
  void read();
  void write();

  os::Fd socket_;
  std::string received_;
  std::optional<protocol::Call> call_;
  std::string reply_;
  std::size_t sent_ = 0;
};

// The daemon's socket and all who are connected to it.
class Clients {
 public:
  Clients(const Path& socket, os::Audience audience);

  auto begin() { return clients_.begin(); }
  auto end() { return clients_.end(); }

  void watch(os::Poller& poller);
  void stop_listening() { listener_.close(); }

 private:
  os::Fd listener_;
  os::Audience audience_;
  std::list<Client> clients_;
};

}  // namespace gpuq::daemon
