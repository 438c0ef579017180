#include "node/attendant.h"

#include <algorithm>
#include <csignal>
#include <map>

#include "node/console_step.h"
#include "node/inquiry.h"
#include "node/kept_scratch.h"
#include "node/requeue.h"
#include "supervisor/ending.h"
#include "supervisor/job_mps.h"
#include "supervisor/job_start.h"
#include "supervisor/job_watch.h"
#include "supervisor/limit_watch.h"
#include "supervisor/sweep.h"
#include "syntax/terminal.h"

namespace gpuq::node {
namespace {

// A signal that the batch process passes on is read well within this.
constexpr Seconds echo_time{30};
// Slurm's SIGTERM may end the script before it comes here.
constexpr Milliseconds sigterm_lag{250};
// Before Slurm's SIGKILL, which would not spare the job's report.
constexpr Seconds time_to_close{3};
constexpr Seconds pause_after_silence{5};
constexpr Seconds time_inquiry_interval{600};
constexpr Seconds console_patience{120};

JobSpec memory_limit_of(const JobSpec& spec) {
  return {.memory_limit = spec.memory_limit};
}

class Attendant {
 public:
  Attendant(Arrival arrival, os::Fd listener)
      : arrival_(std::move(arrival)), inbox_(std::move(listener), {SIGCHLD, SIGPIPE}) {}

  Outcome run() {
    std::vector<ScratchFolder> scratch;
    Outcome outcome;
    try {
      for (const auto& root : orders_.scratch_roots) add_scratch(root, scratch);
      record_.scratch.resize(scratch.size());
      std::ranges::transform(scratch, record_.scratch.begin(), &ScratchFolder::path);
      if (!job_.spec.tether.empty()) record_.spec.tether = console_.emplace(attempt_).folder();
      arrival_.folder.save_run(arrival_.run);
      stop_ = segment_.open(orders_);
      outcome = !stop_ && (!console_ || await_console()) ? see_job_through(scratch) : *stop_;
    } catch (const Error& error) {
      outcome = {.state = JobState::Failed, .cause = error.what()};
      tell("gpuq", fmt::format("job {}", label_of(job_)), outcome.cause);
    }
    record_.scratch = close_scratch(scratch, job_);
    record_.summary = attempt_.summary();
    if (outcome.continues && !record_.requeue_as) requeue(outcome);
    note_end(outcome);
    if (!record_.requeue_as) add_closing_report(orders_, record_);
    if (console_) console_->await_departure();
    list_kept_scratch(arrival_, record_);
    return outcome;
  }

 private:
  void add_scratch(const std::string& root, std::vector<ScratchFolder>& scratch) {
    Words notices;
    scratch.push_back(make_scratch(root, job_, notices));
    for (auto* list : {&arrival_.opening_lines, &record_.notices})
      list->insert(list->end(), notices.begin(), notices.end());
  }

  // The record comes first, since Slurm ends this run as soon as it has the request.
  void requeue(Outcome& outcome) {
    record_.requeue_as = JobState::Waiting;
    note_end(outcome);
    try {
      if (requeue_self(job_, arrival_.slurm.restarts)) return;
      outcome = {.state = JobState::Cancelled, .cause = "it was cancelled", .cpu_time = outcome.cpu_time};
    } catch (const Error& error) {
      outcome = {.state = JobState::Failed, .cause = error.what(), .cpu_time = outcome.cpu_time};
    }
    record_.requeue_as.reset();
    tell_job(job_, outcome.cause);
  }

  bool await_console() {
    const auto deadline = os::SteadyClock::now() + console_patience;
    while (!stop_ && !console_->take_over(orders_)) {
      if (os::SteadyClock::now() > deadline)
        stop_ = {.state = JobState::Cancelled, .cause = "the command that submitted it has gone"};
      wait(os::SteadyClock::now() + Milliseconds(50));
    }
    return !stop_;
  }

  Outcome see_job_through(const std::vector<ScratchFolder>& scratch) {
    JobMps mps(orders_, Confinement());
    std::ranges::copy(mps.warnings(), std::back_inserter(record_.notices));
    Sampler sampler(orders_);
    const auto started =
        start_job(mps.orders(), Confinement(), scratch, mps.after(arrival_.opening_lines), mps.refusal());
    processes_.set_leader(started.leader);
    watch(sampler);
    const bool left_processes = !stop_ && !linger(leftover_grace);
    if (!stop_ && processes_.leader_status() != 0) wait_for_sigterm();
    end_processes();
    started.output.restore(job_);

    const int status = processes_.leader_status().value();
    auto outcome = stop_.value_or(own_outcome(started, status, left_processes));
    if (!stop_ && !outcome.cause.empty()) tell_job(job_, outcome.cause);
    add_status_and_usage(outcome, processes_);
    segment_.close(outcome, is_cancelled());
    record_.summary = attempt_.summary();
    // The sampler's last look may take longer than Slurm will wait.
    if (ended_by_slurm_) note_end(outcome);
    mps.stop();
    sampler.finish(outcome);
    return outcome;
  }

