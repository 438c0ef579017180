#include "supervisor/believable.h"

#include <algorithm>
#include <cctype>

namespace gpuq {
namespace {

constexpr double largest_figure = 1e15;
constexpr Time latest_moment{std::chrono::years(230)};

template <typename Value>
void keep_up_to(std::optional<Value>& value, Value most) {
  if (value && (*value < Value{} || *value > most)) value.reset();
}

bool is_engine_name(const std::string& name) {
  return name.size() <= 16 &&
         std::ranges::all_of(name, [](unsigned char letter) { return std::isalnum(letter) != 0; });
}

}  // namespace

std::optional<JobSummary> believable_summary(const Attempt& job_side, const JobRecord& job) {
  auto summary = job_side.summary();
  if (!summary || !job.owner) return summary;
  if (summary->sampled < Time{} || summary->sampled > latest_moment) return std::nullopt;
  if (!is_engine_name(summary->engine)) summary->engine.clear();
  for (auto* figure : {&summary->ns_per_day, &summary->simulated_ns, &summary->busy_cores})
    keep_up_to(*figure, largest_figure);
  for (auto* size : {&summary->memory, &summary->peak_memory})
    keep_up_to(*size, static_cast<Bytes>(largest_figure));
  keep_up_to(summary->progress, 1.0);
  keep_up_to(summary->expected_finish, latest_moment);
  keep_up_to(summary->cpu_time, Milliseconds(static_cast<std::int64_t>(largest_figure)));
  summary->cards.resize(job.allocation->gpus.size());
  for (auto& card : summary->cards) {
    keep_up_to(card.utilisation, 100.0);
    keep_up_to(card.energy, largest_figure);
    keep_up_to(card.idle_since, summary->sampled);
  }
  return summary;
}

}  // namespace gpuq
