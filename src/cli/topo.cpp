#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/topo_views.h"
#include "cli/usage.h"
#include "machine/look.h"
#include "os/environment.h"
#include "os/error.h"
#include "syntax/host_list.h"
#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq::cli {
namespace {

std::string parse_node_list(std::string_view text) {
  auto list = plain_punctuation(text);
  if (!is_plain_name(list, "-_.,[]") || expand_hosts(list).empty())
    fail("'{}' is not a list of nodes, such as node[1-8],gpu9", text);
  return list;
}

}  // namespace

int topo(const Words& words) {
  constexpr Usage usage{
      .synopsis = "topo [--json | --slurm[=NODES]] [FILE]",
      .about =
          "Draws the sockets, the cards and their links, and says which cards can work together.\n"
          "FILE, or else $GPUQ_MACHINE, describes another machine: `demo`, gpuq's TOML, hwloc's XML, or the\n"
          "output of `nvidia-smi topo -m` or `lspci -tv`. A FILE of - is standard input.",
      .examples =
          "gpuq topo\ngpuq topo demo\nssh node7 nvidia-smi topo -m | gpuq topo -\n"
          "gpuq topo --slurm='node[1-8]'",
  };
  bool json = false;
  std::optional<std::string> nodes;
  const Option slurm{
      "slurm", 0, "[=NODES]", "print gres.conf and slurm.conf lines for nodes like it (default: this host)",
      [&](const std::string& value) { nodes = value.empty() ? os::host_name() : parse_node_list(value); }};
  const auto files = parse_arguments(usage, {json_flag(json), slurm}, words);
  if (json && nodes) fail_usage(usage, "give --json or --slurm, not both");
  if (files.size() > 1) fail_usage(usage, "topo shows one machine at a time");

  auto source = files.empty() ? os::variable("GPUQ_MACHINE") : files[0];
  if (source == "-") source = "/dev/stdin";
  const auto snapshot = look_at_machine(source);
  if (nodes) {
    fmt::print("{}", slurm_configuration(snapshot.machine, *nodes));
  } else if (json) {
    print_machine_json(snapshot);
  } else {
    fmt::print("{}", draw_machine(snapshot));
  }
  return 0;
}

}  // namespace gpuq::cli
