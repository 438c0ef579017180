#include "dialect/slurm/allocation.h"

#include <algorithm>

#include "dialect/slurm/submission.h"
#include "syntax/terminal.h"

namespace gpuq::slurm {
namespace {

// Slurm's lines about an allocation, and gpuq's reasons.
class AllocationNews {
 public:
  AllocationNews(Command command, bool quiet, Words notices_shown)
      : command_(command), quiet_(quiet), notices_shown_(std::move(notices_shown)) {}

  void waiting(const JobRecord& job) {
    if (!std::exchange(waited_, true)) {
      if (command_ == Command::Salloc) say(fmt::format("Pending job allocation {}", job.id));
      say(fmt::format("job {} queued and waiting for resources", job.id));
    }
    if (!quiet_) tell(name_of(command_), "notice", job.wait_reason->explanation);
  }

  void started(const JobRecord& job) const {
    if (waited_) say(fmt::format("job {} has been allocated resources", job.id));
    if (command_ == Command::Salloc) say(fmt::format("Granted job allocation {}", job.id));
    for (const auto& notice : job.notices) {
      if (!quiet_ && std::ranges::count(notices_shown_, notice) == 0)
        tell(name_of(command_), "notice", notice);
    }
  }

  void ended(const JobRecord& job) const {
    const auto& outcome = *job.outcome;
    const bool cut_short = outcome.state != JobState::Completed && outcome.state != JobState::Failed;
    if (cut_short)
      say(fmt::format("Job allocation {} has been revoked.", job.id));
    else if (command_ == Command::Salloc)
      say(fmt::format("Relinquishing job allocation {}", job.id));
    if (!outcome.cause.empty())
      tell(name_of(command_), cut_short ? "error" : "warning",
           fmt::format("job {}: {}", job.id, outcome.cause));
  }

 private:
  void say(const std::string& line) const {
    if (!quiet_) std::fputs(fmt::format("{}: {}\n", name_of(command_), line).c_str(), stderr);
  }

  Command command_;
  bool quiet_;
  Words notices_shown_;
  bool waited_ = false;
};

}  // namespace

int run_allocation(Command command, Translation translation, Terminal terminal) {
  const auto backend = open_backend();
  if (translation.job.test_only) return try_job(command, *backend, translation);

  InteractiveJob interactive(translation.draft.submission, terminal);
  const auto receipt = submit_job(command, *backend, translation);
  AllocationNews news(command, translation.job.quiet, receipt.notices);
  const auto job = interactive.see_through(*backend, receipt.id,
                                           {.waiting = [&](const JobRecord& now) { news.waiting(now); },
                                            .started = [&](const JobRecord& now) { news.started(now); }},
                                           translation.job.immediate);
  if (interactive.ran_out_of_patience()) throw Rejection("Requested nodes are busy");
  news.ended(job);
  return interactive.has_started() ? command_status(*job.outcome) : 1;
}

}  // namespace gpuq::slurm
