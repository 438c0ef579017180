#pragma once

// A job's output file, copied to standard output as it grows.

#include "backend/backend.h"
#include "os/fd.h"

namespace gpuq {

class OutputTail {
 public:
  explicit OutputTail(bool of_errors) : of_errors_(of_errors) {}
  const std::string& path() const { return path_; }

  // Of a running job, passes over what was in the file before it, where that is known.
  void skip_earlier_output(const JobRecord& job);

  // Copies what the file has gained since the last time.
  void catch_up(const JobRecord& job);

  // Whether `catch_up` found no file, though the job has had time to make it.
  bool is_missing(const JobRecord& job) const;

 private:
  bool of_errors_;
  std::string path_;
  os::Fd file_;
};

// Keeps catching up until the job has ended, and gives its final record.
JobRecord follow_output(Backend& backend, JobRecord job, OutputTail& tail);

}  // namespace gpuq
