#pragma once

#include <map>
#include <string>
#include <vector>

#include "machine/machine.h"
#include "report/usage/stint.h"
#include "report/usage/timeline.h"

namespace gpuq::report {

struct CardAccount {
  int gpu = 0;
  std::string uuid{};
  std::string model{};
  bool removed = false;  // The machine no longer has it, and `gpu` is a number that it once had.
  Tally tally{};
  Timeline timeline{};
};

// What a machine's cards and users did in a period. Stints may come in any order, and are not kept.
struct Ledger {
  Ledger(const Machine& machine, Period covered);

  void add(const Stint& stint);

  // The share of the period for which this many cards were held, given what was tallied for them.
  double share_held(const Tally& tally, std::size_t card_count) const;

  Period period;
  bool simulated;
  std::vector<CardAccount> cards{};  // The machine's, and then those that were removed.
  std::map<std::string, Tally> users{};
  Tally total{};
};

// Those with the most GPU-hours first.
std::vector<std::pair<std::string, Tally>> ranked_users(const Ledger& ledger);

// How timelines tell holdings apart: by user, or by job name where there is only one user.
class Legend {
 public:
  Legend(const Ledger& ledger, std::size_t most);

  // Those who held cards longest come first. If there were over `most`, "others" follows.
  const std::vector<std::string>& entries() const { return entries_; }
  std::size_t entry_for(const Holding& holding) const;
  bool is_others(std::size_t entry) const { return entry >= named_; }

 private:
  const std::string& holder_of(const Holding& holding) const {
    return by_user_ ? holding.user : holding.name;
  }

  bool by_user_;
  std::vector<std::string> entries_;
  std::size_t named_ = 0;
};

}  // namespace gpuq::report
