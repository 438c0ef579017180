#include "sample/series.h"

#include <algorithm>
#include <utility>

namespace gpuq::sample {
namespace {

// About as many as a plot can show, but fewer for a job with very many cards.
constexpr std::size_t most_samples = 400;
constexpr std::size_t most_card_samples = 16 * most_samples;

}  // namespace

Series::Period::Period(const Sample& sample, Milliseconds length)
    : span(length),
      ended(sample.ended),
      memory(sample.memory),
      ns_per_day(sample.ns_per_day),
      progress(sample.progress) {
  busy_cores.add(sample.busy_cores, span);
  waiting_cores.add(sample.waiting_cores, span);
  suspended.add(sample.suspended, span);
  for (const auto& seen : sample.cards) {
    auto& card = cards.emplace_back(CardPeriod{.memory = seen.memory});
    card.utilisation.add(seen.utilisation, span);
    card.temperature.add(seen.temperature, span);
    card.power.add(seen.power, span);
  }
}

void Series::Period::absorb(const Period& next) {
  span += next.span;
  ended = next.ended;
  busy_cores.add(next.busy_cores);
  waiting_cores.add(next.waiting_cores);
  suspended.add(next.suspended);
  memory = std::max(memory, next.memory);
  ns_per_day = next.ns_per_day;
  progress = next.progress;
  for (std::size_t at = 0; at < cards.size(); ++at) {
    cards[at].utilisation.add(next.cards[at].utilisation);
    cards[at].temperature.add(next.cards[at].temperature);
    cards[at].power.add(next.cards[at].power);
    cards[at].memory = std::max(cards[at].memory, next.cards[at].memory);
  }
}

Sample Series::Period::as_sample() const {
  Sample sample{ended,
                busy_cores.value(),
                waiting_cores.value(),
                memory,
                suspended.value().value_or(0),
                {},
                ns_per_day,
                progress};
  for (const auto& card : cards)
    sample.cards.push_back(
        {card.utilisation.value(), card.memory, card.temperature.value(), card.power.value()});
  return sample;
}

Series::Series(std::size_t cards)
    : capacity_(std::min(most_samples, most_card_samples / std::max<std::size_t>(cards, 1))) {}

void Series::add(const Sample& sample, Milliseconds span) {
  append({sample, span});
  while (periods_.size() > capacity_) {
    least_span_ *= 2;
    for (auto& period : std::exchange(periods_, {})) append(std::move(period));
  }
}

void Series::extend_last(const Sample& sample, Milliseconds span) {
  if (periods_.empty()) return add(sample, span);
  periods_.back().absorb({sample, span});
}

std::vector<Sample> Series::samples() const {
  std::vector<Sample> all(periods_.size());
  std::ranges::transform(periods_, all.begin(), &Period::as_sample);
  return all;
}

void Series::append(Period period) {
  if (!periods_.empty() && periods_.back().span < least_span_) {
    periods_.back().absorb(period);
  } else {
    periods_.push_back(std::move(period));
  }
}

}  // namespace gpuq::sample
