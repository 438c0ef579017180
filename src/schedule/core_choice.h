#pragma once

#include <optional>
#include <vector>

#include "schedule/pool.h"

namespace gpuq {

// Hardware threads for a job that names CPUs, and otherwise whole cores.
struct CoreNeed {
  int count = 0;
  bool is_in_cpus = false;

  int free_in(const Pool& pool) const { return is_in_cpus ? pool.free_cpus() : pool.free_cores(); }
};

// By default one core a card, or one for a job without cards, but never more than the machine has.
CoreNeed core_need(const Machine& machine, const Request& request);

// Which cores go with which cards. Each core near some cards is in the share of just one of them. Taking
// from shares first keeps jobs apart even when different daemons start them.
class CoreLayout {
 public:
  explicit CoreLayout(const Machine& machine);

  // True of every core where nothing is known of the card's place.
  bool is_near(int card, int core) const { return near_[card][core]; }
  bool is_near_any(const Cards& cards, int core) const;
  int free_near_cpus(int card, const Pool& pool) const;

  // The pool must have that many free.
  Cores choose(const Cards& cards, CoreNeed need, const Pool& pool) const;

  // Up to `count` free cores, the ones that a job on that card would want first.
  Cores nearest_free(int card, int count, const Pool& pool) const;

  // The free cores in the cards' shares.
  Cores free_shares(const Cards& cards, const Pool& pool) const;

  // For a job with a fraction of a card, that fraction of the card's share: its own cores, and then free ones
  // on which no other job may run.
  Cores part_of_share(const Placement& placement, const Pool& pool) const;

 private:
  bool is_in_share(const Cards& cards, int core) const;
  int distance(int card, const Cards& cards, int core) const;
  std::vector<bool> cores_for_other_cards(const Cards& cards, const Pool& pool) const;
  std::vector<Cores> preferences(const Cards& cards, const Pool& pool) const;

  const Machine* machine_;
  std::vector<std::vector<bool>> near_;    // By card, then core.
  std::vector<std::optional<int>> owner_;  // By core: the card in whose share it is.
  std::vector<Cores> nearest_first_;       // By card: every core.
};

}  // namespace gpuq
