#include "schedule/promise.h"

namespace gpuq {

PromiseKeeper::PromiseKeeper(const Situation& situation) : promise_(situation.promise) {
  if (promise_ && !situation.line()->call_up(promise_->job)) promise_.reset();
}

std::optional<JobId> PromiseKeeper::due() const {
  return promise_ && promise_->is_due ? std::optional(promise_->job) : std::nullopt;
}

void PromiseKeeper::examine(JobId job) {
  if (promise_ && promise_->job == job) has_had_turn_ = true;
}

void PromiseKeeper::release(JobId job) {
  if (promise_ && promise_->job == job) promise_.reset();
}

void PromiseKeeper::overtake() {
  if (promise_ && !has_had_turn_) promise_->is_due = true;
}

void PromiseKeeper::offer(JobId job) {
  if (promise_) return;
  promise_ = Promise{job};
  has_had_turn_ = true;
}

}  // namespace gpuq
