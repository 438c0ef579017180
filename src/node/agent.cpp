#include "node/agent.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "node/attendant.h"
#include "node/kept_scratch.h"
#include "os/poller.h"
#include "os/socket.h"
#include "supervisor/attempt.h"
#include "supervisor/instructions.h"
#include "syntax/terminal.h"

namespace gpuq::node {
namespace {

// For Slurm to go through all of the job's processes, if it means them all.
constexpr Milliseconds broadcast_time{250};

// So that Slurm records the job's own status.
int end_by(int signal) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  return 128 + signal;
}

[[noreturn]] void become_attendant(Arrival arrival, os::Fd listener) {
  int status = 1;
  try {
    prctl(PR_SET_NAME, "gpuq-supervisor");
    const auto outcome = attend(std::move(arrival), std::move(listener));
    status = outcome.signal ? end_by(*outcome.signal) : exit_status(outcome);
  } catch (const std::exception& error) {
    tell("gpuq", "error", error.what());
  }
  _exit(status);
}

// Gives the attendant's wait status.
int relay_signals(pid_t attendant, const Arrival& arrival, os::SignalQueue& signals) {
  os::SignalQueue children({SIGCHLD});
  const auto control = os::connect_to(Attempt(arrival.orders.attempt_folder).control_socket());
  const auto& warning = arrival.orders.job.spec.time_warning;
  while (true) {
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child == attendant) return status;
    }
    os::Poller poller;
    poller.on_readable(children.fd(), [&] { children.next(); });
    poller.on_readable(signals.fd(), [&] {
      std::this_thread::sleep_for(broadcast_time);
      while (const auto signal = signals.next()) {
        const bool warns_all = warning && warning->signal == JobSignal{*signal, SignalTarget::Everything};
        os::send_some(control, signal_instruction(
                                   {*signal, warns_all ? SignalTarget::Everything : SignalTarget::Shell}));
      }
    });
    poller.wait();
  }
}

}  // namespace

int run_agent(const Path& job_folder) {
  prctl(PR_SET_NAME, "gpuq-agent");
  std::signal(SIGCHLD, SIG_DFL);
  auto arrival = arrive(cluster::JobFolder(job_folder));
  auto signals = catch_job_signals();
  discard_old_scratch(arrival);
  const Attempt attempt(arrival.orders.attempt_folder);
  os::make_private_folder(attempt.folder());
  auto listener = os::listen_at(attempt.control_socket());

  const pid_t attendant = fork();
  if (attendant < 0) fail_errno("cannot start a process");
  if (attendant == 0) become_attendant(std::move(arrival), std::move(listener));
  listener.close();
  const int status = relay_signals(attendant, arrival, signals);
  std::error_code left_to_the_site;
  std::filesystem::remove_all(attempt.folder(), left_to_the_site);
  return WIFSIGNALED(status) ? end_by(WTERMSIG(status)) : WEXITSTATUS(status);
}

}  // namespace gpuq::node
