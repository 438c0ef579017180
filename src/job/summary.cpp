#include "job/summary.h"

namespace gpuq {
namespace {

std::optional<double> sum_over_cards(const JobSummary& summary, std::optional<double> CardSummary::* figure) {
  std::optional<double> sum;
  for (const auto& card : summary.cards) {
    if (!(card.*figure)) return std::nullopt;
    sum = sum.value_or(0) + *(card.*figure);
  }
  return sum;
}

}  // namespace

std::optional<double> mean_utilisation(const JobSummary& summary) {
  const auto sum = sum_over_cards(summary, &CardSummary::utilisation);
  return sum ? std::optional(*sum / static_cast<double>(summary.cards.size())) : std::nullopt;
}

std::optional<double> total_energy(const JobSummary& summary) {
  return sum_over_cards(summary, &CardSummary::energy);
}

std::optional<Time> idle_since(const JobSummary& summary) {
  std::optional<Time> earliest;
  for (const auto& card : summary.cards) {
    if (card.idle_since && (!earliest || *card.idle_since < *earliest)) earliest = card.idle_since;
  }
  return earliest;
}

}  // namespace gpuq
