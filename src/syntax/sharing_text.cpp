#include "syntax/sharing_text.h"

#include <fmt/format.h>

#include <cmath>

#include "syntax/amounts.h"

namespace gpuq {
namespace {

// Adding zero turns -0.0 into 0.0.
double to_tenths(double points) {
  return (std::round(points * 10) / 10) + 0.0;
}

}  // namespace

std::string drain_text(const Drain& drain) {
  return fmt::format("drained by {} since {}{}{}", drain.user, format_time(drain.since),
                     drain.reason.empty() ? "" : ": ", drain.reason);
}

std::string rank_text(const Rank& rank) {
  auto text = fmt::format("{:.1f} points: {:+.1f} for its age, {:+.1f} for its user's recent GPU time",
                          to_tenths(rank.points()), to_tenths(rank.age), to_tenths(-rank.use));
  if (rank.queue != 0) text += fmt::format(", {:+} for its partition", rank.queue);
  if (rank.nice != 0) text += fmt::format(", {:+} for --nice", -rank.nice);
  return text;
}

}  // namespace gpuq
