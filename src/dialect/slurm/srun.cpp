#include "dialect/slurm/srun.h"

#include <unistd.h>

#include "dialect/slurm/allocation.h"
#include "dialect/slurm/step_plan.h"
#include "dialect/slurm/step_voice.h"
#include "step/step.h"
#include "syntax/terminal.h"

namespace gpuq::slurm {
namespace {

constexpr std::string_view srun_introduction =
    "Usage: srun [OPTION...] COMMAND [ARG...]\n\n"
    "Inside a job, runs COMMAND's tasks as a step, on some or all of the job's GPUs and CPUs.\n"
    "Elsewhere, it first waits for a job of its own.";

bool wants_terminal(Invocation& call) {
  if (!call.job.pty || isatty(STDIN_FILENO) != 0) return call.job.pty;
  call.remarks.notice("--pty gives no terminal here, since standard input is not one");
  return false;
}

int run_in_job(Invocation call, step::Site site, StepRole role) {
  drop_idle_threads(site);
  // A first step is already in the folder that -D names, but the file is named from where srun was typed.
  if (role == StepRole::First && call.job.multi_program)
    call.operands[0] = Path(os::variable("SLURM_SUBMIT_DIR").value_or("")) / call.operands[0];
  const bool terminal = wants_terminal(call);
  try {
    auto plan = plan_step(call, site, role);
    plan.terminal = terminal;
    const StepVoice voice(call, site, plan);
    if (call.remarks.repaired)
      call.remarks.notice("typographic dashes, quotes or spaces were read as plain ones");
    // Those of a first step were shown before its job was submitted.
    if (!call.job.quiet && role == StepRole::Later) tell_all("srun", "notice", call.remarks.notices);
    if (!call.job.test_only) return step::run_step(site, plan, voice, terminal && role == StepRole::Later);
    fmt::print(stderr, "srun: the step fits job {}\n", site.job);
    return 0;
  } catch (const Rejection& error) {
    fail("Unable to create step for job {}: {}", site.job, error.what());
  } catch (const step::BusyError& error) {
    fail("Unable to create step for job {}: Requested nodes are busy: {}", site.job, error.what());
  }
}

int run_in_own_job(Invocation call, const Words& words) {
  const bool terminal = wants_terminal(call);
  check_step_options(call);
  auto translation = translate_program(call, call.operands);
  translation.draft.submission.payload.arguments = own_command("first-step", words);
  return run_allocation(call.command, std::move(translation), terminal ? Terminal::ForStep : Terminal::None);
}

int run_srun(const Words& words, StepRole role) {
  const auto call = read_invocation(Command::Srun, words);
  if (answer_help_or_version(call, srun_introduction, "srun --gres=gpu:1 --time=30 --pty bash")) return 0;
  if (call.job.mpi == "list") {
    fmt::print("MPI plugin types are...\n\tnone\n\tpmi2\n\tpmix\n");
    return 0;
  }
  if (call.operands.empty()) fail("No command given to execute.");

  const auto site = step::Site::from_environment();
  if (call.job.job_id && (!site || site->job != *call.job.job_id)) {
    fail(
        "--jobid={} is not supported outside that job: "
        "only the job's own processes are kept to its cores and ended with it. "
        "`gpuq logs -f {}` follows its output.",
        *call.job.job_id, *call.job.job_id);
  }
  return site ? run_in_job(call, *site, role) : run_in_own_job(call, words);
}

}  // namespace

int srun(const Words& words) {
  return run_as(Command::Srun, [&] { return run_srun(words, StepRole::Later); });
}

int first_step(const Words& words) {
  return run_as(Command::Srun, [&] { return run_srun(words, StepRole::First); });
}

}  // namespace gpuq::slurm
