#include <algorithm>

#include "md/amber_files.h"
#include "md/amber_input.h"
#include "md/asking.h"
#include "md/log_line.h"
#include "md/phrases.h"
#include "md/rehearsal.h"
#include "os/error.h"

namespace gpuq::md {
namespace {

constexpr const char* trial_mdin = "gpuq-mdin";
constexpr const char* trial_mdout = "gpuq-mdout";
constexpr const char* trial_mdinfo = "gpuq-mdinfo";

bool is_amber_for_gpus(std::string_view name) {
  return mentions(name, {".cuda", ".hip"});
}

void refuse_special_mdins(const amber::Input& input) {
  for (const auto& list : input.namelists()) {
    for (const auto& setting : list.settings) {
      const auto refuse = [&](std::string_view reason) {
        fail("{}, line {}: cannot tune with {}={}: {}", list.source, setting.line, printable(setting.name),
             printable(setting.value), reason);
      };
      const auto& name = setting.name;
      const auto is_on = [&](const char* which) { return name == which && list.whole(which) != 0; };
      if (is_on("imin")) refuse("that is no dynamics, so it has no ns/day. Tune the run that follows.");
      if (is_on("numexchg")) refuse("that is several runs. Tune one replica, without exchanges.");
      if (is_on("plumed") || is_on("infe"))
        refuse("its own input may write to any file. Tune without it; the real run will be slower.");
      if (name == "qm_theory" && mentions(lower_case(setting.value), {"extern"}))
        refuse("that runs another program, which may write to any file.");
      if (!mentions(name, {"mask"}) && leaves_folder(list.text(name).value_or("")))
        refuse("it may write to that file. Leave it out for tuning.");
    }
  }
}

class AmberRehearsal : public Rehearsal {
 public:
  explicit AmberRehearsal(Benchmark& benchmark) : Rehearsal(benchmark.folder) {
    const auto& command = benchmark.subject.command;
    if (has_flag(command, {"-ng", "-groupfile", "-rem"}))
      fail(
          "cannot tune a group of Amber runs. "
          "Tune one of them: give the flags of one line of the group file.");
    if (has_flag(command, {"-host", "-port"})) fail("cannot tune a run that i-PI drives");
    const auto name = amber::file_for(command, "-i");
    const amber::Input input(files_.script(name), name);
    refuse_special_mdins(input);
    mdin_ = with_redirections_moved(input, name);
    steps_between_rows_ = input.control().whole("ntpr").value_or(50);

    for (const auto* flag : {"-p", "-c"})
      inputs_.insert(inputs_.end(), {flag, files_.input(amber::file_for(command, flag))});
    // Amber opens these only if the input calls for them, and scripts often name them regardless.
    for (const auto* flag : {"-ref", "-cpin", "-cein", "-cpein", "-idip", "-mtmd"}) {
      if (const auto file = amber::file_for(command, flag); files_.has(file))
        inputs_.insert(inputs_.end(), {flag, files_.input(file)});
    }
    if (input.control().whole("irest_gamd") == 1) files_.input("gamd-restart.dat");
    note_outputs(command, output_flags);
    refuse_paths(without_files(command));
    const auto topology = read_start_of(files_.path_of(amber::file_for(command, "-p")));
    benchmark.atoms = atoms_ = amber::atoms_in_topology(topology.value_or(""));
  }

  // Amber has a program for each kind of seat, and no flags.
  Variants variants(const Subject& subject, const Seat& seat) const override {
    const auto names = programs_for(std::string(program_name(subject.command)), seat);
    for (const auto& name : names) {
      if (!os::find_program(name, subject.build.program.parent_path().native(), {})) continue;
      Variant variant{.command = subject.command};
      if (name != program_name(subject.command)) {
        variant.label = name;
        variant.command[0] = Path(subject.command[0]).replace_filename(name);
      }
      const bool parallel = name.ends_with(".MPI");
      if (seat.gpus == 0 && parallel) variant.ranks = seat.cores;
      if (seat.gpus == 0 && (parallel || name.ends_with(".OMP"))) return {.worth_trying = {variant}};
      return {.worth_trying = {variant}, .useful_cores = std::max(1, seat.gpus)};
    }
    return {.why_none = fmt::format("there is no {} beside {}", names.back(), program_name(subject.command))};
  }

  Staging stage(const Words& command, std::chrono::milliseconds /*length*/) const override {
    amber::Changes changes{{"nstlim", "99999999"}, {"ntpr", std::to_string(steps_between_rows(command))}};
    // pmemd otherwise says nothing for a minute.
    if (is_build_of(command, "pmemd"))
      changes.insert(changes.end(), {{"mdinfo_flush_interval", "1"}, {"mdout_flush_interval", "1"}});
    return {.command = joined(joined(without_files(command), inputs_),
                              {"-O", "-i", trial_mdin, "-o", trial_mdout, "-inf", trial_mdinfo}),
            .files = {{trial_mdin, amber::Input(mdin_, trial_mdin).with(changes)}}};
  }

