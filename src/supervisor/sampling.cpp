#include "supervisor/sampling.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "md/engine_processes.h"
#include "md/run_watch.h"
#include "sample/history_files.h"
#include "sample/recorder.h"
#include "stages/stage_book.h"
#include "supervisor/attempt.h"
#include "supervisor/idle_alarm.h"
#include "supervisor/output_keeper.h"
#include "supervisor/slurm_tasks.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

// A history is some fifty times the size of a summary, so once it has grown it is saved less often.
constexpr int samples_saved_singly = 20;
constexpr int samples_between_saves = 3;
constexpr Seconds most_time_between_saves{30};

// A job without cards finds none, unless it changes what it was told.
bool may_see_cards(const os::ProcessReading& reading) {
  return !os::started_with_variable(reading.process.id.pid, "CUDA_VISIBLE_DEVICES", "");
}

std::string script_or_command(const Payload& payload) {
  return payload.script.empty() ? shell_join(payload.arguments) : payload.script;
}

md::WatchedJob job_to_watch(const Orders& orders, Time began) {
  const auto& job = orders.job;
  const auto size_before = [&](bool of_errors) {
    const auto file = open_kept_stream(Attempt(orders.attempt_folder), job, of_errors);
    return file ? lseek(file.get(), 0, SEEK_CUR) : 0;
  };
  return {.folder = job.spec.folder,
          .output = output_path(job.spec.output, job),
          .errors = output_path(job.spec.errors.value_or(job.spec.output), job),
          .script = script_or_command(orders.payload),
          .began = began,
          .output_size_before = size_before(false),
          .errors_size_before = size_before(true)};
}

class Sampling {
 public:
  Sampling(const Orders& orders, SampledJob job)
      : orders_(orders),
        job_(std::move(job)),
        runs_(job_to_watch(orders, job_.began_for_files)),
        recorder_(orders.job.started.value(), orders.job.allocation->gpu_uuids, orders.sampling.idle,
                  orders.job.allocation->card_parts),
        alarm_(orders),
        probe_(orders.sampling.probe_socket) {}

  void run() {
    try_to("go on from its history", [&] { take_over(); });
    while (true) {
      const auto news = await_news();
      if (!news) return save_history();
      for (const char item : *news) {
        if (item == job_ended_news) return finish();
        take_sample();  // So that no sample stands for both states.
        suspended_ = item == job_suspended_news;
      }
      if (news->empty()) take_sample();
    }
  }

 private:
  void take_over() {
    const auto text = os::try_read_file(orders_.sampling.history_file);
    if (!text) return;
    recorder_.take_over(decode_history(*text), observe());
    ++samples_;
  }

  // At the full interval, every job is due at the same moments, and the driver is asked once for them all.
  os::Instant next_due() const {
    const os::SteadyClock::duration interval = orders_.sampling.interval;
    const auto early =
        std::max<os::SteadyClock::duration>((last_sample_ - job_.began) / 4, least_sample_interval);
    if (early < interval || samples_ == 0) return last_sample_ + std::min(early, interval);
    const auto soonest = last_sample_ + interval / 2;
    return soonest - soonest.time_since_epoch() % interval + interval;
  }

  // Empty when a sample is due, and nothing if the supervisor has gone.
  std::optional<std::string> await_news() const {
    std::optional<std::string> news = "";
    os::Poller poller;
    poller.wake_by(next_due());
    poller.on_readable(job_.news.get(), [&] {
      if (!os::read_some(job_.news.get(), *news)) news.reset();
    });
    poller.wait();
    return news;
  }

  sample::Observation observe() {
    const auto span =
        std::max(std::chrono::floor<Milliseconds>(os::SteadyClock::now() - last_sample_), Milliseconds(1));
    last_sample_ += span;
    auto family = os::read_descendants(job_.supervisor);
    if (orders_.under_slurm) add_slurm_tasks(family, orders_.job);
    return {.time = std::max(current_time(), recorder_.summary().sampled + Milliseconds(1)),
            .span = span,
            .suspended = suspended_,
            .family = std::move(family)};
  }

