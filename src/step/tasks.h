#pragma once

#include <map>
#include <vector>

#include "supervisor/job_processes.h"

namespace gpuq::step {

// A step's tasks, and whatever they start. This process becomes their subreaper.
class Tasks : public JobProcesses {
 public:
  Tasks();
  Tasks(const Tasks&) = delete;
  Tasks& operator=(const Tasks&) = delete;
  ~Tasks() override;  // After a failure, kills what is left.

  void add(pid_t pid, int rank) { running_[pid] = rank; }

  // Collects the children that have ended, and gives the tasks among them: their ranks, by wait status.
  std::map<int, std::vector<int>> reap();

  std::optional<pid_t> running(int rank) const;
  bool any_running() const { return !running_.empty(); }
  const std::map<int, int>& ended() const { return ended_; }  // Wait statuses, by rank.

  void signal(int number);
  std::vector<os::Process> list() override;
  bool all_gone() override { return childless_; }  // As of the last `reap`.

 private:
  std::map<pid_t, int> running_;
  std::map<int, int> ended_;
  bool childless_ = false;
};

}  // namespace gpuq::step
