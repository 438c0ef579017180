#include "step/child.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "os/affinity.h"
#include "os/error.h"
#include "os/signals.h"
#include "os/spawn.h"

namespace gpuq::step {
namespace {

// A script's background commands start with SIGINT and SIGQUIT ignored, which would make them deaf to a step.
void reset_signals() {
  for (int number = 1; number < NSIG; ++number) std::signal(number, SIG_DFL);
  os::unblock_signals();
}

// As in Slurm, the task's folder comes last: scripts say `srun a.out`.
std::string search_path_of(const Child& child) {
  const auto path = child.environment.find("PATH");
  return (path == child.environment.end() ? "/bin:/usr/bin" : path->second) + ":.";
}

// Made before the fork: PMIx has threads, and a lock that one of them held then is never freed in the child.
struct ExecArrays {
  explicit ExecArrays(const Child& child)
      : variables(os::assignments(child.environment)),
        search{"PATH=" + search_path_of(child)},
        argv(os::c_strings(child.command)),
        envp(os::c_strings(variables)),
        search_envp(os::c_strings(search)) {}

  std::vector<std::string> variables;
  std::vector<std::string> search;
  std::vector<char*> argv;
  std::vector<char*> envp;
  std::vector<char*> search_envp;
};

// Allocates nothing, and returns only on failure.
void become(const Child& child, ExecArrays& arrays) {
  setsid();
  for (int fd = 0; fd < 3; ++fd) dup2(child.streams.at(fd).get(), fd);
  if (child.terminal) ioctl(STDIN_FILENO, TIOCSCTTY, 0);
  for (const int fd : child.inherited) fcntl(fd, F_SETFD, 0);
  if (!child.cpus.empty()) os::bind_to(child.cpus);
  if (chdir(child.folder.c_str()) != 0) return;
  os::set_soft_limits(child.limits);
  reset_signals();
  environ = arrays.search_envp.data();  // execvpe searches this process's PATH.
  execvpe(arrays.argv[0], arrays.argv.data(), arrays.envp.data());
}

}  // namespace

pid_t start_child(const Child& child, const std::function<void(std::string_view)>& complain) {
  ExecArrays arrays(child);
  const pid_t parent = getpid();
  const pid_t pid = fork();
  if (pid < 0) fail_errno("cannot start a process");
  if (pid > 0) return pid;

  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  become(child, arrays);
  const int cause = errno;
  complain(std::generic_category().message(cause));
  _exit(cause);
}

}  // namespace gpuq::step
