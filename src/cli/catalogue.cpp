#include "cli/catalogue.h"

#include "os/error.h"

namespace gpuq::cli {

std::optional<Help> Command::help() const {
  if (family != Family::Own || is_internal()) return std::nullopt;
  try {
    run({"--help"});
  } catch (const Help& answer) {
    return answer;
  }
  fail("`gpuq {}` does not answer --help", name);
}

}  // namespace gpuq::cli
