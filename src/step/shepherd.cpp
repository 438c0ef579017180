#include "step/shepherd.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "os/signals.h"
#include "os/spawn.h"
#include "step/child.h"
#include "step/shell.h"
#include "step/streams.h"
#include "step/tasks.h"
#include "step/user_signals.h"
#include "step/wire_up.h"
#include "supervisor/ending.h"
#include "supervisor/limit_watch.h"

namespace gpuq::step {
namespace {

// Time to write a checkpoint, for tasks that are asked to end.
constexpr Seconds checkpoint_grace{30};
// Time to flush a pipe, for what is left over or of no more use.
constexpr Seconds tidying_grace{3};
constexpr Seconds double_interrupt{1};

std::vector<TaskSetup> setups_of(const Charge& charge) {
  std::vector<TaskSetup> setups;
  setups.reserve(charge.plan.tasks);
  for (int rank = 0; rank < charge.plan.tasks; ++rank)
    setups.push_back(charge.voice.set_up(charge.place_of(rank)));
  return setups;
}

class Shepherd {
 public:
  Shepherd(const Charge& charge, os::Fd line) : charge_(charge), line_(std::move(line)) {}

  Outcome run(const os::SoftLimits& task_limits) {
    start_tasks(task_limits);
    while (true) {
      note_ended_tasks();
      if (tasks_.all_gone()) break;
      move_on();
      wait();
    }
    while (const auto signal = signals_.next()) hear(*signal);
    flush_output();
    return outcome();
  }

 private:
  // A step only moves down this list.
  enum class Phase {
    Running,    // The deadline is the next look at its limits.
    Lingering,  // The tasks have ended. What they left gets SIGTERM at the deadline.
    Stopping,   // All have had SIGTERM. They get SIGKILL at the deadline, or else from an overseer.
  };

  void start_tasks(const os::SoftLimits& task_limits) {
    const auto claim = duplicate(charge_.claim.fd(), first_inherited_fd);
    const bool bind = plan_.split_cpus && charge_.site.is_bound;
    try {
      for (int rank = 0; rank < plan_.tasks; ++rank) {
        const auto place = charge_.place_of(rank);
        Child child{.command = setups_[rank].command,
                    .environment = charge_.environment_of(place, setups_[rank]),
                    .folder = plan_.folder,
                    .streams = streams_.connect(rank),
                    .cpus = bind ? place.of_task.cpus : std::vector<int>{},
                    .terminal = plan_.terminal && rank == 0,
                    .limits = task_limits};
        const auto pmi_socket = wire_up_.connect(rank, child.environment);
        child.inherited = {claim.get(), pmi_socket.get()};
        list_added_variables(plan_.environment, child.environment);
        tasks_.add(start_child(
                       child, [&](std::string_view cause) { voice_.cannot_run(child.command.at(0), cause); }),
                   rank);
      }
    } catch (const Error& error) {
      end({.state = JobState::Failed, .exit_code = 1, .cause = error.what()}, Seconds(0));
    }
  }

  void move_on() {
    const auto now = os::SteadyClock::now();
    const bool is_due = deadline_ && now >= *deadline_;
    if (phase_ == Phase::Running && tasks_.any_running()) {
      check_on_tasks();
    } else if (phase_ == Phase::Running) {
      phase_ = Phase::Lingering;
      deadline_ = now + tidying_grace;
    } else if (phase_ == Phase::Lingering && is_due) {
      voice_.warn("the tasks left processes running, which were ended; a task must `wait` for them");
      stop_processes(tidying_grace);
    } else if (is_due) {
      tasks_.signal(SIGKILL);
      deadline_ = now + Milliseconds(100);  // For any that were born meanwhile.
    }
  }

  void wait() {
    os::Poller poller;
    poller.wake_by(deadline_);
    if (const auto shell = tasks_.running(0); shell && plan_.shell && phase_ == Phase::Stopping)
      dismiss_shell(*shell, poller);
    streams_.watch(poller);
    wire_up_.watch(poller);
    poller.on_readable(signals_.fd(), [&] {
      while (const auto signal = signals_.next()) hear(*signal);
    });
    if (line_) poller.on_readable(line_.get(), [&] { read_line(); });
    poller.wait();
  }

  // Output that nobody reads is no reason to stay once the user has sent any signal, or has gone.
  void flush_output() {
    streams_.drain();
    for (bool wanted = static_cast<bool>(line_); wanted && !streams_.all_written();) {
      os::Poller poller;
      streams_.watch(poller);
      poller.on_readable(line_.get(), [&] { wanted = false; });
      poller.on_readable(signals_.fd(), [&] {
        while (const auto signal = signals_.next()) wanted &= is_from_overseer(*signal);
      });
      poller.wait();
    }
  }

  bool is_from_overseer(UserSignals::Sent signal) const {
    return std::ranges::count(charge_.site.overseers, signal.sender) > 0;
  }

  // An overseer signals the tasks too, and a second SIGTERM would cost GROMACS its checkpoint. It sends
  // SIGTERM here only if SIGKILL is to follow.
  void hear(UserSignals::Sent signal) {
    if (!is_from_overseer(signal)) {
      obey(signal.number);
    } else if (signal.number == SIGTERM && phase_ != Phase::Stopping) {
      ending_ = Outcome{.state = JobState::Cancelled};
      phase_ = Phase::Stopping;
      deadline_.reset();
    }
  }

  void read_line() {
    std::string signals;
    if (os::read_some(line_.get(), signals)) {
      for (const char signal : signals) obey(signal);
      return;
    }
    line_.close();
    end({.state = JobState::Cancelled, .cause = "the command that started it was killed"}, tidying_grace);
  }

