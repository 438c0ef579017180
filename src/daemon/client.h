#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "backend/protocol.h"
#include "os/file.h"
#include "os/poller.h"

namespace gpuq::daemon {

// The records of a listing, which are made only as fast as they are taken.
class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // Adds a few frames of a job stream. False after the last.
  virtual bool write_slice(std::string& out) = 0;
};

// One connection. Neither reading nor writing ever blocks, so a stalled command holds up nobody else.
class Client {
 public:
  explicit Client(os::Fd socket);

  uid_t user() const { return peer_.uid; }
  os::Instant arrived() const { return arrived_; }

  // Its call, from when that is whole until it has been answered.
  const std::optional<protocol::Call>& call() const { return call_; }

  void answer(const protocol::Reply& reply);
  void answer(std::unique_ptr<RecordSource> records);

  // Says why, unless a reply is under way, and hangs up.
  void dismiss(const protocol::Refusal& why);

  // Reads or writes as much as can be without waiting. `watch` has `stirred` called when there is more.
  void serve();
  void watch(os::Poller& poller, std::function<void()> stirred) const;

  bool is_done() const { return !socket_; }
  bool is_listing() const;
  bool is_waiting() const;  // For a job to end.
  Bytes size() const;       // Of the messages that are held for it.

  // Since when it has owed the daemon a call, or left a reply unread. Nothing while it is the daemon's move.
  std::optional<os::Instant> silent_since() const;

 private:
  void read();
  void write();
  void hang_up();

  os::Fd socket_;
  os::Peer peer_;
  os::Instant arrived_ = os::SteadyClock::now();
  os::Instant last_heard_ = arrived_;
  std::string received_;
  std::optional<protocol::Call> call_;
  std::size_t call_size_ = 0;
  std::string reply_;
  std::size_t sent_ = 0;
  std::unique_ptr<RecordSource> records_;
};

}  // namespace gpuq::daemon