  // Until the script has ended, or there is a reason to end it.
  void watch(Sampler& sampler) {
    const auto memory_only = memory_limit_of(job_.spec);
    LimitWatch memory(memory_only);
    const bool has_stop_signals =
        orders_.payload.stop_signals.contains(std::string(name_of(JobState::TimedOut)));
    if (has_stop_signals && job_.spec.time_limit) run_limit_due_ = began_ + *job_.spec.time_limit;
    for (auto next_news = began_; !stop_ && !processes_.leader_status();) {
      constexpr auto never = os::Instant::max();
      wait(std::min({next_news, run_limit_due_.value_or(never), memory.next_check().value_or(never),
                     sampler.next_check().value_or(never), segment_.next_check().value_or(never)}));
      sampler.check(false);
      const auto now = os::SteadyClock::now();
      if (now >= next_news) {
        publish_summary();
        next_news = now + std::clamp<os::SteadyClock::duration>((now - began_) / 8, Milliseconds(500),
                                                                orders_.sampling.interval);
      }
      if (processes_.leader_status()) break;
      if (!stop_) stop_ = cancellation(inbox_.instructions());
      if (!stop_) stop_ = memory.check(processes_);
      if (!stop_ && segment_) check_segment();
      if (!stop_ && now >= run_limit_due_.value_or(never)) check_run_limit();
    }
  }

  // Slurm may have given the job its partition's limit, and a limit may be changed.
  void check_segment() {
    const auto now = os::SteadyClock::now();
    stop_ = segment_.check();
    if (stop_ ? stop_->state != JobState::TimedOut : now < next_time_inquiry_) return;
    const auto standing = ask_standing(job_.id);
    next_time_inquiry_ = now + (standing ? time_inquiry_interval : pause_after_silence);
    if (!standing) return;
    const auto left = standing->time_left.value_or(Seconds(0));
    const Seconds limit = std::chrono::ceil<std::chrono::minutes>(now - began_ + left - Seconds(2));
    segment_.set_time_limit(now + left - limit, standing->time_left ? std::optional(limit) : std::nullopt);
    stop_ = segment_.check();
  }

  // Slurm's steps do not descend from the script.
  std::vector<os::Process> processes_here() {
    auto all = processes_.list();
    for (const auto& process : step_processes(job_.token)) {
      if (std::ranges::count(all, process.id, &os::Process::id) == 0) all.push_back(process);
    }
    return all;
  }

  bool is_cancelled() { return cancelled_in_slurm_ || inbox_.instructions().cancel; }

  void halt_segment() {
    auto orders = segment_.halt_orders(*stop_);
    std::optional<os::ProcessId> elsewhere;
    if (ended_by_slurm_) {
      orders.was_signalled = true;
      orders.patience = orders.deadline = slurms_deadline();
    } else {
      elsewhere = halt_other_nodes(job_, orders_.stages_folder, orders);
    }
    segment_.halt(
        *stop_, orders,
        [&](os::Instant until) {
          wait(until);
          return !is_cancelled();
        },
        [&] { return elsewhere && os::is_alive(*elsewhere); });
  }

  os::Instant slurms_deadline() const {
    const auto kill_wait = ask_kill_wait();
    return *ended_by_slurm_ + std::max(kill_wait - time_to_close, kill_wait / 2);
  }

  // LSF has a signal of its own for that moment. The limit may have been raised, or have stood still.
  void check_run_limit() {
    run_limit_due_.reset();
    const auto standing = ask_standing(job_.id);
    if (standing && !standing->time_left) return;
    if (!standing) {
      run_limit_due_ = os::SteadyClock::now() + pause_after_silence;
    } else if (standing->time_left > Seconds(1) && !standing->timed_out) {
      run_limit_due_ = os::SteadyClock::now() + *standing->time_left;
    } else {
      stop_ = time_is_up();
    }
  }

  static Outcome time_is_up() { return {.state = JobState::TimedOut, .cause = "it reached its time limit"}; }

