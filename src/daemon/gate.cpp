#include "daemon/gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "daemon/task_count.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::daemon {
namespace {

// From best to worst.
enum class Prospect { Met, Pending, Hopeless };

constexpr std::size_t most_conditions_named = 5;

bool pairs_tasks(const Condition& condition, const JobRecord& job, Queue& queue) {
  return condition.task_by_task && job.array && queue.store().is_array(condition.job.id);
}

std::string amount_in_words(Comparison comparison) {
  constexpr std::array relations{"", "other than ", "less than ", "at most ", "more than ", "at least "};
  return fmt::format("{}{}", relations.at(static_cast<std::size_t>(comparison.relation)), comparison.value);
}

std::string event_in_words(const Condition& condition) {
  constexpr std::array events{"start", "end",        "succeed", "fail",      "",
                              "",      "be waiting", "be held", "be running"};
  if (condition.delay > Seconds(0))
    return fmt::format("be {} past its start", format_duration(condition.delay));
  if (condition.exit_status) return "fail with an exit status of " + amount_in_words(*condition.exit_status);
  return events.at(static_cast<std::size_t>(condition.kind));
}

class Judge {
 public:
  Judge(const JobRecord& job, Queue& queue, Time now) : job_(job), queue_(queue), now_(now) {}

  Gate gate(Inquiry inquiry) && {
    gate_.closed_by = dependencies(inquiry);
    gate_.dependencies_are_met = !gate_.closed_by;
    if (!gate_.closed_by) gate_.closed_by = start_time();
    if (!gate_.closed_by) gate_.closed_by = throttle();
    return std::move(gate_);
  }

 private:
  std::optional<WaitReason> start_time() {
    const auto& begin = job_.spec.not_before;
    if (!begin || has_come(*begin)) return std::nullopt;
    return WaitReason{WaitReason::Kind::Begin, "its start time",
                      fmt::format("It may not start before {}.", format_time(*begin))};
  }

  std::optional<WaitReason> throttle() {
    if (!job_.array || !job_.spec.array_throttle) return std::nullopt;
    WaitReason reason{WaitReason::Kind::Throttle, "its array's limit"};
    for (const auto& [id, other] : queue_.running()) {
      if (other.array && other.array->id == job_.array->id) reason.blockers.push_back(id);
    }
    if (std::cmp_less(reason.blockers.size(), *job_.spec.array_throttle)) {
      gate_.watched_jobs.push_back(job_.array->id);
      return std::nullopt;
    }
    reason.explanation =
        fmt::format("Its array may run only {} at once.", count_of(*job_.spec.array_throttle, "task"));
    return reason;
  }

  std::optional<WaitReason> dependencies(Inquiry inquiry) {
    Words awaited;
    WaitReason reason{WaitReason::Kind::Dependency, "other jobs"};
    // From the last, which as a rule is the last to be met.
    for (const auto& alternatives : std::views::reverse(job_.spec.dependencies)) {
      if (inquiry == Inquiry::Brief && !awaited.empty()) break;
      auto best = Prospect::Hopeless;
      for (const auto& condition : alternatives) best = std::min(best, prospect_of(condition));
      if (best == Prospect::Met) continue;
      if (best == Prospect::Hopeless) {
        return WaitReason{
            WaitReason::Kind::Hopeless, "a dependency that failed",
            fmt::format("It waits for {}, which can no longer happen. Cancel it, or requeue the other job.",
                        in_words(alternatives))};
      }
      if (awaited.size() <= most_conditions_named) {
        awaited.push_back(awaited.size() < most_conditions_named ? in_words(alternatives) : "more");
      }
      for (const auto& condition : alternatives) {
        reason.blockers.push_back(condition.kind == Condition::Kind::NoNamesake ? *namesake()
                                                                                : condition.job.id);
      }
    }
    if (awaited.empty()) return std::nullopt;
    reason.explanation = fmt::format("It waits for {}.", fmt::join(awaited, ", and for "));
    return reason;
  }

  Prospect prospect_of(const Condition& condition) {
    using enum Condition::Kind;
    if (condition.kind == NoNamesake) {
      const auto other = namesake();
      if (other) gate_.watched_jobs.push_back(*other);
      gate_.watches_name = !other;
      return other ? Prospect::Pending : Prospect::Met;
    }
    const auto prospect = condition.count ? prospect_of_count(condition) : prospect_of_event(condition);
    if (prospect != Prospect::Met) gate_.watched_jobs.push_back(condition.job.id);
    return prospect;
  }

