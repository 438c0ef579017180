#include <algorithm>

#include "backend/ownership.h"
#include "cli/cluster_jobs.h"
#include "cli/commands.h"
#include "cli/job_json.h"
#include "cli/job_operands.h"
#include "cli/job_text.h"
#include "syntax/amounts.h"
#include "syntax/host_list.h"
#include "syntax/sharing_text.h"

namespace gpuq::cli {
namespace {

std::string situation_of(const JobRecord& job) {
  if (job.outcome) return ending_sentence(job);
  if (job.wait_reason) {
    return fmt::format("Job {} has waited {}. {}", label_of(job), format_duration(time_waited(job)),
                       job.wait_reason->explanation);
  }
  if (job.cancel_requested)
    return fmt::format("Job {} is being cancelled, and ends when its last process has.", label_of(job));
  if (is_suspended(job)) {
    return fmt::format(
        "Job {0} has been suspended since {1}, and keeps all that it was given; "
        "`gpuq scontrol resume {0}` lets it go on.",
        label_of(job), format_time(job.suspensions.back().began));
  }
  const auto& given = job.allocation.value();
  const auto cards = fmt::format("GPU{} {}", given.gpus.size() > 1 ? "s" : "", cards_text(given));
  auto place = given.gpus.empty() ? "without a GPU" : "on " + cards;
  if (is_on_cluster(job))
    place = fmt::format("on {}{}", compress_hosts(hosts_of(job), false),
                        given.gpus.empty() ? "" : ", with " + cards);
  return fmt::format("Job {} has been running for {} {}.", label_of(job),
                     format_duration(time_run(job).value()), place);
}

void print_prospects(const WaitReason& reason) {
  if (reason.expected_start) {
    fmt::print("  Start: expected by {}, in {}\n", format_time(*reason.expected_start),
               format_duration(std::max(*reason.expected_start - current_time(), Milliseconds(0))));
  }
  if (reason.rank) fmt::print("  Rank: {}\n", rank_text(*reason.rank));
}

}  // namespace

int why(const Words& words) {
  constexpr Usage usage{
      .synopsis = "why [OPTION...] [JOB...]",
      .about =
          "Says why a job is waiting, what would start it and what made its rank, or why it ended.\n"
          "With no job named, it explains every one that waits.",
      .examples = "gpuq why 12",
  };
  bool json = false;
  const auto operands = parse_arguments(usage, {json_flag(json)}, words);
  const auto backend = open_backend();
  auto found =
      operands.empty() ? jobs_of_interest(*backend, {}) : find_jobs(*backend, job_refs(usage, operands));
  if (operands.empty()) std::erase_if(found, [](const JobRecord& job) { return !job.wait_reason; });

  if (json) {
    print_jobs_json(found);
    return 0;
  }
  if (found.empty()) fmt::print("No job is waiting.\n");
  for (const auto& job : found) {
    fmt::print("{}\n", printable(situation_of(job)));
    if (job.wait_reason) print_prospects(*job.wait_reason);
    if (const auto idle = idle_text(job); !idle.empty()) {
      fmt::print("  {} It has left {}. `gpuq report {}` says what to change.\n",
                 paint("Warning:", Colour::Red), idle, label_of(job));
    }
    for (const auto& notice : job.notices)
      fmt::print("  {} {}\n", paint("Notice:", Colour::Yellow), printable(notice));
  }
  return 0;
}

}  // namespace gpuq::cli
