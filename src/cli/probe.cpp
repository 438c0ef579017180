#include "machine/probe.h"

#include <sys/prctl.h>

#include "cli/commands.h"
#include "cli/usage.h"
#include "machine/shared_probe.h"

namespace gpuq::cli {

int probe(const Words& words) {
  constexpr Usage usage{
      .synopsis = "probe [OPTION...]",
      .about = "Reads the hardware for gpuq itself, once for each line of input. People want `gpuq topo`.",
      .examples = "echo | gpuq probe",
  };
  bool shared = false;
  const Options options{flag("shared", 0, "serve the samplers of running jobs, on a socket", shared)};
  if (!parse_arguments(usage, options, words).empty()) fail_usage(usage, "probe takes no arguments");
  prctl(PR_SET_NAME, "gpuq-probe");
  return shared ? serve_shared_probe() : serve_probe();
}

}  // namespace gpuq::cli
