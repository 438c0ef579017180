#include "daemon/retention.h"

namespace gpuq::daemon {
namespace {

constexpr Seconds sweep_interval = std::chrono::hours(1);

std::optional<std::pair<HistoryPlace, JobId>> next_family(Store& store, HistoryPlace after, Time horizon) {
  auto rows = store.finished({.after = after, .before = {horizon, JobId{}}});
  if (!rows.next()) return std::nullopt;
  return std::pair(rows.place(), rows.family());
}

}  // namespace

void Retention::step(Store& store, Seconds keep, Time now) {
  const auto horizon = keep > Seconds(0) ? now - keep : Time{};
  if (!reached_ && horizon >= horizon_ + sweep_interval) reached_.emplace();
  if (reached_ || horizon < horizon_) horizon_ = horizon;
  for (int left = records_per_step; reached_ && left > 0;) {
    const auto next = next_family(store, *reached_, horizon_);
    if (!next) {
      reached_.reset();
    } else if (store.is_expendable(next->second, horizon_)) {
      left -= store.remove(next->second, left);
    } else {
      reached_ = next->first;
      --left;
    }
  }
}

}  // namespace gpuq::daemon
