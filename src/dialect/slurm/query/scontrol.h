#pragma once

// The parts of scontrol. Each takes the words after its keyword, and gives the exit status.

#include "backend/backend.h"
#include "dialect/slurm/query/invocation.h"

namespace gpuq::slurm::query {

struct ShowStyle {
  bool one_line = false;
  bool details = false;
};

int show_entity(const Words& words, ShowStyle style);

int control_jobs(JobAction action, const Words& words, const Invocation& invocation);

int update_jobs(const Words& words);

bool names_node(const Words& words);
int update_node(const Words& words);

// Says in Slurm's words why each was left as it was.
int report_unaffected(const std::vector<Unaffected>& jobs);

// The same for holds, releases and updates, where Slurm has other words for a job that is another user's.
int report_not_updated(std::vector<Unaffected> jobs, Backend& backend);

}  // namespace gpuq::slurm::query
