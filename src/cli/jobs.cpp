#include <algorithm>
#include <array>
#include <cmath>

#include "backend/ownership.h"
#include "cli/cluster_jobs.h"
#include "cli/commands.h"
#include "cli/job_json.h"
#include "cli/job_operands.h"
#include "cli/job_text.h"
#include "cli/segment_output.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/host_list.h"

namespace gpuq::cli {
namespace {

constexpr int recent_jobs = 10;

// Columns that a list has only if some job in it has a figure for them.
struct Figure {
  const char* heading;
  std::optional<double> (*read)(const JobSummary&);
  std::string (*write)(double);
};

constexpr auto sampled_figures = std::to_array<Figure>({
    {"LOAD", mean_utilisation, [](double load) { return fmt::format("{:.0f}%", load); }},
    {"PROGRESS", [](const JobSummary& summary) { return summary.progress; },
     [](double share) { return fmt::format("{}%", std::floor(100 * share + 1e-9)); }},
    {"NS/DAY", [](const JobSummary& summary) { return summary.ns_per_day; },
     [](double speed) { return speed < 100 ? fmt::format("{:.3g}", speed) : fmt::format("{:.0f}", speed); }},
});

Cell job_note(const JobRecord& job) {
  if (job.state == JobState::Waiting) return job.wait_reason.value().summary;
  if (job.state == JobState::Failed) return exit_text(*job.outcome);
  if (job.state == JobState::Running && job.cancel_requested) return "being cancelled";
  if (const auto idle = idle_text(job); !idle.empty()) return {idle, Colour::Red};
  const bool more_to_tell =
      !job.notices.empty() || (job.state == JobState::Completed && !job.outcome->cause.empty());
  return more_to_tell ? fmt::format("see `gpuq why {}`", label_of(job)) : segment_text(job);
}

Row job_row(const JobRecord& job) {
  const auto& given = job.allocation;
  const auto asked = job.spec.request.gpus;
  const auto now = current_time();
  const auto ran = report::overall_time(job, now);
  // Beside the time of all its segments stands the wait for all of them.
  auto waited = time_waited(job);
  if (report::has_segments(job))
    waited = std::max(job.earlier_runs.front().started - job.submitted, Milliseconds(0)) +
             report::whole_run(job, now).waited;
  auto cards = given ? cards_text(*given) : "needs " + gpus_asked_figure(job.spec.request);
  if (cards.empty()) cards = count_of(asked, "card");
  return {label_of(job),
          job.spec.name,
          state_cell(job),
          asked > 0 && (given || !job.outcome) ? cards : "-",
          given && !given->allowed_cpus.empty() ? format_ranges(given->allowed_cpus) : "-",
          format_duration(waited),
          ran ? format_duration(*ran) : "-"};
}

std::string jobs_table(const std::vector<JobRecord>& jobs) {
  Words headings{"JOB", "NAME", "STATE", "GPUS", "CPUS", "WAITED", "RAN"};
  std::vector<Row> rows(jobs.size());
  std::ranges::transform(jobs, rows.begin(), job_row);
  if (jobs.front().owner) {
    headings.insert(headings.begin() + 1, "USER");
    for (std::size_t at = 0; at < jobs.size(); ++at) rows[at].emplace(rows[at].begin() + 1, jobs[at].user);
  }
  if (std::ranges::any_of(jobs, is_on_cluster)) {
    constexpr int before_gpus = 3;
    headings.emplace(headings.begin() + before_gpus, "NODES");
    for (auto row = rows.begin(); const auto& job : jobs) {
      row->emplace(row->begin() + before_gpus, job.started ? compress_hosts(hosts_of(job), false) : "-");
      ++row;
    }
  }
  const auto now = current_time();
  for (const auto& figure : sampled_figures) {
    const auto value_of = [&](const JobRecord& job) {
      const auto summary = report::overall_summary(job, now);
      return summary ? figure.read(*summary) : std::nullopt;
    };
    if (std::ranges::none_of(jobs, [&](const JobRecord& job) { return value_of(job).has_value(); })) continue;
    headings.emplace_back(figure.heading);
    for (auto row = rows.begin(); const auto& job : jobs) {
      const auto value = value_of(job);
      (row++)->emplace_back(value ? figure.write(*value) : "-");
    }
  }
  headings.emplace_back("NOTE");
  for (auto row = rows.begin(); const auto& job : jobs) (row++)->push_back(job_note(job));
  return format_table(headings, std::move(rows));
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
  const auto found =
      operands.empty()
          ? jobs_of_interest(*backend, {.finished_since = Time{},
                                        .most_finished = all ? std::nullopt : std::optional(recent_jobs)})
          : find_jobs(*backend, job_refs(usage, operands));
  if (json) {
    print_jobs_json(found);
  } else if (found.empty()) {
    fmt::print("There are no jobs. `gpuq submit --help` shows how to add one.\n");
  } else {
    fmt::print("{}", jobs_table(found));
  }
  return 0;
}

}  // namespace gpuq::cli
