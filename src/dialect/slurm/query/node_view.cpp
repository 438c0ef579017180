#include "dialect/slurm/query/node_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "dialect/slurm/shards.h"
#include "os/environment.h"
#include "schedule/card_match.h"
#include "syntax/amounts.h"

namespace gpuq::slurm::query {
namespace {

std::string gres_list(const Words& items) {
  return items.empty() ? "(null)" : fmt::to_string(fmt::join(items, ","));
}

// "shard:k20m" for "gpu:k20m".
std::string as_shards(const std::string& type) {
  return "shard" + type.substr(std::string_view("gpu").size());
}

std::string used_gres(const std::string& type, const std::vector<int>& cards) {
  return fmt::format("{}:{}(IDX:{})", type, cards.size(), cards.empty() ? "N/A" : format_ranges(cards));
}

}  // namespace

NodeView::NodeView(Backend& backend)
    : name(os::host_name()), use_(backend.machine()), allocated_{.memory = 0} {
  for (const auto& job : backend.jobs({.without_waiting = true})) {
    if (job.state != JobState::Running) continue;
    allocated_.cpus += static_cast<int>(job.allocation->cpus.size());
    if (job.allocation->card_parts == 0) allocated_.gpus += static_cast<int>(job.allocation->gpus.size());
    allocated_.shards += shards_in(job.allocation->card_parts);
    *allocated_.memory += job.allocation->memory;
  }
}

int NodeView::sockets() const {
  std::set<int> sockets;
  for (const auto& core : machine().cores) sockets.insert(core.socket);
  return static_cast<int>(sockets.size());
}

int NodeView::cores_per_socket() const {
  return static_cast<int>(machine().cores.size()) / sockets();
}

int NodeView::threads_per_core() const {
  return total().cpus / static_cast<int>(machine().cores.size());
}

Resources NodeView::total() const {
  Resources total{.memory = machine().memory / mebibyte * mebibyte,
                  .gpus = static_cast<int>(machine().gpus.size())};
  if (is_any_card_shared()) total.shards = total.gpus * shards_per_gpu();
  for (const auto& core : machine().cores) total.cpus += static_cast<int>(core.cpus.size());
  return total;
}

std::string_view NodeView::state() const {
  if (allocated_.cpus == 0) return "idle";
  return allocated_.cpus < total().cpus ? "mixed" : "allocated";
}

std::string NodeView::complete_state() const {
  return fmt::format("{}{}", state(), drain() ? "+drain" : "");
}

std::string_view NodeView::long_state() const {
  if (!drain()) return state();
  return state() == "idle" ? "drained" : "draining";
}

std::string NodeView::drain_reason() const {
  return drain() && !drain()->reason.empty() ? drain()->reason : "none";
}

std::string_view NodeView::short_state() const {
  if (drain()) return state() == "idle" ? "drain" : "drng";
  if (state() == "idle") return "idle";
  return state() == "mixed" ? "mix" : "alloc";
}

std::vector<std::pair<std::string, std::vector<int>>> NodeView::by_type(
    const std::optional<std::vector<int>>& cards) const {
  std::vector<std::pair<std::string, std::vector<int>>> groups;
  for (const auto& gpu : machine().gpus) {
    if (cards && std::ranges::count(*cards, gpu.index) == 0) continue;
    const auto type = type_of(gpu).empty() ? "gpu" : "gpu:" + type_of(gpu);
    auto group = std::ranges::find_if(groups, [&](const auto& known) { return known.first == type; });
    if (group == groups.end()) group = groups.insert(group, {type, {}});
    group->second.push_back(gpu.index);
  }
  return groups;
}

std::string NodeView::gres(const std::optional<std::vector<int>>& cards) const {
  Words items;
  Words shards;
  for (const auto& [type, indices] : by_type(cards)) {
    std::set<int> sockets;
    for (const int index : indices) {
      if (const auto socket = machine().gpus[index].socket) sockets.insert(*socket);
    }
    const auto near =
        sockets.empty() ? "" : fmt::format("(S:{})", format_ranges({sockets.begin(), sockets.end()}));
    items.push_back(fmt::format("{}:{}{}", type, indices.size(), near));
    if (is_any_card_shared())
      shards.push_back(fmt::format("{}:{}{}", as_shards(type), indices.size() * shards_per_gpu(), near));
  }
  items.insert(items.end(), shards.begin(), shards.end());
  return gres_list(items);
}

std::string NodeView::gres_in_use(const std::optional<std::vector<int>>& cards) const {
  Words items;
  Words shards;
  for (const auto& [type, indices] : by_type(cards)) {
    std::vector<int> whole;
    std::vector<int> shared;
    for (const int index : indices) {
      const auto& card = use_.gpus[index];
      if (card.job) (card.sharers.empty() ? whole : shared).push_back(index);
    }
    items.push_back(used_gres(type, whole));
    if (is_any_card_shared()) shards.push_back(used_gres(as_shards(type), shared));
  }
  items.insert(items.end(), shards.begin(), shards.end());
  return gres_list(items);
}

std::string NodeView::gres_of(const std::vector<int>& cards, bool with_indices) const {
  Words items;
  for (const auto& [type, indices] : by_type(cards)) {
    items.push_back(fmt::format("{}:{}{}", type, indices.size(),
                                with_indices ? fmt::format("(IDX:{})", format_ranges(indices)) : ""));
  }
  return gres_list(items);
}

std::string NodeView::gres_out_of_use() const {
  std::vector<int> cards;
  for (const auto& gpu : machine().gpus) {
    const auto& card = use_.gpus[gpu.index];
    if (card.drain || !card.obstacle.empty()) cards.push_back(gpu.index);
  }
  return cards.empty() ? "N/A" : gres_of(cards, true);
}

std::vector<QueueRules> NodeView::partitions(const Words& asked) const {
  auto queues = use_.queues;
  if (queues.empty()) {
    for (const auto& queue : asked.empty() ? Words{default_queue_name} : asked)
      queues.push_back({.name = queue, .is_default = queue == default_queue_name});
  }
  std::erase_if(queues, [&](const QueueRules& queue) {
    return !asked.empty() && std::ranges::count(asked, queue.name) == 0;
  });
  return queues;
}

}  // namespace gpuq::slurm::query
