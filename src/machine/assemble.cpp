#include "machine/assemble.h"

#include <fmt/core.h>

#include <algorithm>

#include "syntax/text.h"

namespace gpuq {
namespace {

// Stock drivers give GeForce RTX cards no P2P over PCIe.
bool may_have_p2p(const Gpu& gpu) {
  return lower_case(gpu.model).find("geforce rtx") == std::string::npos;
}

}  // namespace

void add_cores(Machine& machine, int sockets, int cores_per_socket, int threads_per_core) {
  const int total = sockets * cores_per_socket;
  for (int number = 0; number < total; ++number) {
    const int socket = number / cores_per_socket;
    auto& core = machine.cores.emplace_back(Core{.socket = socket, .numa_node = socket});
    for (int thread = 0; thread < threads_per_core; ++thread) core.cpus.push_back(number + thread * total);
  }
}

void seat(Gpu& gpu, int socket, const Machine& machine) {
  gpu.socket = socket;
  gpu.near_cpus = cpus_of_socket(machine, socket);
}

void link_gpus(Machine& machine, const std::function<Link(int, int)>& link_between) {
  const int count = static_cast<int>(machine.gpus.size());
  machine.links.assign(count, std::vector<Link>(count));
  for (int first = 0; first < count; ++first) {
    for (int second = first + 1; second < count; ++second) {
      auto link = link_between(first, second);
      link.p2p = link.p2p || link.nvlinks > 0;
      machine.links[first][second] = machine.links[second][first] = link;
    }
  }
}

void assume_p2p(Machine& machine) {
  bool in_doubt = false;
  for (int first = 0; first < std::ssize(machine.gpus); ++first) {
    for (int second = 0; second < std::ssize(machine.gpus); ++second) {
      auto& link = machine.links[first][second];
      if (first == second || link.nvlinks > 0) continue;
      in_doubt = true;
      link.p2p = link.path <= PciPath::HostBridge && may_have_p2p(machine.gpus[first]) &&
                 may_have_p2p(machine.gpus[second]);
    }
  }
  if (!in_doubt) return;
  machine.notes.emplace_back(
      "The file does not show whether P2P works over PCIe. It is assumed under one host bridge, except for "
      "cards known to be GeForce RTX. `nvidia-smi topo -p2p r` tells for sure.");
}

std::string format_bus_id(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

bool bus_id_less(const std::string& first, const std::string& second) {
  // A domain may have more than four digits.
  return first.size() != second.size() ? first.size() < second.size() : first < second;
}

std::optional<PciPath> path_between(const PciRoute& first, const PciRoute& second) {
  const auto [below_first, below_second] = std::ranges::mismatch(first, second);
  const auto shared = below_first - first.begin();
  if (shared == 0) return std::nullopt;
  if (shared == 1) return PciPath::HostBridge;
  // On one switch, each card has nothing above it but its own port.
  const bool one_switch = first.end() - below_first <= 1 && second.end() - below_second <= 1;
  return one_switch ? PciPath::Switch : PciPath::Switches;
}

}  // namespace gpuq