  void obey(int signal) {
    const auto now = os::SteadyClock::now();
    const bool again = signal == SIGINT && now < std::exchange(interrupted_, now) + double_interrupt;
    const Outcome told{.state = JobState::Cancelled, .cause = "it was sent " + os::signal_name(signal)};
    if (again || signal == SIGQUIT) {
      end(told, Seconds(0));
    } else if (signal == SIGTERM || signal == SIGHUP) {
      end(told, checkpoint_grace);
    } else {
      tasks_.signal(signal);
    }
  }

  void note_ended_tasks() {
    for (const auto& [status, ranks] : tasks_.reap()) {
      if (status != 0) voice_.tasks_failed(ranks, status);
      if (os::shell_status(status) > os::shell_status(worst_)) worst_ = status;
    }
  }

  void check_on_tasks() {
    if (const auto failure = fatal_failure()) {
      end(*failure, tidying_grace);
    } else if (const auto excess = limit_watch_.check(tasks_)) {
      end(*excess, checkpoint_grace);
    } else {
      deadline_ = limit_watch_.next_check();
    }
  }

  std::optional<Outcome> fatal_failure() {
    // A lone task may be a script that goes on after one of its programs has aborted.
    if (const auto& abort = wire_up_.progress().abort; abort && plan_.tasks > 1) {
      return Outcome{.state = JobState::Failed,
                     .exit_code = abort->code & 0xFF,
                     .cause = fmt::format("task {} called MPI_Abort", abort->rank)};
    }
    for (const auto& [rank, status] : tasks_.ended()) {
      if (status != 0 && plan_.end_on_failure)
        return Outcome{.state = JobState::Failed, .cause = fmt::format("task {} failed", rank)};
      if (wire_up_.is_missed(rank, status != 0)) {
        return Outcome{.state = JobState::Failed,
                       .cause = fmt::format("task {} has ended, and the other MPI ranks need it", rank)};
      }
    }
    return std::nullopt;
  }

  void end(const Outcome& why, Seconds grace) {
    if (!ending_ && !tasks_.all_gone()) {
      ending_ = why;
      voice_.ending(charge_.number, why);
    }
    stop_processes(grace);
  }

  void stop_processes(Seconds grace) {
    const auto kill_at = os::SteadyClock::now() + grace;
    if (std::exchange(phase_, Phase::Stopping) == Phase::Stopping) {
      deadline_ = std::min(deadline_.value_or(kill_at), kill_at);
      return;
    }
    tasks_.signal(SIGTERM);
    tasks_.signal(SIGCONT);  // A stopped process could not act on it.
    deadline_ = kill_at;
  }

  Outcome outcome() const {
    auto outcome = ending_.value_or(Outcome{.state = worst_ == 0 ? JobState::Completed : JobState::Failed});
    if (!ending_ && WIFSIGNALED(worst_)) outcome.state = JobState::Cancelled;
    if (!outcome.exit_code && WIFSIGNALED(worst_)) outcome.signal = WTERMSIG(worst_);
    if (!outcome.exit_code && WIFEXITED(worst_)) outcome.exit_code = WEXITSTATUS(worst_);
    for (const auto& loss : streams_.losses()) {
      voice_.error(loss);
      if (worst_ == 0) outcome = {.state = JobState::Failed, .exit_code = 1, .cause = loss};
    }
    return outcome;
  }

  const Charge& charge_;
  const Plan& plan_ = charge_.plan;
  const Voice& voice_ = charge_.voice;
  os::Fd line_;
  UserSignals signals_;
  Tasks tasks_;
  std::vector<TaskSetup> setups_ = setups_of(charge_);
  Streams streams_{plan_, setups_, voice_};
  WireUp wire_up_{plan_, voice_};
  JobSpec limits_{.time_limit = plan_.time_limit, .memory_limit = plan_.memory_limit};
  LimitWatch limit_watch_{limits_};

  Phase phase_ = Phase::Running;
  std::optional<os::Instant> deadline_;
  std::optional<Outcome> ending_;  // Why it was cut short, if it was.
  os::Instant interrupted_ = os::Instant::min();
  int worst_ = 0;  // A wait status.
};

StepMark opening_mark(const Charge& charge) {
  StepMark mark{.record = {.number = charge.number,
                           .name = charge.plan.name,
                           .tasks = charge.plan.tasks,
                           .cpus = static_cast<int>(charge.resources.cpus.size()),
                           .started = current_time()},
                .launcher = os::find_process(getpid()).value().id};
  for (const auto& card : charge.resources.cards) mark.record.gpus.push_back(card.number);
  return mark;
}

}  // namespace

int shepherd(const Charge& charge, os::Fd line) {
  // Under another name and in another session, it survives what is aimed at the command that started it.
  prctl(PR_SET_NAME, "gpuq-step");
  setsid();
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  const auto task_limits = os::soft_limits();
  os::lift_soft_limits();  // It holds several descriptors for each task.

  auto mark = opening_mark(charge);
  charge.site.attempt.save_step(mark);
  auto& outcome = mark.record.outcome.emplace();
  try {
    outcome = Shepherd(charge, std::move(line)).run(task_limits);
  } catch (const Error& error) {
    charge.voice.error(error.what());
    outcome = {.state = JobState::Failed, .exit_code = 1, .cause = error.what()};
  }
  outcome.ended = current_time();
  add_usage_of_children(outcome);
  try {
    charge.site.attempt.save_step(mark);
  } catch (const Error& error) {
    charge.voice.warn(fmt::format("the step's end is not on record: {}", error.what()));
  }
  return outcome.signal ? 128 + *outcome.signal : *outcome.exit_code;
}

}  // namespace gpuq::step
