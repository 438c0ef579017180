#include "replay/run.h"

#include <algorithm>
#include <cstdint>

#include "os/error.h"
#include "schedule/placer.h"
#include "schedule/simulation.h"

namespace gpuq::replay {
namespace {

class Replay {
 public:
  Replay(const Trace& jobs, const Conditions& conditions, Score& score)
      : jobs_(jobs), conditions_(conditions), score_(score), placer_(conditions.machine) {
    queue_.policy = conditions.policy;
  }

  void run(const Planner& planner) {
    while (true) {
      end_and_admit();
      const auto plan = planner(queue_.situation());
      queue_.follow(plan);
      for (const auto& start : plan.starts) record(start);
      const auto next = next_event(plan);
      if (next == Time::max()) break;
      count_idle_cards(next - queue_.now);
      queue_.now = next;
    }
    if (!queue_.waiting.empty()) fail("job {} of the trace never started", queue_.order.front());
  }

 private:
  void end_and_admit() {
    for (; !ends_.empty() && ends_.begin()->first <= queue_.now; ends_.erase(ends_.begin()))
      queue_.running.erase(ends_.begin()->second);
    for (; next_arrival() <= queue_.now; ++admitted_) queue_.enqueue(record_of(jobs_[admitted_]));
  }

  JobRecord record_of(const TracedJob& traced) const {
    JobRecord job{.id = JobId{admitted_ + 1}, .submitted = queue_.now};
    job.spec.request.gpus = traced.gpus;
    if (traced.cpus > 0) job.spec.request.cpus = traced.cpus;
    if (traced.memory > 0) job.spec.request.memory = traced.memory;
    if (const auto factor = conditions_.limit_factor)
      job.spec.time_limit = std::chrono::ceil<Seconds>(traced.duration * *factor);
    return job;
  }

  Time next_arrival() const {
    return admitted_ < std::ssize(jobs_) ? Time(jobs_[admitted_].submitted) : Time::max();
  }

  Time next_event(const Plan& plan) const {
    return std::min({next_arrival(), ends_.empty() ? Time::max() : ends_.begin()->first,
                     plan.reconsider_at.value_or(Time::max())});
  }

  void record(const Start& start) {
    const auto& job = queue_.running.at(start.job);
    ends_.emplace(queue_.now + jobs_[format_as(start.job) - 1].duration, start.job);
    const auto& request = job.spec.request;
    auto& size = score_.by_gpus[request.gpus];
    size.waits.emplace_back(queue_.now - job.submitted);
    const auto best = placer_.groups().best_class(suitable_cards(placer_.machine(), request), request.gpus);
    if (weakest_link(placer_.machine(), start.allocation.gpus) == best) ++size.best_linked;
  }

  void count_idle_cards(Hours period) {
    const Pool pool(placer_.machine(), queue_.running, {});
    const int free = pool.free_cards();
    const auto wants_cards = [](const auto& entry) { return entry.second.spec.request.gpus > 0; };
    const auto lacks_the_rest = [&](const auto& entry) {
      const auto& request = entry.second.spec.request;
      return request.gpus > 0 && request.gpus <= free &&
             !placer_.can_place({request, suitable_cards(placer_.machine(), request)}, LinkClass::Far, pool);
    };
    if (free == 0) return;
    if (std::ranges::any_of(queue_.waiting, wants_cards)) score_.idle += period * free;
    if (std::ranges::any_of(queue_.waiting, lacks_the_rest)) score_.stranded += period * free;
  }

  const Trace& jobs_;
  const Conditions& conditions_;
  Score& score_;
  Placer placer_;
  Simulation queue_;
  std::int64_t admitted_ = 0;
  std::multimap<Time, JobId> ends_;
};

}  // namespace

void run(const Trace& jobs, const Planner& planner, const Conditions& conditions, Score& score) {
  Replay(jobs, conditions, score).run(planner);
}

}  // namespace gpuq::replay