  Prospect prospect_of_event(const Condition& condition) {
    using enum Condition::Kind;
    const auto other =
        pairs_tasks(condition, job_, queue_) ? JobRef(condition.job.id, job_.array->tasks) : condition.job;
    const auto unfinished = queue_.unfinished_parts(other);
    const auto runs = [](const JobRecord* part) { return part->state == JobState::Running; };
    const bool is_decided = condition.kind == Started
                                ? std::ranges::all_of(unfinished, runs) && has_waited(condition)
                                : unfinished.empty();
    if (!is_decided) return condition.negated ? Prospect::Met : Prospect::Pending;
    const bool happened = condition.kind == Started || condition.kind == Ended ||
                          has_failed(other) == (condition.kind == Failed);
    return happened != condition.negated ? Prospect::Met : Prospect::Hopeless;
  }

  Prospect prospect_of_count(const Condition& condition) {
    const auto [now, least, most] = count_tasks(condition, queue_);
    const auto suits = [&](int count) { return condition.count->holds_for(count) != condition.negated; };
    if (suits(now)) return Prospect::Met;
    const bool may_yet =
        suits(least) || suits(most) || suits(std::clamp(condition.count->value, least, most));
    return may_yet ? Prospect::Pending : Prospect::Hopeless;
  }

  bool has_failed(const JobRef& other) {
    if (!queue_.store().is_array(other.id)) return queue_.store().has_failed(other.id);
    const auto failed = queue_.store().failed_tasks(other.id);
    return !(other.tasks ? failed & *other.tasks : failed).empty();
  }

  bool has_waited(const Condition& condition) {
    if (condition.delay == Seconds(0)) return true;
    Time latest{};
    for (const auto& part : queue_.parts(condition.job)) {
      latest = std::max(latest, part.started ? *part.started : part.outcome->ended);
    }
    return has_come(latest + condition.delay);
  }

  bool has_come(Time time) {
    if (time > now_) gate_.alarm = std::min(time, gate_.alarm.value_or(time));
    return time <= now_;
  }

  // The job of the same name that is just ahead in the queue, or else one that runs.
  std::optional<JobId> namesake() const {
    if (const auto ahead = queue_.namesake_before(job_)) return ahead;
    for (const auto& [id, other] : queue_.running()) {
      if (other.spec.name == job_.spec.name && other.user == job_.user) return id;
    }
    return std::nullopt;
  }

  // A task may have been named by its own number, which is its SLURM_JOB_ID.
  std::string label_for(const JobRef& meant) const {
    const auto job = meant.tasks ? std::nullopt : queue_.find(meant.id);
    return job && ref_of(*job).id != meant.id ? label_of(*job) : label_of(meant);
  }

  std::string in_words(const std::vector<Condition>& alternatives) const {
    Words phrases;
    for (const auto& condition : alternatives) phrases.push_back(in_words(condition));
    return fmt::to_string(fmt::join(phrases, " or "));
  }

  std::string in_words(const Condition& condition) const {
    if (condition.kind == Condition::Kind::NoNamesake)
      return fmt::format("job {}, which has the same name, to end",
                         label_of(*queue_.unfinished(namesake().value())));
    auto subject = "job " + label_for(condition.job);
    if (condition.task_by_task) subject.insert(0, "the same task of ");
    if (condition.count && queue_.store().is_array(condition.job.id))
      subject = fmt::format("{} of the tasks of {}", amount_in_words(*condition.count), subject);
    return fmt::format("{} {}to {}", subject, condition.negated ? "not " : "", event_in_words(condition));
  }

  const JobRecord& job_;
  Queue& queue_;
  Time now_;
  Gate gate_;
};

}  // namespace

Gate judge_gate(const JobRecord& job, Queue& queue, Time now, Inquiry inquiry) {
  return Judge(job, queue, now).gate(inquiry);
}

Indices tasks_to_judge_apart(const JobRecord& job, Queue& queue) {
  if (!job.array || job.array->tasks.size() == 1) return {};
  const auto& tasks = job.array->tasks;
  for (const auto& alternatives : job.spec.dependencies) {
    for (const auto& condition : alternatives) {
      if (!pairs_tasks(condition, job, queue)) continue;
      auto ended = tasks;
      for (const auto* part : queue.unfinished_parts(condition.job.id)) {
        if (condition.kind != Condition::Kind::Started || part->state != JobState::Running)
          ended = ended - part->array->tasks;
      }
      auto apart = ended == tasks ? tasks & queue.store().failed_tasks(condition.job.id) : ended;
      if (!apart.empty() && apart != tasks) return apart;
    }
  }
  return {};
}

}  // namespace gpuq::daemon
