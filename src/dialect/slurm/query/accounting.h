#pragma once

// The rows of Slurm's accounts: each run of a job, followed by its steps.

#include "dialect/slurm/query/fields.h"
#include "dialect/slurm/query/job_view.h"

namespace gpuq::slurm::query {

struct Entry {
  JobView job;                       // As it was in this run.
  bool was_requeued = false;         // A later run follows.
  std::optional<StepRecord> step{};  // Absent in the job's own row.

  State state() const;
  std::optional<Time> started() const { return step ? step->started : job.started(); }
  std::optional<Time> ended() const;
  Seconds elapsed() const;
};

// The job as it was at the end of each run before its last.
std::vector<JobRecord> earlier_runs_of(const JobRecord& job);

// What sacct can print. A field without a reader is one that gpuq does not measure.
Fields<Entry> accounting_fields(SizeStyle sizes);

}  // namespace gpuq::slurm::query
