#include "backend/slurm/sinfo.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "backend/slurm/fields.h"
#include "syntax/amounts.h"

namespace gpuq::cluster {
namespace {

// There is a row for each node in each partition.
enum class Surveyed {
  Node,
  State,
  Reason,
  Sockets,
  Cores,
  Threads,
  Memory,
  Allocated,
  Free,
  Cpus,
  Load,
  Features,
  Gpus,
  UsedGpus,
  Partition,
  Limit,
  Availability,
  Priority
};
constexpr auto surveyed_fields =
    std::to_array<std::string_view>({"NodeList", "StateLong", "Reason", "Sockets", "Cores", "Threads",
                                     "Memory", "AllocMem", "FreeMem", "CPUsState", "CPUsLoad", "Features",
                                     "Gres", "GresUsed", "Partition", "Time", "Available", "PriorityTier"});

struct SurveyedRow {
  std::string_view operator[](Surveyed field) const { return cells[static_cast<std::size_t>(field)]; }

  std::optional<Bytes> size(Surveyed field) const {
    const auto megabytes = to_integer((*this)[field]);
    return megabytes >= 0 && megabytes <= UINT32_MAX ? std::optional(*megabytes * mebibyte) : std::nullopt;
  }

  Table::Row cells;
};

// A mark follows the state's name: `*` for no answer, and others for power saving and the like.
void read_node_state(std::string_view state, std::string_view reason, NodeUse& node) {
  const auto name = state.substr(0, state.find_first_of("*~#!%$@^-+"));
  constexpr auto working =
      std::to_array<std::string_view>({"idle", "mixed", "allocated", "completing", "planned"});
  node.reachable = !state.ends_with('*') && name != "down" && name != "unknown" && name != "future";
  if (name == "maint" || state.ends_with('$')) {
    node.obstacle = "is reserved for maintenance";
  } else if (std::ranges::count(working, name) == 0) {
    node.obstacle = fmt::format("is {}", name.starts_with("drain") ? "drained" : name);
  } else if (!node.reachable) {
    node.obstacle = "does not answer";
  }
  if (!node.obstacle.empty() && reason != "none" && !reason.empty())
    node.obstacle += fmt::format(" ({})", reason);
}

void read_node_gpus(std::string_view all, std::string_view used, NodeUse& node) {
  constexpr std::ptrdiff_t most = 1024;  // Of cards or sockets, and beyond any node.
  for (const auto& kind : gpus_in(all)) {
    if (std::ssize(node.gpus) + kind.count > most || std::ssize(kind.numbers) > most) continue;
    node.gpus.insert(node.gpus.end(), kind.count, NodeGpu{.type = kind.type, .sockets = kind.numbers});
  }
  for (const auto& kind : gpus_in(used)) {
    // Where gres.conf names no device files, Slurm only counts the cards.
    for (int left = kind.count, index = 0; auto& gpu : node.gpus) {
      const bool is_one = kind.numbers.empty() ? left > 0 && (kind.type.empty() || kind.type == gpu.type)
                                               : std::ranges::binary_search(kind.numbers, index);
      ++index;
      if (!is_one) continue;
      gpu.allocated = true;
      --left;
    }
  }
}

void read_node_shards(std::string_view all, std::string_view used, NodeUse& node) {
  if (node.gpus.empty()) return;
  for (const auto& kind : gpus_in(all, "shard")) node.shards_per_gpu += kind.count;
  node.shards_per_gpu /= static_cast<int>(node.gpus.size());
  for (const auto& kind : gpus_in(used, "shard")) {
    for (const int card : kind.numbers) {
      if (card < std::ssize(node.gpus)) node.gpus[card].allocated = true;
    }
  }
}

NodeUse surveyed_node(const SurveyedRow& row) {
  const auto cpus = row[Surveyed::Cpus];
  NodeUse node{.name = std::string(row[Surveyed::Node]),
               .sockets = count_in(row[Surveyed::Sockets], 1),
               .cores_per_socket = count_in(row[Surveyed::Cores], 1),
               .threads_per_core = count_in(row[Surveyed::Threads], 1),
               .memory = row.size(Surveyed::Memory).value_or(0),
               .reserved_cpus = count_in(cpus.substr(0, cpus.find('/')), 0),
               .reserved_memory = row.size(Surveyed::Allocated).value_or(0),
               .free_memory = row.size(Surveyed::Free)};
  for (const auto feature : split(unless_blank(row[Surveyed::Features]), ','))
    node.features.emplace_back(feature);
  const auto text = row[Surveyed::Load];
  if (double load = 0; std::from_chars(text.begin(), text.end(), load).ec == std::errc()) node.load = load;
  read_node_state(row[Surveyed::State], row[Surveyed::Reason], node);
  read_node_gpus(row[Surveyed::Gpus], row[Surveyed::UsedGpus], node);
  read_node_shards(row[Surveyed::Gpus], row[Surveyed::UsedGpus], node);
  return node;
}

ClusterQueue surveyed_queue(const SurveyedRow& row) {
  const auto name = row[Surveyed::Partition];
  const auto availability = row[Surveyed::Availability];
  const bool is_default = name.ends_with('*');
  return {.rules = {.name = std::string(name.substr(0, name.size() - (is_default ? 1 : 0))),
                    .time_limit = limit_in(row[Surveyed::Limit]),
                    .is_default = is_default},
          .accepts_jobs = availability == "up" || availability == "down",
          .starts_jobs = availability == "up" || availability == "drain",
          .priority = count_in(row[Surveyed::Priority], 0)};
}

}  // namespace

ClusterUse read_sinfo(std::string_view text, const Table& table) {
  const auto cells = table.cells(text, surveyed_fields.size());
  ClusterUse cluster;
  std::map<std::string_view, std::size_t> places;
  for (std::size_t at = 0; at < cells.size(); at += surveyed_fields.size()) {
    const SurveyedRow row{{&cells[at], surveyed_fields.size()}};
    const auto [place, is_new] = places.emplace(row[Surveyed::Node], cluster.nodes.size());
    if (is_new) cluster.nodes.push_back(surveyed_node(row));
    auto queue = surveyed_queue(row);
    cluster.nodes[place->second].queues.push_back(queue.rules.name);
    const auto is_same = [&](const ClusterQueue& known) { return known.rules.name == queue.rules.name; };
    if (std::ranges::none_of(cluster.queues, is_same)) cluster.queues.push_back(std::move(queue));
  }
  // The order of one node's rows changes from call to call.
  std::ranges::sort(cluster.queues, {}, [](const ClusterQueue& queue) { return queue.rules.name; });
  for (auto& node : cluster.nodes) std::ranges::sort(node.queues);
  return cluster;
}

ClusterUse survey_cluster(const Commands& slurm) {
  const Table table;
  const auto text =
      slurm.output_of("sinfo", {"--noheader", "--Node", "--all", "--local", table.format(surveyed_fields)});
  return read_sinfo(text, table);
}

}  // namespace gpuq::cluster
