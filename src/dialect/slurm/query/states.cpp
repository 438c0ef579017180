#include "dialect/slurm/query/states.h"

#include <algorithm>
#include <array>

#include "syntax/text.h"

namespace gpuq::slurm::query {
namespace {

constexpr State completed{"COMPLETED", "CD"};
constexpr State cancelled{"CANCELLED", "CA"};
constexpr State failed{"FAILED", "F"};
constexpr State timed_out{"TIMEOUT", "TO"};
constexpr State out_of_memory{"OUT_OF_MEMORY", "OOM"};
constexpr State node_failed{"NODE_FAIL", "NF"};

constexpr auto all_states = std::to_array<State>({
    pending,
    running,
    completing,
    requeued,
    completed,
    cancelled,
    failed,
    timed_out,
    out_of_memory,
    node_failed,
    {"BOOT_FAIL", "BF"},
    {"CONFIGURING", "CF"},
    {"DEADLINE", "DL"},
    {"PREEMPTED", "PR"},
    {"REQUEUE_FED", "RF"},
    {"REQUEUE_HOLD", "RH"},
    {"RESIZING", "RS"},
    {"RESV_DEL_HOLD", "RD"},
    {"REVOKED", "RV"},
    {"SIGNALING", "SI"},
    {"SPECIAL_EXIT", "SE"},
    {"STAGE_OUT", "SO"},
    {"STOPPED", "ST"},
    suspended,
});

State state_named(std::string_view word) {
  const auto typed = lower_case(word);
  Words names;
  for (const auto& state : all_states) {
    if (typed == lower_case(state.name) || typed == lower_case(state.code)) return state;
    names.emplace_back(state.name);
  }
  fail("Invalid job state specified: {}.{} Use names such as PENDING, RUNNING and FAILED, or PD, R and F.",
       word, did_you_mean(word, names));
}

// Those of an association's limits, of a partition's QOS, and of that QOS for each user.
std::string_view limit_name(LimitKind limit) {
  constexpr std::array<std::array<std::string_view, 3>, 3> names{{
      {"AssocGrpGRES", "AssocGrpCpuLimit", "AssocMaxJobsLimit"},
      {"QOSGrpGRES", "QOSGrpCpuLimit", "QOSGrpJobsLimit"},
      {"QOSMaxGRESPerUser", "QOSMaxCpuPerUserLimit", "QOSMaxJobsPerUserLimit"},
  }};
  return names.at(static_cast<std::size_t>(limit.scope)).at(static_cast<std::size_t>(limit.measure));
}

std::string_view wait_reason_name(const WaitReason& reason) {
  using enum WaitReason::Kind;
  switch (reason.kind) {
    case Held: return "JobHeldUser";
    case Turn: return "Priority";
    case Resources:
    case Links: return "Resources";
    case Limit: return limit_name(reason.limit.value_or(LimitKind{}));
    case Drained:
    case Unavailable: return "ReqNodeNotAvail";
    case Paused: return "PartitionDown";
    case Dependency: return "Dependency";
    case Hopeless: return "DependencyNeverSatisfied";
    case Begin: return "BeginTime";
    case Throttle: return "JobArrayTaskLimit";
  }
  return "None";
}

}  // namespace

State slurm_state(JobState state) {
  using enum JobState;
  switch (state) {
    case Waiting:
    case Held: return pending;
    case Running: return running;
    case Completed: return completed;
    case Failed: return failed;
    case Cancelled: return cancelled;
    case TimedOut: return timed_out;
    case OutOfMemory: return out_of_memory;
    case Interrupted: break;
  }
  return node_failed;
}

std::set<State> parse_states(const std::vector<std::string>& words) {
  std::set<State> states;
  for (const auto& word : words) {
    if (lower_case(word) == "all") return {all_states.begin(), all_states.end()};
    states.insert(state_named(word));
  }
  return states;
}

std::string_view reason_of(const JobRecord& job) {
  if (job.state == JobState::Held && job.held_by_administrator) return "JobHeldAdmin";
  if (job.wait_reason) return wait_reason_name(*job.wait_reason);
  switch (job.state) {
    case JobState::Failed: return job.outcome->exit_code ? "NonZeroExitCode" : "JobLaunchFailure";
    case JobState::TimedOut: return "TimeLimit";
    case JobState::OutOfMemory: return "OutOfMemory";
    case JobState::Interrupted: return "NodeDown";
    default: return "None";
  }
}

}  // namespace gpuq::slurm::query
