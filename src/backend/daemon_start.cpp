#include "backend/daemon_start.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <thread>

#include "backend/service.h"
#include "backend/shared_daemon.h"
#include "config/shared_folder.h"
#include "job/variables.h"
#include "os/error.h"
#include "os/poller.h"
#include "os/socket.h"
#include "os/spawn.h"
#include "supervisor/attempt.h"
#include "supervisor/instructions.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

constexpr Seconds start_patience{30};

// The daemon lets go of its first standard error once it is listening, or else says there why it is not.
void start_directly(const Instance& instance) {
  auto environment = os::current_environment();
  for (const auto& [name, value] : instance.variables()) environment[name] = value;
  auto errors = os::make_pipe();
  os::spawn({.program = os::this_program,
             .arguments = {"gpuq", "daemon", "run", "--log"},
             .descriptors = {{STDERR_FILENO, errors.write.get()}},
             .environment = environment,
             .folder = "/"});
  errors.write.close();
  const auto said = os::read_all(errors.read.get());
  if (os::connect_to(instance.socket())) return;
  if (said.empty()) fail("the daemon ended as soon as it had started; see {}", instance.log().native());
  const std::string_view label = "gpuq: error: ";
  fail("the daemon cannot start: {}",
       trim(std::string_view(said).substr(said.starts_with(label) ? label.size() : 0)));
}

// Started from within a job, a daemon would share that job's cores and end with it.
void start_through_supervisor(const Instance& instance, const Attempt& attempt) {
  const bool is_ours = attempt.folder().parent_path() == instance.attempts();
  const auto supervisor = is_ours ? os::connect_to(attempt.control_socket()) : os::Fd();
  if (!supervisor) {
    fail(
        "the daemon for {} is not running, and a job cannot start it. "
        "Run `gpuq daemon start` outside the job.",
        instance.state.native());
  }
  os::send_some(supervisor, start_daemon_instruction);
}

void start_daemon(const Instance& instance) {
  if (start_service(instance)) return;
  if (const auto folder = os::variable(attempt_variable))
    return start_through_supervisor(instance, Attempt(*folder));

  // Of several commands that arrive together, one starts the daemon and the others wait here.
  os::make_private_folder(instance.state);
  const auto lock = os::open_file(instance.state / "start.lock", O_RDWR | O_CREAT);
  TEMP_FAILURE_RETRY(flock(lock.get(), LOCK_EX));
  if (!os::connect_to(instance.socket())) start_directly(instance);
}

}  // namespace

os::Fd await_daemon_start(const Instance& instance) {
  for (const auto end = os::SteadyClock::now() + start_patience; os::SteadyClock::now() < end;) {
    if (auto connection = connect_to_daemon(instance)) return connection;
    std::this_thread::sleep_for(Milliseconds(10));
  }
  fail("the daemon has not started in {}; `gpuq daemon run` shows why", format_duration(start_patience));
}

void start_shared_daemon(const Instance& instance) {
  set_up_shared_folder(instance);
  if (!connect_to_daemon(instance)) start_daemon(instance);
  await_daemon_start(instance);
}

os::Fd connect_or_start_daemon(const Instance& instance) {
  if (instance.is_shared) return await_shared_daemon(instance);
  if (auto connection = os::connect_to(instance.socket())) return connection;
  start_daemon(instance);
  return await_daemon_start(instance);
}

}  // namespace gpuq
