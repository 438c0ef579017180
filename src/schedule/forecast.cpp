#include "schedule/forecast.h"

#include <algorithm>
#include <map>
#include <optional>

#include "schedule/outlook.h"
#include "schedule/pass.h"
#include "schedule/simulation.h"

namespace gpuq {
namespace {

// Every listing of waiting jobs pays for the forecast, and further back it would be little more than a guess.
constexpr int jobs_of_a_kind = 20;

// Stand for an array's tasks after its first.
bool is_stand_in(JobId job) {
  return job < JobId{0};
}

Simulation front_of_line(const Situation& situation) {
  Simulation queue{.running = situation.running,
                   .unavailable = situation.unavailable,
                   .now = situation.now,
                   .policy = situation.policy,
                   .promise = situation.promise,
                   .unshareable = situation.unshareable};
  const auto turns = situation.line();
  int with_gpus = 0;
  int without_gpus = 0;
  const auto take = [&](JobRecord job) {
    const bool wants_gpus = job.spec.request.gpus > 0;
    int& taken = wants_gpus ? with_gpus : without_gpus;
    for (auto tasks = job.array ? job.array->tasks.size() : 1; tasks > 0 && taken < jobs_of_a_kind; --tasks) {
      queue.enqueue(job);
      turns->started();
      ++taken;
      job.id = JobId{-std::ssize(queue.order)};
    }
    if (taken == jobs_of_a_kind) wants_gpus ? turns->drop_gpu_jobs() : turns->drop_cpu_jobs();
  };
  const auto& promise = situation.promise;
  if (promise && promise->is_due && turns->call_up(promise->job)) take(situation.waiting(promise->job));
  while (const auto job = turns->next()) take(situation.waiting(*job));
  return queue;
}

// Moves on to the next end of a job, or to `alarm` if that is sooner. False if there is neither.
bool advance(Simulation& queue, std::optional<Time> alarm) {
  const auto situation = queue.situation();
  std::map<JobId, Time> ends;
  for (const auto& [id, job] : queue.running) {
    const auto end = latest_end(job, situation);
    if (!end) continue;
    ends[id] = *end;
    alarm = std::min(*end, alarm.value_or(*end));
  }
  if (!alarm) return false;
  queue.now = *alarm;
  for (const auto& [id, end] : ends) {
    if (end == queue.now) queue.running.erase(id);
  }
  return true;
}

}  // namespace

std::vector<ExpectedStart> forecast_starts(const Placer& placer, const Situation& situation) {
  std::vector<ExpectedStart> starts;
  for (auto queue = front_of_line(situation); !queue.waiting.empty();) {
    const auto plan = make_pass(placer, queue.situation(), nullptr);
    queue.follow(plan);
    for (const auto& start : plan.starts) {
      if (!is_stand_in(start.job)) starts.push_back({start.job, !start.allocation.gpus.empty(), queue.now});
    }
    if (!advance(queue, plan.reconsider_at)) break;
  }
  return starts;
}

}  // namespace gpuq
