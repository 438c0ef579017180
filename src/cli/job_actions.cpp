// cancel, hold and release.

#include <algorithm>

#include "cli/commands.h"
#include "cli/job_operands.h"
#include "syntax/terminal.h"

namespace gpuq::cli {
namespace {

std::string why_unaffected(const Unaffected& unaffected) {
  const auto job = label_of(unaffected.job);
  const auto state = unaffected.state;
  if (!state) return fmt::format("there is no job {}; `gpuq jobs` lists them", job);
  if (unaffected.denied) return fmt::format("job {} is another user's, or an administrator holds it", job);
  if (is_finished(*state)) return fmt::format("job {} has already finished ({})", job, name_of(*state));
  return fmt::format("job {0} is already running; `gpuq cancel {0}` ends it", job);
}

int act_on_jobs(JobAction action, const Usage& usage, const Words& words, std::string_view all_help) {
  bool all = false;
  bool wait = false;
  Options options{flag("all", 'a', all_help, all)};
  if (action == JobAction::Cancel)
    options.push_back(flag("wait", 'w', "return only when their processes are gone", wait));
  const auto operands = parse_arguments(usage, options, words);

  const auto backend = open_backend();
  auto ids = named_or_all(usage, operands, all, *backend);
  const auto unaffected = backend->act(action, ids);
  for (const auto& job : unaffected) {
    if (!all || job.denied) tell("gpuq", "error", why_unaffected(job));
    if (!job.state || job.denied) std::erase(ids, job.job);
  }
  if (wait && all) {
    // Of a long queue, only the few that were running are left.
    const auto left = named_or_all(usage, operands, all, *backend);
    std::erase_if(
        ids, [&](const JobRef& id) { return !std::ranges::binary_search(left, id.id, {}, &JobRef::id); });
  }
  if (wait) {
    for (const auto& id : ids) backend->wait(id);
  }
  const bool failed = all ? std::ranges::any_of(unaffected, &Unaffected::denied) : !unaffected.empty();
  return failed ? 1 : 0;
}

}  // namespace

int cancel(const Words& words) {
  constexpr Usage usage{
      .synopsis = "cancel [OPTION...] JOB...",
      .about =
          "Cancels jobs. A running job's processes get SIGTERM, "
          "so that an MD engine can write a checkpoint,\n"
          "and SIGKILL after the `kill_wait` setting (30s).",
      .examples = "gpuq cancel 12 13",
  };
  return act_on_jobs(JobAction::Cancel, usage, words, "cancel every job of yours");
}

int hold(const Words& words) {
  constexpr Usage usage{
      .synopsis = "hold [OPTION...] JOB...",
      .about = "Keeps waiting jobs from starting until they are released. Later jobs go ahead meanwhile.",
      .examples = "gpuq hold 12",
  };
  return act_on_jobs(JobAction::Hold, usage, words, "hold every waiting job of yours");
}

int release(const Words& words) {
  constexpr Usage usage{
      .synopsis = "release [OPTION...] JOB...",
      .about = "Gives held jobs their places in the queue back.",
      .examples = "gpuq release 12",
  };
  return act_on_jobs(JobAction::Release, usage, words, "release every held job of yours");
}

}  // namespace gpuq::cli
