#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <ranges>

#include "backend/choice.h"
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
constexpr std::array usual_headings{"JOB", "NAME", "STATE", "GPUS", "CPUS", "WAITED", "RAN", "NOTE"};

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

// What the table shows of a job. A long queue's records would take several times the memory, and the time to
// get it.
struct Listed {
  Row cells{};                         // Of the columns that every table has.
  std::optional<std::string> user{};   // In a shared queue.
  std::optional<std::string> nodes{};  // On a cluster.
  std::array<std::optional<double>, sampled_figures.size()> figures{};
};

Row job_row(const JobRecord& job, Time now) {
  const auto& given = job.allocation;
  const auto asked = job.spec.request.gpus;
  const auto ran = report::overall_time(job, now);
  // Beside the time of all its segments stands the wait for all of them.
  auto waited = time_waited(job);
  if (report::has_segments(job))
    waited = std::max(job.earlier_runs.front().started - job.submitted, Milliseconds(0)) +
             report::whole_run(job, now).waited;
  auto cards = given ? cards_text(*given) : "needs " + gpus_asked_figure(job.spec.request);
  if (cards.empty()) cards = count_of(asked, "card");
  // One by one, since a list in braces would be copied.
  Row row;
  row.reserve(usual_headings.size());
  row.emplace_back(label_of(job));
  row.emplace_back(job.spec.name);
  row.push_back(state_cell(job));
  row.emplace_back(asked > 0 && (given || !job.outcome) ? std::move(cards) : "-");
  row.emplace_back(given && !given->allowed_cpus.empty() ? format_ranges(given->allowed_cpus) : "-");
  row.emplace_back(format_duration(waited));
  row.emplace_back(ran ? format_duration(*ran) : "-");
  row.push_back(job_note(job));
  return row;
}

Listed as_listed(const JobRecord& job, Time now) {
  Listed listed{job_row(job, now)};
  if (job.owner) listed.user = job.user;
  if (is_on_cluster(job)) listed.nodes = job.started ? compress_hosts(hosts_of(job), false) : "-";
  if (const auto summary = report::overall_summary(job, now)) {
    std::ranges::transform(sampled_figures, listed.figures.begin(),
                           [&](const Figure& figure) { return figure.read(*summary); });
  }
  return listed;
}

std::string jobs_table(std::multimap<JobId, Listed> by_id) {
  auto jobs = std::views::values(by_id);
  if (by_id.empty()) return "There are no jobs. `gpuq submit --help` shows how to add one.\n";
  Words headings(usual_headings.begin(), usual_headings.end());
  // Only if some job has something for it.
  const auto add_column = [&](const char* heading, std::string_view before, const auto& text_of) {
    if (std::ranges::none_of(jobs, [&](const Listed& job) { return text_of(job).has_value(); })) return;
    const auto place = std::ranges::find(headings, before) - headings.begin();
    headings.emplace(headings.begin() + place, heading);
    for (auto& job : jobs) job.cells.emplace(job.cells.begin() + place, text_of(job).value_or("-"));
  };
  add_column("USER", "NAME", [](const Listed& job) { return job.user; });
  add_column("NODES", "GPUS", [](const Listed& job) { return job.nodes; });
  for (std::size_t at = 0; const auto& figure : sampled_figures) {
    add_column(figure.heading, "NOTE", [&](const Listed& job) {
      const auto value = job.figures.at(at);
      return value ? std::optional(figure.write(*value)) : std::nullopt;
    });
    ++at;
  }
  std::vector<Row> rows(by_id.size());
  std::ranges::transform(jobs, rows.begin(), [](Listed& job) { return std::move(job.cells); });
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
  const JobQuery query{.finished_since = Time{},
                       .most_finished = all ? std::nullopt : std::optional(recent_jobs)};
  const auto find = [&] {
    return operands.empty() ? jobs_of_interest(*backend, query)
                            : find_jobs(*backend, job_refs(usage, operands));
  };
  if (json) {
    print_jobs_json(find());
    return 0;
  }
  const auto now = current_time();
  std::multimap<JobId, Listed> listed;
  const auto add = [&](const JobRecord& job) {
    listed.emplace_hint(listed.end(), job.id, as_listed(job, now));
  };
  if (operands.empty() && !uses_slurm()) {
    backend->visit_jobs(query, [&](const JobRecord& job) {
      listed.erase(job.id);
      add(job);
    });
  } else {
    std::ranges::for_each(find(), add);
  }
  fmt::print("{}", jobs_table(std::move(listed)));
  return 0;
}

}  // namespace gpuq::cli
