#include "dialect/lsf/query/job_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "backend/ownership.h"
#include "dialect/lsf/labels.h"
#include "syntax/amounts.h"

namespace gpuq::lsf::query {
namespace {

std::string limit_reason(LimitKind limit) {
  if (limit.measure == LimitKind::Measure::Cores) {
    if (limit.scope == LimitKind::Scope::User)
      return "Resource (slot) limit defined on user or user group has been reached;";
    return limit.scope == LimitKind::Scope::Queue
               ? "The queue has reached its job slot limit;"
               : "User has reached the per-user job slot limit of the queue;";
  }
  return fmt::format("{} limit defined on {} has been reached;",
                     limit.measure == LimitKind::Measure::Gpus ? "Resource" : "JOBS",
                     limit.scope == LimitKind::Scope::Queue ? "queue" : "user or user group");
}

}  // namespace

Status status_of(const JobRecord& job) {
  switch (job.state) {
    case JobState::Waiting: return Status::Pending;
    case JobState::Held: return Status::Held;
    case JobState::Running: return is_suspended(job) ? Status::Suspended : Status::Running;
    case JobState::Completed: return Status::Done;
    default: return Status::Exited;
  }
}

int slots_of(const JobRecord& job) {
  const int nodes = job.spec.cluster.nodes;
  if (const auto on_each = to_integer(label_in(job, label::slots)))
    return nodes > 1 ? job.spec.cluster.tasks.value_or(nodes) : static_cast<int>(*on_each);
  const auto& request = job.spec.request;
  if (job.allocation && request.whole_machine) return nodes * static_cast<int>(job.allocation->cpus.size());
  return nodes * request.cpus.value_or(std::max(request.gpus, 1));
}

std::vector<std::pair<std::string, int>> slots_by_host(const JobRecord& job) {
  auto hosts = hosts_of(job);
  std::vector<std::pair<std::string, int>> shares;
  for (int slots = slots_of(job), left = static_cast<int>(hosts.size()); auto& host : hosts) {
    slots -= shares.emplace_back(std::move(host), divide_up(slots, left)).second;
    --left;
  }
  return shares;
}

std::string label_in(const JobRecord& job, const char* key) {
  const auto found = job.spec.labels.find(key);
  return found == job.spec.labels.end() ? "" : found->second;
}

std::string project_of(const JobRecord& job) {
  const auto project = label_in(job, label::project);
  return project.empty() ? "default" : project;
}

std::string pending_reason(const JobRecord& job) {
  if (!job.wait_reason) return "";
  using enum WaitReason::Kind;
  switch (job.wait_reason->kind) {
    case Held: return "Job was suspended by the user while pending;";
    case Turn: return "New job is waiting for scheduling;";
    case Paused: return "System is unable to schedule the job;";
    case Dependency: return "Job dependency condition not satisfied;";
    case Hopeless: return "Dependency condition invalid or never satisfied;";
    case Begin: return "Job has a specified start time;";
    case Throttle: return "The job array has reached its running element limit;";
    case Limit: return limit_reason(job.wait_reason->limit.value_or(LimitKind{}));
    case Drained: return "Closed by LSF administrator: 1 host;";
    case Resources:
    case Links:
    case Unavailable: break;
  }
  return "Job's requirements for resource reservation not satisfied: 1 host;";
}

std::string_view termination_reason(JobState state) {
  switch (state) {
    case JobState::Cancelled: return "TERM_OWNER: job killed by owner";
    case JobState::TimedOut: return "TERM_RUNLIMIT: job killed after reaching LSF run time limit";
    case JobState::OutOfMemory: return "TERM_MEMLIMIT: job killed after reaching LSF memory usage limit";
    case JobState::Interrupted: return "TERM_ZOMBIE: job exited while LSF is not available";
    default: return "";
  }
}

std::optional<int> failure_code(const Outcome& outcome) {
  if (outcome.state == JobState::Completed || (!outcome.exit_code && !outcome.signal)) return std::nullopt;
  return exit_status(outcome);
}

std::optional<Milliseconds> cpu_time_of(const JobRecord& job) {
  if (job.outcome && job.outcome->cpu_time) return job.outcome->cpu_time;
  return job.summary ? job.summary->cpu_time : std::nullopt;
}

std::optional<Bytes> peak_memory_of(const JobRecord& job) {
  return std::max(job.summary ? job.summary->peak_memory : std::nullopt,
                  job.outcome ? job.outcome->peak_memory : std::nullopt);
}

std::string cards_of(const JobRecord& job) {
  if (!job.allocation || job.allocation->gpus.empty()) return "";
  return fmt::format("{}:{}", job.host, fmt::join(job.allocation->gpus, ","));
}

std::string Element::full_id() const {
  return index ? fmt::format("{}[{}]", id(), *index) : fmt::format("{}", id());
}

std::string Element::name() const {
  return index ? fmt::format("{}[{}]", job->spec.name, *index) : job->spec.name;
}

JobRecord Element::alone() const {
  auto record = *job;
  if (index) record.array->tasks = Indices::of({*index});
  return record;
}

std::vector<Element> elements_of(const std::vector<JobRecord>& jobs) {
  std::vector<Element> elements;
  for (const auto& job : jobs) {
    if (job.array) {
      for (const int index : job.array->tasks.numbers()) elements.push_back({&job, index});
    } else {
      elements.push_back({&job});
    }
  }
  const auto number = [](const Element& element) { return std::pair(element.id(), element.index); };
  if (!std::ranges::is_sorted(elements, {}, number)) std::ranges::sort(elements, {}, number);
  return elements;
}

std::int64_t Tally::total() const {
  return std::reduce(counts_.begin(), counts_.end());
}

void Tally::add(const JobRecord& job, std::int64_t weight) {
  counts_.at(static_cast<std::size_t>(status_of(job))) += weight * (job.array ? job.array->tasks.size() : 1);
}

}  // namespace gpuq::lsf::query
