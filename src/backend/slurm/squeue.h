#pragma once

// The jobs that Slurm's controller has: the unfinished ones, and those that finished in the last few minutes.

#include <map>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/slurm/commands.h"
#include "backend/slurm/fields.h"

namespace gpuq::cluster {

struct QueuedJobs {
  std::vector<JobRecord> jobs{};  // By id.
  std::vector<Tag> tags{};        // Of each job; blank unless gpuq submitted it.
};

// In one call. It gives at least what the query asks for, and whole arrays.
QueuedJobs queued_jobs(const Commands& slurm, const JobQuery& query);

// Fills in the cards of running jobs that lack them, which takes one more call if there are any.
void add_held_cards(const Commands& slurm, std::vector<JobRecord>& jobs);

// What those two make of the output of squeue, and of `scontrol show job`.
QueuedJobs read_squeue(std::string_view text, const Table& table, const JobQuery& query);
std::map<JobId, std::vector<int>> cards_in_descriptions(std::string_view text);

// "--jobs=7,9". Empty if they are so many that it is better to ask for all.
std::string jobs_option(const std::vector<JobRef>& jobs);

}  // namespace gpuq::cluster
