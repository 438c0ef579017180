#pragma once

#include <sys/resource.h>

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "job/record.h"
#include "os/process.h"
#include "supervisor/attempt.h"

namespace gpuq {

// A job's living processes, and never anybody else's.
class JobProcesses {
 public:
  virtual ~JobProcesses() = default;
  virtual std::vector<os::Process> list() = 0;
  virtual bool all_gone() = 0;
};

// The processes of a job that this supervisor starts. As their subreaper it stays their ancestor however
// they fork and detach, and has children exactly as long as any of them lives.
class Descendants : public JobProcesses {
 public:
  Descendants();
  std::vector<os::Process> list() override;
  bool all_gone() override;

  // Collects the children that have ended. The leader's wait status is kept.
  void reap();
  pid_t leader() const { return leader_; }
  void set_leader(pid_t leader) { leader_ = leader; }
  std::optional<int> leader_status() const { return leader_status_; }

  // The CPU times and the peak memory of those that have been collected, with all that they waited for.
  const rusage& usage() const { return usage_; }

 private:
  pid_t leader_ = 0;
  std::optional<int> leader_status_;
  rusage usage_{};
  bool childless_ = false;
};

// The processes of a job whose supervisor died. They are known by what they inherited: the job's cgroup,
// the token in their environment or the badge among their descriptors; and through them, their kin.
class Survivors : public JobProcesses {
 public:
  Survivors(const JobRecord& job, StartMark mark);
  std::vector<os::Process> list() override;
  bool all_gone() override;

 private:
  std::vector<os::Process> among(const std::vector<os::Process>& table);

  std::string token_;
  std::string badge_;
  StartMark mark_;
  std::set<os::ProcessId> known_;
};

// The name of an empty file in memory that every process of the job inherits.
std::string badge_name(const JobRecord& job);

}  // namespace gpuq
