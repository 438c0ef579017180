#pragma once

#include <sys/types.h>

#include <string>

#include "os/process.h"
#include "support/lab.h"

namespace gpuq::test {

// A lab that can also find its queue's processes.
class QueueLab : public Lab {
 public:
  // A process whose pid a job has written, or is about to write, to a file.
  os::ProcessId process_in(const Path& pid_file) const;
  os::ProcessId daemon() const;
  os::ProcessId supervisor(const std::string& gated_job) const;
  os::ProcessId leader(const std::string& gated_job) const;
};

// Sends SIGKILL, and returns when the process has gone.
void kill_now(os::ProcessId process);

// A process of the test's own that has nothing to do with gpuq.
class Bystander {
 public:
  Bystander();
  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;
  ~Bystander();

  const os::ProcessId id;
};

}  // namespace gpuq::test
