#pragma once

// The expressions of -w.

#include <string>
#include <string_view>
#include <vector>

#include "job/dependency.h"

namespace gpuq {
class Backend;
}

namespace gpuq::lsf {

// An expression whose jobs are yet to be looked up. Each '!' has been moved in, to the conditions.
struct Prerequisite {
  enum class Shape { Condition, AllOf, AnyOf };

  Shape shape = Shape::Condition;
  std::vector<Prerequisite> parts{};
  Condition condition{};
  std::string name{};       // If there is one, it stands for the condition's job id.
  bool counts_all = false;  // The condition's count is that of the array's elements.
};

Prerequisite read_prerequisite(std::string_view text);

// A name means every unfinished job that has it, and those that ended in the last hour. Fails if there is
// none.
Dependencies look_up(const Prerequisite& prerequisite, Backend& backend);

// The same with no queue to ask. Fails on a name.
Dependencies by_numbers_alone(const Prerequisite& prerequisite);

}  // namespace gpuq::lsf
