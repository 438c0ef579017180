#include <algorithm>

#include "backend/choice.h"
#include "backend/ownership.h"
#include "cli/cluster_jobs.h"
#include "cli/commands.h"
#include "cli/job_json.h"
#include "cli/job_operands.h"
#include "cli/jobs_table.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

constexpr int recent_jobs = 10;

}  // namespace

int jobs(const Words& words) {
  constexpr Usage usage{
      .synopsis = "jobs [OPTION...] [JOB...]",
      .about = "Lists the jobs that are running or waiting, and the last ten that finished.",
      .examples = "gpuq jobs\ngpuq jobs --all --json",
  };
  bool all = false;
  bool json = false;
  const auto operands =
      parse_arguments(usage, {flag("all", 'a', "list every finished job too", all), json_flag(json)}, words);
  if (all && !operands.empty()) fail_usage(usage, "give either job numbers or --all");

  const auto backend = open_backend();
  const JobQuery query{.finished_since = Time{},
                       .most_finished = all ? std::nullopt : std::optional(recent_jobs),
                       .brief_reasons = !json};
  const auto find = [&] {
    return operands.empty() ? jobs_of_interest(*backend, query)
                            : find_jobs(*backend, job_refs(usage, operands));
  };
  if (json) {
    print_jobs_json(find());
    return 0;
  }
  JobsTable table;
  const auto add = [&](const JobRecord& job) { table.add(job); };
  if (operands.empty() && !uses_slurm()) {
    backend->visit_jobs(query, add);
    table.keep_latest_of_each();
  } else {
    std::ranges::for_each(find(), add);
  }
  write_stdout(table.text());
  return 0;
}

}  // namespace gpuq::cli
