#pragma once

// Jobs from three sources. Slurm's controller has the unfinished ones and forgets the others within minutes;
// its accounts, where it keeps any, have those; and a user's own folders have what neither does.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/slurm/commands.h"
#include "backend/slurm/own_jobs.h"
#include "config/slurm_settings.h"

namespace gpuq::cluster {

class JobFinder {
 public:
  JobFinder(const Commands& slurm, const OwnJobs& own, const SlurmSettings& settings);

  // As Backend::jobs.
  std::vector<JobRecord> find(const JobQuery& query);

  // Nothing unless this user submitted the job through gpuq.
  std::optional<JobFolder> folder_of(JobId record);

 private:
  std::vector<JobRecord> gather(JobQuery query);
  std::vector<JobRecord> from_controller(const JobQuery& query);
  std::vector<JobRecord> from_accounts(const JobQuery& query);
  void add_forgotten(JobQuery query, std::vector<JobId> own_ids, std::vector<JobRecord>& jobs);
  void drop_emptied_arrays(std::vector<JobRecord>& jobs) const;
  void complete(JobRecord& job, const std::string& request);
  void name_queue(JobRecord& job, const std::string& asked) const;

  const Commands& slurm_;
  const OwnJobs& own_;
  const SlurmSettings& settings_;
  std::string user_;
  std::map<JobId, JobFolder> folders_;                        // By record, of the jobs found so far.
  std::pair<Path, std::optional<JobRecord>> last_submitted_;  // An array's tasks come one after another.
  std::vector<JobRecord> paged_;                              // All that a query in pages will give.
  bool told_of_accounts_ = false;
};

}  // namespace gpuq::cluster
