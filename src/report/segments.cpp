#include "report/segments.h"

#include <algorithm>
#include <map>

#include "job/summarise.h"
#include "syntax/card_share.h"

namespace gpuq::report {
namespace {

void add_known(std::optional<double>& sum, std::optional<double> more) {
  if (more) sum = sum.value_or(0) + *more;
}

Milliseconds never_negative(Milliseconds time) {
  return std::max(time, Milliseconds(0));
}

std::optional<double> card_hours(const Allocation& given, const JobRecord& job, Milliseconds held) {
  if (given.gpus.empty()) return std::nullopt;
  const double share = share_as_ratio(given.card_parts).value_or(1);
  const auto cards = given.gpus.size() * std::max<std::size_t>(job.hosts.size(), 1);
  return share * static_cast<double>(cards) * std::chrono::duration<double, std::ratio<3600>>(held).count();
}

// Their logs know nothing of the run that wrote their restart file.
bool counts_from_restart(std::string_view engine) {
  return engine == "lammps" || engine == "namd";
}

void add_segment(WholeRun& whole, Segment segment, const std::optional<JobSummary>& sampled) {
  const auto summary = sampled.value_or(JobSummary{});
  segment.number = whole.count + 1;
  if (!whole.segments.empty())
    segment.waited = never_negative(segment.started - whole.segments.back().outcome->ended);
  segment.ns_per_day = summary.ns_per_day;
  segment.simulated_ns = summary.simulated_ns;
  segment.progress = summary.progress;
  const auto before = whole.segments.empty() ? std::nullopt : whole.segments.back().progress;
  if (segment.progress && before && before < 1.0 && counts_from_restart(summary.engine))
    segment.progress = 1 - (1 - *before) * (1 - *segment.progress);
  if (!summary.engine.empty()) whole.engine = summary.engine;
  add_known(whole.energy, total_energy(summary));
  whole.count += segment.count;
  whole.segments.push_back(std::move(segment));
}

// A screen may not say where its program ran.
bool may_share_folder(const md::RunLog& one, const md::RunLog& other) {
  return one.folder == other.folder || one.folder.empty() || other.folder.empty();
}

// A program that may count from zero whenever it resumes is not taken to have begun again.
bool takes_up(const md::RunLog& next, const md::RunLog& cut) {
  if (next.engine != cut.engine || !may_share_folder(next, cut) || next.minimisation ||
      next.resumed_step < cut.resumed_step)
    return false;
  return next.resumed_step > 0 ||
         (next.step && next.file == cut.file && (next.engine == "gromacs" || next.engine == "amber"));
}

// Follows each simulation from segment to segment by its steps.
class StepTracer {
 public:
  void add(Segment& segment, const JobHistory& history) {
    const auto& runs = history.runs;
    if (runs.empty()) return;
    // A killed sampler's summary can be later than its history, by whose steps the figure is corrected.
    const bool broke_off = segment.count == 1 && segment.outcome && !history.complete;
    if (broke_off) segment.simulated_ns = history.summary.simulated_ns;
    if (segment.count == 1 && last_runs_ != nullptr) link_to(runs);
    last_ = &segment;
    last_runs_ = &runs;
    const auto latest = latest_runs(runs);
    if (latest.size() != 1) return;
    const auto& log = latest.front()->log;
    if (log.minimisation || !log.step) return;
    if (segment.count == 1) segment.from_step = log.resumed_step;
    segment.to_step = log.step;
    // A folded entry has lost the link, and then the first run's origin is the best there is.
    if (segment.count > 1 && first_origin_ && counts_from_restart(log.engine))
      origins_[&log] = *first_origin_;
    if (!first_origin_) first_origin_ = log.first_step;
    if (counts_from_restart(log.engine)) set_progress(segment, log, log.last_step);
  }

 private:
  std::int64_t origin_of(const md::RunLog& log) const {
    const auto found = origins_.find(&log);
    return found == origins_.end() ? log.first_step : found->second;
  }

  void set_progress(Segment& segment, const md::RunLog& log, std::optional<std::int64_t> last_step) const {
    const md::Run whole{
        .log = {.first_step = origin_of(log), .step = segment.to_step, .last_step = last_step}};
    if (const auto done = md::progress(whole)) segment.progress = done;
  }

  void link_to(const std::vector<md::Run>& runs) {
    for (const auto& run : *last_runs_) {
      const auto& cut = run.log;
      if (cut.minimisation || cut.ending == md::Ending::Finished) continue;
      const auto next = std::ranges::find_if(runs, [&](const md::Run& each) {
        return !origins_.contains(&each.log) && takes_up(each.log, cut);
      });
      if (next != runs.end()) link(cut, next->log);
    }
  }

