#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <thread>

#include "machine/codec.h"
#include "machine/probe.h"
#include "machine/survey.h"
#include "os/error.h"
#include "os/json.h"
#include "os/spawn.h"

namespace gpuq {
namespace {

// Without persistence mode, the driver can take several seconds to set up each card.
constexpr unsigned seconds_to_answer = 120;

void await_events(int fd, short events) {
  pollfd watched{.fd = fd, .events = events, .revents = 0};
  TEMP_FAILURE_RETRY(poll(&watched, 1, -1));
}

// Libraries print banners and warnings, which must not land among the answers.
int take_standard_output() {
  const int answers = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  if (answers < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) fail_errno("cannot set up the output");
  return answers;
}

// A thread of its own notices that nobody is listening even while the main one is stuck in the driver.
void exit_when_abandoned(int answers) {
  std::thread([answers] {
    await_events(answers, 0);
    _exit(0);
  }).detach();
}

[[noreturn]] void start_probe_again(int answers) {
  dup2(answers, STDOUT_FILENO);
  execv(os::this_program, os::c_strings({"gpuq", "probe"}).data());
  fail_errno("cannot start the probe again");
}

}  // namespace

int serve_probe() {
  const int answers = take_standard_output();
  exit_when_abandoned(answers);
  Survey survey;
  os::write_all(answers, os::encode(survey.without_gpus()) + '\n');
  while (true) {
    await_events(STDIN_FILENO, POLLIN);
    // The question stays unread, for the new process to answer.
    if (survey.outdated()) start_probe_again(answers);
    std::string questions;
    if (!os::read_some(STDIN_FILENO, questions)) return 0;
    for (const char letter : questions) {
      if (letter != '\n') continue;
      alarm(seconds_to_answer);
      const auto snapshot = survey.snapshot();
      alarm(0);
      os::write_all(answers, os::encode(snapshot) + '\n');
    }
  }
}

}  // namespace gpuq
