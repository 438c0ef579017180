#pragma once

#include <map>
#include <optional>
#include <vector>

#include "job/history.h"
#include "sample/observation.h"

namespace gpuq::sample {

// What a job's processes and their threads have done so far. Of those that have ended, only the busiest are
// remembered.
class ProcessAccounts {
 public:
  // Since the observation before.
  struct Use {
    Milliseconds cpu_time{};
    std::optional<Milliseconds> wait_time{};
    std::optional<Bytes> memory{};
  };
  Use add(const Observation& seen);

  // In place of the first `add`.
  void take_over(std::vector<ProcessActivity> earlier, const Observation& seen);

  // Null unless it was alive at the last observation.
  ProcessActivity* living(int pid);

  Milliseconds cpu_time() const { return cpu_time_; }
  std::vector<ProcessActivity> busiest() const;  // By start.

 private:
  struct Account {
    os::ProcessId id{};
    std::string short_name{};
    ProcessActivity activity{};  // Its threads are those that have ended.
    std::map<os::ProcessId, ThreadActivity> threads{};

    void update(const os::ProcessReading& reading, Time now, Use& use);
    ProcessActivity with_all_threads() const;
  };

  std::map<int, Account> living_;
  std::vector<ProcessActivity> ended_;
  Milliseconds cpu_time_{};
};

}  // namespace gpuq::sample
