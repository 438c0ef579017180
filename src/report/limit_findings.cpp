// Whether the job's time and memory fit its work, and how it ended.

#include <fmt/core.h>

#include <algorithm>

#include "os/signals.h"
#include "report/figures.h"
#include "report/findings.h"
#include "report/remedies.h"
#include "report/spelling.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::report {
namespace {

// A fifth more, in round numbers: speeds drift.
Seconds with_margin(Milliseconds needed) {
  const auto more = needed + needed / 5;
  if (more > std::chrono::hours(2)) return std::chrono::ceil<std::chrono::hours>(more);
  return std::chrono::ceil<std::chrono::minutes>(more);
}

std::string pace_sentence(const Verdict& verdict) {
  return fmt::format(
      "{} remaining {} of the steps would take {}.",
      verdict.ns_per_day ? fmt::format("At {} ns/day, the", format_figure(*verdict.ns_per_day)) : "The",
      format_share(1 - verdict.progress.value_or(0)), format_duration(*verdict.time_left));
}

// GROMACS's -maxh and the like are there to end a long run in pieces.
bool stops_itself(const Report& report) {
  return std::ranges::any_of(report.runs, [](const RunReport& each) {
    return each.run.running && each.run.log.command.find(" -maxh ") != std::string::npos;
  });
}

std::string cause_sentence(const Outcome& outcome) {
  return fmt::format("The cause: {}{}", outcome.cause, outcome.cause.ends_with('.') ? "" : ".");
}

std::string carrying_advice(const Report& report) {
  if (report.verdict.finished || report.runs.empty() || !can_be_carried(report.runs.back().run.log))
    return "";
  return fmt::format(
      " Or add {} and start the program with `gpuq launch`, which carries the run across time limits.",
      own_option(report.job->spec, "--continue"));
}

// A time limit ends such a job only once gpuq has given up, and then the outcome says why.
void judge_segment_time(const JobRecord& job, const std::string& limit, Findings& findings) {
  if (job.state != JobState::TimedOut) return;
  Words evidence{limit};
  if (job.outcome && !job.outcome->cause.empty()) evidence.push_back(cause_sentence(*job.outcome));
  findings.add(tags::timed_out, evidence,
               fmt::format("Let each segment reach a checkpoint: save more often, or ask for {}.",
                           time_option(job.spec, with_margin(2 * *job.spec.time_limit))));
}

void judge_time(const Report& report, Findings& findings) {
  const auto& job = *report.job;
  const auto& verdict = report.verdict;
  if (!job.spec.time_limit) return;
  const auto limit = fmt::format("The time limit is {}.", format_duration(*job.spec.time_limit));
  if (job.spec.continuation) return judge_segment_time(job, limit, findings);
  const auto enough = with_margin(verdict.elapsed.value_or(Milliseconds(0)) +
                                  verdict.time_left.value_or(*job.spec.time_limit));
  if (job.state == JobState::TimedOut) {
    const auto go_on =
        verdict.finished || report.runs.empty() ? "" : continuation(report.runs.back().run.log);
    auto& finding = findings.add(tags::timed_out, {limit},
                                 fmt::format("{}{}Next time, {} {}.{}", go_on, go_on.empty() ? "" : " ",
                                             verdict.time_left ? "ask for" : "try",
                                             time_option(job.spec, enough), carrying_advice(report)));
    if (verdict.time_left) finding.evidence.push_back(pace_sentence(verdict));
  }
  if (!verdict.deadline || !verdict.time_left || verdict.expected_finish <= verdict.deadline ||
      stops_itself(report))
    return;
  findings.add(
      tags::will_not_finish,
      {pace_sentence(verdict),
       fmt::format("{} It ends the job at {}, which is {} too soon.", limit, format_time(*verdict.deadline),
                   format_duration(*verdict.expected_finish - *verdict.deadline))},
      fmt::format(
          "Extend it now: `gpuq scontrol update JobId={} TimeLimit={}:{:02}:00`. Next time, ask for {}.{}",
          label_of(job), enough.count() / 3600, enough.count() / 60 % 60, time_option(job.spec, enough),
          carrying_advice(report)));
}

void judge_memory(const Report& report, Findings& findings) {
  const auto& job = *report.job;
  // A sample can miss a spike, and the kernel's own figure covers only the largest process.
  const auto peak =
      std::max(report.history.summary.peak_memory, job.outcome ? job.outcome->peak_memory : std::nullopt);
  if (job.state == JobState::OutOfMemory) {
    const auto had = job.spec.memory_limit.value_or(job.allocation->memory);
    // Without a limit of its own it met the machine's, which only the cause tells.
    findings.add(tags::out_of_memory,
                 {job.spec.memory_limit || !job.outcome
                      ? fmt::format("It was stopped for using more than its {}.", format_size(had))
                      : fmt::format("It was stopped: {}.", job.outcome->cause)},
                 fmt::format("Ask for more, such as {}.",
                             memory_option(job.spec, 2 * std::max(had, peak.value_or(0)))));
    return;
  }
  const auto asked = job.spec.request.memory;
  const bool has_settled = job.state == JobState::Completed ||
                           (report.verdict.running && report.verdict.elapsed >= std::chrono::minutes(10));
  if (!asked || !peak || !has_settled || report.verdict.elapsed < Seconds(60) || *asked < 3 * *peak ||
      *asked - *peak < 4 * gibibyte)
    return;
  findings.add(
      tags::memory_unused,
      {fmt::format("It asks for {}, and has used at most {}.", format_size(*asked), format_size(*peak))},
      fmt::format("Ask for {}, which leaves the rest to other jobs.",
                  memory_option(job.spec, *peak + *peak / 2)));
}

// GROMACS exits with 1 after a clean stop.
void judge_exit(const Report& report, Findings& findings) {
  const auto& job = *report.job;
  const auto is_failure = [](const Finding& finding) { return finding.severity == Severity::Failure; };
  if (job.state != JobState::Failed || findings.find(tags::stopped_early) != nullptr ||
      std::ranges::any_of(findings.ranked(), is_failure))
    return;
  const auto& outcome = job.outcome.value();
  Words evidence;
  if (outcome.signal)
    evidence.push_back(fmt::format("It was ended by {}.", os::signal_name(*outcome.signal)));
  if (outcome.exit_code) evidence.push_back(fmt::format("Its exit code was {}.", *outcome.exit_code));
  if (!outcome.cause.empty()) evidence.push_back(cause_sentence(outcome));
  if (report.verdict.ending == md::Ending::Incomplete)
    evidence.emplace_back("The run's log just ends, with no error.");
  if (report.verdict.finished) evidence.emplace_back("The simulation had finished by then.");
  findings.add(tags::job_failed, evidence,
               fmt::format("Read the last lines of its output: `gpuq logs {}`.", label_of(job)));
}

}  // namespace

void judge_limits(const Report& report, Findings& findings) {
  judge_time(report, findings);
  judge_memory(report, findings);
  judge_exit(report, findings);
}

}  // namespace gpuq::report
