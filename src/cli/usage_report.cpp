#include <array>

#include "backend/choice.h"
#include "backend/paging.h"
#include "cli/cluster_jobs.h"
#include "cli/commands.h"
#include "cli/page_output.h"
#include "cli/usage.h"
#include "cli/usage_json.h"
#include "dialect/slurm/dates.h"
#include "report/html/pages.h"
#include "report/usage/csv.h"
#include "report/usage/text.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

constexpr std::chrono::days default_period{7};

enum class CsvTable { None, Totals, Runs };

CsvTable parse_csv_table(const std::string& name) {
  const auto plain = lower_case(trim(name));
  if (plain.empty() || plain == "totals") return CsvTable::Totals;
  if (plain == "runs") return CsvTable::Runs;
  fail("'{}' is not a table; give totals or runs", name);
}

Time parse_moment(const std::string& text, Time now) {
  const auto plain = lower_case(trim(text));
  // Slurm would take 2026 for a month and a day, and 1201 too.
  if (!to_integer(plain)) {
    if (const auto date = slurm::read_date(plain, now, slurm::Towards::Past)) return std::max(*date, Time{});
  }
  try {
    return std::max<Time>(now - parse_duration(plain), Time{});
  } catch (const Error&) {
    fail(
        "'{}' is not a time. Give how long ago, such as 12h or 30d, or a date: "
        "2026-03-01, '2026-03-01 14:00' or today.",
        text);
  }
}

void for_each_stint(Backend& backend, report::Period period, Time now,
                    const std::function<void(const report::Stint&)>& visit) {
  const auto history_of = [&](JobId record, const std::string& token) -> std::optional<JobHistory> {
    try {
      return backend.history(record, token);
    } catch (const Error& error) {
      tell("gpuq", "notice", fmt::format("{}\nThe means over its whole run are used instead.", error.what()));
      return std::nullopt;
    }
  };
  for_each_job_since(backend, period.from, [&](const JobRecord& job) {
    std::ranges::for_each(report::stints_of(with_cards_by_place(job), period, now, history_of), visit);
  });
}

// With `from_first_run`, the period is cut to begin with its first run.
report::Ledger read_ledger(Backend& backend, report::Period period, Time now, bool from_first_run) {
  report::Ledger ledger(backend.machine().snapshot.machine, period);
  auto first_run = period.to;
  for_each_stint(backend, period, now, [&](const report::Stint& stint) {
    ledger.add(stint);
    first_run = std::min(first_run, stint.period.from);
  });
  if (from_first_run && (ledger.total.runs > 0 || period.from == Time{})) ledger.period.from = first_run;
  return ledger;
}

}  // namespace

int usage_report(const Words& words) {
  constexpr Usage usage{
      .synopsis = "usage [OPTION...]",
      .about =
          "Adds up what each card and each user did over a period, and draws who held which card. A TIME is\n"
          "how long ago, such as 12h or 30d, or a local date: 2026-03-01, '2026-03-01 14:00' or today.",
      .examples =
          "gpuq usage\ngpuq usage --since 30d --html usage.html\n"
          "gpuq usage --since 2026-03-01 --until 2026-04-01 --csv=runs > march.csv",
  };
  const auto now = current_time();
  std::optional<Time> since;
  Time until = now;
  bool all = false;
  bool json = false;
  auto csv = CsvTable::None;
  std::optional<Path> page;
  const Options options{{"since", 's', "TIME", "where the period starts (default: 7 days before its end)",
                         [&](const auto& value) { since = parse_moment(value, now); }},
                        {"until", 'u', "TIME", "where it ends (default: now)",
                         [&](const auto& value) { until = std::min(parse_moment(value, now), now); }},
                        flag("all", 'a', "start at the queue's first job", all),
                        {"csv", 0, "[=runs]", "print CSV: the totals, or a line for each run",
                         [&](const auto& value) { csv = parse_csv_table(value); }},
                        json_flag(json),
                        html_option(page)};
  if (const auto operands = parse_arguments(usage, options, words); !operands.empty())
    fail_usage(usage,
               fmt::format("'{}' belongs to no option. Write --since 30d, or --csv=runs.", operands[0]));
  if (all && since) fail_usage(usage, "give either --since or --all");
  if (std::ranges::count(std::array{json, csv != CsvTable::None, page.has_value()}, true) > 1)
    fail_usage(usage, "give only one of --csv, --json and --html");

  const report::Period period{all ? Time{} : since.value_or(until - default_period), until};
  if (period.from >= period.to) {
    fail("the period would start at {} and end at {}. Give an earlier --since or a later --until.",
         format_time(period.from), format_time(period.to));
  }

  const auto backend = open_backend();
  if (csv == CsvTable::Runs) {
    fmt::print("{}", report::runs_csv_heading());
    for_each_stint(*backend, period, now,
                   [](const auto& stint) { fmt::print("{}", report::run_csv(stint)); });
    return 0;
  }
  // Cards were not standing idle before the queue existed. A cluster's whole past is too long to ask for.
  const auto ledger =
      read_ledger(*backend, period, now,
                  !since && (uses_slurm() ? all : !has_job_finished_before(*backend, period.from)));
  if (page) {
    write_page(*page, html::usage_page(ledger));
  } else if (json) {
    print_usage_json(ledger);
  } else {
    fmt::print("{}", csv == CsvTable::Totals ? report::totals_csv(ledger) : report::usage_text(ledger));
  }
  return 0;
}

}  // namespace gpuq::cli
