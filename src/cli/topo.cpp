#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/topo_views.h"
#include "cli/usage.h"
#include "machine/look.h"
#include "os/environment.h"

namespace gpuq::cli {

int topo(const Words& words) {
  constexpr Usage usage{
      .synopsis = "topo [--json] [FILE]",
      .about =
          "Draws the sockets, the cards and their links, and says which cards can work together.\n"
          "FILE, or else $GPUQ_MACHINE, describes another machine: `demo`, gpuq's TOML, hwloc's XML, or the\n"
          "output of `nvidia-smi topo -m` or `lspci -tv`. A FILE of - is standard input.",
      .examples = "gpuq topo\ngpuq topo demo\nssh node7 nvidia-smi topo -m | gpuq topo -",
  };
  bool json = false;
  const auto files = parse_arguments(usage, {json_flag(json)}, words);
  if (files.size() > 1) fail_usage(usage, "topo shows one machine at a time");

  auto source = files.empty() ? os::variable("GPUQ_MACHINE") : files[0];
  if (source == "-") source = "/dev/stdin";
  const auto snapshot = look_at_machine(source);
  if (json) {
    print_machine_json(snapshot);
  } else {
    fmt::print("{}", draw_machine(snapshot));
  }
  return 0;
}

}  // namespace gpuq::cli
