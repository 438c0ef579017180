#include "supervisor/ending.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include "job/pattern.h"

namespace gpuq {
namespace {

void add_usage(Outcome& outcome, const rusage& usage) {
  outcome.cpu_time = Seconds(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                     Milliseconds((usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000);
  outcome.peak_memory = usage.ru_maxrss * 1024;
}

}  // namespace

Outcome own_outcome(const StartedJob& started, int wait_status, bool left_processes) {
  return {.state = wait_status == 0 ? JobState::Completed : JobState::Failed,
          .cause = left_processes
                       ? "it left processes running, which were ended; a script must `wait` for them"
                       : os::read_all(started.failure.get())};
}

void add_status_and_usage(Outcome& outcome, const Descendants& processes) {
  const int status = processes.leader_status().value();
  if (WIFSIGNALED(status)) outcome.signal = WTERMSIG(status);
  if (WIFEXITED(status)) outcome.exit_code = WEXITSTATUS(status);
  add_usage(outcome, processes.usage());
}

void add_usage_of_children(Outcome& outcome) {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  add_usage(outcome, usage);
}

void add_closing_report(const Orders& orders, const JobRecord& finished) {
  const auto& report = orders.payload.closing_report;
  if (!report.passages.empty() && !report.by_mail)
    add_to_file(finished.spec.output, finished, expand(report, finished));
}

}  // namespace gpuq
