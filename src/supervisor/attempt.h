#pragma once

#include <optional>
#include <string>
#include <vector>

#include "job/record.h"
#include "os/file.h"
#include "os/process.h"
#include "supervisor/scratch.h"

namespace gpuq {

// What is needed to clear up after a job whose supervisor is gone, and to share it out among steps.
struct StartMark {
  std::string boot_id{};
  os::ProcessId leader{};  // The job's first process, which leads its session.
  std::vector<std::string> cgroups{};
  std::vector<ScratchFolder> scratch{};
  JobId job{};
  Allocation allocation{};
  std::string visible_devices{};  // One for each of the allocation's cards, in order, with commas between.
};

struct StepMark {
  StepRecord record{};
  os::ProcessId launcher{};  // The tasks' ancestor. A signal for steps goes to its descendants.
};

struct AttemptResult {
  std::optional<Outcome> outcome{};  // Absent if the job never began, and may be tried again.
  std::string obstacle{};            // Why it never began.
  std::vector<std::string> kept_scratch{};
  std::vector<std::string> notices{};
  std::vector<StepRecord> steps{};
  std::optional<JobSummary> summary{};
};

// The folder through which one run of a job is known, whichever of gpuq's processes have died:
//
//   control  a socket that the supervisor listens on until it has done with the job
//   job/     the job's copy of its script, and its dialect's files. A script may well work beside itself.
//   started  made, exclusively, before anything of the job runs
//   steps/   a mark for each step, named after its number
//   streams  where in its output files the job began, if that matters
//   summary  what its sampler last saw
//   result   written after all of the job's processes have ended
//
// In a shared queue there are two: root's has `control`, `started` and `result`, and the job's has the rest,
// with a copy of `started` and a link to `control`.
//
// A daemon meets the folders of supervisors from older releases, so all of this is a stored format.
class Attempt {
 public:
  explicit Attempt(Path folder) : folder_(std::move(folder)) {}

  const Path& folder() const { return folder_; }
  Path control_socket() const { return folder_ / "control"; }
  Path job_files() const { return folder_ / "job"; }
  Path script() const { return job_files() / "script"; }

  void mark_started(const StartMark& mark) const;
  bool has_started() const;

  // A mark that a power cut has damaged still counts, though it tells nothing more.
  std::optional<StartMark> start_mark() const;

  Path steps_folder() const { return folder_ / "steps"; }
  void save_step(const StepMark& step) const;  // Again when it has ended.
  std::optional<StepMark> step(int number) const;
  std::vector<StepMark> steps() const;  // By number. Other files in their folder are passed over.

  void save_summary(const JobSummary& summary) const;
  std::optional<JobSummary> summary() const;  // Never fails: a job can do without.

  void write_result(const AttemptResult& result, bool sync) const;
  std::optional<AttemptResult> result() const;

 private:
  Path folder_;
};

}  // namespace gpuq
