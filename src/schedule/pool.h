#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "schedule/card_match.h"
#include "schedule/scheduler.h"

namespace gpuq {

using Cores = std::vector<int>;  // Indices into Machine::cores, ascending.

// The part of a machine that one job has, or is to have.
struct Placement {
  Cards cards{};
  Cores cores{};
  Cores spare_cores{};  // It may run on these too, but has not reserved them.
  Bytes memory = 0;
  int card_parts = 0;  // Of its one card. Zero for whole cards.
};

struct Claim {
  JobId job{};
  bool waiting = false;  // The job has not started: this is being kept for it.
};

// A claim on some of a card, or on all of it.
struct CardClaim {
  int card = 0;
  Claim claim{};
  int card_parts = 0;  // Zero for the whole card.
};

// Who has what. A policy tries out a future by claiming from a copy.
class Pool {
 public:
  Pool(const Machine& machine, const Jobs& running, const std::map<int, std::string>& unavailable);

  // Whatever part of the placement is claimed already stays with its holder. A whole card can be claimed over
  // its sharers, and then no more can join them.
  void claim(const Placement& placement, Claim claim);

  // As if running jobs had ended.
  void release(JobId job);
  void release_jobs_without_cards();

  // Those of `cards` that are not unavailable, and those that are unclaimed as well.
  Cards usable(Cards cards) const;
  Cards free(Cards cards) const;

  // Those of `cards` that could take such a request now, with its fraction or for itself.
  Cards open_to(const Request& request, Cards cards) const;

  bool is_card_free(int card) const { return usable_[card] && !cards_[card] && shared_[card] == 0; }
  bool is_card_shared(int card) const { return shared_[card] > 0; }
  int free_parts(int card) const;
  int cards_with_room() const;
  bool is_core_free(int core) const { return !cores_[core]; }
  bool is_core_lent(int core) const { return lent_[core]; }  // Some job may run there, as on a spare core.
  int free_cards() const;
  int free_cores() const { return free_cores_; }
  int free_cpus() const { return free_cpus_; }
  Bytes free_memory() const { return std::max<Bytes>(free_memory_, 0); }

  std::vector<CardClaim> card_claims(const Cards& cards) const;
  const std::vector<std::optional<Claim>>& core_claims() const { return cores_; }
  std::vector<Claim> memory_claims() const;

 private:
  template <typename Predicate>
  void release_if(Predicate has_ended);

  const Machine* machine_;
  std::vector<bool> usable_;
  std::vector<std::optional<Claim>> cards_;
  std::vector<CardClaim> shares_;
  std::vector<int> shared_;  // By card: the parts of its `shares_`.
  std::vector<std::optional<Claim>> cores_;
  std::vector<bool> lent_;
  std::vector<std::pair<Claim, Bytes>> memory_;
  int free_cores_;
  int free_cpus_;
  Bytes free_memory_;  // Below zero if more is wanted than there is.
};

int count_cpus(const Machine& machine);

// The cores that have a thread among `cpus`, which must be ascending, and the reverse.
Cores cores_of(const Machine& machine, const std::vector<int>& cpus);
std::vector<int> cpus_of(const Machine& machine, const Cores& cores);

}  // namespace gpuq
