#pragma once

#include <optional>

#include "schedule/placer.h"

namespace gpuq {

// The links that a job holds out for at this moment.
struct LinkWish {
  LinkClass weakest = LinkClass::Far;
  bool will_settle = false;        // After `links_wait` it takes any.
  std::optional<Time> deadline{};  // When that wait ends, if it has begun.
};

// Nothing if the usable cards cannot serve the job at all. Nobody can say when an unavailable card will be
// back, so no job idles others in the hope of it.
std::optional<LinkWish> link_wish(const Placer& placer, const Situation& situation, const JobRecord& job,
                                  const Cards& usable);

}  // namespace gpuq
