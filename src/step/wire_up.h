#pragma once

#include <memory>

#include "step/plan.h"
#include "step/pmi_server.h"
#include "step/pmix_host.h"

namespace gpuq::step {

// Makes a step's tasks the ranks of one MPI run. Which MPI a command uses cannot be told from outside, as it
// may be a script, so every task is offered both protocols and takes the one that it knows.
class WireUp {
 public:
  WireUp(const Plan& plan, const Voice& voice);

  // Changes the rank's environment, and gives a descriptor, if any, that it must inherit by the same number.
  os::Fd connect(int rank, os::Environment& environment);

  void watch(os::Poller& poller);
  const MpiProgress& progress();

  // Whether the others would wait for ever for a rank that has ended.
  bool is_missed(int rank, bool failed) const;

 private:
  int ranks_;  // 0 if the tasks are not ranks.
  MpiProgress progress_;
  std::optional<PmiServer> pmi_;
  std::unique_ptr<PmixHost> pmix_;
};

}  // namespace gpuq::step
