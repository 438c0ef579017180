#include "tune/hardware.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "os/affinity.h"
#include "schedule/card_match.h"
#include "schedule/linked_groups.h"

namespace gpuq::tune {
namespace {

// Empty rules where no queue is configured, since any name is accepted then.
QueueRules rules_of(const std::vector<QueueRules>& queues, const std::string& name) {
  if (queues.empty()) return {};
  const auto found = std::ranges::find_if(
      queues, [&](const QueueRules& queue) { return name.empty() ? queue.is_default : queue.name == name; });
  if (found != queues.end()) return *found;
  if (name.empty()) return {};
  Words names;
  for (const auto& queue : queues) names.push_back(queue.name);
  fail("there is no queue '{}'. Give --queue one of: {}", name, fmt::join(names, ", "));
}

std::string describe_hardware(const std::map<std::string, int>& cards, int cores) {
  Words kinds;
  for (const auto& [model, count] : cards)
    kinds.push_back(fmt::format("{} × {}", count, model.empty() ? "GPU" : model));
  if (kinds.empty()) kinds.emplace_back("no GPU");
  return fmt::format("{} and {}", fmt::join(kinds, ", "), count_of(cores, "core"));
}

std::string describe_hardware(const Machine& machine) {
  std::map<std::string, int> cards;
  for (const auto& gpu : machine.gpus) ++cards[gpu.model];
  return describe_hardware(cards, static_cast<int>(machine.cores.size())) +
         (machine.simulated() ? " (simulated)" : "");
}

std::string describe_hardware(const NodeUse& node) {
  std::map<std::string, int> cards;
  for (const auto& gpu : node.gpus) ++cards[gpu.type];
  return "a node with " + describe_hardware(cards, node.sockets * node.cores_per_socket);
}

// A speed measured on one model says nothing of another.
Cards keep_commonest_type(const Machine& machine, const Cards& cards, Hardware& hardware) {
  std::map<std::string, Cards> by_type;
  for (const int card : cards) by_type[type_of(machine.gpus[card])].push_back(card);
  if (by_type.size() < 2) return cards;
  const auto& [type, kept] = *std::ranges::max_element(by_type, {}, [&](const auto& kind) {
    return std::pair(kind.second.size(), machine.gpus[kind.second.front()].memory);
  });
  hardware.gpu_type = type;
  hardware.notes.push_back(fmt::format(
      "The cards are not all alike, so only the {} ones count. `--gpu-type` picks others.", type));
  return kept;
}

void count_cores(const Machine& machine, int real_cpus, Hardware& hardware) {
  std::set<int> sizes;
  int cpus = 0;
  for (const auto& core : machine.cores) {
    sizes.insert(static_cast<int>(core.cpus.size()));
    cpus += static_cast<int>(core.cpus.size());
  }
  // Where cores differ, as performance and efficiency cores do, only their threads can be counted.
  hardware.threads_per_core = sizes.size() == 1 ? *sizes.begin() : 1;
  if (machine.simulated() && real_cpus < cpus) {
    cpus = real_cpus;
    hardware.notes.push_back(fmt::format(
        "Of the simulated machine's CPUs, only as many are used as really exist: {}.", real_cpus));
  }
  hardware.threads_per_core = std::min(hardware.threads_per_core, cpus);
  hardware.cores = hardware.cores_without_gpus = cpus / hardware.threads_per_core;
}

// Leaves each node only its cards of one type: the one asked for, or else the commonest.
std::string keep_one_type(std::vector<NodeUse>& nodes, const std::string& wanted) {
  std::map<std::string, int> cards;
  for (const auto& node : nodes) {
    for (const auto& gpu : node.gpus) ++cards[gpu.type];
  }
  const bool is_mixed = cards.size() > 1;
  if (!wanted.empty()) {
    std::erase_if(cards, [&](const auto& kind) { return !is_of_type({.model = kind.first}, wanted); });
    if (cards.empty())
      fail(
          "the queue has no GPUs of type '{}'; `gpuq gpus` lists them. "
          "For a feature of the nodes, give --slurm=--constraint=NAME.",
          wanted);
  }
  if (cards.empty()) return {};
  const auto type = std::ranges::max_element(cards, {}, [](const auto& kind) { return kind.second; })->first;
  for (auto& node : nodes) std::erase_if(node.gpus, [&](const NodeGpu& gpu) { return gpu.type != type; });
  return is_mixed || !wanted.empty() ? type : "";
}

// The largest count up to `most` that passes, or 0.
int largest_accepted(int most, const std::function<bool(int)>& is_accepted) {
  if (most == 0 || is_accepted(most)) return most;
  int good = 0;
  for (int bad = most; bad - good > 1;) {
    const int middle = (good + bad) / 2;
    (is_accepted(middle) ? good : bad) = middle;
  }
  return good;
}

}  // namespace

Hardware hardware_of(const MachineUse& use, const Venue& venue, int real_cpus) {
  const auto& machine = use.snapshot.machine;
  const auto rules = rules_of(use.queues, venue.queue);
  Hardware hardware{.simulated = machine.simulated(),
                    .gpu_type = venue.gpu_type,
                    .time_limit = rules.time_limit,
                    .description = describe_hardware(machine)};
  count_cores(machine, real_cpus, hardware);

  auto cards = suitable_cards(machine, {.gpus = 1, .gpu_type = venue.gpu_type, .cards = rules.gpus});
  if (cards.empty() && !venue.gpu_type.empty())
    fail("the queue has no GPUs of type '{}'; `gpuq gpus` lists them", venue.gpu_type);
  const auto out_of_service = std::erase_if(cards, [&](int card) {
    const auto& status = use.snapshot.status;
    return use.gpus.at(card).drain || (card < std::ssize(status) && !status[card].problem.empty());
  });
  if (out_of_service > 0)
    hardware.notes.push_back(
        fmt::format("Left out as drained or unusable: {}.", count_of(out_of_service, "GPU")));
  cards = keep_commonest_type(machine, cards, hardware);
  hardware.gpus = static_cast<int>(cards.size());
  const LinkedGroups groups(machine);
  for (int count = 2; count <= hardware.gpus; ++count)
    hardware.p2p[count] = groups.best_class(cards, count).value_or(LinkClass::Far) <= LinkClass::P2p;
  return hardware;
}

Hardware hardware_of(const ClusterUse& cluster, const Venue& venue) {
  std::vector<QueueRules> queues;
  std::ranges::transform(cluster.queues, std::back_inserter(queues), &ClusterQueue::rules);
  const auto rules = rules_of(queues, venue.queue);
  auto nodes = cluster.nodes;
  std::erase_if(nodes, [&](const NodeUse& node) {
    return !rules.name.empty() && std::ranges::count(node.queues, rules.name) == 0;
  });
  if (nodes.empty()) fail("the partition {} has no nodes. Name another with --queue.", rules.name);

  Hardware hardware{.gpu_type = keep_one_type(nodes, venue.gpu_type), .time_limit = rules.time_limit};
  std::map<std::string, int> kinds;
  for (const auto& node : nodes) ++kinds[describe_hardware(node)];
  const auto& node = *std::ranges::max_element(nodes, {}, [&](const NodeUse& one) {
    return std::pair(!one.gpus.empty(), kinds.at(describe_hardware(one)));
  });
  hardware.description = describe_hardware(node);
  hardware.gpus = static_cast<int>(node.gpus.size());
  hardware.cores = hardware.cores_without_gpus = node.sockets * node.cores_per_socket;
  hardware.threads_per_core = node.threads_per_core;
  if (kinds.size() > 1) {
    hardware.notes.emplace_back(
        "The partition's nodes are not all alike, and a benchmark may land on any that is large enough. "
        "`--gpu-type` and `--slurm=--constraint=NAME` narrow them.");
  }
  if (hardware.gpus == 0 && venue.queue.empty())
    hardware.notes.emplace_back("The default partition has no GPUs. `--queue` names another.");
  return hardware;
}

Hardware survey_hardware(Backend& backend, const Venue& venue) {
  if (const auto cluster = backend.cluster()) return hardware_of(*cluster, venue);
  return hardware_of(backend.machine(), venue, static_cast<int>(os::allowed_cpus().size()));
}

void fit_to_limits(Hardware& hardware, const std::function<void(const Layout&)>& submit_dry) {
  std::string refusal;
  const auto cut_down = [&](int& count, std::string_view things, const auto& layout_with) {
    const int most = count;
    count = largest_accepted(most, [&](int tried) {
      try {
        submit_dry(layout_with(tried));
        return true;
      } catch (const Error& error) {
        refusal = error.what();
        return false;
      }
    });
    if (count < most)
      hardware.notes.push_back(
          fmt::format("The queue allows {} of the {} {}: {}.", count, most, things, refusal));
  };
  const int threads = hardware.threads_per_core;
  cut_down(hardware.gpus, "GPUs",
           [&](int gpus) { return Layout{gpus, std::min(gpus, hardware.cores), threads}; });
  if (hardware.gpus > 0)
    cut_down(hardware.cores, "cores", [&](int cores) { return Layout{hardware.gpus, cores, threads}; });
  cut_down(hardware.cores_without_gpus, "cores in a job without GPUs",
           [&](int cores) { return Layout{0, cores, threads}; });
  if (hardware.gpus == 0 && hardware.cores_without_gpus == 0)
    fail("the queue accepts no benchmark: {}", refusal);
}

}  // namespace gpuq::tune
