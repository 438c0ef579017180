#include "cli/commands.h"
#include "cli/usage.h"
#include "supervisor/supervisor.h"

namespace gpuq::cli {

int supervise(const Words& words) {
  constexpr Usage usage{
      .synopsis = "supervise JOB",
      .about = "Watches over jobs, on the daemon's orders. The number is there for people who read `ps`.",
      .examples = "ps -fC gpuq-supervisor",
  };
  if (parse_arguments(usage, {}, words).size() != 1) fail_usage(usage, "supervise is for the daemon to run");
  return gpuq::supervise();
}

}  // namespace gpuq::cli
