#pragma once

// NAME=VALUE, as rusage[], span[] and -gpu have it.

#include <optional>

#include "dialect/lsf/scanner.h"
#include "job/units.h"

namespace gpuq::lsf {

template <typename Amount>
struct Usage {
  Amount amount{};
  bool per_slot = false;
};

struct Assignment {
  Token name{};
  Token value{};  // Never empty.
};

// The value goes as far as one of `stops`.
Assignment take_assignment(Scanner& scanner, std::string_view stops);

// Takes /task, /host or /job off the end of a value, and says whether it was /task.
std::optional<bool> take_scope(Token& value, const Scanner& scanner);

// A number of GPUs. LSF prints them as 1.00, and people copy that.
Usage<int> read_gpu_count(Token value, bool per_slot_unless_said, const Scanner& scanner);

}  // namespace gpuq::lsf