  void end_processes() {
    if (stop_ && segment_.saves_at(*stop_, is_cancelled())) {
      halt_segment();
      return sweep(processes_, ended_by_slurm_ ? Seconds(0) : leftover_grace, inbox_);
    }
    if (stop_) tell_job(job_, stop_->cause);
    if (stop_ && !ended_by_slurm_) {
      for (const auto& [number, grace] : orders_.payload.stop_signals[std::string(name_of(stop_->state))]) {
        if (ended_by_slurm_) break;
        ask_to_end(processes_, {{number, Seconds(0)}}, inbox_);
        linger(grace);
      }
    }
    if (!ended_by_slurm_)
      return sweep(processes_, stop_ ? orders_.kill_wait : std::min(orders_.kill_wait, leftover_grace),
                   inbox_);
    // They have had Slurm's SIGTERM, and a second would cost GROMACS its clean stop.
    if (!processes_.all_gone()) {
      const auto deadline = slurms_deadline();
      while (!processes_.all_gone() && os::SteadyClock::now() < deadline) wait(deadline);
    }
    sweep(processes_, Seconds(0), inbox_);
  }

  // Whether all of the job's processes end within that time. Slurm may cut it short.
  bool linger(Seconds patience) {
    const auto deadline = os::SteadyClock::now() + patience;
    while (!processes_.all_gone()) {
      if (ended_by_slurm_ || os::SteadyClock::now() >= deadline) return false;
      wait(deadline);
    }
    return true;
  }

  void wait_for_sigterm() {
    const auto deadline = os::SteadyClock::now() + sigterm_lag;
    while (!ended_by_slurm_ && os::SteadyClock::now() < deadline) wait(deadline);
  }

  void wait(os::Instant deadline) {
    inbox_.wait(deadline, signals_.fd());
    processes_.reap();
    while (const auto signal = signals_.next()) {
      heard_[*signal] = os::SteadyClock::now();
      if (signal == SIGTERM && !ended_by_slurm_) find_why_terminated();
    }
    auto relayed = std::exchange(inbox_.instructions().signals, {});
    std::erase_if(relayed, [&](JobSignal signal) {
      const auto heard = heard_.extract(signal.number);
      return heard && os::SteadyClock::now() - heard.mapped() < echo_time;
    });
    pass_on(relayed, attempt_, processes_);
  }

  void find_why_terminated() {
    const auto asked = os::SteadyClock::now();
    const auto standing = ask_standing(job_.id);
    if (standing && standing->running) return;  // Somebody has only sent that signal.
    ended_by_slurm_ = asked;
    if (standing && standing->restarts > arrival_.slurm.restarts) {
      record_.requeue_as = JobState::Waiting;
      stop_ = {.state = JobState::Cancelled, .cause = "it was requeued"};
    } else if (!stop_) {
      stop_ = standing && standing->timed_out
                  ? time_is_up()
                  : Outcome{.state = JobState::Cancelled, .cause = "it was cancelled"};
    }
    cancelled_in_slurm_ = !record_.requeue_as && !(standing && standing->timed_out);
    note_end(*stop_);  // In case Slurm's SIGKILL comes before its processes have ended.
  }

  void publish_summary() {
    auto summary = attempt_.summary();
    if (!summary || (record_.summary && record_.summary->sampled == summary->sampled)) return;
    record_.summary = std::move(summary);
    publish();
  }

  void note_end(Outcome outcome) {
    outcome.ended = current_time();
    record_.state = outcome.state;
    record_.outcome = std::move(outcome);
    publish();
  }

  // A full disk must not end a job that runs.
  void publish() {
    try {
      arrival_.folder.save_run(arrival_.run);
    } catch (const Error& error) {
      if (!std::exchange(warned_, true))
        tell("gpuq", "warning", fmt::format("gpuq's record of this job is out of date: {}", error.what()));
    }
  }

  Arrival arrival_;
  Orders& orders_ = arrival_.orders;
  const JobRecord& job_ = orders_.job;    // As it began.
  JobRecord& record_ = arrival_.run.job;  // As the login node is to see it.
  Attempt attempt_{orders_.attempt_folder};
  Inbox inbox_;
  os::SignalQueue signals_ = catch_job_signals();
  Descendants processes_;
  Segment segment_{orders_, [this] { return processes_here(); }};
  std::optional<ConsoleStep> console_;
  os::Instant began_ = os::SteadyClock::now();
  os::Instant next_time_inquiry_ = began_;
  std::optional<os::Instant> run_limit_due_;
  std::map<int, os::Instant> heard_;  // Signals that came here directly, and so to the job's processes too.
  std::optional<Outcome> stop_;       // Why the job is to end before its script does.
  std::optional<os::Instant> ended_by_slurm_;
  bool cancelled_in_slurm_ = false;
  bool warned_ = false;
};

}  // namespace

os::SignalQueue catch_job_signals() {
  return os::SignalQueue({SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGURG,
                          SIGXCPU, SIGVTALRM, SIGPROF, SIGWINCH, SIGIO, SIGPWR});
}

Outcome attend(Arrival arrival, os::Fd listener) {
  return Attendant(std::move(arrival), std::move(listener)).run();
}

}  // namespace gpuq::node
