#pragma once

// The state of the fake driver: the file named by $FAKE_NVML, which holds one fact to a line and is read
// anew for every call. support/fake_gpus.h writes it.

#include <unistd.h>

#include <algorithm>
#include <cerrno>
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

// Each is INDEX UUID MINOR BUS. As with the real driver, one whose device file a cgroup denies is not there.
// A container may deny all of the files, and that says nothing of a job's fence.
inline std::vector<Fact> open_cards() {
  const auto is_denied = [](const std::string& name) {
    return access((variable("FAKE_NVML", "") + ".nvidia" + name).c_str(), R_OK) != 0 && errno == EPERM;
  };
  auto cards = facts({"card"});
  std::erase_if(cards, [&](const Fact& card) { return is_denied(card.at(2)) && !is_denied("ctl"); });
  return cards;
}

}  // namespace gpuq::fake
