#include "md/gromacs_resumer.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "md/asking.h"
#include "md/command.h"
#include "md/gromacs_checkpoint.h"
#include "md/phrases.h"
#include "md/stamp.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq::md::gromacs {
namespace {

constexpr std::int64_t endless = -1;

// One of mdrun's simulations, of which `-multidir` has several. This is what the memo keeps of it.
struct Simulation {
  Path checkpoint{};
  Path energies{};  // Opened just before the first step, so it shows that there may be results.
  std::int64_t first_step = 0;
  std::int64_t last_step = endless;
  std::string checkpoint_found{};  // The stamps of those two files when the stage began.
  std::string energies_found{};

  std::string energies_now() const {
    return stamp_of(energies) + stamp_of(Path(energies).replace_extension(".part0001.edr"));
  }
  bool has_own_checkpoint() const { return is_there(checkpoint) && stamp_of(checkpoint) != checkpoint_found; }
};

void remember(const Simulation& simulation, std::size_t number, Stage& stage) {
  const auto note = [&](const char* name, const std::string& value) {
    stage.memo[fmt::format("{}.{}", number, name)] = value;
  };
  note("checkpoint", simulation.checkpoint);
  note("energies", simulation.energies);
  note("first_step", std::to_string(simulation.first_step));
  note("last_step", std::to_string(simulation.last_step));
  note("checkpoint_found", simulation.checkpoint_found);
  note("energies_found", simulation.energies_found);
}

std::vector<Simulation> remembered_simulations(const Stage& stage) {
  std::vector<Simulation> all;
  const auto noted = [&](const char* name) {
    const auto found = stage.memo.find(fmt::format("{}.{}", all.size(), name));
    return found == stage.memo.end() ? "" : found->second;
  };
  while (!noted("checkpoint").empty()) {
    all.push_back({noted("checkpoint"), noted("energies"), to_integer(noted("first_step")).value_or(0),
                   to_integer(noted("last_step")).value_or(endless), noted("checkpoint_found"),
                   noted("energies_found")});
  }
  return all;
}

// The file that a flag means, whether it has a value, has none or is left out.
std::string file_of_flag(const Words& command, std::string_view flag, const char* usual,
                         const char* extension) {
  const auto values = flag_values(command, {flag});
  const auto name = values.empty() ? flag_value(command, {"-deffnm"}).value_or(usual) : values.front();
  return name.ends_with(extension) ? name : name + extension;
}

std::vector<Path> simulation_folders(const Words& command, const Path& folder) {
  std::vector<Path> folders;
  for (const auto& name : flag_values(command, {"-multidir"})) folders.push_back(folder / name);
  return folders.empty() ? std::vector{folder} : folders;
}

Path first_checkpoint(const Words& command, const Path& folder) {
  return (simulation_folders(command, folder).front() / file_of_flag(command, "-cpo", "state", ".cpt"))
      .lexically_normal();
}

Words less_flag(Words command, std::string_view flag) {
  const auto start = std::ranges::find(command, flag);
  if (start == command.end()) return command;
  const bool has_value = start + 1 != command.end() && (!start[1].starts_with('-') || to_integer(start[1]));
  command.erase(start, start + (has_value ? 2 : 1));
  return command;
}

// With -maxh, mdrun would stop early with status 0, and the script would take the run for finished.
StageStart start_without_maxh(const Words& command) {
  if (!has_flag(command, {"-maxh"})) return {command};
  return {less_flag(command, "-maxh"), {"-maxh is left out, since --continue stops mdrun in time"}};
}

void refuse_one_count_for_many(const Words& command) {
  if (has_flag(command, {"-multidir"}) && has_flag(command, {"-nsteps"}) && !has_flag(command, {"-replex"})) {
    fail(
        "the simulations of -multidir stop at different steps, so one -nsteps cannot resume them all. "
        "Put the number in their inputs with `gmx convert-tpr -nsteps`.");
  }
}

// The parameters come first in a dump, and the rest may be gigabytes.
std::string parameters_of(const Subject& subject, const Path& input) {
  if (!is_there(input)) fail("mdrun's input {} is missing", input.native());
  const auto tools = is_build_of(subject.command, "gmx") ? subject.command.front() : "gmx";
  auto dump =
      ask({"/bin/sh", "-c", R"("$0" dump -s "$1" 2>/dev/null | head -n 20)", tools, input}).value_or("");
  if (!to_integer(setting_in(dump, "nsteps")))
    fail("cannot learn the run's last step, because `{} dump -s {}` does not read it", tools, input.native());
  return dump;
}

[[noreturn]] void refuse_checkpoint(const Path& checkpoint) {
  const auto previous = checkpoint.parent_path() / (checkpoint.stem().native() + "_prev.cpt");
  const auto step = step_of_checkpoint(previous);
  fail("the checkpoint {} is {}, and starting again would replace the run's results. {}", checkpoint.native(),
       is_there(checkpoint) ? "damaged" : "missing",
       step ? fmt::format("The one before it, {}, holds step {}: copy it to that name.",
                          previous.filename().native(), *step)
            : "Restore it; or, if the run had yet to write one, move the run's output files away.");
}

// Nothing if the run is to begin at the start of its input, as it does if the user's -cpi names no file.
std::optional<std::int64_t> step_of_users_checkpoint(const Words& command, const Path& folder,
                                                     const Simulation& simulation, const Stage& stage) {
  const bool has_results =
      !stage.follows_own && !(simulation.checkpoint_found + simulation.energies_found).empty();
  if (!has_flag(command, {"-cpi"})) {
    if (!has_results) return std::nullopt;
    const bool can_go_on = !simulation.checkpoint_found.empty();
    fail("{} is left from another run, whose results this one would replace. Move that run's files away{}.",
         (can_go_on ? simulation.checkpoint : simulation.energies).native(),
         can_go_on ? ", or add -cpi to go on from it" : "");
  }
  const auto given = (folder / file_of_flag(command, "-cpi", "state", ".cpt")).lexically_normal();
  const auto step = step_of_checkpoint(given);
  if (!step && (has_results || is_there(given))) refuse_checkpoint(given);
  return step;
}

Simulation simulation_in(const Path& folder, const Words& command, std::string_view parameters,
                         const Stage& stage) {
  Simulation simulation{(folder / file_of_flag(command, "-cpo", "state", ".cpt")).lexically_normal(),
                        (folder / file_of_flag(command, "-e", "ener", ".edr")).lexically_normal()};
  simulation.checkpoint_found = stamp_of(simulation.checkpoint);
  simulation.energies_found = simulation.energies_now();
  const auto start = to_integer(setting_in(parameters, "init-step")).value_or(0);
  simulation.first_step = step_of_users_checkpoint(command, folder, simulation, stage).value_or(start);

  // -nsteps counts from the checkpoint, and -2 leaves the number to the input.
  const auto asked = to_integer(flag_value(command, {"-nsteps"}).value_or("")).value_or(-2);
  const auto steps = asked < endless ? to_integer(setting_in(parameters, "nsteps")).value() : asked;
  if (steps >= 0) simulation.last_step = (asked < endless ? start : simulation.first_step) + steps;
  if (steps < 0 && has_flag(command, {"-maxh"}))
    fail(
        "only -maxh ends this run, and it would count anew in each segment. Give the run a number of steps.");
  return simulation;
}

StageStart begin_mdrun(const Subject& subject, Stage& stage) {
  const auto& command = subject.command;
  if (has_flag(command, {"-rerun"})) return {.command = command, .runs_whole = true};
  for (std::size_t number = 0; const auto& folder : simulation_folders(command, stage.folder)) {
    const auto parameters = parameters_of(subject, folder / file_of_flag(command, "-s", "topol", ".tpr"));
    const auto integrator = setting_in(parameters, "integrator");
    if (!integrator.starts_with("md") && integrator != "sd" && integrator != "bd")
      return {.command = command, .runs_whole = true};
    refuse_flags_against_checkpoints(command);
    refuse_one_count_for_many(command);
    remember(simulation_in(folder, command, parameters, stage), number++, stage);
  }
  return start_without_maxh(command);
}

// Whether it can start as it first did, with nothing to lose. mdrun itself cuts its files back to a user's
// -cpi.
bool is_as_found(const Simulation& simulation, const Words& command) {
  if (simulation.has_own_checkpoint()) return false;
  const auto energies = simulation.energies_now();
  const bool began_from_checkpoint = has_flag(command, {"-cpi"}) && simulation.first_step > 0 &&
                                     stamp_of(simulation.checkpoint) == simulation.checkpoint_found;
  return began_from_checkpoint || energies.empty() ||
         (energies == simulation.energies_found && !has_flag(command, {"-cpi"}));
}

std::int64_t step_to_resume_at(const Simulation& simulation) {
  const auto& checkpoint = simulation.checkpoint;
  const auto step = step_of_checkpoint(checkpoint);
  if (!step) refuse_checkpoint(checkpoint);
  if (!simulation.has_own_checkpoint()) {
    fail(
        "the run was ended before its first checkpoint: {} is an earlier run's. "
        "Move the run's output files away.",
        checkpoint.native());
  }
  if (*step < simulation.first_step || (simulation.last_step != endless && *step > simulation.last_step))
    fail("{} holds step {}, which is not one of this run's. Restore the run's own.", checkpoint.native(),
         *step);
  return *step;
}

StageStart resume_mdrun(const Subject& subject, Stage& stage) {
  const auto simulations = remembered_simulations(stage);
  auto start = start_without_maxh(subject.command);
  auto& command = start.command;
  if (std::ranges::all_of(simulations, [&](const Simulation& each) { return is_as_found(each, command); }))
    return start;

  std::vector<std::int64_t> steps(simulations.size());
  std::ranges::transform(simulations, steps.begin(), step_to_resume_at);
  command = less_flag(command, "-cpi");
  command.insert(command.end(), {"-cpi", file_of_flag(command, "-cpo", "state", ".cpt")});
  const auto last = simulations.front().last_step;
  if (last != endless && to_integer(flag_value(command, {"-nsteps"}).value_or("")) >= 0) {
    command = less_flag(command, "-nsteps");
    command.insert(command.end(), {"-nsteps", std::to_string(last - steps.front())});
  }
  start.notices = {fmt::format("mdrun goes on from step {}{}", steps.front(),
                               last == endless ? "" : fmt::format(" of {}", last))};
  return start;
}

SavedState saved_by_mdrun(const Stage& stage) {
  const auto simulations = remembered_simulations(stage);
  SavedState saved{.complete = !simulations.empty()};
  for (const auto& simulation : simulations) {
    const auto step =
        simulation.has_own_checkpoint() ? step_of_checkpoint(simulation.checkpoint) : std::nullopt;
    if (step > simulation.first_step) saved.steps += *step - simulation.first_step;
    saved.complete &= step == simulation.last_step;
  }
  return saved;
}

}  // namespace

void refuse_flags_against_checkpoints(const Words& command) {
  if (has_flag(command, {"-noconfout"}))
    fail("with -noconfout, mdrun writes no checkpoint when it is stopped. Remove that flag.");
  if (has_flag(command, {"-cpnum"}))
    fail("with -cpnum, each checkpoint has another name, and gpuq follows only one. Remove that flag.");
  if (flag_value(command, {"-cpt"}).value_or("").starts_with('-'))
    fail("a negative -cpt turns mdrun's checkpoints off. Remove that flag.");
  if (has_flag(command, {"-multi"})) fail("mdrun's -multi cannot be continued. Use -multidir.");
}

Resumer resumer() {
  return {.engine = "gromacs",
          .stop_signal = SIGTERM,
          .state_file = first_checkpoint,
          .begin = begin_mdrun,
          .resume = resume_mdrun,
          .saved = saved_by_mdrun};
}

}  // namespace gpuq::md::gromacs
