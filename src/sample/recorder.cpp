#include "sample/recorder.h"

#include <algorithm>
#include <utility>

#include "job/summarise.h"
#include "md/log_scanner.h"

namespace gpuq::sample {
namespace {

// CPU time is counted in hundredths of a second, which says little of a shorter while.
constexpr Milliseconds least_telling_span{500};

std::optional<double> cores_for(std::optional<Milliseconds> time, Milliseconds span) {
  if (!time) return std::nullopt;
  return std::chrono::duration<double>(*time) / span;
}

// Only the latest runs are kept, but what the others simulated still counts.
double simulated_by_dropped(const std::vector<md::Run>& before, const std::vector<md::Run>& now) {
  if (now.size() < md::max_runs) return 0;
  double nanoseconds = 0;
  for (const auto& run : before) {
    const auto is_same = [&](const md::Run& kept) {
      return kept.first_seen == run.first_seen && (kept.log.file == run.log.file || run.log.file.empty());
    };
    if (std::ranges::none_of(now, is_same)) nanoseconds += md::simulated_ns(run).value_or(0);
  }
  return nanoseconds;
}

}  // namespace

Recorder::Recorder(Time started, std::vector<std::string> gpu_uuids, IdleRules rules, int card_parts)
    : gpu_uuids_(std::move(gpu_uuids)), series_(gpu_uuids_.size()), history_{.started = started} {
  for (const auto& uuid : gpu_uuids_) cards_.emplace_back(uuid, rules, card_parts);
}

void Recorder::take_over(JobHistory earlier, const Observation& seen) {
  const auto span_between = [](Time from, Time to) { return std::max(to - from, Milliseconds(1)); };
  auto last = history_.started;
  for (const auto& sample : earlier.samples)
    series_.add(sample, span_between(std::exchange(last, sample.ended), sample.ended));
  const auto gap = span_between(last, seen.time);
  series_.add({.ended = seen.time, .cards = std::vector<CardSample>(cards_.size())}, gap);
  for (std::size_t at = 0; at < cards_.size(); ++at) {
    cards_[at].take_over(earlier.summary.cards.at(at), span_between(history_.started, last),
                         earlier.suspended_time);
    cards_[at].add_unseen(gap);
  }
  processes_.take_over(std::exchange(earlier.processes, {}), seen);

  dropped_runs_ns_ = earlier.summary.simulated_ns.value_or(0);
  for (auto& run : earlier.runs) {
    dropped_runs_ns_ -= md::simulated_ns(run).value_or(0);
    if (!std::exchange(run.running, false) || !run.log.file.empty()) inherited_runs_.push_back(run);
  }
  earlier.runs.clear();
  earlier.samples.clear();
  history_ = std::move(earlier);
}

void Recorder::add(const Observation& seen) {
  std::vector<CardSample> cards;
  cards.reserve(cards_.size());
  for (auto& card : cards_) cards.push_back(card.add(seen));
  const auto sample = account_for(seen, std::move(cards));
  series_.add(sample, seen.span);
  for (const auto& card : seen.cards) note_users_of(card, seen.time);

  auto& summary = history_.summary;
  if (seen.span >= least_telling_span) summary.busy_cores = sample.busy_cores;
  if (seen.family.living.empty()) return;
  summary.memory = sample.memory;
  summary.processes = static_cast<int>(seen.family.living.size());
  summary.threads = 0;
  for (const auto& process : seen.family.living) summary.threads += static_cast<int>(process.threads.size());
}

void Recorder::finish(const Observation& seen) {
  for (auto& card : cards_) card.add_unseen(seen.span);
  series_.extend_last(account_for(seen, std::vector<CardSample>(cards_.size())), seen.span);
  history_.complete = true;
}

JobHistory Recorder::history() const {
  auto whole = history_;
  whole.samples = series_.samples();
  whole.processes = processes_.busiest();
  return whole;
}

std::optional<Milliseconds> Recorder::wholly_idle_for() const {
  if (cards_.empty()) return std::nullopt;
  return std::ranges::min_element(cards_, {}, &CardAccount::idle_for)->idle_for();
}

Sample Recorder::account_for(const Observation& seen, std::vector<CardSample> cards) {
  const auto use = processes_.add(seen);
  if (use.wait_time) history_.wait_time = history_.wait_time.value_or(Milliseconds(0)) + *use.wait_time;
  if (seen.suspended) history_.suspended_time += seen.span;
  auto runs = with_inherited(seen.runs);
  dropped_runs_ns_ += simulated_by_dropped(history_.runs, runs);
  history_.runs = std::move(runs);

  auto& summary = history_.summary;
  summary.sampled = seen.time;
  summary.cpu_time = processes_.cpu_time();
  summary.peak_memory = std::max(summary.peak_memory, use.memory);
  summary.cards.clear();
  for (const auto& card : cards_) summary.cards.push_back(card.summary());
  summarise_runs(history_.runs, summary);
  if (summary.simulated_ns) *summary.simulated_ns += dropped_runs_ns_;
  if (seen.suspended) summary.expected_finish.reset();
  return {.ended = seen.time,
          .busy_cores = cores_for(use.cpu_time, seen.span),
          .waiting_cores = cores_for(use.wait_time, seen.span),
          .memory = use.memory,
          .suspended = seen.suspended ? 1.0 : 0.0,
          .cards = std::move(cards),
          .ns_per_day = summary.ns_per_day,
          .progress = summary.progress};
}

// A log that is found again tells of its runs again.
std::vector<md::Run> Recorder::with_inherited(std::vector<md::Run> runs) {
  std::erase_if(inherited_runs_, [&](const md::Run& old) {
    return std::ranges::any_of(runs, [&](const md::Run& run) { return run.log.file == old.log.file; });
  });
  while (!inherited_runs_.empty() && inherited_runs_.size() + runs.size() > md::max_runs)
    inherited_runs_.erase(inherited_runs_.begin());
  runs.insert(runs.begin(), inherited_runs_.begin(), inherited_runs_.end());
  return runs;
}

void Recorder::note_users_of(const CardReading& card, Time now) {
  const bool is_own = std::ranges::count(gpu_uuids_, card.uuid) > 0;
  for (const auto& user : card.status.processes) {
    auto* process = processes_.living(user.pid);
    if (process == nullptr) continue;
    if (std::ranges::count(process->gpus, card.gpu) == 0)
      process->gpus.insert(std::ranges::upper_bound(process->gpus, card.gpu), card.gpu);
    if (is_own) continue;
    auto& strays = history_.stray_cards;
    const auto known = std::ranges::find(strays, card.uuid, &StrayCard::uuid);
    if (known == strays.end()) {
      strays.push_back({card.gpu, card.uuid, process->name, now, now});
    } else {
      known->last_seen = now;
    }
  }
}

}  // namespace gpuq::sample
