#include "daemon/questions.h"

#include <unistd.h>

#include <algorithm>

#include "daemon/gate.h"
#include "daemon/selection.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::daemon {
namespace {

// A record that two of them name is listed once, with the tasks of both.
std::vector<JobRecord> named_jobs(const std::vector<JobRef>& named, Queue& queue) {
  Jobs whole;
  std::map<JobId, Indices> unnamed;
  for (const auto& meant : named) {
    for (auto& job : queue.parts(meant)) {
      if (job.array) {
        auto& rest = unnamed.emplace(job.id, job.array->tasks).first->second;
        rest = meant.tasks ? rest - *meant.tasks : Indices{};
      }
      const auto id = job.id;
      whole.emplace(id, std::move(job));
    }
  }
  std::vector<JobRecord> jobs;
  for (auto& [id, job] : whole) {
    if (job.array && !unnamed[id].empty()) job.array->tasks = job.array->tasks - unnamed[id];
    jobs.push_back(std::move(job));
  }
  return jobs;
}

std::vector<JobRecord> current_jobs(const JobQuery& query, Queue& queue) {
  std::vector<JobRecord> jobs;
  if (query.finished_since && query.page_after) {
    jobs = queue.store().next_finished(*query.finished_since, *query.page_after, query.most_finished);
    if (std::ssize(jobs) == query.most_finished) return jobs;
  } else if (query.finished_since) {
    jobs = queue.store().latest_finished(*query.finished_since, query.most_finished);
  }
  for (const auto* unfinished : {&queue.running(), &queue.ready(), &queue.gated(), &queue.held()}) {
    for (const auto& [id, job] : *unfinished) jobs.push_back(job);
  }
  std::ranges::sort(jobs, {}, &JobRecord::id);
  return jobs;
}

void add_wait_reasons(std::vector<JobRecord>& jobs, State& state) {
  using Kind = WaitReason::Kind;
  std::optional<WaitReasons> reasons;
  for (auto& job : jobs) {
    if (job.state == JobState::Waiting && !reasons) reasons = state.dispatcher.reasons();
    if (job.state == JobState::Held) {
      job.wait_reason = {
          Kind::Held, "held",
          fmt::format("It is held. `gpuq release {}` lets it start.", shell_quote(label_of(job)))};
    } else if (job.state == JobState::Waiting && state.pause) {
      job.wait_reason = {
          Kind::Paused, "queue paused",
          fmt::format("No job can start: {}. The queue goes on by itself once that is put right.",
                      state.pause->cause)};
    } else if (state.queue.ready().contains(job.id)) {
      job.wait_reason = reasons->of(job);
    } else if (job.state == JobState::Waiting) {
      job.wait_reason = judge_gate(job, state.queue, current_time(), Inquiry::Full)
                            .closed_by.value_or(WaitReason{Kind::Turn, "its start", "It is about to start."});
      job.wait_reason->rank = reasons->rank(job);
    }
  }
}

// Figures of the moment would mislead once they are old, as when a sampler hangs on a disk.
void add_summary(JobRecord& job, const State& state) {
  auto& summary = job.summary = state.supervisors.summary(job.id);
  const auto age = summary ? current_time() - summary->sampled : Milliseconds(0);
  if (age < 2 * state.settings.sample_interval + std::chrono::minutes(10)) return;
  summary->ns_per_day = summary->busy_cores = std::nullopt;
  summary->expected_finish.reset();
  summary->memory.reset();
  for (auto& card : summary->cards) card.idle_since.reset();
  job.notices.push_back(
      fmt::format("it was last sampled {} ago, so its figures stand still. Check that its disks and the "
                  "state folder's answer, and have room.",
                  format_duration(age)));
}

std::vector<JobRecord> list_jobs(const JobQuery& query, const Caller& caller, State& state) {
  auto jobs = query.jobs.empty() ? current_jobs(query, state.queue) : named_jobs(query.jobs, state.queue);
  add_wait_reasons(jobs, state);
  for (auto& job : jobs) {
    if (job.state != JobState::Running) continue;
    add_summary(job, state);
    // The rest may be many files to read, so it is only for those who ask about particular jobs.
    if (!query.jobs.empty() && may_see_all_of(caller, job)) state.supervisors.complete_record(job);
  }
  for (auto& job : jobs) {
    if (!may_see_all_of(caller, job)) withhold(job);
  }
  return jobs;
}

protocol::StoredHistory recall_history(const protocol::Recall& call, const Caller& caller, State& state) {
  const auto job = state.queue.store().find(call.record);
  if (!job || !may_see_all_of(caller, *job) ||
      (job->token != call.token &&
       std::ranges::count(job->earlier_runs, call.token, &EarlierRun::token) == 0))
    return {};
  return {state.supervisors.history(*job, call.token)};
}

std::optional<protocol::Reply> worst_outcome(const JobRef& meant, const Caller& caller, Queue& queue) {
  if (!queue.unfinished_parts(meant).empty()) return std::nullopt;
  const auto parts = queue.parts(meant);
  if (parts.empty()) return protocol::Refusal{"there is no job " + label_of(meant)};
  auto worst =
      *std::ranges::max_element(parts, {}, [](const JobRecord& job) { return exit_status(*job.outcome); });
  if (!may_see_all_of(caller, worst)) withhold(worst);
  return worst;
}

std::vector<Unaffected> pass_signal(const protocol::Signal& call, const Caller& caller, State& state) {
  const auto is_permitted = [&](const JobRecord& job) { return may_see_all_of(caller, job); };
  const auto runs = [](const JobRecord& job) { return job.state == JobState::Running; };
  const auto selection = select(call.jobs, false, state.queue, is_permitted, runs);
  for (const auto& chosen : selection.chosen) state.supervisors.signal(chosen.record, call.signal);
  return selection.unaffected;
}

protocol::DaemonStatus status_of(const State& state) {
  protocol::DaemonStatus status{
      .pid = getpid(),
      .version = GPUQ_VERSION,
      .started = state.started,
      .machine = state.dispatcher.machine().source,
      .running_jobs = state.queue.running().size(),
      .waiting_jobs = state.queue.ready().size() + state.queue.gated().size() + state.queue.held().size()};
  status.fences = state.fences.statuses();
  if (const auto& problem = state.settings_watch.problem(); !problem.empty())
    status.problems.push_back(problem);
  if (state.pause) status.problems.push_back("no job can start: " + state.pause->cause);
  return status;
}

}  // namespace

std::optional<protocol::Reply> answer(const protocol::Call& call, State& state) {
  const auto caller = state.callers.identify(call.peer);
  if (!caller) return std::nullopt;
  if (const auto* wait = std::get_if<protocol::Wait>(&call.body))
    return worst_outcome(wait->job, *caller, state.queue);
  if (const auto* signal = std::get_if<protocol::Signal>(&call.body))
    return pass_signal(*signal, *caller, state);
  if (const auto* list = std::get_if<protocol::List>(&call.body))
    return list_jobs(list->query, *caller, state);
  if (const auto* recall = std::get_if<protocol::Recall>(&call.body))
    return recall_history(*recall, *caller, state);
  if (std::holds_alternative<protocol::Inspect>(call.body)) return state.dispatcher.inspect();
  if (std::holds_alternative<protocol::ListShares>(call.body)) return state.dispatcher.shares();
  const bool stops = std::holds_alternative<protocol::Stop>(call.body);
  if (stops && !caller->is_administrator)
    return protocol::Refusal{.message = "only an administrator can stop the shared queue's daemon",
                             .denied = true};
  state.stopping |= stops;
  return status_of(state);
}

}  // namespace gpuq::daemon
