#pragma once

#include <optional>
#include <vector>

#include "schedule/pool.h"

namespace gpuq {

// Which cores go with which cards. Each core near some cards is in the share of just one of them. Taking
// from shares first keeps jobs apart even when different daemons start them.
class CoreLayout {
 public:
  explicit CoreLayout(const Machine& machine);

  // True of every core where nothing is known of the card's place.
  bool is_near(int card, int core) const { return near_[card][core]; }
  bool is_near_any(const Cards& cards, int core) const;
  int free_near_cpus(int card, const Pool& pool) const;

  // Free cores with that many hardware threads, or else the default number. The pool must have them.
  Cores choose(const Cards& cards, std::optional<int> cpus, const Pool& pool) const;

  // The free cores in the cards' shares.
  Cores free_shares(const Cards& cards, const Pool& pool) const;

 private:
  bool is_in_share(const Cards& cards, int core) const;
  int distance(int card, const Cards& cards, int core) const;
  std::vector<bool> cores_for_other_cards(const Cards& cards, const Pool& pool) const;
  std::vector<Cores> preferences(const Cards& cards, const Pool& pool) const;

  const Machine* machine_;
  std::vector<std::vector<bool>> near_;    // By card, then core.
  std::vector<std::optional<int>> owner_;  // By core: the card in whose share it is.
};

// One core a card, or one for a job without cards, but never more than the machine has.
int default_core_count(const Machine& machine, int gpus);

}  // namespace gpuq
