#include "backend/slurm/wait_reasons.h"

#include <algorithm>
#include <array>

#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::cluster {
namespace {

using WaitKind = WaitReason::Kind;

struct ReasonCode {
  std::string_view prefix;
  WaitKind kind;
  std::string_view summary;
  std::string_view explanation;
};

// The first that fits counts.
constexpr auto reason_codes = std::to_array<ReasonCode>({
    {"None", WaitKind::Turn, "its turn", "Slurm has not yet considered it."},
    {"Priority", WaitKind::Turn, "its turn", "Jobs of higher priority go first; `sprio` shows the order."},
    {"Resources", WaitKind::Resources, "resources",
     "It is next, but running jobs hold the GPUs, cores or memory that it needs."},
    {"JobHeldUser", WaitKind::Held, "held", "It is held."},
    {"JobHeldAdmin", WaitKind::Held, "held", "An administrator holds it, and only one can release it."},
    {"JobHoldMaxRequeue", WaitKind::Held, "held", "Slurm holds it, having requeued it too often."},
    {"job requeued in held", WaitKind::Held, "held", "It was requeued, and is held."},
    {"launch failed", WaitKind::Held, "held", "Slurm could not start it on its node, and holds it."},
    {"DependencyNeverSatisfied", WaitKind::Hopeless, "a failed dependency",
     "What it waits for can no longer happen, so cancel it."},
    {"Dependency", WaitKind::Dependency, "other jobs", "It waits for other jobs."},
    {"BeginTime", WaitKind::Begin, "its start time", "Its start time has not come."},
    {"JobArrayTaskLimit", WaitKind::Throttle, "its array's limit",
     "Its array is running as many tasks as it may."},
    {"PartitionTimeLimit", WaitKind::Limit, "a shorter time limit",
     "Its time limit is longer than its queue allows, so it will never start. Submit it with a shorter one."},
    {"PartitionNodeLimit", WaitKind::Limit, "its queue's limits",
     "It asks for a number of nodes that its queue cannot give."},
    {"PartitionConfig", WaitKind::Limit, "its queue's limits",
     "It asks for more than its queue's nodes have."},
    {"Partition", WaitKind::Paused, "queue closed", "Its queue starts no jobs at present."},
    {"BadConstraints", WaitKind::Unavailable, "nodes", "No node can meet what it asks for."},
    {"ReqNodeNotAvail", WaitKind::Unavailable, "nodes",
     "Nodes that it needs are down, drained or reserved; `bhosts` shows them."},
    {"Node", WaitKind::Unavailable, "nodes",
     "Nodes that it needs are down, drained or kept for other queues; `bhosts` shows them."},
    {"Reservation", WaitKind::Begin, "its reservation", "Its reservation has not begun, or is full."},
    {"Licenses", WaitKind::Resources, "licences", "Running jobs hold the licences that it needs."},
    {"Assoc", WaitKind::Limit, "a limit", "Its user or account has all that the site allows."},
    {"QOS", WaitKind::Limit, "a limit", "It has met a limit of its quality of service."},
    {"Max", WaitKind::Limit, "a limit", "Its account has all that the site allows."},
    {"", WaitKind::Turn, "Slurm", "Slurm keeps it waiting."},
});

const ReasonCode& meaning_of_code(std::string_view code) {
  return *std::ranges::find_if(reason_codes,
                               [&](const ReasonCode& one) { return code.starts_with(one.prefix); });
}

}  // namespace

bool mark_if_held(JobRecord& job, std::string_view code) {
  if (meaning_of_code(code).kind == WaitKind::Held) job.state = JobState::Held;
  job.held_by_administrator = code == "JobHeldAdmin";
  return job.state == JobState::Held;
}

void set_wait_reason(JobRecord& job, std::string_view code, std::optional<Time> start,
                     std::string_view dependency) {
  const auto& known = meaning_of_code(code);
  auto& reason = job.wait_reason.emplace();
  reason.kind = mark_if_held(job, code) ? WaitKind::Held : known.kind;
  reason.summary = known.summary;
  auto& text = reason.explanation = known.explanation;
  if (code.find("PerJob") != std::string_view::npos)
    text = "It asks for more than the site allows one job, so it will not start. Submit it with less.";
  if (reason.kind == WaitKind::Held) {
    if (!job.held_by_administrator)
      text += fmt::format(" `gpuq release {}` lets it start.", shell_quote(label_of(job)));
  } else if (reason.kind == WaitKind::Dependency || reason.kind == WaitKind::Hopeless) {
    if (!dependency.empty()) text += fmt::format(" Slurm has it as {}.", dependency);
  } else if (code != known.prefix) {
    text += fmt::format(" Slurm's reason is {}.", code);
  }
  if (start && reason.kind == WaitKind::Begin) {
    text += fmt::format(" It may not start before {}.", format_time(*start));
  } else if (start && (reason.kind == WaitKind::Turn || reason.kind == WaitKind::Resources)) {
    reason.expected_start = start;
  }
}

}  // namespace gpuq::cluster
