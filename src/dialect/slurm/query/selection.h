#pragma once

// Which jobs a command is about: those named, and those that pass its filters.

#include "dialect/slurm/query/job_view.h"
#include "syntax/text.h"

namespace gpuq::slurm::query {

// How long squeue and scontrol show a finished job. Scripts wait for a job by waiting for it to go.
inline constexpr Seconds min_job_age{300};

// "7", "137_[3-6]", "7.0" or "7.batch".
struct JobOrStep {
  JobRef job{};
  std::optional<std::string> step{};
};

// Each word may be a list, with commas.
std::vector<JobOrStep> parse_job_list(const Words& words);
std::vector<JobRef> jobs_of(const std::vector<JobOrStep>& named);

// Whether the list is empty, or names the whole job, or else this step of it.
bool is_listed(const std::vector<JobOrStep>& named, const JobRecord& job, const StepRecord* step);

// What Slurm's controller would know: the jobs named, or else all, but none that finished long ago.
std::vector<JobRecord> remembered_jobs(Backend& backend, const std::vector<JobRef>& named);

// A listing leaves out the steps of running jobs; this adds them.
void add_running_steps(Backend& backend, std::vector<JobRecord>& jobs);

// An empty list admits everything.
bool admits(const Words& wanted, std::string_view value);

struct Filter {
  Words accounts{};
  Words names{};
  Words nodes{};
  Words partitions{};
  Words qualities{};
  Words users{};
  Words wckeys{};
  bool exact_names = false;  // Only scancel minds the case of a name.

  // Turns user ids into names and host lists into hosts. Gives the users that do not exist.
  Words resolve();

  bool empty() const;
  bool passes(const JobView& job) const;

  // With what the back end can filter by itself.
  JobQuery narrowed(JobQuery query) const;
};

}  // namespace gpuq::slurm::query
