#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "cli/topo_views.h"
#include "machine/closest_groups.h"
#include "schedule/card_match.h"
#include "syntax/paragraph.h"

namespace gpuq::cli {
namespace {

constexpr int cores_kept_for_a_card = 2;

// Slurm drains a node that has less memory than its line says, and a new kernel may leave a little less.
constexpr int percent_of_memory = 97;

// A node as Slurm counts it: like sockets of like cores.
struct NodeShape {
  int cpus() const { return static_cast<int>(sockets.size()) * cores * threads; }
  Bytes mebibytes_per_cpu() const { return std::max<Bytes>(mebibytes / cpus(), 1); }

  std::vector<int> sockets{};  // The machine's numbers for them.
  int cores = 0;               // On each.
  int threads = 0;
  Bytes mebibytes = 0;
  bool is_even = true;
};

NodeShape shape_of_node(const Machine& machine) {
  std::map<int, int> cores;
  NodeShape shape{.mebibytes = machine.memory / mebibyte * percent_of_memory / 100};
  for (const auto& core : machine.cores) {
    shape.cores = std::max(shape.cores, ++cores[core.socket]);
    shape.threads = std::max(shape.threads, static_cast<int>(core.cpus.size()));
  }
  shape.sockets = sockets_of(machine);
  std::size_t cpus = 0;
  for (const auto& core : machine.cores) cpus += core.cpus.size();
  shape.is_even = std::cmp_equal(cpus, shape.cpus());
  return shape;
}

std::string conf_comment(std::string_view text) {
  std::string lines;
  for (const auto& line : wrapped(text, 108)) lines += fmt::format("# {}\n", line);
  return lines;
}

// Slurm wants a type for all of a node's cards or for none.
bool has_types(const Machine& machine) {
  return std::ranges::none_of(machine.gpus, [](const Gpu& gpu) { return type_of(gpu).empty(); });
}

// Slurm's links go by the order of bus ids, which need not be that of the device files.
std::vector<Gpu> in_bus_order(const Machine& machine) {
  auto gpus = machine.gpus;
  std::ranges::sort(gpus, {}, &Gpu::cuda_index);
  return gpus;
}

// Slurm counts NVLinks. P2P over PCIe counts as one, and NVLink then as one more.
std::string links_of(const Gpu& gpu, const Machine& machine) {
  bool has_pcie_p2p = false;
  for (const auto& row : machine.links)
    has_pcie_p2p |=
        std::ranges::any_of(row, [](const Link& link) { return class_of(link) == LinkClass::P2p; });
  std::vector<int> counts;
  for (const auto& other : in_bus_order(machine)) {
    const auto& link = machine.links[gpu.index][other.index];
    counts.push_back(other.index == gpu.index ? -1
                                              : link.nvlinks + static_cast<int>(link.p2p && has_pcie_p2p));
  }
  return fmt::to_string(fmt::join(counts, ","));
}

// Slurm numbers cores socket by socket, whatever Linux calls their threads, and wants whole sockets.
std::string cores_of(const Gpu& gpu, const NodeShape& shape) {
  if (!gpu.socket) return "";
  const auto first = (std::ranges::find(shape.sockets, *gpu.socket) - shape.sockets.begin()) * shape.cores;
  return shape.cores == 1 ? fmt::format(" Cores={}", first)
                          : fmt::format(" Cores={}-{}", first, first + shape.cores - 1);
}

bool has_groups_within_a_socket(const Machine& machine) {
  return std::ranges::any_of(closest_groups(machine), [&](const std::vector<int>& group) {
    return std::ranges::count(machine.gpus, machine.gpus[group[0]].socket, &Gpu::socket) > std::ssize(group);
  });
}

std::string gres_conf(const Machine& machine, const NodeShape& shape, std::string_view nodes) {
  std::string text = "# gres.conf\n";
  if (std::ranges::any_of(machine.gpus, [](const Gpu& gpu) { return !gpu.minor; }))
    text += conf_comment(
        "The device files are assumed to be in the cards' order. "
        "`nvidia-smi -q` gives each card's Minor Number.");
  if (has_groups_within_a_socket(machine))
    text += conf_comment(
        "One socket has cards of several linked groups. A job can ask Slurm only for cards of one socket.");
  for (const auto& gpu : in_bus_order(machine)) {
    text += fmt::format("NodeName={} Name=gpu{} File=/dev/nvidia{}{} Links={}\n", nodes,
                        has_types(machine) ? " Type=" + type_of(gpu) : "", gpu.minor.value_or(gpu.index),
                        cores_of(gpu, shape), links_of(gpu, machine));
  }
  return text + '\n';
}

std::string node_line(const Machine& machine, const NodeShape& shape, std::string_view nodes) {
  std::map<std::string, int> counts;
  for (const auto& gpu : machine.gpus) ++counts[has_types(machine) ? "gpu:" + type_of(gpu) : "gpu"];
  Words gres;
  for (const auto& [name, count] : counts) gres.push_back(fmt::format("{}:{}", name, count));
  return fmt::format("NodeName={} Sockets={} CoresPerSocket={} ThreadsPerCore={} RealMemory={}{}{}\n", nodes,
                     shape.sockets.size(), shape.cores, shape.threads, shape.mebibytes,
                     gres.empty() ? "" : " Gres=", fmt::join(gres, ","));
}

std::string partition_lines(const Machine& machine, const NodeShape& shape, std::string_view nodes) {
  const auto cpus_kept = [&](std::ptrdiff_t cards, int cores) {
    return static_cast<int>(std::min<std::ptrdiff_t>(cards * cores_kept_for_a_card, cores / 2)) *
           shape.threads;
  };
  const int kept = cpus_kept(std::ssize(machine.gpus), shape.cpus() / shape.threads);
  auto text =
      conf_comment(fmt::format("Jobs without GPUs go to `cpu`, which leaves {} of {} CPUs, "
                               "and their share of the memory, to the cards. GPU jobs go to `gpu`, "
                               "whose tier keeps them from waiting behind pending CPU jobs.",
                               kept, shape.cpus()));
  if (shape.sockets.size() > 1) {
    std::ptrdiff_t most_cards = 0;
    for (const int socket : shape.sockets)
      most_cards = std::max(most_cards, std::ranges::count(machine.gpus, socket, &Gpu::socket));
    const int on_a_socket = shape.cores * shape.threads - cpus_kept(most_cards, shape.cores);
    text += conf_comment(
        fmt::format("CPU jobs can still fill one socket, and a job that wants its linked cards then waits. "
                    "To prevent that, add MaxCPUsPerSocket={0} where Slurm knows it, "
                    "or else lower MaxCPUsPerNode to {0}.",
                    on_a_socket));
  }
  const auto memory = shape.mebibytes_per_cpu();
  return text + fmt::format(
                    "PartitionName=cpu Nodes={0} Default=YES MaxCPUsPerNode={1} MaxMemPerCPU={2}\n"
                    "PartitionName=gpu Nodes={0} PriorityTier=2\n",
                    nodes, shape.cpus() - kept, memory);
}

}  // namespace

std::string slurm_configuration(const Machine& machine, std::string_view nodes) {
  const auto shape = shape_of_node(machine);
  std::string text;
  for (const auto& note : machine.notes) text += conf_comment(note);
  if (!machine.driver_problem.empty()) text += conf_comment("No GPUs were found: " + machine.driver_problem);
  if (!shape.is_even)
    text += conf_comment(
        "The sockets or cores differ, or some are hidden from this process. "
        "Compare the counts with `slurmd -C`.");
  if (!text.empty()) text += '\n';

  if (!machine.gpus.empty()) text += gres_conf(machine, shape, nodes);
  text += "# slurm.conf\nSelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n";
  text += conf_comment("Without this, a job that names no memory takes all of a node's.");
  text += fmt::format("DefMemPerCPU={}\n", shape.mebibytes_per_cpu());
  if (machine.gpus.empty())
    return text + node_line(machine, shape, nodes) +
           fmt::format("PartitionName=cpu Nodes={} Default=YES\n", nodes);
  return text + "GresTypes=gpu\n" + node_line(machine, shape, nodes) + partition_lines(machine, shape, nodes);
}

}  // namespace gpuq::cli
