#pragma once

#include <optional>

#include "mps/service.h"
#include "supervisor/confinement.h"
#include "supervisor/orders.h"

namespace gpuq {

// The MPS daemon of a job that asked for one. It runs as the job's owner and behind its fences, but does not
// descend from the supervisor. So it is neither signalled, suspended nor waited for with the job's processes.
class JobMps {
 public:
  // Returns when the daemon is ready, or is known not to be.
  JobMps(const Orders& orders, const Confinement& confinement);

  // Those to start the job by: they lead it to the daemon.
  const Orders& orders() const { return amended_ ? *amended_ : given_; }

  // With what the job is to be told of MPS.
  std::vector<std::string> after(std::vector<std::string> opening_lines) const;

  // For the job's record too: why it goes without.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // Why the job must fail as it starts. Usually empty.
  const std::string& refusal() const { return refusal_; }

  // Once the job's processes have ended, and before its cards are given up.
  void stop();

 private:
  void start(const std::vector<std::string>& names, const Confinement& confinement);
  void go_without(std::string_view cause);

  const Orders& given_;
  std::optional<Orders> amended_;
  std::optional<mps::Service> service_;
  os::Fd lifeline_;  // The job inherits it, so that the daemon serves it even if the supervisor is killed.
  std::string account_;
  std::string refusal_;
  std::vector<std::string> warnings_;
};

}  // namespace gpuq
