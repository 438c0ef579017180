#pragma once

#include <memory>

#include "backend/backend.h"
#include "support/queue_lab.h"

namespace gpuq::test {

// A lab with gpuq's Slurm commands first on its PATH, and shorthand for batch jobs that write to `out`.
class SlurmJobs : public QueueLab {
 public:
  SlurmJobs();

  // Runs a bash script to its end, and gives its output, less any notice about its cards' links.
  std::string batch(const std::string& options, const std::string& script) const;

  void start_batch(const std::string& options, const std::string& script) const;
  [[nodiscard]] bool output_shows(const std::string& text) const;  // Waits for it.

  std::unique_ptr<Backend> backend() const;
  JobRecord record(const std::string& job) const;
};

}  // namespace gpuq::test
