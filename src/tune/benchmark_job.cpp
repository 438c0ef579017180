#include "tune/benchmark_job.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <thread>

#include "backend/choice.h"
#include "dialect/slurm/translate.h"
#include "dialect/submit.h"
#include "job/pattern.h"
#include "os/poller.h"
#include "tune/scripts.h"

namespace gpuq::tune {
namespace {

constexpr Seconds patience_with_cancelled{10};

Draft draft_of(const std::string& script, const JobOptions& overrides) {
  return slurm::translate(
             {.script = {.text = script}, .overrides = overrides, .remarks = {.for_cluster = uses_slurm()}},
             {})
      .draft;
}

// What gpuq itself complained of in the job, as when a farm would not start.
std::optional<std::string> own_complaint(std::string_view output) {
  constexpr std::string_view mark = "gpuq: error: ";
  for (const auto line : split(output, '\n')) {
    if (line.starts_with(mark)) return std::string(line.substr(mark.size()));
  }
  return std::nullopt;
}

std::string idle_cards(const md::TrialResult& trial, const Layout& layout) {
  const int given = divide_up(layout.gpus, layout.runs);
  if (trial.gpus_used.value_or(given) >= given) return {};
  if (trial.gpus_used == 0) return "the log shows that no GPU was used";
  return fmt::format("the log shows that only {} of the {} GPUs did work", *trial.gpus_used, given);
}

}  // namespace

void submit_dry(Backend& backend, const Layout& layout, const Venue& venue, Seconds time_limit) {
  auto draft = draft_of(benchmark_script(layout, venue, {{"help"}}),
                        {.time = time_limit, .output = OutputFile{"/dev/null"}, .folder = "/"});
  draft.submission.trial = true;
  send_draft(backend, draft);
}

Seconds time_limit_for(Seconds length, std::optional<Seconds> queues_limit) {
  const auto wanted = length + md::trial_grace + Seconds(30);
  return std::min(wanted, queues_limit.value_or(wanted));
}

BenchmarkJob::~BenchmarkJob() {
  if (job_ && !is_finished(job_->state)) cancel();
  std::error_code left_for_later;
  if (!keeps_folder_) std::filesystem::remove_all(folder_, left_for_later);
  // Only if it is empty.
  std::filesystem::remove(folder_.parent_path(), left_for_later);
}

void BenchmarkJob::submit(const md::Benchmark& benchmark, const Tuning& tuning, const Candidate& candidate,
                          Seconds time_limit) {
  layout_ = candidate.layout;
  std::vector<Words> trials;
  for (int run = 1; run <= layout_.runs; ++run) {
    os::make_private_folder(run_folder(run));
    trials.push_back(md::prepare_trial(benchmark, candidate.variant, run_folder(run), tuning.length));
  }
  auto draft = draft_of(benchmark_script(layout_, tuning.venue, trials),
                        {.time = time_limit,
                         .name = fmt::format("tune-{}", tuning.id),
                         .output = OutputFile{literal_pattern(output().native())},
                         .folder = folder_});
  draft.submission.spec.rerun = Rerun::Never;
  draft.submission.spec.command = as_label("a benchmark of " + shell_join(tuning.command));
  job_ = {.id = send_draft(backend_, draft).id};
}

const JobRecord& BenchmarkJob::look() {
  try {
    auto found = backend_.jobs({.jobs = {job_->id}});
    if (!found.empty()) job_ = std::move(found.front());
  } catch (const Error&) {
    // The job goes on while a controller is restarted, and the budget ends the wait.
    return *job_;
  }
  return *job_;
}

void BenchmarkJob::cancel() {
  try {
    backend_.act(JobAction::Cancel, {job_->id});
    const auto deadline = os::SteadyClock::now() + patience_with_cancelled;
    for (Milliseconds pause(20); !is_finished(look().state) && os::SteadyClock::now() < deadline;
         pause = std::min<Milliseconds>(pause * 2, Seconds(1)))
      std::this_thread::sleep_for(pause);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpuq: warning: job %s is left to its time limit: %s\n", label_of(*job_).c_str(),
                 printable(error.what()).c_str());
  }
}

std::string BenchmarkJob::cause_of_failure(const md::TrialResult& trial) const {
  const auto& outcome = job_->outcome;
  if (outcome && outcome->state != JobState::Failed && outcome->state != JobState::Completed) {
    return fmt::format("its job ended as {}{}{}", name_of(outcome->state), outcome->cause.empty() ? "" : ": ",
                       outcome->cause);
  }
  if (const auto complaint = own_complaint(os::try_read_file(output()).value_or(""))) return *complaint;
  if (outcome && !outcome->exit_code && !outcome->cause.empty()) return outcome->cause;
  return trial.failure.empty() ? "it reported no speed" : trial.failure;
}

Measurement BenchmarkJob::result() {
  Measurement whole;
  for (int run = 1; run <= layout_.runs; ++run) {
    const auto trial = md::read_trial(run_folder(run));
    if (!(trial.speed > 0.0) || !std::isfinite(*trial.speed)) {
      keeps_folder_ = true;
      return {.failure = cause_of_failure(trial)};
    }
    whole.speed += *trial.speed;
    whole.unit = trial.unit;
    whole.atoms = trial.atoms;
    whole.time_sliced |= layout_.gpus > 0 && layout_.runs > layout_.gpus && !trial.under_mps;
    if (whole.discounted.empty()) whole.discounted = idle_cards(trial, layout_);
  }
  if (layout_.gpus > 0 && backend_.machine_of(*job_).simulated())
    whole.discounted = "the cards are simulated";
  return whole;
}

}  // namespace gpuq::tune
