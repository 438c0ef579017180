#include <algorithm>

#include "launch/launch.h"
#include "md/asking.h"
#include "md/command.h"
#include "md/namd.h"
#include "os/error.h"
#include "syntax/pasted.h"

namespace gpuq::launch {
namespace {

bool is_mpi_launcher(const Words& command) {
  return md::is_build_of(command, "mpirun") || md::is_build_of(command, "mpiexec");
}

// A launcher's options are not known, so the program is the first word that is an MD program's, or else the
// first that can be run and is surely no option's value, or else the first that can be run.
std::size_t start_of_program(const Words& command) {
  std::size_t likely = 0;
  std::size_t possible = 0;
  for (std::size_t at = 1; at < command.size(); ++at) {
    if (!md::locate(command[at])) continue;
    if (md::engine_of({command.begin() + static_cast<std::ptrdiff_t>(at), command.end()}, ".") != nullptr)
      return at;
    if (likely == 0 && !command[at - 1].starts_with('-')) likely = at;
    if (possible == 0) possible = at;
  }
  return likely != 0 ? likely : possible;
}

void look_behind_launcher(md::Subject& subject) {
  auto& command = subject.command;
  if (md::program_name(command) == "srun")
    fail(
        "put srun first, so that each task is planned for its own cards: srun OPTION... gpuq launch PROGRAM");
  const bool charmrun = md::program_name(command) == "charmrun";
  if (!charmrun && !is_mpi_launcher(command)) return;
  const auto program = command.begin() + static_cast<std::ptrdiff_t>(start_of_program(command));
  if (program == command.begin()) fail("found no program to run after {}. Is it on PATH?", command[0]);
  if (charmrun && !md::namd::recognises({program, command.end()}, ".")) return;
  subject.launcher.assign(command.begin(), program);
  command.erase(command.begin(), program);
  if (!charmrun && subject.launcher.size() > 1 && !md::ranks_of_launcher(subject.launcher)) {
    fail("cannot tell how many ranks `{}` starts. Give it -np, or leave the launcher to gpuq.",
         shell_join(subject.launcher));
  }
}

void check_users_launcher(const md::Subject& subject) {
  const auto& library = subject.build.library;
  if (!library || !is_mpi_launcher(subject.launcher)) return;
  const auto& program = subject.launcher.front();
  const auto launcher = md::read_mpi_launcher(program, md::ask({program, "--version"}).value_or(""));
  if (md::can_start(launcher.mpi, library->mpi)) return;
  fail(
      "{} belongs to {}, but {} is built with {}, so each rank would run the whole simulation by itself. "
      "Leave the launcher to gpuq.",
      program, md::name_of(launcher.mpi), md::program_name(subject.command), md::name_of(library->mpi));
}

}  // namespace

md::Subject examine(const Words& command, const Wishes& wishes) {
  md::Subject subject{.command = command};
  look_behind_launcher(subject);
  const auto& name = subject.command.front();
  const auto program = md::locate(name);
  if (!program && plain_punctuation(name).starts_with('-'))
    fail("'{}' is no program. If it is an option, type its dashes again: they may be typographic.", name);
  if (!program && !wishes.dry_run) {
    fail("cannot find a program called '{}'{}", name,
         name.find('/') == std::string::npos ? " on PATH. Load its module, or give its path." : "");
  }
  const auto* engine = subject.engine = md::engine_of(subject.command, ".");
  const bool may_ask = program && (wishes.asks_scripts || md::is_compiled(*program));
  subject.build = (may_ask ? md::inspect_build : md::guess_build)(engine, program.value_or(name));
  check_users_launcher(subject);
  if (engine != nullptr && engine->read_input != nullptr) subject.input = engine->read_input(subject);
  if (subject.build.features.contains(md::namd::needs_charmrun)) put_under_charmrun(subject);
  return subject;
}

void put_under_charmrun(md::Subject& subject) {
  // A multicore build's is a script that does nothing but split arguments at their blanks.
  if (!subject.launcher.empty() || subject.build.features.contains(md::namd::multicore)) return;
  const auto folders = subject.build.program.parent_path().native() + ':' + md::search_path();
  if (const auto charmrun = os::find_program("charmrun", folders, {})) subject.launcher = {*charmrun};
  // charmrun does not search PATH.
  if (!subject.launcher.empty()) subject.command.front() = subject.build.program;
}

}  // namespace gpuq::launch
