#include "report/usage/ledger.h"

#include <span>
#include <tuple>

namespace gpuq::report {
namespace {

std::vector<std::pair<std::string, Tally>> by_gpu_hours(const std::map<std::string, Tally>& tallies) {
  std::vector<std::pair<std::string, Tally>> ranked(tallies.begin(), tallies.end());
  std::ranges::sort(ranked, [](const auto& one, const auto& other) {
    return std::tie(other.second.gpu_hours, one.first) < std::tie(one.second.gpu_hours, other.first);
  });
  return ranked;
}

}  // namespace

Ledger::Ledger(const Machine& machine, Period covered) : period(covered), simulated(machine.simulated()) {
  for (const auto& gpu : machine.gpus) cards.push_back({gpu.index, gpu.uuid, gpu.model});
}

void Ledger::add(const Stint& stint) {
  total += stint.tally;
  users[stint.user] += stint.tally;
  for (const auto& [gpu, uuid, tally] : stint.cards) {
    if (uuid.empty()) continue;  // Slurm keeps how many cards a job had, but not which.
    auto card = std::ranges::find(cards, uuid, &CardAccount::uuid);
    if (card == cards.end()) card = cards.insert(card, {.gpu = gpu, .uuid = uuid, .removed = true});
    card->tally += tally;
    card->timeline.add({stint.period, stint.user, stint.job, stint.name, tally});
  }
}

double Ledger::share_held(const Tally& tally, std::size_t card_count) const {
  const double capacity = period.hours() * static_cast<double>(card_count);
  return capacity > 0 ? std::min(tally.gpu_hours / capacity, 1.0) : 0;
}

std::vector<std::pair<std::string, Tally>> ranked_users(const Ledger& ledger) {
  return by_gpu_hours(ledger.users);
}

Legend::Legend(const Ledger& ledger, std::size_t most) : by_user_(ledger.users.size() > 1) {
  std::map<std::string, Tally> holders;
  for (const auto& card : ledger.cards) {
    for (const auto& holding : card.timeline.holdings()) holders[holder_of(holding)] += holding.tally;
  }
  for (const auto& [holder, tally] : by_gpu_hours(holders)) {
    if (!holder.empty() && entries_.size() < most) entries_.push_back(holder);
  }
  named_ = entries_.size();
  if (named_ < holders.size()) entries_.emplace_back(named_ > 0 ? "others" : "various jobs");
}

std::size_t Legend::entry_for(const Holding& holding) const {
  const auto named = std::span(entries_).first(named_);
  return std::ranges::find(named, holder_of(holding)) - named.begin();
}

}  // namespace gpuq::report