  // A killed program's log can end before its checkpoint as well as after.
  void link(const md::RunLog& cut, const md::RunLog& next) {
    origins_[&next] = origin_of(cut);
    const auto steps_past = cut.step.value_or(cut.resumed_step) - next.resumed_step;
    if (const auto time_step = cut.time_step ? cut.time_step : next.time_step) {
      const double ns_past = static_cast<double>(steps_past) * *time_step / 1000;
      const double ns_kept = static_cast<double>(next.resumed_step - cut.resumed_step) * *time_step / 1000;
      add_known(last_->simulated_ns, ns_kept - md::simulated_ns({cut}).value_or(0));
      add_known(last_->lost_ns, std::max(ns_past, 0.0));
    }
    if (latest_runs(*last_runs_).size() != 1) return;
    if (last_->count == 1) last_->from_step = cut.resumed_step;
    last_->to_step = next.resumed_step;
    set_progress(*last_, cut, next.last_step);
  }

  Segment* last_ = nullptr;
  const std::vector<md::Run>* last_runs_ = nullptr;
  std::map<const md::RunLog*, std::int64_t> origins_;  // The first step of each continued run's simulation.
  std::optional<std::int64_t> first_origin_;
};

void add_up(WholeRun& whole) {
  double timed = 0;
  for (const auto& segment : whole.segments) {
    whole.ran += segment.ran;
    whole.waited += segment.waited.value_or(Milliseconds(0));
    add_known(whole.gpu_hours, segment.gpu_hours);
    add_known(whole.simulated_ns, segment.simulated_ns);
    add_known(whole.lost_ns, segment.lost_ns);
    if (segment.progress) whole.progress = segment.progress;
    if (!segment.ns_per_day) continue;
    const auto weight = static_cast<double>(std::max(segment.ran, Milliseconds(1)).count());
    add_known(whole.ns_per_day, *segment.ns_per_day * weight);
    timed += weight;
  }
  if (whole.ns_per_day) *whole.ns_per_day /= timed;
}

}  // namespace

bool has_segments(const JobRecord& job) {
  return job.spec.continuation && !job.earlier_runs.empty();
}

std::vector<std::string> segment_tokens(const JobRecord& job) {
  std::vector<std::string> tokens(job.earlier_runs.size());
  std::ranges::transform(job.earlier_runs, tokens.begin(), &EarlierRun::token);
  if (job.started) tokens.push_back(job.token);
  return tokens;
}

WholeRun whole_run(const JobRecord& job, Time now, std::span<const JobHistory> histories) {
  WholeRun whole;
  for (const auto& run : job.earlier_runs) {
    const auto held = never_negative(run.outcome.ended - run.started);
    add_segment(whole,
                {.count = run.count,
                 .started = run.started,
                 .outcome = run.outcome,
                 .ran = held,
                 .gpu_hours = card_hours(run.allocation, job, held)},
                run.summary);
  }
  if (job.started) {
    const auto ran = never_negative(time_run(job, now));
    add_segment(
        whole,
        {.started = *job.started,
         .outcome = job.outcome,
         .ran = ran,
         .gpu_hours = card_hours(job.allocation.value_or(Allocation{}), job, ran + time_suspended(job, now))},
        job.summary);
  } else if (!job.outcome && !job.earlier_runs.empty()) {
    whole.waited = never_negative(now - job.earlier_runs.back().outcome.ended);
  }
  StepTracer tracer;
  for (std::size_t at = 0; at < std::min(histories.size(), whole.segments.size()); ++at)
    tracer.add(whole.segments[at], histories[at]);
  add_up(whole);
  return whole;
}

std::optional<JobSummary> overall_summary(const JobRecord& job, Time now) {
  if (!has_segments(job)) return job.summary;
  const auto whole = whole_run(job, now);
  auto summary = job.summary.value_or(JobSummary{});
  summary.engine = whole.engine;
  summary.ns_per_day = whole.ns_per_day;
  summary.progress = whole.progress;
  return summary;
}

std::optional<Milliseconds> overall_time(const JobRecord& job, Time now) {
  if (has_segments(job)) return whole_run(job, now).ran;
  return job.started ? std::optional(never_negative(time_run(job, now))) : std::nullopt;
}

JobRecord in_latest_segment(JobRecord job) {
  if (job.started || !has_segments(job)) return job;
  auto last = std::move(job.earlier_runs.back());
  job.earlier_runs.pop_back();
  job.started = last.started;
  job.allocation = std::move(last.allocation);
  job.outcome = std::move(last.outcome);
  job.token = std::move(last.token);
  job.summary = std::move(last.summary);
  return job;
}

std::string_view ending_of(const Segment& segment) {
  if (!segment.outcome) return "running";
  const auto state = segment.outcome->state;
  if (!segment.outcome->continues || state == JobState::Interrupted) return name_of(state);
  return state == JobState::Cancelled ? "requeued" : "continued";
}

}  // namespace gpuq::report
