// bkill, bstop and bresume.

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "dialect/lsf/job_ids.h"
#include "dialect/lsf/query/commands.h"
#include "dialect/lsf/query/selection.h"
#include "os/signals.h"
#include "syntax/slurm_values.h"

namespace gpuq::lsf::query {
namespace {

constexpr std::string_view control_synopsis = "[OPTION...] [JOB... | 0]";

using Refs = std::vector<JobRef>;
using Missed = std::vector<Unaffected>;

struct Deed {
  std::string_view participle;  // "Job <7> is being terminated"
  std::function<Missed(Backend&, const Refs&)> carry_out;
};

Missed missed_by_both(Missed first, const Missed& second) {
  Missed both;
  for (const auto& one : second) {
    if (one.denied || std::ranges::count(first, one.job, &Unaffected::job) > 0) both.push_back(one);
  }
  // A denial stands whatever the other action did, and comes first.
  std::erase_if(first, [](const Unaffected& one) { return !one.denied; });
  first.insert(first.end(), both.begin(), both.end());
  return first;
}

// One action is for waiting jobs and the other for running ones, and an array may have both. In the order
// given, a job that starts in between is not missed.
Deed in_two_steps(std::string_view participle, JobAction first, JobAction second) {
  return {participle, [=](Backend& backend, const Refs& jobs) {
            auto missed = backend.act(first, jobs);
            return missed_by_both(std::move(missed), backend.act(second, jobs));
          }};
}

Deed stopping() {
  return in_two_steps("stopped", JobAction::Hold, JobAction::Suspend);
}

Deed resuming() {
  return in_two_steps("resumed", JobAction::Resume, JobAction::Release);
}

Deed terminating(bool at_once) {
  return {"terminated", [=](Backend& backend, const Refs& jobs) {
            auto missed = backend.act(JobAction::Cancel, jobs);
            if (at_once) backend.signal({SIGKILL, SignalTarget::Everything}, jobs);
            return missed;
          }};
}

// SIGINT and SIGTERM also end the jobs that have not started, and so have no process to get them.
Missed signal_jobs(int signal, Backend& backend, const Refs& jobs) {
  Refs waiting;
  if (signal == SIGINT || signal == SIGTERM) {
    for (const auto& job : backend.jobs({.jobs = jobs})) {
      if (!job.started && !job.outcome) waiting.push_back(ref_of(job));
    }
  }
  if (!waiting.empty()) backend.act(JobAction::Cancel, waiting);
  auto missed = backend.signal({signal, SignalTarget::Everything}, jobs);
  std::erase_if(missed, [&](const Unaffected& one) {
    return !one.denied && std::ranges::count(waiting, one.job.id, &JobRef::id) > 0;
  });
  return missed;
}

Deed sending(const std::string& name) {
  const auto signal = read_signal(name);
  if (!signal) fail("{}: Illegal signal value. `bkill -l` lists the names.", name);
  if (signal == SIGKILL) return terminating(true);
  if (signal == SIGSTOP) return stopping();
  if (signal == SIGCONT) return resuming();
  return {"signaled",
          [=](Backend& backend, const Refs& jobs) { return signal_jobs(*signal, backend, jobs); }};
}

std::string_view why_missed(const Unaffected& miss) {
  const auto state = miss.state;
  if (miss.denied) return "User permission denied";
  if (!state) return "No matching job found";
  if (is_finished(*state)) return "Job has already finished";
  return state == JobState::Running ? "Job is being terminated" : "Job has not started yet";
}

// With filters and no job, LSF takes only the latest that passes; with -J or job 0, all of them.
Refs targets_of(const Selection& selection, Backend& backend) {
  if (!selection.named.empty()) return selection.named;
  if (!selection.zero_named && !selection.has_filters())
    fail(
        "Job ID or one of '-m', '-u', '-q', '-g' and '-J' must be specified. Job 0 stands for all of yours.");
  const auto jobs = find_jobs(selection, backend).jobs;
  if (jobs.empty()) fail("{}", selection.has_filters() ? "No matching job found" : "No unfinished job found");
  Refs targets;
  for (const auto& job : jobs) {
    if (selection.zero_named || selection.name || ref_of(job).id == ref_of(jobs.back()).id)
      targets.push_back(ref_of(job));
  }
  return targets;
}

int perform(const Deed& deed, const Selection& selection, const Invocation& invocation) {
  if (!selection.named.empty() && selection.has_filters())
    invocation.notice("options that select jobs have no effect when jobs are named, as in LSF");
  const auto backend = open_backend();
  const auto targets = targets_of(selection, *backend);
  const auto missed = deed.carry_out(*backend, targets);
  for (const auto& job : targets) {
    const auto miss = std::ranges::find(missed, job, &Unaffected::job);
    if (miss == missed.end()) {
      fmt::print("Job <{}> is being {}\n", lsf_id(job), deed.participle);
    } else {
      complain(fmt::format("Job <{}>: {}", lsf_id(job), why_missed(*miss)));
    }
  }
  return missed.empty() ? 0 : failure;
}

void print_signal_names() {
  Words names;
  for (int signal = 1; signal <= SIGSYS; ++signal) names.push_back(os::signal_name(signal).substr(3));
  fmt::print("{}\n", fmt::join(names, " "));
}

int run_bkill(const Invocation& invocation) {
  constexpr Manual manual{control_synopsis,
                          "Ends or signals jobs, as LSF does. Job 0 stands for all that pass the filters.",
                          "bkill -q short 0"};
  Selection selection;
  std::optional<std::string> signal;
  bool at_once = false;
  bool list = false;
  selection.read(
      invocation, manual,
      {setting("s", "SIGNAL", "only send this to the job's processes", signal),
       flag("r", "kill at once, with no time to save anything", at_once), flag("l", "list the signals", list),
       invocation.noticed("b", "", "all the jobs are always ended in one step"),
       invocation.noticed("C", "REASON", "gpuq does not keep the reason")});
  if (list) {
    print_signal_names();
    return 0;
  }
  if (signal && at_once) fail("-r sends SIGKILL, so it cannot be given with -s.");
  return perform(signal ? sending(*signal) : terminating(at_once), selection, invocation);
}

int run_bstop(const Invocation& invocation) {
  constexpr Manual manual{
      control_synopsis,
      "Holds pending jobs and suspends running ones, as LSF does. A suspended job keeps its\n"
      "cards, and its run limit stands still.",
      "bstop 7"};
  Selection selection;
  bool all = false;
  selection.read(invocation, manual, {flag("a", "all that pass the filters, like job 0", all)});
  if (all && !selection.named.empty()) fail("-a stands for all jobs, so none can be named with it.");
  selection.zero_named |= all;
  return perform(stopping(), selection, invocation);
}

int run_bresume(const Invocation& invocation) {
  constexpr Manual manual{control_synopsis, "Lets held and suspended jobs go on, as LSF does.", "bresume 7"};
  Selection selection;
  selection.statuses = {Status::Held, Status::Suspended};
  selection.read(invocation, manual, {});
  return perform(resuming(), selection, invocation);
}

}  // namespace
}  // namespace gpuq::lsf::query

int gpuq::lsf::bkill(const Words& words) {
  return query::Invocation::run("bkill", words, query::run_bkill);
}

int gpuq::lsf::bstop(const Words& words) {
  return query::Invocation::run("bstop", words, query::run_bstop);
}

int gpuq::lsf::bresume(const Words& words) {
  return query::Invocation::run("bresume", words, query::run_bresume);
}
