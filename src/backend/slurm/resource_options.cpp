#include "backend/slurm/resource_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

namespace gpuq::cluster {
namespace {

std::string gpus_argument(const Layout& layout) {
  return fmt::format("{}{}{}", layout.gpu_type, layout.gpu_type.empty() ? "" : ":",
                     layout.shards > 0 ? layout.shards : layout.gpus);
}

std::string memory_argument(Bytes size) {
  const auto mebibytes = divide_up(size, mebibyte);
  return mebibytes % 1024 == 0 ? fmt::format("{}G", mebibytes / 1024) : fmt::format("{}M", mebibytes);
}

std::string constraint_argument(const Words& features) {
  Words terms;
  for (const auto& one : features)
    terms.push_back(features.size() > 1 && one.find('|') != std::string::npos ? '(' + one + ')' : one);
  return fmt::to_string(fmt::join(terms, "&"));
}

void add_tasks_and_cpus(const JobSpec& spec, const Layout& layout, SlurmOptions& options) {
  const int tasks = layout.tasks.value_or(layout.nodes);
  const int on_each = divide_up(tasks, layout.nodes);
  if (layout.tasks || layout.cpus) options.set("ntasks", std::to_string(tasks));
  if (layout.nodes > 1 && (layout.tasks || layout.cpus))
    options.set("ntasks-per-node", std::to_string(on_each));
  if (layout.cpus > on_each) options.set("cpus-per-task", std::to_string(divide_up(*layout.cpus, on_each)));
  // Slurm refuses it beside the other ways to say the same.
  if (spec.cluster.one_thread_per_core &&
      !SlurmOptions(spec.cluster.slurm_options).has({"hint", "ntasks-per-core"}))
    options.set("threads-per-core", "1");
  // A least number leaves a site's more generous default for each GPU in force.
  if (layout.cpus || layout.gpus < 2) return;
  const auto& nodes = layout.candidates;
  const int threads =
      nodes.empty() ? 1 : std::ranges::min(nodes, {}, &NodeUse::threads_per_core).threads_per_core;
  const int most = nodes.empty() ? layout.gpus : std::ranges::max(nodes, {}, &NodeUse::cpus).cpus();
  options.set("mincpus", std::to_string(std::min(layout.gpus * threads, most)));
}

// Slurm shows only which sockets have cards. At least one of them has this many.
int cards_of_a_socket(const NodeUse& node) {
  std::map<std::vector<int>, int> cards;
  for (const auto& gpu : node.gpus) ++cards[gpu.sockets];
  int most = 0;
  for (const auto& [sockets, count] : cards) {
    if (!sockets.empty()) most = std::max(most, divide_up(count, static_cast<int>(sockets.size())));
  }
  return most;
}

// Empty if Slurm can be asked for one socket's cards.
std::string obstacle_to_links(const JobSpec& spec, const Layout& layout, const SlurmOptions& options) {
  const bool counts_otherwise = layout.nodes > 1 && options.has({"gpus", "gpus-per-task"});
  if (counts_otherwise || options.has({"sockets-per-node", "gpus-per-socket", "gres-flags", "ntasks-per-gpu",
                                       "ntasks-per-socket", "cores-per-socket", "extra-node-info"}))
    return "its own options for Slurm already say how it is to lie on the node";
  auto nodes = layout.candidates;
  const auto none_left_without = [&](auto has_fault) {
    std::erase_if(nodes, has_fault);
    return std::cmp_less(nodes.size(), layout.nodes);
  };
  if (none_left_without([](const NodeUse& node) { return cards_of_a_socket(node) == 0; }))
    return "the cluster's gres.conf gives no Cores for them (`gpuq topo --slurm` on a node prints the lines)";
  if (none_left_without([&](const NodeUse& node) { return cards_of_a_socket(node) < layout.gpus; }))
    return fmt::format("no socket has {} of them", layout.gpus);
  if (none_left_without(
          [](const NodeUse& node) { return std::cmp_equal(cards_of_a_socket(node), node.gpus.size()); }))
    return "they are all on one socket, and Slurm tells them apart by nothing else";
  const int most = std::ranges::max(nodes, {}, &NodeUse::cores_per_socket).cores_per_socket;
  if (none_left_without([&](const NodeUse& node) {
        return threads_taken(spec, layout, node) > node.cpus() / node.sockets;
      }))
    return fmt::format("its CPUs would have to fit their socket, which has {}", count_of(most, "core"));
  return "";
}

}  // namespace

void add_resources(const JobSpec& spec, const Layout& layout, SlurmOptions& options) {
  const SlurmOptions passed(spec.cluster.slurm_options);
  const bool has_own_words = !layout.tasks && passed.has(slurm_option::tasks_and_cpus);
  // Left to itself, Slurm scatters tasks over whichever nodes have room.
  const bool may_scatter =
      spec.cluster.may_spread && layout.gpus == 0 && (has_own_words || layout.candidates.empty());
  if (!may_scatter && !passed.has({"nodefile"})) options.set("nodes", std::to_string(layout.nodes));
  if (!has_own_words) add_tasks_and_cpus(spec, layout, options);
  if (layout.gpus > 0 && !passed.asks_for_gpus())
    options.set("gres", (layout.shards > 0 ? "shard:" : "gpu:") + gpus_argument(layout));
  if (layout.memory) options.set("mem", memory_argument(*layout.memory));
  if (spec.request.whole_machine) options.set("exclusive");
  if (!layout.features.empty()) options.set("constraint", constraint_argument(layout.features));
  if (!layout.hosts.empty()) options.set("nodelist", fmt::to_string(fmt::join(layout.hosts, ",")));
  if (!layout.excluded_hosts.empty())
    options.set("exclude", fmt::to_string(fmt::join(layout.excluded_hosts, ",")));
}

void ask_for_linked_cards(const JobSpec& spec, const Layout& layout, SlurmOptions& options, Words& notices) {
  const auto links = spec.request.links;
  if (layout.gpus < 2 || links == Links::Any || spec.request.whole_machine) return;
  // Each of these is needed: without any one of them, Slurm splits pairs.
  const Words recipe{"--sockets-per-node=1", "--gpus-per-socket=" + gpus_argument(layout),
                     "--gres-flags=enforce-binding"};
  if (layout.candidates.empty()) {
    notices.push_back(
        fmt::format("Slurm may give cards that are not linked. "
                    "Where gres.conf has Cores and one socket has enough cards and CPUs, add {}",
                    fmt::join(recipe, " ")));
    return;
  }
  const auto takes_every_card = [&](const NodeUse& node) {
    return std::cmp_equal(node.gpus.size(), layout.gpus);
  };
  if (std::ranges::all_of(layout.candidates, takes_every_card) && links == Links::Best) return;

  const auto obstacle = obstacle_to_links(spec, layout, options);
  if (obstacle.empty()) {
    if (!options.has_gres("gpu") && !options.has({"gpus-per-node"}))
      options.set("gres", "gpu:" + gpus_argument(layout));
    options.set_all(recipe);
  } else if (links == Links::P2p) {
    throw MisfitError({Misfit::Part::Links, "Slurm cannot be asked for linked GPUs: " + obstacle, "any"});
  } else {
    notices.push_back(fmt::format("the job may get GPUs that are not linked: {}", obstacle));
  }
}

}  // namespace gpuq::cluster
