#include "schedule/order/limit_words.h"

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "syntax/card_share.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

// Enough to look at, and a listing repeats them for each job.
constexpr std::size_t most_limit_blockers = 8;

// "user ann in partition 'short'"
std::string who(const Sharers& sharers) {
  if (sharers.scope == LimitKind::Scope::User) return "user " + sharers.user;
  const auto queue = fmt::format("partition '{}'", sharers.queue);
  return sharers.scope == LimitKind::Scope::Queue ? queue : fmt::format("user {} in {}", sharers.user, queue);
}

std::string_view unit_of(LimitKind::Measure measure) {
  if (measure == LimitKind::Measure::Gpus) return "GPU";
  return measure == LimitKind::Measure::Cores ? "core" : "running job";
}

std::string figure_in(const Overdraft& overdraft, std::int64_t amount) {
  return overdraft.measure == LimitKind::Measure::Gpus ? format_fraction(amount) : fmt::to_string(amount);
}

std::string amount_in(const Overdraft& overdraft, std::int64_t amount) {
  return overdraft.measure == LimitKind::Measure::Gpus ? share_text(amount)
                                                       : count_of(amount, unit_of(overdraft.measure));
}

std::string what_is_allowed(const Overdraft& overdraft) {
  return fmt::format("{} may have {} at once", who(overdraft.sharers), amount_in(overdraft, overdraft.limit));
}

std::string why_never(const Overdraft& overdraft) {
  if (overdraft.measure == LimitKind::Measure::RunningJobs)
    return who(overdraft.sharers) + " may run no jobs";
  return fmt::format("the job needs {}, but {}", amount_in(overdraft, overdraft.wanted),
                     what_is_allowed(overdraft));
}

}  // namespace

std::optional<Misfit> beyond_limits(const JobRecord& job, const Settings& settings, const Machine& machine) {
  const auto overdraft = Quotas(settings).overdraft(WaitingLine::lane_of(job),
                                                    Tariff(machine).amount(Claimed(job.spec.request)));
  if (!overdraft) return std::nullopt;
  return Misfit{Misfit::Part::Limit, why_never(*overdraft)};
}

std::optional<Misfit> no_room_to_wait(const JobRecord& job, const std::optional<std::string>& from,
                                      const WaitingLine& line, const Settings& settings) {
  if (from == job.spec.queue) return std::nullopt;
  int queues_in_use = 0;
  for (const auto& [whose, count] : line.counts())
    queues_in_use += whose.first == job.user && whose.second != job.spec.queue ? 1 : 0;
  if (settings.queues.empty() && queues_in_use >= max_queues_in_use) {
    return Misfit{Misfit::Part::Limit,
                  fmt::format("user {} has jobs waiting in {} partitions, which is the most; "
                              "name one of those",
                              job.user, queues_in_use)};
  }
  for (const auto& sharers : sharers_in(WaitingLine::lane_of(job))) {
    const auto limit = Quotas(settings).limits_of(sharers).waiting_jobs;
    if (!limit || (from && sharers.scope == LimitKind::Scope::User)) continue;
    int waiting = 0;
    for (const auto& [whose, count] : line.counts())
      waiting += Sharers(sharers.scope, whose.first, whose.second) == sharers ? count : 0;
    if (waiting < *limit) continue;
    return Misfit{
        Misfit::Part::Limit,
        fmt::format("{} may have {} waiting, and has {}{}", who(sharers), count_of(*limit, "job"), waiting,
                    *limit > 0 ? "; try again when some have started. An array counts as one" : "")};
  }
  return std::nullopt;
}

WaitReason waits_for_limit(const Overdraft& overdraft, const std::map<JobId, JobRecord>& running,
                           const NameOfJob& name_of_job) {
  const auto& sharers = overdraft.sharers;
  WaitReason reason{
      .kind = WaitReason::Kind::Limit,
      .summary = fmt::format(
          "{}'s {} limit", sharers.scope == LimitKind::Scope::Queue ? "partition" : "user",
          overdraft.measure == LimitKind::Measure::RunningJobs ? "job" : unit_of(overdraft.measure)),
      .limit = LimitKind{sharers.scope, overdraft.measure}};
  if (overdraft.is_for_good()) {
    reason.explanation = fmt::format(
        "The limits have changed since it was submitted: {}. "
        "It waits until they allow it, or it is cancelled.",
        why_never(overdraft));
  } else if (overdraft.behind) {
    reason.explanation =
        fmt::format("A limit holds it back: {}, and what is left of that is kept for job {}.",
                    what_is_allowed(overdraft), name_of_job(*overdraft.behind));
    reason.blockers = {*overdraft.behind};
  } else {
    reason.explanation =
        fmt::format("A limit holds it back: {}, and has {}. It needs {} more.", what_is_allowed(overdraft),
                    figure_in(overdraft, overdraft.taken), figure_in(overdraft, overdraft.wanted));
    for (const auto& [id, job] : running) {
      if (reason.blockers.size() == most_limit_blockers) break;
      const bool counts = overdraft.measure != LimitKind::Measure::Gpus || job.spec.request.gpus > 0;
      if (counts && Sharers(sharers.scope, job.user, job.spec.queue) == sharers)
        reason.blockers.push_back(id);
    }
  }
  return reason;
}

}  // namespace gpuq
