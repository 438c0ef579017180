#include "dialect/slurm/query/unmet_dependencies.h"

#include <fmt/format.h>

#include <algorithm>

#include "dialect/slurm/dependencies.h"
#include "syntax/text.h"

namespace gpuq::slurm::query {
namespace {

using Kind = Condition::Kind;

enum class Progress { Met, Unfulfilled, Failed };

Progress progress_of(const Condition& condition, const std::vector<JobRecord>& parts, Time now) {
  const auto is_unfinished = [](const JobRecord& job) { return !is_finished(job.state); };
  const auto has_failed = [](const JobRecord& job) {
    return job.outcome && job.state != JobState::Completed;
  };
  const auto is_early = [&](const JobRecord& job) {
    return (!job.started && !job.outcome) ||
           (job.started ? *job.started : job.outcome->ended) + condition.delay > now;
  };
  if (condition.negated || condition.count) return Progress::Unfulfilled;  // The queue drops them once met.
  if (condition.kind == Kind::Started)
    return std::ranges::any_of(parts, is_early) ? Progress::Unfulfilled : Progress::Met;
  if (std::ranges::any_of(parts, is_unfinished)) return Progress::Unfulfilled;
  const bool as_wished = std::ranges::any_of(parts, has_failed) == (condition.kind == Kind::Failed);
  return condition.kind == Kind::Ended || as_wished ? Progress::Met : Progress::Failed;
}

// Nothing if it holds.
std::optional<std::string> unmet(const Condition& condition, const JobRecord& job, Scene& scene) {
  if (condition.kind == Kind::NoNamesake) {
    const bool is_past_it = job.wait_reason && job.wait_reason->kind != WaitReason::Kind::Held &&
                            job.wait_reason->kind != WaitReason::Kind::Dependency;
    return is_past_it ? std::nullopt : std::optional("singleton(unfulfilled)");
  }
  auto judged = condition.job;
  if (condition.task_by_task && job.array) judged.tasks = job.array->tasks;
  const auto& parts = scene.parts_of(judged);
  const auto progress = progress_of(condition, parts, scene.now);
  if (progress == Progress::Met) return std::nullopt;
  const bool is_array = !condition.job.tasks && !parts.empty() && ref_of(parts[0]).tasks &&
                        ref_of(parts[0]).id == condition.job.id;
  auto text = dependency_text({{condition}});
  if (is_array) text.insert(std::min(text.find('+'), text.size()), "_*");
  return text + (progress == Progress::Failed ? "(failed)" : "(unfulfilled)");
}

}  // namespace

std::string unmet_dependencies(const JobRecord& job, Scene& scene) {
  Words lists;
  for (const auto& choices : job.spec.dependencies) {
    Words texts;
    for (const auto& condition : choices) {
      if (auto text = unmet(condition, job, scene)) texts.push_back(std::move(*text));
    }
    if (texts.size() == choices.size()) lists.push_back(fmt::to_string(fmt::join(texts, "?")));
  }
  return fmt::to_string(fmt::join(lists, ","));
}

}  // namespace gpuq::slurm::query
