#include "dialect/interactive.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "backend/slurm/commands.h"
#include "config/instance.h"
#include "config/slurm_programs.h"
#include "os/program.h"
#include "os/signals.h"
#include "os/spawn.h"
#include "step/console.h"

namespace gpuq {
namespace {

// Slurm leaves even a job that can start pending for a moment.
constexpr Seconds slurms_usual_delay{3};

JobRecord record_of(Backend& backend, JobId id) {
  return backend.jobs({.jobs = {id}}).at(0);
}

// A controller that is being restarted keeps its queue.
std::optional<JobRecord> record_if_answered(Backend& backend, JobId id) {
  try {
    return record_of(backend, id);
  } catch (const cluster::SlurmSilent&) {
    return std::nullopt;
  }
}

// A cluster's controller serves everybody, so it is asked less often as the wait grows.
Milliseconds between_questions(const JobRecord& job, os::SteadyClock::duration waited) {
  if (job.submit_host.empty()) return Seconds(1);
  return std::clamp<Milliseconds>(duration_cast<Milliseconds>(waited / 16), Seconds(1), Seconds(10));
}

Path tether_folder() {
  const auto instance = Instance::from_environment();
  return instance.is_shared ? Path() : instance.state / "tethers";
}

bool asks_to_quit(int signal) {
  return signal == SIGTERM || signal == SIGHUP;
}

// False if the job is to be cancelled.
bool accompany(step::Tether& tether, const step::UserSignals& signals, bool terminal) {
  step::Console console(terminal);
  tether.lend(console.far_side());
  bool quit = false;
  while (!tether.job_has_hung_up() && !quit) {
    os::Poller poller;
    console.watch(poller);
    tether.watch(poller);
    poller.on_readable(signals.fd(), [&] {
      while (const auto signal = signals.next()) {
        quit |= asks_to_quit(signal->number);
        if (!quit) tether.pass_on(signal->number);
      }
    });
    poller.wait();
  }
  // Before the terminal goes, or the job would seem to have died of that.
  if (quit) tether.hang_up();
  return !quit;
}

// It stays in this process's group, since it may need the terminal, and ends if this process is killed.
pid_t start_console_step(const JobRecord& job, bool terminal) {
  Words command{slurm_program("srun"),
                fmt::format("--jobid={}", job.id),
                "--nodelist=" + job.host,
                "--nodes=1",
                "--ntasks=1",
                "--overlap",
                "--mpi=none",
                "--chdir=/",
                "--job-name=console",
                "--quiet",
                terminal ? "--pty" : "--disable-status"};
  auto console = own_command("agent", {"--console", job.spec.tether});
  if (terminal) console.emplace_back("--terminal");
  command.insert(command.end(), console.begin(), console.end());
  // They would describe a job that this command runs in.
  auto environment = os::current_environment();
  std::erase_if(environment, [](const auto& variable) {
    const auto& name = variable.first;
    return (name.starts_with("SLURM_") || name.starts_with("SRUN_")) && !name.starts_with("SLURM_CONF");
  });
  const auto variables = os::assignments(environment);

  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  os::unblock_signals();
  execve(command[0].c_str(), os::c_strings(command).data(), os::c_strings(variables).data());
  _exit(127);
}

}  // namespace

InteractiveJob::InteractiveJob(Submission& submission, Terminal terminal)
    : tether_(tether_folder()), terminal_(terminal != Terminal::None) {
  submission.spec.tether = tether_.path();
  auto& command = submission.payload.arguments;
  command.insert(command.begin(), {"--", tether_.path()});
  if (terminal == Terminal::ForCommand) command.insert(command.begin(), "--terminal");
  command = own_command("attach", command);
}

JobRecord InteractiveJob::see_through(Backend& backend, JobId id, const Hooks& hooks,
                                      std::optional<Seconds> patience) {
  bool wanted = await_start(backend, id, hooks, patience);
  if (wanted && has_started()) {
    hooks.started(remote_ ? *remote_ : record_of(backend, id));
    wanted = remote_ ? accompany_remote() : accompany(tether_, *signals_, terminal_);
  }
  if (!wanted) backend.act(JobAction::Cancel, {id});
  tether_.hang_up();
  signals_.reset();  // The job may be slow to end, and the user need not stay for that.
  return backend.wait(id);
}

bool InteractiveJob::await_start(Backend& backend, JobId id, const Hooks& hooks,
                                 std::optional<Seconds> patience) {
  const auto began = os::SteadyClock::now();
  std::optional<std::string> reason_shown;
  bool interrupted = false;
  for (auto next_question = began; !has_started() && !interrupted;) {
    if (const auto now = os::SteadyClock::now(); now >= next_question) {
      const auto job = record_if_answered(backend, id).value_or(JobRecord());
      if (job.outcome) break;
      if (!job.token.empty() && !job.spec.tether.empty() && job.spec.tether != tether_.path()) {
        remote_ = job;
        break;
      }
      ran_out_of_patience_ = job.state != JobState::Running && patience && now >= began + *patience;
      if (ran_out_of_patience_) return false;
      const bool is_settled = job.submit_host.empty() || now >= began + slurms_usual_delay;
      if (job.wait_reason && is_settled &&
          std::exchange(reason_shown, job.wait_reason->summary) != job.wait_reason->summary)
        hooks.waiting(job);
      next_question = now + between_questions(job, now - began);
    }
    os::Poller poller;
    poller.wake_by(next_question);
    tether_.watch(poller);
    poller.on_readable(signals_->fd(), [&] { interrupted = signals_->next().has_value(); });
    poller.wait();
  }
  return !interrupted;
}

bool InteractiveJob::accompany_remote() {
  const pid_t srun = start_console_step(*remote_, terminal_);
  bool quit = false;
  int status = 0;
  while (waitpid(srun, &status, WNOHANG) == 0) {
    os::Poller poller;
    poller.on_readable(signals_->fd(), [&] {
      while (const auto signal = signals_->next()) {
        quit |= asks_to_quit(signal->number);
        // What is typed has reached srun already.
        if (quit || signal->sender != 0) kill(srun, quit ? SIGKILL : signal->number);
      }
    });
    poller.wait();
  }
  return status == 0;
}

void lend_console(const Path& tether_folder, bool terminal) {
  const step::UserSignals signals;
  step::Tether tether(tether_folder);
  for (bool interrupted = false; !tether.job_has_called();) {
    os::Poller poller;
    tether.watch(poller);
    poller.on_readable(signals.fd(), [&] { interrupted = signals.next().has_value(); });
    poller.wait();
    if (interrupted) return;
  }
  accompany(tether, signals, terminal);
}

Words own_command(std::string_view name, const Words& words) {
  Words command{os::program_path(), std::string(name)};
  command.insert(command.end(), words.begin(), words.end());
  return command;
}

int command_status(const Outcome& outcome) {
  return outcome.exit_code > 0 ? *outcome.exit_code : exit_status(outcome);
}

}  // namespace gpuq
