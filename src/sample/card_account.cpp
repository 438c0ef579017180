#include "sample/card_account.h"

#include <algorithm>

namespace gpuq::sample {
namespace {

double in_seconds(Milliseconds span) {
  return std::chrono::duration<double>(span).count();
}

}  // namespace

void CardAccount::take_over(const CardSummary& earlier, Milliseconds span, Milliseconds suspended) {
  held_for_ = span;
  utilisation_.add(earlier.utilisation, std::max(span - suspended, Milliseconds(1)));
  if (earlier.energy) watts_.add(*earlier.energy / in_seconds(span), span);
}

CardSample CardAccount::add(const Observation& seen) {
  const auto card = std::ranges::find(seen.cards, uuid_, &CardReading::uuid);
  const auto status = card == seen.cards.end() ? GpuStatus{} : card->status;
  held_for_ += seen.span;
  add_energy(status, seen.span);
  if (!seen.suspended) utilisation_.add(status.utilisation, seen.span);

  if (seen.suspended || !status.utilisation || *status.utilisation >= rules_.below) {
    idleness_.reset();
  } else if (idleness_) {
    idleness_->length += seen.span;
  } else {
    idleness_ = Idleness{.since = seen.time};
  }
  return {status.utilisation, status.memory_used, status.temperature, status.power};
}

// The card's own meter misses nothing between two readings, so it is preferred to the power of the moment.
void CardAccount::add_energy(const GpuStatus& status, Milliseconds span) {
  if (!status.energy && !status.power) return;
  if (meter_ && status.energy >= meter_->joules) {
    const auto between = held_for_ - meter_->read_at;
    watts_.add((*status.energy - meter_->joules) / in_seconds(between), between);
  } else {
    watts_.add(status.power, span);
  }
  meter_.reset();
  if (status.energy) meter_ = Meter{*status.energy, held_for_};
}

CardSummary CardAccount::summary() const {
  CardSummary summary{.utilisation = utilisation_.value()};
  // Gaps are filled at the mean power, unless they are most of the run.
  if (const auto watts = watts_.value(); watts && 2 * watts_.known_for() >= held_for_)
    summary.energy = *watts * in_seconds(held_for_);
  if (idleness_ && rules_.warn_after && idleness_->length >= *rules_.warn_after)
    summary.idle_since = idleness_->since;
  return summary;
}

std::optional<Milliseconds> CardAccount::idle_for() const {
  return idleness_ ? std::optional(idleness_->length) : std::nullopt;
}

}  // namespace gpuq::sample
