#pragma once

#include <optional>

#include "backend/protocol.h"
#include "config/instance.h"

namespace gpuq {

// Calls an instance's daemon. A refusal is thrown, as a MisfitError or an Error.
class DaemonClient {
 public:
  explicit DaemonClient(Instance instance) : instance_(std::move(instance)) {}
  const Instance& instance() const { return instance_; }

  // Starts the daemon if there is none, and calls again if it dies before it has replied.
  template <typename Body>
  auto call(Body body) const {
    return std::get<typename Body::Result>(insist({std::move(body), instance_.machine}));
  }

  void visit(protocol::List list, const JobVisitor& visitor) const {
    insist({std::move(list), instance_.machine}, visitor);
  }

  // Nothing if no daemon is running.
  std::optional<protocol::DaemonStatus> status() const;

  // Returns once the daemon has exited, with its last status. Nothing if none was running.
  std::optional<protocol::DaemonStatus> stop() const;

 private:
  protocol::Reply insist(const protocol::Call& call, const JobVisitor& visitor = {}) const;
  std::optional<protocol::DaemonStatus> call_if_running(const protocol::Call& call) const;
  os::Fd await_restart() const;

  Instance instance_;
};

}  // namespace gpuq
