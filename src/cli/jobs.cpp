#include <algorithm>

#include "cli/commands.h"
#include "cli/job_json.h"
#include "cli/job_operands.h"
#include "cli/job_text.h"
#include "syntax/amounts.h"

namespace gpuq::cli {
namespace {

constexpr int recent_jobs = 10;

std::string job_note(const JobRecord& job) {
  if (job.state == JobState::Waiting) return job.wait_reason.value().summary;
  if (job.state == JobState::Failed) return exit_text(*job.outcome);
  if (job.state == JobState::Running && job.cancel_requested) return "being cancelled";
  const bool more_to_tell =
      !job.notices.empty() || (job.state == JobState::Completed && !job.outcome->cause.empty());
  return more_to_tell ? fmt::format("see `gpuq why {}`", label_of(job)) : "";
}

Row job_row(const JobRecord& job) {
  const auto& given = job.allocation;
  const auto asked = job.spec.request.gpus;
  const auto ran = time_run(job);
  auto cards = given ? cards_text(*given) : fmt::format("needs {}", asked);
  return {label_of(job),
          job.spec.name,
          state_cell(job),
          asked > 0 && (given || !job.outcome) ? cards : "-",
          given ? format_ranges(given->allowed_cpus) : "-",
          format_duration(time_waited(job)),
          ran ? format_duration(*ran) : "-",
          job_note(job)};
}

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
  const auto found = operands.empty()
                         ? backend->jobs({.finished_since = Time{},
                                          .most_finished = all ? std::nullopt : std::optional(recent_jobs)})
                         : find_jobs(*backend, job_refs(usage, operands));
  if (json) {
    print_jobs_json(found);
  } else if (found.empty()) {
    fmt::print("There are no jobs. `gpuq submit --help` shows how to add one.\n");
  } else {
    std::vector<Row> rows(found.size());
    std::ranges::transform(found, rows.begin(), job_row);
    fmt::print("{}", format_table({"JOB", "NAME", "STATE", "GPUS", "CPUS", "WAITED", "RAN", "NOTE"},
                                  std::move(rows)));
  }
  return 0;
}

}  // namespace gpuq::cli
