#include "dialect/lsf/interactive_job.h"

#include <algorithm>

#include "dialect/interactive.h"
#include "job/pattern.h"
#include "os/environment.h"
#include "step/console.h"
#include "syntax/interpreter.h"
#include "syntax/terminal.h"

namespace gpuq::lsf {
namespace {

constexpr int killed_while_pending = 126;

// An interactive job runs a command. One with no shell code in it runs as it is, so that a shell is known as
// one.
void replace_script(Payload& payload, const Words& command) {
  const auto script = std::exchange(payload.script, "");
  payload.files["script"] = literal_pattern(script);
  if (!command.empty() && shell_join(command) + '\n' == script &&
      command[0].find_first_of("= ") == std::string::npos &&
      os::find_program(command[0], os::variable("PATH").value_or(""), ".")) {
    payload.arguments = command;
    return;
  }
  const auto line = fmt::format(R"(exec {} "$LSB_JOBFILENAME" "$@")", shell_join(interpreter_of(script)));
  payload.arguments.insert(payload.arguments.begin(), {"/bin/sh", "-c", line, "sh"});
}

}  // namespace

int status_of_waiting(const JobRecord& job) {
  return job.started ? command_status(*job.outcome) : killed_while_pending;
}

int run_interactively(Translation translation, const Words& command, Backend& backend,
                      const std::function<Receipt(const Draft&)>& submit) {
  auto& draft = translation.draft;
  const bool wants_terminal = translation.interaction == Interaction::Terminal;
  const bool gets_terminal = wants_terminal && step::has_the_terminal();
  if (wants_terminal && !gets_terminal)
    tell("bsub", "notice", "standard input is not a terminal, so the job gets none");
  replace_script(draft.submission.payload, command);
  InteractiveJob interactive(draft.submission, gets_terminal ? Terminal::ForCommand : Terminal::None);

  const auto receipt = submit(draft);
  fmt::print(stderr, "<<Waiting for dispatch ...>>\n");
  const auto waiting = [](const JobRecord& job) { tell("bsub", "notice", job.wait_reason->explanation); };
  const auto started = [&](const JobRecord& job) {
    for (const auto& notice : job.notices) {
      if (std::ranges::count(receipt.notices, notice) == 0) tell("bsub", "notice", notice);
    }
    fmt::print(stderr, "<<Starting on {}>>\n", job.host);
  };
  const auto job = interactive.see_through(backend, receipt.id, {waiting, started}, std::nullopt);
  if (!job.started) fmt::print(stderr, "<<Terminated while pending>>\n");
  if (job.started && !job.outcome->cause.empty())
    tell("bsub", "warning", fmt::format("job {}: {}", job.id, job.outcome->cause));
  return status_of_waiting(job);
}

}  // namespace gpuq::lsf
