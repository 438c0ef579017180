#include "dialect/slurm/shards.h"

#include <fmt/format.h>

#include "config/settings_in_force.h"
#include "syntax/card_share.h"
#include "syntax/text.h"

namespace gpuq::slurm {

int shards_per_gpu() {
  static const int shards = settings_in_force(Instance::from_environment()).shards_per_gpu;
  return shards;
}

int shards_in(int card_parts) {
  return card_parts == 0 ? 0 : shards_for_parts(card_parts, shards_per_gpu());
}

std::optional<SlurmGpus> read_shards(std::string_view item) {
  constexpr std::string_view opening = "Invalid generic resource (gres) specification";
  const auto text = item.substr(item.starts_with("gres:") || item.starts_with("gres/") ? 5 : 0);
  const auto colon = text.find(':');
  if (lower_case(text.substr(0, colon)) != "shard") return std::nullopt;
  auto shards = read_slurm_gpus(colon == std::string_view::npos ? "1" : text.substr(colon + 1));
  if (!shards || shards->count == 0)
    fail("{}: '{}' is not a number of shards; write --gres=shard:4 or --gres=shard:TYPE:4", opening, item);
  if (shards->count > shards_per_gpu()) {
    fail(
        "{}: a job's shards lie on one card, which has {} (`shards_per_gpu` in gpuq.toml); "
        "for more, write --gres=gpu:{}",
        opening, shards_per_gpu(), 1 + ((shards->count - 1) / shards_per_gpu()));
  }
  return shards;
}

std::string shards_text(int card_parts, const std::string& type) {
  return fmt::format("shard:{}{}{}", type, type.empty() ? "" : ":", shards_in(card_parts));
}

}  // namespace gpuq::slurm
