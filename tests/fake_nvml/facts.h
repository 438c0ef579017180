#pragma once

// The state of the fake driver: the file named by $FAKE_NVML, which holds one fact to a line and is read
// anew for every call. support/fake_gpus.h writes it.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace gpuq::fake {

using Fact = std::vector<std::string>;

inline std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

// The rest of each line that starts with these words.
inline std::vector<Fact> facts(const Fact& start) {
  std::ifstream file(variable("FAKE_NVML", ""));
  std::vector<Fact> found;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    const Fact fact(std::istream_iterator<std::string>(words), {});
    const auto [unmatched, rest] = std::ranges::mismatch(start, fact);
    if (unmatched == start.end()) found.emplace_back(rest, fact.end());
  }
  return found;
}

}  // namespace gpuq::fake
