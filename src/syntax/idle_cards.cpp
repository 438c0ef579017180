#include "syntax/idle_cards.h"

#include <fmt/format.h>

#include <algorithm>

#include "syntax/amounts.h"

namespace gpuq {

std::string idle_cards_text(const Allocation& allocation, const JobSummary& summary) {
  std::vector<int> idle;
  Time all_since{};
  for (std::size_t at = 0; at < std::min(summary.cards.size(), allocation.gpus.size()); ++at) {
    const auto& since = summary.cards[at].idle_since;
    if (!since) continue;
    idle.push_back(allocation.gpus[at]);
    all_since = std::max(all_since, *since);
  }
  if (idle.empty()) return "";
  return fmt::format("{}GPU{} {} idle for {}", allocation.card_parts > 0 ? "share of " : "",
                     idle.size() > 1 ? "s" : "", fmt::join(idle, ","),
                     format_duration(std::chrono::round<Seconds>(summary.sampled - all_since)));
}

}  // namespace gpuq
