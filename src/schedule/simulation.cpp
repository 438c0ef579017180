#include "schedule/simulation.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace gpuq {
namespace {

bool wants_cards(const JobRecord& job) {
  return job.spec.request.gpus > 0;
}

class FixedTurns : public Turns {
 public:
  explicit FixedTurns(const Simulation& queue) : queue_(queue) {}

  std::optional<JobId> next() override {
    while (position_ < queue_.order.size() && (gives_gpu_jobs_ || gives_cpu_jobs_)) {
      given_ = &queue_.waiting.at(queue_.order[position_++]);
      if (is_still_wanted(*given_)) return given_->id;
    }
    return std::nullopt;
  }

  bool call_up(JobId job) override {
    if (!queue_.waiting.contains(job)) return false;
    given_ = called_up_ = &queue_.waiting.at(job);
    return true;
  }

  void started() override {}
  void leave_lane() override { left_.push_back(given_); }
  void drop_gpu_jobs() override { gives_gpu_jobs_ = false; }
  void drop_cpu_jobs() override { gives_cpu_jobs_ = false; }

 private:
  bool is_still_wanted(const JobRecord& job) const {
    const auto shares_lane = [&](const JobRecord* other) {
      return other->user == job.user && other->spec.queue == job.spec.queue &&
             wants_cards(*other) == wants_cards(job);
    };
    return &job != called_up_ && (wants_cards(job) ? gives_gpu_jobs_ : gives_cpu_jobs_) &&
           std::ranges::none_of(left_, shares_lane);
  }

  const Simulation& queue_;
  std::size_t position_ = 0;
  const JobRecord* given_ = nullptr;
  const JobRecord* called_up_ = nullptr;
  std::vector<const JobRecord*> left_;  // A job of each lane that was left.
  bool gives_gpu_jobs_ = true;
  bool gives_cpu_jobs_ = true;
};

}  // namespace

void Simulation::enqueue(JobRecord job) {
  order.push_back(job.id);
  waiting.emplace(order.back(), std::move(job));
}

Situation Simulation::situation() const {
  return {.line = [this] { return std::make_unique<FixedTurns>(*this); },
          .waiting = [this](JobId id) -> const JobRecord& { return waiting.at(id); },
          .running = running,
          .unavailable = unavailable,
          .now = now,
          .policy = policy,
          .promise = promise,
          .unshareable = unshareable};
}

void Simulation::follow(const Plan& plan) {
  promise = plan.promise;
  for (const auto id : plan.began_links_wait) waiting.at(id).links_wait_began = now;
  for (const auto& start : plan.starts) {
    std::erase(order, start.job);
    auto& job = running.insert(waiting.extract(start.job)).position->second;
    job.state = JobState::Running;
    job.started = now;
    job.allocation = start.allocation;
    job.notices = start.notices;
  }
}

}  // namespace gpuq
