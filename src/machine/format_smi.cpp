#include <algorithm>
#include <map>
#include <set>

#include "machine/assemble.h"
#include "machine/formats.h"
#include "machine/smi_table.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq {
namespace {

struct Affinity {
  std::optional<int> numa_node{};
  std::vector<int> cpus{};

  // Orders the places where cards sit, and is equal for cards in the same one.
  std::optional<std::pair<int, int>> place() const {
    if (numa_node) return std::pair(0, *numa_node);
    if (!cpus.empty()) return std::pair(1, cpus.front());
    return std::nullopt;
  }
};

Affinity affinity_of(const SmiTable::Row& row, std::size_t columns, const Listing& listing) {
  auto words = row.affinities;
  // Inside a job, the CPU cell is empty for a card whose CPUs the job was not given.
  const bool no_cpus = !words.empty() && words.size() + 1 == columns && to_integer(words[0]);
  if (no_cpus) words.insert(words.begin(), "N/A");
  words.resize(2, "N/A");

  Affinity affinity;
  if (const auto node = to_integer(words[1]); node && *node >= 0 && *node < max_machine_cpus) {
    affinity.numa_node = *node;
  }
  if (words[0] == "N/A") return affinity;
  try {
    // Some versions cut a long list short, at any character.
    affinity.cpus = parse_ranges(words[0].substr(0, words[0].find_last_not_of(",-") + 1));
  } catch (const Error& error) {
    listing.refuse(row.line, fmt::format("CPU Affinity: {}", error.what()));
  }
  if (!affinity.cpus.empty() && affinity.cpus.back() >= max_machine_cpus) {
    listing.refuse(row.line, fmt::format("a machine can have at most {} CPUs", max_machine_cpus));
  }
  return affinity;
}

void seat_by_affinity(Machine& machine, const std::vector<Affinity>& affinities) {
  std::set<std::pair<int, int>> places;
  for (const auto& affinity : affinities) {
    if (const auto place = affinity.place()) places.insert(*place);
  }
  std::map<int, Core> cores;
  for (const auto& affinity : affinities) {
    auto& gpu = machine.gpus.emplace_back(Gpu{.near_cpus = affinity.cpus});
    if (const auto place = affinity.place()) gpu.socket = std::distance(places.begin(), places.find(*place));
    for (const int cpu : affinity.cpus) {
      cores.try_emplace(cpu, Core{{cpu}, *gpu.socket, affinity.numa_node.value_or(*gpu.socket)});
    }
  }
  for (const auto& [cpu, core] : cores) machine.cores.push_back(core);

  if (cores.empty()) return;
  machine.notes.push_back(fmt::format(
      "The table names {}, and the machine may have more. Each counts as a core{}.",
      count_of(cores.size(), "CPU"), places.size() > 1 ? ", and each NUMA node as a socket" : ""));
}

// Nothing unless the cell is from `topo -m`.
std::optional<Link> link_in_cell(std::string_view cell) {
  if (cell == "SOC") cell = "SYS";
  for (const auto path :
       {PciPath::Switch, PciPath::Switches, PciPath::HostBridge, PciPath::NumaNode, PciPath::CrossSocket}) {
    if (cell == name_of(path)) return Link{.path = path};
  }
  const auto count = cell.starts_with("NV") ? to_integer(cell.substr(2)) : std::nullopt;
  if (count && *count > 0 && *count < max_count) return Link{.nvlinks = static_cast<int>(*count)};
  return std::nullopt;
}

Link link_in_table(const SmiTable& table, int first, int second, const Listing& listing) {
  const auto& cell = table.rows[first].cells[second];
  const auto& mirrored = table.rows[second].cells[first];
  const auto link = link_in_cell(cell);
  if (!link) listing.refuse(table.rows[first].line, fmt::format("'{}' is not a link between two GPUs", cell));
  if (cell != mirrored) {
    listing.refuse(
        table.rows[second].line,
        fmt::format("GPU{0} has {1} to GPU{2}, but GPU{2} has {3} to GPU{0}", second, mirrored, first, cell));
  }
  return *link;
}

bool shows_p2p(const SmiTable& table) {
  return table.rows.size() > 1 && is_p2p_status(table.rows[0].cells[1]);
}

}  // namespace

bool has_smi_matrix(const Listing& listing) {
  return std::ranges::any_of(listing.lines, is_smi_heading);
}

Machine read_smi_matrix(const Listing& listing) {
  auto p2p_tables = smi_tables(listing);
  const auto found = std::ranges::find_if_not(p2p_tables, shows_p2p);
  if (found == p2p_tables.end()) {
    fail("{} shows P2P status but no links; add the output of `nvidia-smi topo -m`", listing.source);
  }
  const auto table = std::move(*found);
  p2p_tables.erase(found);
  for (const auto& other : p2p_tables) {
    if (!shows_p2p(other) || other.rows.size() != table.rows.size()) {
      listing.refuse(other.line, "a second machine's table starts here; keep each in a file of its own");
    }
  }

  std::vector<Affinity> affinities;
  affinities.reserve(table.rows.size());
  for (const auto& row : table.rows) affinities.push_back(affinity_of(row, table.affinity_columns, listing));
  Machine machine{.notes = {"The table does not show the cards' models or memory."}};
  seat_by_affinity(machine, affinities);

  link_gpus(machine, [&](int first, int second) {
    auto link = link_in_table(table, first, second, listing);
    const auto socket = machine.gpus[first].socket;
    link.same_socket = link.path < PciPath::CrossSocket || (socket && socket == machine.gpus[second].socket);
    link.p2p = !p2p_tables.empty() && std::ranges::all_of(p2p_tables, [&](const auto& status) {
      return status.rows[first].cells[second] == "OK" && status.rows[second].cells[first] == "OK";
    });
    return link;
  });
  if (p2p_tables.empty()) assume_p2p(machine);
  return machine;
}

}  // namespace gpuq
