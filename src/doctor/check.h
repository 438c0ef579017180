#pragma once

// What `gpuq doctor` finds. Each topic has a file that gathers its facts and judges them separately, so that
// the judgement can be tested on machines that lack the fault.

#include <string>
#include <vector>

namespace gpuq::doctor {

enum class Verdict {
  Fine,
  Advice,   // Jobs run, but could run better or more safely.
  Problem,  // Jobs will fail, be lost, or leave their cards idle.
};

struct Check {
  std::string topic{};  // In JSON, so it never changes.
  Verdict verdict = Verdict::Fine;
  std::string text{};
  std::string fix{};  // Empty only if it is fine.
};

using Checks = std::vector<Check>;

}  // namespace gpuq::doctor
