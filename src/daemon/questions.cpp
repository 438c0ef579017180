#include "daemon/questions.h"

#include <unistd.h>

#include <algorithm>

namespace gpuq::daemon {
namespace {

std::vector<JobRecord> select_jobs(const JobQuery& query, Queue& queue) {
  std::vector<JobRecord> jobs;
  for (const auto id : query.ids) {
    if (auto job = queue.find(id)) jobs.push_back(std::move(*job));
  }
  if (query.ids.empty()) {
    if (query.finished_since)
      jobs = queue.store().latest_finished(*query.finished_since, query.most_finished);
    for (const auto* unfinished : {&queue.running(), &queue.waiting(), &queue.held()}) {
      for (const auto& [id, job] : *unfinished) jobs.push_back(job);
    }
  }
  std::ranges::sort(jobs, {}, &JobRecord::id);
  jobs.erase(std::ranges::unique(jobs, {}, &JobRecord::id).begin(), jobs.end());
  return jobs;
}

void add_wait_reasons(std::vector<JobRecord>& jobs, const State& state) {
  using Kind = WaitReason::Kind;
  std::vector<JobId> waiting;
  for (const auto& job : jobs) {
    if (job.state == JobState::Waiting) waiting.push_back(job.id);
  }
  auto reasons = state.dispatcher.explain(waiting);
  for (auto& job : jobs) {
    if (job.state == JobState::Held) {
      job.wait_reason = {Kind::Held, "held",
                         fmt::format("It is held. `gpuq release {}` lets it start.", job.id)};
    } else if (job.state == JobState::Waiting && state.pause) {
      job.wait_reason = {
          Kind::Paused, "queue paused",
          fmt::format("No job can start: {}. The queue goes on by itself once that is put right.",
                      state.pause->cause)};
    } else if (job.state == JobState::Waiting) {
      job.wait_reason = std::move(reasons[job.id]);
    }
  }
}

std::vector<JobRecord> list_jobs(const JobQuery& query, State& state) {
  auto jobs = select_jobs(query, state.queue);
  add_wait_reasons(jobs, state);
  // It costs a file for each, so only for those who ask about particular jobs.
  for (auto& job : jobs) {
    if (job.state == JobState::Running && !query.ids.empty())
      job.scratch = state.supervisors.scratch_of(job.id);
  }
  return jobs;
}

protocol::DaemonStatus status_of(const State& state) {
  protocol::DaemonStatus status{.pid = getpid(),
                                .version = GPUQ_VERSION,
                                .started = state.started,
                                .machine = state.dispatcher.machine().source,
                                .running_jobs = state.queue.running().size(),
                                .waiting_jobs = state.queue.waiting().size() + state.queue.held().size()};
  if (!state.settings_problem.empty()) status.problems.push_back(state.settings_problem);
  if (state.pause) status.problems.push_back("no job can start: " + state.pause->cause);
  return status;
}

}  // namespace

std::optional<protocol::Reply> answer(const protocol::Call& call, State& state) {
  if (const auto* wait = std::get_if<protocol::Wait>(&call.body)) {
    if (state.queue.is_unfinished(wait->id)) return std::nullopt;
    if (auto job = state.queue.find(wait->id)) return std::move(*job);
    return protocol::Refusal{fmt::format("there is no job {}", wait->id)};
  }
  if (const auto* list = std::get_if<protocol::List>(&call.body)) return list_jobs(list->query, state);
  if (std::holds_alternative<protocol::Inspect>(call.body)) return state.dispatcher.inspect();
  state.stopping |= std::holds_alternative<protocol::Stop>(call.body);
  return status_of(state);
}

}  // namespace gpuq::daemon
