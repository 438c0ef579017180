#include "daemon/fences.h"

#include <algorithm>
#include <set>
#include <utility>

#include "daemon/log.h"
#include "os/cgroup.h"
#include "supervisor/confinement.h"

namespace gpuq::daemon {
namespace {

std::optional<int> minor_of(const Gpu& gpu, const Machine& machine) {
  return machine.simulated() ? gpu.minor.value_or(gpu.index) : gpu.minor;
}

// A card that cannot be read has an unknown minor, so every number that a card could have is closed.
std::vector<int> minors_except(const std::vector<int>& cards, const Machine& machine) {
  std::set<int> minors;
  for (int minor = 0; minor < max_machine_gpus; ++minor) minors.insert(minor);
  for (const auto& gpu : machine.gpus) minors.insert(gpu.minor.value_or(0));
  for (const int card : cards) minors.erase(*minor_of(machine.gpus.at(card), machine));
  return {minors.begin(), minors.end()};
}

// CUDA counts the cards that it can open, in the same order as ever.
std::vector<int> numbers_among(const std::vector<int>& cards, const Machine& machine) {
  std::vector<int> numbers(cards.size());
  std::ranges::transform(cards, numbers.begin(), [&](int card) {
    return static_cast<int>(std::ranges::count_if(cards, [&](int other) {
      return machine.gpus.at(other).cuda_index < machine.gpus.at(card).cuda_index;
    }));
  });
  return numbers;
}

}  // namespace

void Fences::review() {
  const FenceWishes wishes{settings_.fences, settings_.bind, instance_.is_shared};
  if (std::exchange(wishes_, wishes) == wishes) return;
  survey_ = survey_fences(wishes);
  for (const auto& fence : survey_.statuses) {
    if (fence.expected && fence.means.empty())
      log(fmt::format("jobs' {} cannot be fenced: {}. {}", fence.name, fence.obstacle, fence.fix));
  }
  for (const auto& [id, job] : queue_.running()) {
    try {
      mend_fences(survey_.sites, job);
    } catch (const Error& error) {
      log(fmt::format("job {} has lost a fence: {}", label_of(job), error.what()));
    }
  }
}

FenceOrders Fences::around(Start& start, const Machine& machine) const {
  FenceOrders orders{survey_.sites};
  if (orders.sites.gpus.empty()) return orders;
  const auto& cards = start.allocation.gpus;
  for (const int card : cards) {
    if (minor_of(machine.gpus.at(card), machine)) continue;
    start.notices.push_back(fmt::format(
        "the job's cards are not fenced, since the driver names no device file for GPU {}", card));
    orders.sites.gpus.clear();
    return orders;
  }
  orders.closed_minors = minors_except(cards, machine);
  start.allocation.fenced_numbers = numbers_among(cards, machine);
  return orders;
}

void Fences::clear_after(const JobRecord& job) const {
  for (const auto& site : survey_.sites.all()) {
    if (!site.empty()) os::remove_cgroup(job_cgroup(site, job));
  }
}

}  // namespace gpuq::daemon