 private:
  static inline const Flags output_flags{"-o",     "-r",        "-x",        "-v",        "-frc",
                                         "-e",     "-inf",      "-l",        "-rdip",     "-mdip",
                                         "-amd",   "-gamd",     "-scaledMD", "-cpout",    "-cprestrt",
                                         "-ceout", "-cerestrt", "-cpeout",   "-cperestrt"};

  static Words without_files(Words command) {
    take_flags(command, {"-i", "-p", "-c", "-ref", "-cpin", "-cein", "-cpein", "-idip", "-mtmd"});
    take_flags(command, {"-O", "-A", "-suffix"});
    take_flags(command, output_flags);
    return command;
  }

  // The best first.
  static Words programs_for(std::string name, const Seat& seat) {
    if (name.ends_with(".MPI")) name.erase(name.size() - 4);
    if (seat.gpus > 0)
      return {(is_amber_for_gpus(name) ? name : "pmemd.cuda") + (seat.gpus > 1 ? ".MPI" : "")};
    if (is_amber_for_gpus(name)) name = "pmemd";
    return seat.cores > 1 ? Words{name + ".MPI", name} : Words{name};
  }

  // Amber reports its speed only with its energies. These come about every second at most, but on a GPU not
  // so often that they slow the run.
  std::int64_t steps_between_rows(const Words& command) const {
    const auto atoms = std::max<std::int64_t>(atoms_.value_or(100'000), 1);
    const auto steps = is_amber_for_gpus(program_name(command))
                           ? std::max<std::int64_t>(20'000'000 / atoms, 100)
                           : std::clamp<std::int64_t>(50'000 / atoms, 2, 50);
    return steps_between_rows_ > 0 ? std::min(steps, steps_between_rows_) : steps;
  }

  // "DISANG=../dist.rst", after the namelists.
  std::string with_redirections_moved(const amber::Input& input, const std::string& source) {
    const Flags read{"disang", "noesy", "noeexp", "shifts", "pcshift", "dipole", "csa"};
    const Flags written{"listin", "listout", "dumpave"};
    std::string text;
    int number = 0;
    for (const auto line : split(input.text(), '\n')) {
      const auto keyword = trim(line).substr(0, trim(line).find_first_of("= \t"));
      auto file = trim(trim(line).substr(keyword.size()));
      const bool assigns = file.starts_with('=');
      file = word_at(file.substr(assigns ? 1 : 0), 0);
      const bool is_read = std::ranges::count(read, lower_case(keyword)) > 0;
      const bool redirects = (is_read || std::ranges::count(written, lower_case(keyword)) > 0) &&
                             (assigns || leaves_folder(file)) && !file.empty() && file != "POUT";
      if (++number <= input.control().line || !redirects) {
        text += fmt::format("{}\n", line);
        continue;
      }
      if (is_read && !files_.has(file))
        fail("{}, line {}: there is no file {}", printable(source), number, printable(file));
      text += fmt::format("{}={}\n", keyword, is_read ? files_.input(file) : files_.output(file));
    }
    return text;
  }

  std::string mdin_;
  Words inputs_;  // Flags, with the copies' names.
  std::optional<std::int64_t> atoms_;
  std::int64_t steps_between_rows_ = 0;
};

Reading read_amber_trial(const Path& folder) {
  const auto mdout = read_trial_file(folder / trial_mdout);
  const auto log = last_run_in(mdout);
  const auto status = last_run_in(read_trial_file(folder / trial_mdinfo));
  auto result = facts_of({log, last_run_in(read_trial_file(folder / trial_screen))});
  // The heading, which names the cards, may still be in a buffer.
  if (log.gpus_used) result.speed = status.ns_per_day;
  // It has two decimals, too few to compare slow runs by.
  if (result.speed && result.speed < 10.0 && status.steps_per_second && log.time_step)
    result.speed = *status.steps_per_second * *log.time_step * 86.4;
  const auto text = trim(mdout);
  return {.result = result,
          .seconds = status.wall_seconds.value_or(0),
          .with_start_up = mentions(text.substr(0, text.find('|')), {" SANDER "}),
          .last_words = excerpt(trim(text.substr(text.rfind('\n') + 1)))};
}

}  // namespace

const TrialMethod amber_trial{
    .engine = "amber",
    .study = [](Benchmark& benchmark) -> std::shared_ptr<const Rehearsal> {
      return std::make_shared<AmberRehearsal>(benchmark);
    },
    .read = read_amber_trial,
    .stops_itself = false,
};

}  // namespace gpuq::md
