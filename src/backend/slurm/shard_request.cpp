#include "backend/slurm/shard_request.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "backend/slurm/fields.h"
#include "syntax/card_share.h"

namespace gpuq::cluster {
namespace {

// Where nodes differ, counting by the finest gives a job at least its share on any of them.
int most_shards_per_gpu(const std::vector<NodeUse>& nodes) {
  return nodes.empty() ? 0 : std::ranges::max(nodes, {}, &NodeUse::shards_per_gpu).shards_per_gpu;
}

}  // namespace

void choose_shards(const Request& request, Layout& layout, Words& notices) {
  if (request.card_parts == 0) return;
  const auto share = share_text(request.card_parts);
  const int on_a_card = most_shards_per_gpu(layout.candidates);
  if (layout.candidates.empty()) {
    notices.push_back(
        fmt::format("{} is asked for as a whole one. Where the cluster has shards, write "
                    "--gres=shard:N instead; `sinfo -O Gres:50` shows how many a node has",
                    share));
    return;
  }
  auto nodes = layout.candidates;
  const int shards = shards_for_parts(request.card_parts, on_a_card);
  std::erase_if(nodes, [&](const NodeUse& node) { return node.shards_per_gpu < std::max(shards, 1); });
  if (std::ssize(nodes) < layout.nodes) {
    notices.push_back(fmt::format(
        "Slurm has no shards where the job could run, so instead of {} it gets a whole one", share));
    return;
  }
  layout.candidates = std::move(nodes);
  layout.shards = shards;
  if (parts_in_shards(shards, on_a_card) != request.card_parts) {
    notices.push_back(
        fmt::format("{} is rounded up to {} of a card's {}", share, shards, count_of(on_a_card, "shard")));
  }
}

void note_shards(const SlurmOptions& options, const ClusterUse& cluster, Request& request) {
  request.card_parts = 0;
  const auto asked = gpus_in(options.value("gres").value_or(""), "shard");
  auto nodes = cluster.nodes;
  if (const auto partitions = options.value("partition")) {
    const auto names = split(*partitions, ',');
    std::erase_if(nodes, [&](const NodeUse& node) {
      return std::ranges::find_first_of(node.queues, names) == node.queues.end();
    });
  }
  const int on_a_card = most_shards_per_gpu(nodes);
  if (asked.empty() || on_a_card == 0) return;
  request.gpus = 1;
  request.card_parts = parts_in_shards(asked.front().count, on_a_card);
}

}  // namespace gpuq::cluster
