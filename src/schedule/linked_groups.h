#pragma once

#include <array>
#include <optional>
#include <vector>

#include "schedule/card_match.h"

namespace gpuq {

// The class of the weakest link between any two of the cards. One card alone is of the best class.
LinkClass weakest_link(const Machine& machine, const Cards& cards);

// For each class, the largest groups in which every two cards are linked at least that well. Any set of a
// class lies within one of its groups, so that no search needs to go through subsets. Groups may overlap, as
// they do in a cube mesh.
class LinkedGroups {
 public:
  explicit LinkedGroups(const Machine& machine);

  // What lies within `among` of each group of the class, where that is at least `count` cards.
  std::vector<Cards> within(const Cards& among, LinkClass link, int count) const;

  // The best class of any `count` cards from `among`; nothing if there are not so many.
  std::optional<LinkClass> best_class(const Cards& among, int count) const;

 private:
  std::array<std::vector<Cards>, 4> groups_;  // By class.
};

}  // namespace gpuq
