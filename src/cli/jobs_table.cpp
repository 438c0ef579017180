#include "cli/jobs_table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <ranges>

#include "cli/cluster_jobs.h"
#include "cli/job_text.h"
#include "cli/segment_output.h"
#include "report/segments.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/host_list.h"

namespace gpuq::cli {
namespace {

Cell job_note(const JobRecord& job) {
  if (job.state == JobState::Waiting) return job.wait_reason.value().summary;
  if (job.state == JobState::Failed) return exit_text(*job.outcome);
  if (job.state == JobState::Running && job.cancel_requested) return "being cancelled";
  if (const auto idle = idle_text(job); !idle.empty()) return {idle, Colour::Red};
  const bool more_to_tell =
      !job.notices.empty() || (job.state == JobState::Completed && !job.outcome->cause.empty());
  return more_to_tell ? fmt::format("see `gpuq why {}`", label_of(job)) : segment_text(job);
}

// A job, as the columns see it.
struct Listed {
  const JobRecord& job;
  Time now;
  std::optional<JobSummary> summary = report::overall_summary(job, now);
};

using MaybeCell = std::optional<Cell>;

MaybeCell gpus_cell(const Listed& of) {
  const auto& job = of.job;
  const auto& request = job.spec.request;
  if (request.gpus == 0 || (!job.allocation && job.outcome)) return std::nullopt;
  if (!job.allocation) return "needs " + gpus_asked_figure(request);
  auto cards = cards_text(*job.allocation);
  return cards.empty() ? count_of(request.gpus, "card") : std::move(cards);
}

// Beside the time of all its segments stands the wait for all of them.
MaybeCell waited_cell(const Listed& of) {
  const auto& job = of.job;
  if (!report::has_segments(job)) return format_duration(time_waited(job, of.now));
  return format_duration(std::max(job.earlier_runs.front().started - job.submitted, Milliseconds(0)) +
                         report::whole_run(job, of.now).waited);
}

struct JobColumn {
  const char* heading;
  MaybeCell (*cell)(const Listed&);
  bool is_optional = false;  // A list has it only if some job has a cell for it.
};

constexpr auto job_columns = std::to_array<JobColumn>({
    {"JOB", [](const Listed& of) -> MaybeCell { return label_of(of.job); }},
    {"USER", [](const Listed& of) { return of.job.owner ? MaybeCell(of.job.user) : std::nullopt; }, true},
    {"NAME", [](const Listed& of) -> MaybeCell { return of.job.spec.name; }},
    {"STATE", [](const Listed& of) -> MaybeCell { return state_cell(of.job); }},
    {"NODES",
     [](const Listed& of) -> MaybeCell {
       if (!is_on_cluster(of.job)) return std::nullopt;
       return of.job.started ? compress_hosts(hosts_of(of.job), false) : "-";
     },
     true},
    {"GPUS", gpus_cell},
    {"CPUS",
     [](const Listed& of) -> MaybeCell {
       const auto& given = of.job.allocation;
       if (!given || given->allowed_cpus.empty()) return std::nullopt;
       return format_ranges(given->allowed_cpus);
     }},
    {"WAITED", waited_cell},
    {"RAN",
     [](const Listed& of) {
       const auto ran = report::overall_time(of.job, of.now);
       return ran ? MaybeCell(format_duration(*ran)) : std::nullopt;
     }},
    {"LOAD",
     [](const Listed& of) {
       const auto load = of.summary ? mean_utilisation(*of.summary) : std::nullopt;
       return load ? MaybeCell(fmt::format("{:.0f}%", *load)) : std::nullopt;
     },
     true},
    {"PROGRESS",
     [](const Listed& of) -> MaybeCell {
       if (!of.summary || !of.summary->progress) return std::nullopt;
       return fmt::format("{}%", std::floor(100 * *of.summary->progress + 1e-9));
     },
     true},
    {"NS/DAY",
     [](const Listed& of) -> MaybeCell {
       if (!of.summary || !of.summary->ns_per_day) return std::nullopt;
       const double speed = *of.summary->ns_per_day;
       return speed < 100 ? fmt::format("{:.3g}", speed) : fmt::format("{:.0f}", speed);
     },
     true},
    {"NOTE", [](const Listed& of) -> MaybeCell { return job_note(of.job); }},
});

}  // namespace

JobsTable::JobsTable() : table_(job_columns.size()) {
  for (const auto& column : job_columns) {
    table_.add({column.heading, Colour::Bold});
    is_shown_.push_back(!column.is_optional);
  }
}

void JobsTable::add(const JobRecord& job) {
  rows_.push_back({job.id, table_.rows()});
  const Listed listed{job, now_};
  const Cell absent("-");
  for (std::size_t at = 0; const auto& column : job_columns) {
    const auto cell = column.cell(listed);
    table_.add(cell ? *cell : absent);
    if (cell) is_shown_[at] = true;
    ++at;
  }
}

void JobsTable::keep_latest_of_each() {
  put_in_order();
  const auto latest_first = std::views::reverse(rows_);
  rows_.erase(rows_.begin(), std::ranges::unique(latest_first, {}, &Place::job).begin().base());
}

std::string JobsTable::text() {
  if (rows_.empty()) return "There are no jobs. `gpuq submit --help` shows how to add one.\n";
  put_in_order();
  std::vector rows{0};
  std::ranges::transform(rows_, std::back_inserter(rows), &Place::row);
  auto columns = numbers_below(is_shown_.size());
  std::erase_if(columns, [&](int column) { return !is_shown_[column]; });
  return table_.text(rows, columns);
}

void JobsTable::put_in_order() {
  if (!std::ranges::is_sorted(rows_)) std::ranges::sort(rows_);
}

}  // namespace gpuq::cli
