// What a real Slurm's commands print. A `|` stands for the mark that ends each field.

#include <algorithm>

#include "backend/slurm/sacct.h"
#include "backend/slurm/sinfo.h"
#include "backend/slurm/squeue.h"
#include "fuzz/target.h"
#include "syntax/amounts.h"

namespace gpuq::fuzz {
namespace {

const cluster::Table& slurm_table() {
  static const cluster::Table table;
  return table;
}

std::string with_marks(std::string_view text) {
  std::string marked;
  for (const char letter : text) marked += letter == '|' ? slurm_table().mark() : std::string(1, letter);
  return marked;
}

void check_records(const std::vector<JobRecord>& jobs) {
  for (const auto& job : jobs) {
    require(is_finished(job.state) == job.outcome.has_value(), "a finished job has an outcome");
    require(job.state != JobState::Running || (job.started && job.allocation), "a running job has started");
    label_of(job);
    format_time(job.submitted);
    format_duration(time_run(job, Time(Seconds(1'800'000'000))));
    require_success("a job's file has a name", [&] { output_path(job.spec.output, job); });
  }
}

template <bool Overview>
void squeue_output(std::string_view text) {
  JobQuery query;
  query.overview = Overview;
  check_records(cluster::read_squeue(with_marks(text), slurm_table(), query).jobs);
}

void sacct_output(std::string_view text) {
  check_records(cluster::read_sacct(with_marks(text), slurm_table()));
}

void sinfo_output(std::string_view text) {
  for (const auto& node : cluster::read_sinfo(with_marks(text), slurm_table()).nodes)
    require(node.memory >= 0 && !node.queues.empty(), "a node has memory and a partition");
}

void scontrol_output(std::string_view text) {
  cluster::cards_in_descriptions(text);
}

}  // namespace

Target slurm_output_target() {
  return {"slurm-output",
          {{"squeue", squeue_output<false>},
           {"overview", squeue_output<true>},
           {"sacct", sacct_output},
           {"sinfo", sinfo_output},
           {"scontrol", scontrol_output}}};
}

}  // namespace gpuq::fuzz
