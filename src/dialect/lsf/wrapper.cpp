#include "dialect/lsf/wrapper.h"

#include <algorithm>

#include "launch/launch.h"
#include "launch/slurm_span.h"
#include "launch/stage.h"
#include "md/asking.h"
#include "md/namd.h"
#include "os/error.h"
#include "syntax/terminal.h"

namespace gpuq::lsf {
namespace {

constexpr std::string_view wrapper_name = "lava.mvapich2.wrapper";

// The statuses of the wrapper that Lava's sites have.
constexpr int status_of_host_file = 253;
constexpr int status_of_several_hosts = 251;

constexpr std::string_view wrapper_help = R"(Usage: lava.mvapich2.wrapper PROGRAM [ARG...]

Starts PROGRAM as `gpuq launch` does. Where the scheduler names no cards, it leases one for each slot.
A program that it does not know runs under MPI, with a rank for each slot.

Variables:
  GMXRC=1     GROMACS with thread-MPI
  GMXRC=2     GROMACS with MPI
  MATGPU=1    one process, without MPI
  CHARMRUN=1  the arguments are NAMD's, which is in $NAMD_DIR or on PATH
  GPUIDX=0    LAMMPS is to use no GPU

Example:
  lava.mvapich2.wrapper pmemd.cuda.MPI -O -i md.in -o md.out
)";

enum class WrapperMode { Mpi, GromacsThreads, GromacsMpi, Matlab, Charmrun };

void warn_as_wrapper(std::string_view text) {
  tell(wrapper_name, "warning", text);
}

// The first variable that is set decides, since scripts leave earlier stages' variables exported.
WrapperMode wrapper_mode() {
  const auto gromacs = os::variable("GMXRC");
  if (gromacs == "1") return WrapperMode::GromacsThreads;
  if (gromacs == "2") return WrapperMode::GromacsMpi;
  if (gromacs) warn_as_wrapper(fmt::format("GMXRC is '{}', not 1 or 2, so it has no effect", *gromacs));
  if (os::variable("MATGPU") == "1") return WrapperMode::Matlab;
  return os::variable("CHARMRUN") == "1" ? WrapperMode::Charmrun : WrapperMode::Mpi;
}

bool names_host_file(std::string_view word) {
  const auto option = word.substr(0, word.find('='));
  return option == "-hostfile" || option == "--hostfile" || option == "-machinefile" ||
         option == "--machinefile" || option == "++nodelist";
}

std::string namd_program() {
  const auto folder = os::variable("NAMD_DIR");
  for (const char* name : {"namd2", "namd3"}) {
    if (const auto program = os::find_program(name, folder.value_or(md::search_path()), {})) return *program;
  }
  fail("CHARMRUN is 1, but there is no namd2 or namd3 {}. Set NAMD_DIR to NAMD's folder.",
       folder ? "in " + *folder : "on PATH");
}

// What a program has said of itself outweighs the script's word for it.
void declare_mpi(bool mpi, md::Build& build) {
  if (build.version.empty()) {
    build.mpi = mpi;
  } else if (build.mpi != mpi) {
    warn_as_wrapper(fmt::format("{} is built {} MPI, whatever GMXRC or MATGPU says, and is started that way",
                                build.program.filename().native(), mpi ? "without" : "with"));
  }
}

md::Subject wrapped_subject(Words command, const launch::Wishes& wishes) {
  const auto mode = wrapper_mode();
  const auto names_program = [&] { return md::engine_of(command, ".") != nullptr && md::locate(command[0]); };
  if (mode == WrapperMode::Charmrun && !names_program()) command.insert(command.begin(), namd_program());
  if (command[0].starts_with('-'))
    fail("the program must come first, not '{}': the launcher's options are chosen for you", command[0]);

  auto subject = launch::examine(command, wishes);
  if (mode == WrapperMode::Mpi || mode == WrapperMode::Charmrun) {
    subject.build.mpi = subject.build.mpi.value_or(true);
  } else {
    declare_mpi(mode == WrapperMode::GromacsMpi, subject.build);
  }
  if (mode == WrapperMode::Charmrun && md::namd::recognises(subject.command, "."))
    launch::put_under_charmrun(subject);
  subject.cpu_only = os::variable("GPUIDX") == "0" && subject.engine == md::engine_named("lammps");
  return subject;
}

int run_wrapper(const Words& words) {
  if (const auto option = std::ranges::find_if(words, names_host_file); option != words.end()) {
    tell(wrapper_name, "error",
         fmt::format("remove {}: the run always stays on the job's own host", *option));
    return status_of_host_file;
  }
  const auto terms = launch::read_terms(os::current_environment());
  if (terms.hosts > 1 && !launch::slurm_span()) {
    tell(wrapper_name, "error",
         fmt::format("the job spans {} hosts, but a run must stay on one. Add -R \"span[hosts=1]\".",
                     terms.hosts));
    return status_of_several_hosts;
  }

  // Sites put scripts in their programs' places, and those have never been run for a question.
  const launch::Wishes wishes{.gpus_to_lease = terms.tasks.value_or(1), .asks_scripts = false};
  auto subject = wrapped_subject(words, wishes);
  launch::enter_stage(subject);
  const auto run = launch::prepare(subject, wishes);
  std::ranges::for_each(run.plan.warnings, warn_as_wrapper);
  if (run.seat.gpus > 0) {
    fmt::print("GPU allocation instance {}:{}\n",
               printable(terms.host.empty() ? os::host_name() : terms.host),
               printable(launch::card_names(run)));
  }
  fmt::print("executing: {}\n", printable(shell_join(run.plan.command)));
  launch::become(run);
}

}  // namespace

int mvapich2_wrapper(const Words& words) {
  if (words.empty() || words[0] == "--help" || words[0] == "-h") {
    fmt::print(words.empty() ? stderr : stdout, "{}", wrapper_help);
    return words.empty() ? 1 : 0;
  }
  try {
    return run_wrapper(words);
  } catch (const Error& error) {
    tell(wrapper_name, "error", error.what());
    return 1;
  }
}

}  // namespace gpuq::lsf
