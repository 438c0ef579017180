#include "machine/probe.h"

#include <sys/prctl.h>

#include "cli/commands.h"
#include "cli/usage.h"

namespace gpuq::cli {

int probe(const Words& words) {
  constexpr Usage usage{
      .synopsis = "probe",
      .about = "Reads the hardware for gpuq itself, once for each line of input. People want `gpuq topo`.",
      .examples = "echo | gpuq probe",
  };
  if (!parse_arguments(usage, {}, words).empty()) fail_usage(usage, "probe takes no arguments");
  prctl(PR_SET_NAME, "gpuq-probe");
  return serve_probe();
}

}  // namespace gpuq::cli
