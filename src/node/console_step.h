#pragma once

// An interactive job on a cluster is a batch job too. Once it runs, the command that the user typed starts a
// step on its node, through the real srun, and that step is the client of step/tether.h.

#include "os/process.h"
#include "supervisor/attempt.h"
#include "supervisor/orders.h"

namespace gpuq::node {

// The agent's side of that.
class ConsoleStep {
 public:
  explicit ConsoleStep(const Attempt& attempt) : folder_(attempt.folder() / "tethers") {}

  // Where the step is to make its tether.
  const Path& folder() const { return folder_; }

  // If the step has come, ties the job's command to it in place of the tether on the login node.
  bool take_over(Orders& orders);

  // The job's end would kill the step, with the last of the output still on its way.
  void await_departure() const;

 private:
  Path folder_;
  std::optional<os::ProcessId> carrier_;  // The step's slurmstepd.
};

}  // namespace gpuq::node
