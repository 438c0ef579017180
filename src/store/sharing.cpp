// What the store keeps besides jobs: each user's GPU time, and the drains. Both are small enough to be read
// whenever they are needed, so a roll-back leaves no copy to put right.

#include <cmath>

#include "store/store.h"

namespace gpuq {
namespace {

constexpr double microseconds_an_hour = 3.6e9;

}  // namespace

UseLedger Store::use_ledger() {
  UseLedger ledger;
  for (auto rows = database_.query("SELECT user, gpu_microseconds, as_of FROM gpu_use"); rows.next();) {
    ledger[std::string(rows.text(0))] = {static_cast<double>(rows.integer(1)) / microseconds_an_hour,
                                         Time(Milliseconds(rows.integer(2)))};
  }
  return ledger;
}

void Store::save_use(const std::string& user, const PastUse& use) {
  change("INSERT OR REPLACE INTO gpu_use (user, gpu_microseconds, as_of) VALUES (?, ?, ?)", user,
         std::int64_t{std::llround(use.gpu_hours * microseconds_an_hour)},
         use.as_of.time_since_epoch().count());
}

std::map<std::string, Drain> Store::drains() {
  std::map<std::string, Drain> drains;
  for (auto rows = database_.query("SELECT gpu, reason, user, since FROM drains"); rows.next();) {
    drains[std::string(rows.text(0))] = {std::string(rows.text(1)), std::string(rows.text(2)),
                                         Time(Milliseconds(rows.integer(3)))};
  }
  return drains;
}

void Store::set_drain(const std::string& gpu, const std::optional<Drain>& drain) {
  if (drain) {
    change("INSERT OR REPLACE INTO drains (gpu, reason, user, since) VALUES (?, ?, ?, ?)", gpu, drain->reason,
           drain->user, drain->since.time_since_epoch().count());
  } else {
    change("DELETE FROM drains WHERE gpu = ?", gpu);
  }
}

}  // namespace gpuq
