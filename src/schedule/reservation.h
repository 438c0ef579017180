#pragma once

#include <optional>

#include "schedule/core_reserve.h"
#include "schedule/link_wish.h"
#include "schedule/outlook.h"

namespace gpuq {

// What later jobs must leave to a job that waits.
struct Reservation {
  JobId job{};
  Cards awaited{};   // The set that it hopes for.
  Placement kept{};  // Its cards, and the free cores and memory that no job's end will bring it.
  Cards closed{};    // Shared cards that no job may join, since any of them may be the first to have room.
  Time from{};       // A job that is gone by then may use all of it.

  bool binds(std::optional<Time> end) const { return !end || *end > from; }
};

// Works out one job's reservation. It is made anew in each pass, and what it keeps stays free, so what the
// job lacks only shrinks.
struct Reserver {
  const Placer& placer;
  const Situation& situation;
  const Outlook& outlook;
  const Demand& demand;
  const Pool& pool;
  const CoreReserve* reserve;  // If the job must leave it alone.

  Reservation reserve_for(JobId job, const LinkWish& wish) const;
};

}  // namespace gpuq
