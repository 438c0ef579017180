#include "job/segments.h"

#include <algorithm>

namespace gpuq {
namespace {

template <typename Amount>
void add_if_observed(std::optional<Amount>& sum, const std::optional<Amount>& more) {
  if (more) sum = sum.value_or(Amount{}) + *more;
}

void fold_summary(const JobSummary& earlier, JobSummary& later, double earlier_share) {
  add_if_observed(later.simulated_ns, earlier.simulated_ns);
  add_if_observed(later.cpu_time, earlier.cpu_time);
  later.peak_memory = std::max(later.peak_memory, earlier.peak_memory);
  for (std::size_t at = 0; at < std::min(earlier.cards.size(), later.cards.size()); ++at) {
    auto& card = later.cards[at];
    add_if_observed(card.energy, earlier.cards[at].energy);
    if (const auto load = earlier.cards[at].utilisation; load && card.utilisation)
      card.utilisation = *load * earlier_share + *card.utilisation * (1 - earlier_share);
  }
}

void fold_run(const EarlierRun& earlier, EarlierRun& later) {
  const std::chrono::duration<double> earlier_time = earlier.outcome.ended - earlier.started;
  later.started -= earlier.outcome.ended - earlier.started;
  later.count += earlier.count;
  add_if_observed(later.outcome.cpu_time, earlier.outcome.cpu_time);
  later.outcome.peak_memory = std::max(later.outcome.peak_memory, earlier.outcome.peak_memory);
  if (!later.summary) {
    later.summary = earlier.summary;
  } else if (earlier.summary) {
    const auto whole_time = std::max(later.outcome.ended - later.started, Milliseconds(1));
    fold_summary(*earlier.summary, *later.summary, earlier_time / whole_time);
  }
}

}  // namespace

void add_earlier_run(JobRecord& job, EarlierRun run) {
  auto& runs = job.earlier_runs;
  runs.push_back(std::move(run));
  while (runs.size() > most_earlier_runs) {
    fold_run(runs[1], runs[2]);
    runs.erase(runs.begin() + 1);
  }
}

int times_requeued(const JobRecord& job) {
  int times = 0;
  for (const auto& run : job.earlier_runs) times += run.count;
  return times;
}

Time last_queued(const JobRecord& job) {
  return job.earlier_runs.empty() ? job.submitted : job.earlier_runs.back().outcome.ended;
}

const std::string& first_token(const JobRecord& job) {
  return job.earlier_runs.empty() ? job.token : job.earlier_runs.front().token;
}

}  // namespace gpuq
