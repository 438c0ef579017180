#pragma once

#include <optional>
#include <set>

namespace gpuq::step {

// What the ranks have told either of the servers.
struct MpiProgress {
  struct Abort {
    int rank = 0;
    int code = 0;
  };

  std::set<int> joined{};
  std::set<int> finished{};
  std::optional<Abort> abort{};
};

}  // namespace gpuq::step
