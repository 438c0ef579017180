#include "cli/commands.h"
#include "md/trial_run.h"
#include "os/error.h"

namespace gpuq::cli {

int trial(const Words& words) {
  if (words.size() != 1) fail("`gpuq trial` is for the jobs that `gpuq tune` submits");
  const auto result = md::run_trial(std::filesystem::absolute(words[0]));
  if (!result.speed) fail("{}", printable(result.failure));
  fmt::print("{:.3f} {}\n", *result.speed, result.unit);
  return 0;
}

}  // namespace gpuq::cli
