#include "sample/card_account.h"

#include <algorithm>
#include <string>
#include <utility>

#include "machine/mps_server.h"
#include "syntax/card_share.h"

namespace gpuq::sample {
namespace {

double in_seconds(Milliseconds span) {
  return std::chrono::duration<double>(span).count();
}

// What can be put down to a job with that fraction of the card. Its load is only an upper bound.
GpuStatus sharers_part_of(GpuStatus status, double share, const os::FamilyReading& family) {
  if (status.power) *status.power *= share;
  if (status.energy) *status.energy *= share;
  status.memory_used.reset();
  bool may_use_it = status.processes.empty();
  for (const auto& user : status.processes) {
    const bool is_own = std::ranges::any_of(
        family.living, [&](const os::ProcessReading& own) { return own.process.id.pid == user.pid; });
    if (is_own && user.memory) status.memory_used = status.memory_used.value_or(0) + *user.memory;
    // A process without a name is one whose pid means nothing here, and an MPS server works for others.
    may_use_it |= is_own || user.name.empty() || is_mps_server(user);
  }
  if (!may_use_it) status.utilisation = 0;
  return status;
}

}  // namespace

void CardAccount::take_over(const CardSummary& earlier, Milliseconds span, Milliseconds suspended) {
  held_for_ = span;
  utilisation_.add(earlier.utilisation, std::max(span - suspended, Milliseconds(1)));
  if (earlier.energy) watts_.add(*earlier.energy / in_seconds(span), span);
}

CardSample CardAccount::add(const Observation& seen) {
  const auto card = std::ranges::find(seen.cards, uuid_, &CardReading::uuid);
  auto status = card == seen.cards.end() ? GpuStatus{} : card->status;
  const auto share = share_as_ratio(card_parts_);
  if (share) status = sharers_part_of(std::move(status), *share, seen.family);
  const auto own_load = share ? std::nullopt : status.utilisation;
  held_for_ += seen.span;
  add_energy(status, seen.span);
  if (!seen.suspended) utilisation_.add(own_load, seen.span);

  if (seen.suspended || !status.utilisation || *status.utilisation >= rules_.below) {
    idleness_.reset();
  } else if (idleness_) {
    idleness_->length += seen.span;
  } else {
    idleness_ = Idleness{.since = seen.time};
  }
  return {own_load, status.memory_used, status.temperature, status.power};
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
