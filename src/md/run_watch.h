#pragma once

// Finds the MD runs among a job's processes and follows their logs.

#include <memory>
#include <string>
#include <vector>

#include "job/md_run.h"
#include "md/log_scanner.h"
#include "os/process.h"

namespace gpuq::md {

struct WatchedJob {
  std::string folder{};
  std::string output{};  // Absolute paths, and the same one if the errors join the output.
  std::string errors{};
  std::string script{};  // Or the command line. It names the logs of runs too short to be seen.

  // What its files held before it began is an earlier job's.
  Time began{};  // By `file_clock`.
  Bytes output_size_before = 0;
  Bytes errors_size_before = 0;
};

// No call blocks on a pipe, fails over a file, or reads more than a few megabytes of one.
class RunWatch {
 public:
  explicit RunWatch(const WatchedJob& job);
  RunWatch(RunWatch&& other) noexcept;
  RunWatch& operator=(RunWatch&& other) noexcept;
  ~RunWatch();

  // With each sample. `processes` are all of the job's.
  void look(const std::vector<os::Process>& processes, Time now);

  // Of a run that may be too short to be seen.
  void expect_log(const Path& file);

  // Once the last process has gone, and before scratch folders are removed.
  void finish();

  // In the order in which they began. Of more than `max_runs`, the latest.
  std::vector<Run> runs() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace gpuq::md
