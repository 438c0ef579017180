#include <fmt/format.h>

#include <utility>

#include "dialect/lsf/job_ids.h"
#include "dialect/lsf/query/commands.h"
#include "dialect/lsf/query/long_form.h"
#include "dialect/lsf/query/selection.h"
#include "dialect/lsf/query/values.h"

namespace gpuq::lsf::query {
namespace {

constexpr Manual bhist_manual{
    "[OPTION...] [JOB...]",
    "Shows how long your unfinished jobs, or those named, have spent in each state, as LSF does.",
    "bhist -l 7"};

// PEND, PSUSP, RUN, USUSP, SSUSP, UNKWN and TOTAL. Holds are not recorded, so all of a job's waiting counts
// as PSUSP while it is held, and as PEND afterwards.
std::array<std::int64_t, 7> seconds_in_states(const JobRecord& job, Time until) {
  const auto seconds = [](Milliseconds time) { return std::max<std::int64_t>(time / Seconds(1), 0); };
  auto running = time_run(job, until);
  for (const auto& run : job.earlier_runs) running += run.outcome.ended - run.started;
  const auto suspended = time_suspended(job, until);
  const auto waited = seconds(until - job.submitted - running - suspended);
  const bool held = job.state == JobState::Held;
  return {held ? 0 : waited,
          held ? waited : 0,
          seconds(running),
          seconds(suspended),
          0,
          0,
          waited + seconds(running) + seconds(suspended)};
}

Time end_of_history(const JobRecord& job) {
  return job.outcome ? job.outcome->ended : current_time();
}

void print_time_table(const std::vector<Element>& elements, bool wide) {
  fmt::print(
      "Summary of time in seconds spent in various states:\n"
      "JOBID   USER    JOB_NAME  PEND    PSUSP   RUN     USUSP   SSUSP   UNKWN   TOTAL\n");
  for (const auto& element : elements) {
    const auto& job = *element.job;
    const auto row = fmt::format("{:<7} {:<7} {:<9} {:<7}", format_as(element.id()),
                                 head_of(job.user, wide ? 0 : 7), tail_of(element.name(), wide ? 0 : 9),
                                 fmt::join(seconds_in_states(job, end_of_history(job)), " "));
    fmt::print("{}\n", trim(row));
  }
}

void print_histories(const std::vector<Element>& elements, bool fold_lines) {
  std::string_view rule;
  for (const auto& element : elements) {
    const auto until = end_of_history(*element.job);
    const auto row = fmt::format("{:<8}", fmt::join(seconds_in_states(*element.job, until), " "));
    fmt::print(
        "{}{}\nSummary of time in seconds spent in various states by  {}\n"
        "  PEND     PSUSP    RUN      USUSP    SSUSP    UNKWN    TOTAL\n  {}\n",
        std::exchange(rule, rule_between_entries), long_form(element, Telling::History, fold_lines),
        event_time(until), trim(row));
  }
}

int run_bhist(const Invocation& invocation) {
  using enum Status;
  constexpr std::string_view by_time = "`sacct -S START -E END` selects jobs by time";
  Selection selection;
  bool all = false;
  bool in_full = false;
  bool unfolded = false;
  bool wide = false;
  selection.read(invocation, bhist_manual,
                 {flag("a", "finished jobs too, however old", all),
                  selection.status_flag("d", "finished jobs", {Done, Exited}),
                  selection.status_flag("e", "jobs that exited", {Exited}),
                  selection.status_flag("p", "pending jobs", {Pending, Held}),
                  selection.status_flag("r", "running jobs", {Running}),
                  selection.status_flag("s", "suspended jobs", {Held, Suspended}),
                  flag("l", "each job's events", in_full),
                  flag("b", "", in_full),
                  flag("UF", "the same, with no line broken", unfolded),
                  flag("w", "cut nothing short", wide),
                  {"n", "COUNT", "accepted: the whole history is always searched", [](const std::string&) {}},
                  refused("C", by_time),
                  refused("D", by_time),
                  refused("S", by_time),
                  refused("T", by_time),
                  refused("t", by_time),
                  refused("f", "gpuq keeps no event files")});
  if (all) selection.statuses.clear();
  if (all || selection.statuses.contains(Exited)) selection.finished_since = Time{};

  const auto found = find_jobs(selection, *open_backend());
  if (found.jobs.empty()) fail("No matching job found");
  if (in_full || unfolded) {
    print_histories(elements_of(found.jobs), !unfolded);
  } else {
    print_time_table(elements_of(found.jobs), wide);
  }
  for (const auto& job : found.missing) complain(fmt::format("Job <{}>: No matching job found", lsf_id(job)));
  return found.missing.empty() ? 0 : failure;
}

}  // namespace
}  // namespace gpuq::lsf::query

int gpuq::lsf::bhist(const Words& words) {
  return query::Invocation::run("bhist", words, query::run_bhist);
}
