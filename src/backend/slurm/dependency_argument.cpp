#include "backend/slurm/dependency_argument.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "backend/backend.h"
#include "syntax/text.h"

namespace gpuq::cluster {
namespace {

[[noreturn]] void refuse_condition(std::string_view what, std::string_view instead) {
  fail("Slurm cannot wait for {}; {}", what, instead);
}

// "At least one of its tasks has failed, in whatever way" is what afternotok means.
bool counts_any_failure(const Condition& condition) {
  const auto is_not_zero = [](const Comparison& test) {
    using enum Comparison::Relation;
    return test == Comparison{Greater, 0} || test == Comparison{Unequal, 0} || test == Comparison{AtLeast, 1};
  };
  return condition.kind == Condition::Kind::Failed && is_not_zero(*condition.count) &&
         (!condition.exit_status || is_not_zero(*condition.exit_status));
}

std::string_view word_for(const Condition& condition) {
  using enum Condition::Kind;
  if (condition.negated) refuse_condition("a condition not to hold", "say what is to happen, without '!'");
  if (condition.count && !counts_any_failure(condition)) {
    if (condition.exit_status)
      refuse_condition("one exit code", "wait for any failure, and test the code in the job");
    refuse_condition("some number of an array's elements", "wait for all of them, or name those that matter");
  }
  if (condition.task_by_task && condition.kind != Succeeded)
    refuse_condition("arrays element by element unless each is to succeed", "wait for the whole array");
  if (condition.kind == NoNamesake) return "singleton";
  if (condition.kind == Started) return "after";
  if (condition.kind == Ended) return "afterany";
  if (condition.kind == Failed) return "afternotok";
  return condition.task_by_task ? "aftercorr" : "afterok";
}

// Slurm has no lists of tasks here, so there is a term for each.
Words terms_for(const Condition& condition) {
  const auto word = word_for(condition);
  if (condition.kind == Condition::Kind::NoNamesake) return {std::string(word)};
  const auto minutes = std::chrono::ceil<std::chrono::minutes>(condition.delay).count();
  const auto delay = minutes > 0 ? fmt::format("+{}", minutes) : "";
  const auto& [id, tasks] = condition.job;
  if (!tasks) return {fmt::format("{}:{}{}", word, id, delay)};
  if (std::cmp_greater(tasks->size(), max_conditions))
    refuse_condition(fmt::format("more than {} elements by name", max_conditions),
                     "wait for the whole array");
  Words terms;
  for (const int task : tasks->numbers()) terms.push_back(fmt::format("{}:{}_{}{}", word, id, task, delay));
  return terms;
}

// Nothing until the job has ended. A site may have Slurm forget it seconds later.
std::optional<bool> verdict_on(const Condition& condition, const std::vector<JobRecord>& records) {
  bool is_known = false;
  bool has_failed = false;
  for (const auto& job : records) {
    if (!is_meant(job, condition.job)) continue;
    if (!job.outcome || job.outcome->ended + condition.delay > current_time()) return std::nullopt;
    is_known = true;
    has_failed |= job.state != JobState::Completed;
  }
  if (!is_known)
    throw MisfitError(
        {Misfit::Part::Dependency, fmt::format("there is no job {} to wait for", label_of(condition.job))});
  if (condition.kind == Condition::Kind::Succeeded) return !has_failed;
  return condition.kind != Condition::Kind::Failed || has_failed;
}

}  // namespace

std::string dependency_argument(const Dependencies& dependencies) {
  Words all;
  bool joins_by_and = dependencies.size() > 1;
  bool joins_by_or = false;
  for (const auto& alternatives : dependencies) {
    joins_by_or |= alternatives.size() > 1;
    for (const auto& condition : alternatives) {
      const auto terms = terms_for(condition);
      (condition.kind == Condition::Kind::Failed ? joins_by_or : joins_by_and) |= terms.size() > 1;
      all.insert(all.end(), terms.begin(), terms.end());
    }
  }
  if (joins_by_and && joins_by_or)
    refuse_condition("a mixture of 'and' and 'or'",
                     "let a small job wait for one part, and wait for that job");
  return fmt::to_string(fmt::join(all, joins_by_or ? "?" : ","));
}

Dependencies still_to_be_met(const Dependencies& dependencies, Backend& backend) {
  JobQuery query;
  for (const auto& alternatives : dependencies) {
    for (const auto& condition : alternatives) {
      word_for(condition);  // What Slurm cannot say is refused alike before and after the job's end.
      if (condition.kind != Condition::Kind::NoNamesake) query.jobs.push_back(condition.job);
    }
  }
  return query.jobs.empty() ? dependencies : still_to_be_met(dependencies, backend.jobs(query));
}

Dependencies still_to_be_met(const Dependencies& dependencies, const std::vector<JobRecord>& jobs) {
  std::map<JobId, std::vector<JobRecord>> records;  // Under each number that can mean them.
  for (const auto& job : jobs) {
    records[job.id].push_back(job);
    if (job.array && job.array->id != job.id) records[job.array->id].push_back(job);
  }

  Dependencies open;
  for (const auto& alternatives : dependencies) {
    std::vector<Condition> undecided;
    bool is_met = false;
    for (const auto& condition : alternatives) {
      const bool names_a_job = condition.kind != Condition::Kind::NoNamesake;
      const auto verdict = names_a_job ? verdict_on(condition, records[condition.job.id]) : std::nullopt;
      if (!verdict) undecided.push_back(condition);
      is_met |= verdict.value_or(false);
    }
    if (is_met) continue;
    if (undecided.empty()) {
      const auto& last = alternatives.back();
      fail("the job could never start: job {} has already {}", label_of(last.job),
           last.kind == Condition::Kind::Failed ? "succeeded" : "ended without success");
    }
    open.push_back(std::move(undecided));
  }
  return open;
}

}  // namespace gpuq::cluster
