#pragma once

#include <gtest/gtest.h>
#include <sys/types.h>

#include "os/fd.h"
#include "os/process.h"
#include "support/lab.h"

// Starts each test that uses a PrivateSlurm. Its name must hold "OnSlurm", by which the Makefile picks it.
#define GPUQ_NEEDS_SLURM()                                   \
  if (!gpuq::test::PrivateSlurm::is_wanted())                \
  GTEST_SKIP() << "`make test-cluster` runs this on a real " \
                  "Slurm"

namespace gpuq::test {

// A new three-node Slurm, to which the lab's jobs then go. They count from 1, and end when this does.
// The options are those of tests/slurm/cluster.
class PrivateSlurm {
 public:
  static bool is_wanted();

  explicit PrivateSlurm(Lab& lab, const Words& options = {});
  PrivateSlurm(const PrivateSlurm&) = delete;
  PrivateSlurm& operator=(const PrivateSlurm&) = delete;
  ~PrivateSlurm();

  os::ProcessId controller() const;

 private:
  os::Fd lifeline_;  // The cluster lasts while this is open, so it does not outlive a test that crashes.
  os::Fd remarks_;
  pid_t keeper_ = 0;
  Path folder_;
};

}  // namespace gpuq::test
