#pragma once

#include <sys/types.h>

#include <string>

#include "os/process.h"
#include "support/lab.h"

namespace gpuq::test {

// A lab with shorthand for driving its queue. Jobs go by their numbers, as text.
class QueueLab : public Lab {
 public:
  // A job that runs a bash command line.
  std::string submit(Words options, const std::string& line) const;

  // A job that runs `before`, stays until it is let go, and then runs `after`.
  std::string submit_gated(Words options, const std::string& before = "",
                           const std::string& after = "") const;
  void await_gate(const std::string& job) const;
  void let_go(const std::string& job) const;

  // Submits a gated job, and returns once it has reached its gate.
  std::string start(Words options, const std::string& before = "", const std::string& after = "") const;

  int wait(const std::string& job) const { return gpuq({"wait", job}).status; }
  std::string output(const std::string& job) const { return read("gpuq-" + job + ".out"); }

  // The part of a command's JSON at a pointer such as "/reason/kind". A string comes without its quotes.
  std::string json(Words command, const std::string& pointer) const;
  std::string field(const std::string& job, const std::string& name) const {
    return json({"show", job}, "/" + name);
  }
  std::string state(const std::string& job) const { return field(job, "state"); }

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
