#include "schedule/order/quotas.h"

#include <algorithm>

namespace gpuq {
namespace {

std::optional<std::int64_t> limit_on(LimitKind::Measure measure, const Limits& limits) {
  if (measure == LimitKind::Measure::Gpus)
    return limits.gpus ? std::optional(std::int64_t{*limits.gpus} * parts_of_a_card) : std::nullopt;
  return measure == LimitKind::Measure::Cores ? limits.cores : limits.running_jobs;
}

}  // namespace

std::int64_t Amount::of(LimitKind::Measure measure) const {
  if (measure == LimitKind::Measure::Gpus) return card_parts;
  return measure == LimitKind::Measure::Cores ? cores : jobs;
}

Sharers::Sharers(LimitKind::Scope whose, const std::string& user_name, const std::string& queue_name)
    : scope(whose),
      user(whose == LimitKind::Scope::Queue ? "" : user_name),
      queue(whose == LimitKind::Scope::User ? "" : queue_name) {}

std::vector<Sharers> sharers_in(const WaitingLine::Lane& lane) {
  using enum LimitKind::Scope;
  return {
      {UserInQueue, lane.user, lane.queue}, {User, lane.user, lane.queue}, {Queue, lane.user, lane.queue}};
}

const QueueRules* find_queue(const Settings& settings, const std::string& name) {
  const auto found = std::ranges::find(settings.queues, name, &QueueRules::name);
  return found == settings.queues.end() ? nullptr : &*found;
}

Limits Quotas::limits_of(const Sharers& sharers) const {
  if (sharers.scope == LimitKind::Scope::User) {
    const auto own = settings_->users.find(sharers.user);
    return own == settings_->users.end() ? settings_->user_limits : own->second;
  }
  const auto* queue = find_queue(*settings_, sharers.queue);
  if (queue == nullptr) return {};
  return sharers.scope == LimitKind::Scope::Queue ? queue->limits : queue->user_limits;
}

Amount Quotas::taken_by(const Sharers& sharers) const {
  const auto found = taken_.find(sharers);
  return found == taken_.end() ? Amount{} : found->second;
}

void Quotas::take(const WaitingLine::Lane& lane, Amount amount) {
  for (const auto& sharers : sharers_in(lane)) {
    auto& taken = taken_[sharers];
    taken = {taken.card_parts + amount.card_parts, taken.cores + amount.cores, taken.jobs + amount.jobs};
  }
}

std::optional<Overdraft> Quotas::overdraft(const WaitingLine::Lane& lane, Amount amount) const {
  using enum LimitKind::Measure;
  std::optional<Overdraft> first;
  for (const auto& sharers : sharers_in(lane)) {
    const auto limits = limits_of(sharers);
    for (const auto measure : {Gpus, Cores, RunningJobs}) {
      const auto limit = limit_on(measure, limits);
      if (!limit || amount.of(measure) == 0) continue;
      Overdraft found{sharers, measure, *limit, taken_by(sharers).of(measure), amount.of(measure)};
      if (found.is_for_good()) return found;
      if (found.taken + found.wanted <= found.limit) {
        const auto kept = kept_.find({sharers, measure});
        if (kept == kept_.end()) continue;
        found.behind = kept->second;
      }
      if (!first) first = std::move(found);
    }
  }
  return first;
}

void Quotas::keep_for(JobId job, const Overdraft& overdraft) {
  kept_.try_emplace({overdraft.sharers, overdraft.measure}, job);
}

}  // namespace gpuq
