#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "os/environment.h"
#include "supervisor/attempt.h"

namespace gpuq::step {

// In a task, the path of its step's mark.
inline constexpr const char* step_variable = "GPUQ_JOB_STEP";
// That of the nearest step that took cards, be it the task's own or one around that.
inline constexpr const char* card_holder_variable = "GPUQ_JOB_CARD_STEP";

struct Card {
  int number = 0;  // The machine's own.
  std::string uuid{};
  std::string device{};  // As CUDA_VISIBLE_DEVICES names it.
};

struct Resources {
  std::vector<Card> cards{};
  std::vector<int> cpus{};
};

// The job that this process runs in, as far as a step needs to know it.
struct Site {
  // Nothing outside a job.
  static std::optional<Site> from_environment();

  Attempt attempt;
  JobId job{};
  pid_t leader = 0;
  // What steps share out. In a task that is the task's own part, so a step never waits for its parent.
  Resources pool{};
  bool is_bound = false;  // Where the settings leave jobs free to run on any core, so are their tasks.
  std::optional<int> parent_step{};
  std::optional<int> card_holder{};  // The step that took the pool's cards. Without one they are the job's.
  // The supervisor and the parent step's shepherd, which signal every process that they mean.
  std::vector<pid_t> overseers{};
};

// "2,3".
std::string card_numbers(const std::vector<Card>& cards);
std::string card_devices(const std::vector<Card>& cards);

// The variables by which a job knows its cards and CPUs, narrowed to a task's.
os::Environment resource_variables(const Resources& resources);

}  // namespace gpuq::step
