#include "report/usage/timeline.h"

#include <map>

namespace gpuq::report {
namespace {

// Only a card with hundreds of users comes to this, and each of them keeps a holding.
constexpr std::chrono::years coarsest_grain{100};

void absorb(Holding& holding, const Holding& other) {
  holding.period = {std::min(holding.period.from, other.period.from),
                    std::max(holding.period.to, other.period.to)};
  holding.tally += other.tally;
  if (holding.job != other.job) holding.job.clear();
  if (holding.name != other.name) holding.name.clear();
}

}  // namespace

void Timeline::add(Holding holding) {
  holdings_.push_back(std::move(holding));
  if (holdings_.size() <= most) return;
  join_short_holdings();
  while (holdings_.size() > most * 3 / 4 && grain_ < coarsest_grain) {
    grain_ *= 2;
    join_short_holdings();
  }
}

void Timeline::join_short_holdings() {
  std::vector<Holding> joined;
  std::map<std::pair<std::int64_t, std::string>, std::size_t> places;
  for (auto& holding : holdings_) {
    const std::pair slot{holding.period.from.time_since_epoch() / grain_, holding.user};
    const bool is_short = holding.period.length() <= grain_ || holding.tally.runs > 1;
    if (is_short && !places.emplace(slot, joined.size()).second) {
      absorb(joined[places[slot]], holding);
    } else {
      joined.push_back(std::move(holding));
    }
  }
  holdings_ = std::move(joined);
}

std::vector<Holding> Timeline::holdings() const {
  // The latest runs are joined too, or they would look denser than the rest.
  auto whole = *this;
  if (grain_ > Timeline().grain_) whole.join_short_holdings();
  auto sorted = std::move(whole.holdings_);
  std::ranges::sort(sorted, {}, [](const Holding& holding) { return holding.period.from; });
  return sorted;
}

}  // namespace gpuq::report
