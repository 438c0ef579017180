#pragma once

// Where a job would go, given what is free. Whose turn it is, is for a policy to say.

#include <optional>

#include "schedule/core_choice.h"
#include "schedule/linked_groups.h"
#include "schedule/pool.h"

namespace gpuq {

// A request, and the cards that could serve it.
struct Demand {
  const Request& request;
  Cards suitable;
};

struct Shortage {
  bool cards = false;
  bool cores = false;
  std::optional<Bytes> memory{};  // What the job needs, if that much is not free.

  bool any() const { return cards || cores || memory; }
};

class Placer {
 public:
  explicit Placer(Machine machine);
  Placer(const Placer&) = delete;
  Placer& operator=(const Placer&) = delete;

  const Machine& machine() const { return machine_; }
  const LinkedGroups& groups() const { return groups_; }
  const CoreLayout& cores() const { return cores_; }

  // The best that the pool can give now, however weak its links; nothing if something is short.
  std::optional<Placement> place(const Demand& demand, const Pool& pool) const;
  Shortage shortage(const Demand& demand, const Pool& pool) const;

  // Whether it could have cards of that class or better. This is much cheaper than choosing them.
  bool can_place(const Demand& demand, LinkClass link, const Pool& pool) const;

  // What a job that names no memory reserves for that card, and the most that a job could come to reserve.
  Bytes default_memory(int card) const;
  Bytes most_memory(const Demand& demand) const;

  Allocation allocation(const Placement& placement) const;

 private:
  Cards best_free_cards(const Demand& demand, const Pool& pool) const;
  bool has_cores(const Request& request, const Pool& pool) const;
  Bytes memory_for(const Request& request, const Cards& cards) const;

  Machine machine_;
  LinkedGroups groups_;
  CoreLayout cores_;
};

}  // namespace gpuq
