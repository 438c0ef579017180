#pragma once

#include "os/fd.h"
#include "step/farm.h"

namespace gpuq::cli {

// Tells of a farm's commands as they start and end, so that a farm that is killed has said how far it came.
class FarmResults {
 public:
  // With a `file`, each end is also appended there as a line of JSON.
  FarmResults(const step::Farm& farm, const Path& file);

  void started(const step::FarmRun& run) const;
  void ended(const step::FarmRun& run);

  void print_table() const;
  int highest_status() const;

 private:
  void append(const step::FarmRun& run) const;

  const step::Farm& farm_;
  os::Fd file_;
  std::vector<std::optional<step::FarmRun>> runs_;  // In the list's order.
};

}  // namespace gpuq::cli
