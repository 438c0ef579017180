#pragma once

#include <map>
#include <optional>
#include <string>

#include "machine/machine.h"
#include "store/store.h"

namespace gpuq::daemon {

// What is drained now. A card that has left the machine is left out, and is drained again if it comes back.
struct Drains {
  Drains(Store& store, const Machine& machine);

  // The cards that no job may be given, by index, each with words that follow "GPU 2 ".
  std::map<int, std::string> added_to(std::map<int, std::string> obstacles) const;

  std::optional<Drain> of_machine;
  std::map<int, Drain> of_cards;
};

// What is wrong with the order; empty if it has been carried out.
std::string set_drains(const DrainOrder& order, const std::string& user, const Machine& machine,
                       Store& store);

}  // namespace gpuq::daemon
