#include "cli/commands.h"
#include "cli/job_json.h"
#include "cli/job_operands.h"
#include "cli/job_text.h"

namespace gpuq::cli {
namespace {

void await_each(Backend& backend, const std::vector<JobRef>& ids, std::vector<JobRecord>& finished) {
  // A mistyped number, or a job that cannot start, should not take a week to show.
  for (const auto& job : find_jobs(backend, ids)) {
    if (job.state == JobState::Held)
      tell("gpuq", "notice", fmt::format("job {0} is held until `gpuq release {0}`", label_of(job)));
  }
  for (const auto& id : ids) finished.push_back(backend.wait(id));
}

}  // namespace

int wait(const Words& words) {
  constexpr Usage usage{
      .synopsis = "wait [OPTION...] JOB...",
      .about =
          "Waits until the jobs have finished. It exits with 0 if all of them completed, and otherwise\n"
          "with the status of the first that did not.",
      .examples = "gpuq wait 12 13 && ./analyse.sh",
  };
  bool all = false;
  bool json = false;
  const auto operands = parse_arguments(
      usage,
      {flag("all", 'a', "wait until no job of yours is running or waiting, later ones included", all),
       json_flag(json)},
      words);

  const auto backend = open_backend();
  std::vector<JobRecord> finished;
  for (auto ids = named_or_all(usage, operands, all, *backend); !ids.empty();) {
    await_each(*backend, ids, finished);
    ids = all ? named_or_all(usage, operands, all, *backend) : std::vector<JobRef>{};
  }

  if (json) print_jobs_json(finished);
  int status = 0;
  for (const auto& job : finished) {
    if (!json && job.state != JobState::Completed)
      fmt::print(stderr, "{}\n", printable(ending_sentence(job)));
    if (status == 0) status = exit_status(*job.outcome);
  }
  return status;
}

}  // namespace gpuq::cli
