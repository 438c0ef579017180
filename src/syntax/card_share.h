#pragma once

// Fractions of a card, as people write and read them.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "job/request.h"

namespace gpuq {

inline constexpr int most_sharers = 100;
inline constexpr int least_card_parts = parts_of_a_card / most_sharers;

// As in a Request.
struct GpuAmount {
  int gpus = 0;
  int card_parts = 0;

  bool operator==(const GpuAmount&) const = default;
};

// A whole number of cards, or less than one: "2", "1/3", "0.25", "50%" or "½". A fraction is rounded down to
// whole parts, so that those which add up to one card fit on it.
GpuAmount parse_gpu_amount(std::string_view text);

// Any number of parts, in cards: "1/3", "0.33", "2" or "1 2/3".
std::string format_fraction(std::int64_t card_parts);

// "1/3 of a GPU", and from one card up "1 2/3 GPUs".
std::string share_text(std::int64_t card_parts);

// "2 GPUs" or "1/3 of a GPU", and without the noun.
std::string gpus_asked_text(const Request& request);
std::string gpus_asked_figure(const Request& request);

// Nothing for a job with whole cards.
std::optional<double> share_as_ratio(int card_parts);

// Slurm's unit. Shards are rounded up, so that they never come to less than was asked for.
int parts_in_shards(int shards, int shards_per_gpu);
int shards_for_parts(int card_parts, int shards_per_gpu);

}  // namespace gpuq
