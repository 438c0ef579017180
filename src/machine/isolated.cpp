#include "machine/isolated.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "machine/codec.h"
#include "os/error.h"
#include "os/fd.h"
#include "os/json.h"

namespace gpuq {
namespace {

Json machine_or_failure(const std::function<Machine()>& read) {
  try {
    return read();
  } catch (const std::exception& error) {
    return error.what();
  }
}

[[noreturn]] void answer_and_exit(const std::function<Machine()>& read, int answer) noexcept {
  // The parent explains a crash, so it needs no core file and no assertion's text.
  for (const int crash : {SIGSEGV, SIGABRT, SIGBUS, SIGFPE}) std::signal(crash, _exit);
  close(STDERR_FILENO);
  os::write_all(answer, os::encode(machine_or_failure(read)));
  _exit(0);
}

}  // namespace

std::optional<Machine> read_in_isolation(const std::function<Machine()>& read) {
  auto pipe = os::make_pipe();
  const pid_t child = fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child == 0) answer_and_exit(read, pipe.write.get());
  pipe.write.close();
  const auto text = os::read_all(pipe.read.get());
  // The pipe tells the outcome, since a caller that ignores SIGCHLD gets no status.
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  if (text.empty()) return std::nullopt;
  const auto answer = os::decode(text);
  if (answer.is_string()) throw Error(answer.get<std::string>());
  return answer.get<Machine>();
}

}  // namespace gpuq
