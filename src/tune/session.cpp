#include "tune/session.h"

#include <algorithm>
#include <csignal>
#include <utility>

#include "os/signals.h"
#include "syntax/amounts.h"
#include "tune/benchmark_job.h"
#include "tune/progress.h"
#include "tune/wording.h"

namespace gpuq::tune {
namespace {

constexpr Seconds least_patience{5};
constexpr Seconds wait_worth_telling{5};

Milliseconds since(os::Instant start) {
  return duration_cast<Milliseconds>(os::SteadyClock::now() - start);
}

std::string reason_for_wait(const JobRecord& job) {
  return job.wait_reason && !job.wait_reason->summary.empty() ? fmt::format(" ({})", job.wait_reason->summary)
                                                              : "";
}

class Session {
 public:
  Session(Backend& backend, const md::Benchmark& benchmark, const SessionRules& rules, const Archive& archive,
          Tuning& tuning)
      : backend_(backend), benchmark_(benchmark), rules_(rules), archive_(archive), tuning_(tuning) {}

  std::optional<int> run() {
    archive_.enter(tuning_);
    progress_.record(fmt::format("Tuning {} on {}: up to {} of {} each, within {}", tuning_.program,
                                 tuning_.machine, count_of(tuning_.candidates.size(), "option"),
                                 format_duration(tuning_.length), format_duration(tuning_.budget)));
    while (rest(Milliseconds(0))) {
      const auto next =
          next_candidate(tuning_.candidates, {tuning_.budget, left(), tuning_.length, rules_.most_repeats});
      if (!next) break;
      measure(tuning_.candidates[*next]);
      save();
    }
    tuning_.ending =
        is_settled(tuning_.candidates, rules_.most_repeats) ? Ending::Settled : Ending::OutOfTime;
    if (signal_) tuning_.ending = Ending::Interrupted;
    progress_.clear();
    save();
    return signal_;
  }

 private:
  Milliseconds left() const {
    return tuning_.budget + std::min<Milliseconds>(waited_, rules_.free_waiting) - since(rules_.began);
  }

  // With what is left of the free waiting.
  Milliseconds time_to_spare(Milliseconds needed) const {
    return left() - needed + std::max<Milliseconds>(rules_.free_waiting - waited_, Milliseconds(0));
  }

  void save() {
    tuning_.took = since(rules_.began);
    archive_.save(tuning_);
  }

  // False once a signal has asked for the end.
  bool rest(Milliseconds time) {
    os::Poller poller;
    poller.on_readable(signals_.fd(), [&] {
      if (const auto signal = signals_.next(); signal && (signal != SIGHUP || !os::is_ignored(SIGHUP)))
        signal_ = signal;
    });
    poller.wake_by(os::SteadyClock::now() + time);
    if (!signal_) poller.wait();
    return !signal_;
  }

  // A cluster's controller is asked less and less often.
  Milliseconds pause_after(Milliseconds time) const {
    return tuning_.on_cluster ? std::clamp<Milliseconds>(time / 8, Milliseconds(500), Seconds(5))
                              : Milliseconds(100);
  }

  bool await_start(BenchmarkJob& job, const Candidate& candidate) {
    const auto began = os::SteadyClock::now();
    const auto waited_before = waited_;
    const auto spare = time_to_spare(expected_time(candidate, tuning_.candidates, tuning_.length));
    // At first it gives way to smaller jobs. One that was postponed comes back only when there are none.
    const auto patience =
        candidate.postponed ? spare : std::min(spare, std::max<Milliseconds>(spare / 6, least_patience));
    for (bool has_told = false;;) {
      const auto& record = job.look();
      waited_ = waited_before + since(began);
      if (record.state == JobState::Running || is_finished(record.state)) return true;
      const auto status =
          fmt::format("{}: job {} waits{}", label_of(candidate), record.id, reason_for_wait(record));
      if (since(began) > wait_worth_telling && !std::exchange(has_told, true)) progress_.record(status);
      progress_.show(status, left());
      if (since(began) >= patience || !rest(std::min(pause_after(since(began)), patience - since(began))))
        return false;
    }
  }

  bool await_end(BenchmarkJob& job, const Candidate& candidate) {
    for (const auto began = os::SteadyClock::now();;) {
      const auto& record = job.look();
      if (is_finished(record.state)) return true;
      progress_.show(fmt::format("{}: job {} runs", label_of(candidate), record.id), left());
      if (left() <= Milliseconds(0) || !rest(std::min(pause_after(since(began)), left()))) return false;
    }
  }

  void note_company(const JobRecord& own) {
    const auto shares_host = [&](const JobRecord& job) {
      return job.id != own.id && job.state == JobState::Running && job.host == own.host;
    };
    try {
      if (std::ranges::none_of(backend_.jobs({.without_waiting = true, .overview = true}), shares_host))
        return;
      tuning_.note("Other jobs ran beside some benchmarks, and may have slowed them.");
    } catch (const Error&) {
      tuning_.note("The queue did not always say whether other jobs ran beside the benchmarks.");
    }
  }

  void measure(Candidate& candidate) {
    BenchmarkJob job(backend_, archive_.trials_of(tuning_.id) / std::to_string(++benchmarks_));
    try {
      job.submit(benchmark_, tuning_, candidate, rules_.time_limit);
    } catch (const Error& error) {
      return take({.failure = error.what()}, candidate);
    }
    if (!await_start(job, candidate)) {
      if (signal_) return;
      note_busy_queue(candidate.layout, tuning_.candidates);
      return progress_.record(label_of(candidate) + ": postponed, since the queue is busy");
    }
    const auto started = os::SteadyClock::now();
    note_free_queue(candidate.layout, tuning_.candidates);
    note_company(job.look());
    if (!await_end(job, candidate))
      return progress_.record(label_of(candidate) +
                              (signal_ ? ": cancelled" : ": cancelled, since the time is up"));
    candidate.longest = std::max(candidate.longest, since(started));
    const auto result = job.result();
    if (!result.failure.empty()) candidate.evidence = job.folder();
    take(result, candidate);
  }

  void take(const Measurement& result, Candidate& candidate) {
    const auto label = label_of(candidate);
    candidate.failure = result.failure;
    if (!result.failure.empty())
      return progress_.record(fmt::format("{}: failed: {}", label, result.failure));
    candidate.speeds.push_back(result.speed);
    candidate.discounted = result.discounted;
    tuning_.unit = result.unit;
    if (!tuning_.atoms) tuning_.atoms = result.atoms;
    if (result.time_sliced)
      tuning_.note(
          "Without MPS, runs that shared a card took turns on it. With MPS they may well do better.");
    std::string remark =
        candidate.speeds.size() > 1 ? fmt::format(" (repeat {})", candidate.speeds.size() - 1) : "";
    if (!result.discounted.empty()) remark = ", which does not count: " + result.discounted;
    progress_.record(fmt::format("{}: {} {}{}", label, speed_text(result.speed), result.unit, remark));
  }

  Backend& backend_;
  const md::Benchmark& benchmark_;
  const SessionRules& rules_;
  const Archive& archive_;
  Tuning& tuning_;
  os::SignalQueue signals_{SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
  std::optional<int> signal_;
  Progress progress_;
  Milliseconds waited_{};
  int benchmarks_ = 0;
};

}  // namespace

std::optional<int> run_session(Backend& backend, const md::Benchmark& benchmark, const SessionRules& rules,
                               const Archive& archive, Tuning& tuning) {
  return Session(backend, benchmark, rules, archive, tuning).run();
}

}  // namespace gpuq::tune
