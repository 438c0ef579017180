#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/record.h"
#include "machine/machine.h"

namespace gpuq {

struct Receipt {
  JobId id{};
  std::vector<std::string> notices{};
};

// Either the jobs named, or all unfinished jobs and the most recent finished ones. Oldest first.
struct JobQuery {
  std::vector<JobId> ids{};
  std::optional<Time> finished_since{};  // Absent for no finished jobs.
  std::optional<int> most_finished{};
};

enum class JobAction { Cancel, Hold, Release };

// A job on which an action had no effect.
struct Unaffected {
  JobId id{};
  std::optional<JobState> state{};  // Absent if there is no such job.
};

// What a card is free for, as the queue sees it.
struct GpuUse {
  std::optional<JobId> job{};
  std::string obstacle{};  // Why a card without a job cannot have one; words that follow "GPU 2 ".
};

struct MachineUse {
  Snapshot snapshot{};
  std::vector<GpuUse> gpus{};  // By GPU index.
};

// Whatever runs the jobs. Every command, in every dialect, goes through this.
class Backend {
 public:
  virtual ~Backend() = default;

  // Returns once the job is safely stored. Throws MisfitError if it can never run, and Error for any other
  // refusal: a folder or program that is missing, an output file that cannot be written, a limit passed.
  virtual Receipt submit(const Submission& submission) = 0;

  // Ids that name no job are left out.
  virtual std::vector<JobRecord> jobs(const JobQuery& query) = 0;

  // Returns when the job has finished.
  virtual JobRecord wait(JobId id) = 0;

  // Acts at once on all of the jobs whose state allows it, and gives the others.
  virtual std::vector<Unaffected> act(JobAction action, const std::vector<JobId>& ids) = 0;

  virtual MachineUse machine() = 0;
};

std::unique_ptr<Backend> open_backend();

}  // namespace gpuq