  void take_sample() {
    auto seen = observe();
    ++samples_;
    if (!orders_.sampling.probe_socket.empty()) {
      const bool needs_probe =
          !orders_.job.allocation->gpus.empty() || std::ranges::any_of(seen.family.living, may_see_cards);
      try_to("read its cards", [&] { seen.cards = probe_.read(needs_probe, job_.news.get()); });
    }
    std::vector<os::Process> processes(seen.family.living.size());
    std::ranges::transform(seen.family.living, processes.begin(), &os::ProcessReading::process);
    try_to("read its logs", [&] { runs_.look(processes, seen.time); });
    seen.runs = runs_.runs();
    recorder_.add(seen);

    const auto interval = orders_.sampling.interval;
    const auto between_saves =
        std::clamp<std::int64_t>(most_time_between_saves / interval, 1, samples_between_saves);
    if (samples_ <= samples_saved_singly || samples_ % between_saves == 0) save_history();
    save_summary();
    try_to("act on its idle cards", [&] { alarm_.check(recorder_); });
    tidy_stages();
  }

  // A complete stage leaves nothing more behind, so it is tidied once.
  void tidy_stages() {
    if (!orders_.job.spec.continuation) return;
    try_to("remove old checkpoints", [&] {
      for (auto& note : stages::StageBook(orders_.stages_folder).notes()) {
        const auto* resumer = md::resumer_of(note.engine);
        if (resumer == nullptr || resumer->tidy == nullptr || tidy_stages_.contains(note.name)) continue;
        if (resumer->log != nullptr) runs_.expect_log(resumer->log(note.stage));
        note.catch_up();
        resumer->tidy(note.stage);
        if (note.complete) tidy_stages_.insert(note.name);
      }
    });
  }

  void finish() {
    auto seen = observe();
    tidy_stages();
    try_to("read its logs", [&] { runs_.finish(); });
    seen.runs = runs_.runs();
    if (samples_ == 0 && seen.runs.empty()) return;
    recorder_.finish(seen);
    ++samples_;
    save_history();
    save_summary();
    job_.news.close();  // The next job need not wait for the rest.

    const auto keep = orders_.sampling.history_keep;
    const auto folder = Path(orders_.sampling.history_file).parent_path();
    if (keep > Seconds(0)) try_to("remove old histories", [&] { sample::expire_histories(folder, keep); });
  }

  void save_history() {
    if (samples_ > 0)
      try_to("save its history",
             [&] { sample::save_history(orders_.sampling.history_file, recorder_.history()); });
  }

  void save_summary() {
    try_to("save its summary", [&] { Attempt(orders_.attempt_folder).save_summary(recorder_.summary()); });
  }

  // A full disk may have room again at the next sample. Each kind of trouble goes to the daemon's log once.
  void try_to(std::string_view task, const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception& error) {
      if (failed_tasks_.insert(task).second)
        tell("gpuq", "warning",
             fmt::format("job {}'s sampler cannot {}: {}", label_of(orders_.job), task, error.what()));
    }
  }

  const Orders& orders_;
  SampledJob job_;
  md::RunWatch runs_;
  sample::Recorder recorder_;
  IdleAlarm alarm_;
  SharedProbe probe_;
  os::Instant last_sample_ = job_.began;
  std::int64_t samples_ = 0;
  bool suspended_ = job_.suspended;
  std::set<std::string_view> failed_tasks_;
  std::set<std::string> tidy_stages_;
};

}  // namespace

void sample_job(const Orders& orders, SampledJob job) {
  Sampling(orders, std::move(job)).run();
}

bool may_name_md_program(const Payload& payload) {
  const auto text = script_or_command(payload);
  // Only its contents would tell whether a Python script is one.
  return text.find(".py") != std::string::npos || !md::invocations_in(text, "/").empty();
}

}  // namespace gpuq
