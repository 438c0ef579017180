#pragma once

// Slurm's shards, as fractions of one of this machine's cards.

#include <optional>
#include <string>
#include <string_view>

#include "syntax/slurm_values.h"

namespace gpuq::slurm {

// The setting. It is read when first needed, which for most commands is never.
int shards_per_gpu();

// Zero for zero.
int shards_in(int card_parts);

// shard[:TYPE][:COUNT], as --gres takes it. Nothing for another resource. Fails unless they fit on one card.
std::optional<SlurmGpus> read_shards(std::string_view item);

// "shard:4" or "shard:a100:4".
std::string shards_text(int card_parts, const std::string& type);

}  // namespace gpuq::slurm
