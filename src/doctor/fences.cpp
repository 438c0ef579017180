#include "doctor/fences.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace gpuq::doctor {
namespace {

struct FenceWords {
  const char* name;
  const char* subject;
  const char* with;
  const char* without;
};

constexpr auto fence_words = std::to_array<FenceWords>({
    {core_fence, "Cores are", "a job cannot leave its own",
     "A program that pins itself can take other jobs' cores."},
    {memory_fence, "Memory is", "a job cannot pass its limit or take all of the machine's",
     "A job's limit is only checked every few seconds, "
     "and one without a limit can take all of the machine's."},
    {gpu_fence, "GPUs are", "a job cannot open other jobs' cards",
     "A job that changes CUDA_VISIBLE_DEVICES can use any card."},
});

Check judge_fence(const FenceWords& words, const FenceStatus& status) {
  const auto topic = "fence-" + status.name;
  if (!status.means.empty())
    return {topic, Verdict::Fine,
            fmt::format("{} fenced by {}: {}.", words.subject, status.means, words.with)};
  return {
      topic, status.expected ? Verdict::Problem : Verdict::Advice,
      fmt::format("{} not fenced: {}. {}", words.subject, status.obstacle, words.without),
      status.fix + (status.expected ? " To do without, list only the others in the setting `fences`." : "")};
}

}  // namespace

Checks check_fences(const std::optional<FenceStatuses>& of_daemon) {
  if (!of_daemon) {
    return {{"fences", Verdict::Advice,
             "No daemon is running to say whether cores, memory and GPUs are fenced. Without fences they are "
             "not enforced: a job can take other jobs' cores and cards, and all of the memory.",
             "Run `gpuq daemon start`, and ask again."}};
  }
  Checks checks;
  for (const auto& words : fence_words) {
    const auto status = std::ranges::find(*of_daemon, words.name, &FenceStatus::name);
    if (status != of_daemon->end()) checks.push_back(judge_fence(words, *status));
  }
  return checks;
}

}  // namespace gpuq::doctor
