#pragma once

// The jobs that this user submitted through gpuq. Their folders hold what Slurm does not keep, and outlast
// its memory:
//
//   requests/TOKEN/   a job's folder, made before Slurm has numbered the job
//   jobs/ID           a link to it, made once Slurm has

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backend/slurm/job_folder.h"

namespace gpuq::cluster {

class OwnJobs {
 public:
  explicit OwnJobs(Path root) : root_(std::move(root)) {}

  JobFolder folder_of(const std::string& request) const { return JobFolder(root_ / "requests" / request); }
  JobFolder folder_of(JobId id) const { return JobFolder(root_ / "jobs" / fmt::to_string(id)); }

  void prepare() const;
  void link(JobId id, const std::string& request) const;
  std::vector<JobId> ids() const;

  // A job that never ran leaves no other trace of when it ended.
  void note_cancellation(JobId id) const;

  // As expire_job_folders.
  void expire(Seconds keep, const std::function<std::set<std::string>()>& in_use) const;

 private:
  Path root_;
};

// Adds what the folder knows to Slurm's record of a job. `submitted` is the folder's.
void complete_from(const JobFolder& folder, const JobRecord& submitted, JobRecord& job);

// Finished records for all that was submitted as job `id`, as they stand for the tasks that Slurm has
// forgotten.
std::vector<JobRecord> past_jobs_in(const JobFolder& folder, JobId id);

}  // namespace gpuq::cluster
