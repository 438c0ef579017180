#include <algorithm>

#include "md/gromacs_input.h"
#include "md/phrases.h"
#include "md/rehearsal.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq::md {
namespace {

constexpr const char* mdrun_trial_log = "gpuq-md.log";

void refuse_special_mdruns(const Subject& subject) {
  const auto refuse = [&](Flags flags, std::string_view reason) {
    const auto flag = std::ranges::find_first_of(subject.command, flags);
    if (flag != subject.command.end()) fail("cannot tune mdrun with {}: {}", *flag, reason);
  };
  refuse({"-multidir", "-multi", "-replex"},
         "that is several runs. Tune one of them in its own folder, without this flag.");
  refuse({"-plumed"}, "PLUMED's input may write to any file. Tune without it; the real run will be slower.");
  refuse({"-rerun", "-membed"}, "that is no plain simulation, so it has no ns/day to compare.");
  refuse({"-imdwait"}, "it would wait for a viewer. Tune without it.");
  const auto dump = subject.input.value_or("");
  const auto integrator = setting_in(dump, "integrator");
  if (is_among(integrator, {"steep", "cg", "l-bfgs", "nm", "tpi", "tpic"}))
    fail("the run input has integrator = {}, which has no ns/day. Tune the dynamics that follow.",
         integrator);
}

class MdrunRehearsal : public Rehearsal {
 public:
  explicit MdrunRehearsal(Benchmark& benchmark) : Rehearsal(benchmark.folder) {
    auto& command = benchmark.subject.command;
    // mdrun takes two dashes as well.
    for (auto& word : command) {
      if (word.starts_with("--")) word.erase(0, 1);
    }
    refuse_special_mdruns(benchmark.subject);
    auto placement = take_flags(command, {"-nt", "-ntmpi", "-ntomp", "-ntomp_pme", "-npme", "-dd", "-gpu_id",
                                          "-gputasks", "-pin", "-pinoffset", "-pinstride", "-nb"});
    note_replaced(benchmark, placement);
    auto rest = command;
    if (const auto own = take_flags(rest, offload_flags); !own.empty()) {
      benchmark.notes.push_back(fmt::format("`{}` is kept on GPUs. Leave it out to have other choices tried.",
                                            printable(shell_join(own))));
    }
    if (has_flag(command, {"-cpi"}))
      benchmark.notes.emplace_back("Trials start from the .tpr file, not from the checkpoint.");
    take_inputs(command);
    note_outputs(command, output_flags);
    refuse_paths(without_files(command));
    benchmark.atoms = gromacs::limits_in(benchmark.subject.input.value_or("")).atoms;
  }

  Variants variants(const Subject& subject, const Seat& seat) const override {
    if (seat.gpus == 0) return {.worth_trying = on_cpus(subject, seat)};
    if (const auto plan = plan_launch(subject, seat); plan.gpus.value_or(seat.gpus) < seat.gpus) {
      return {.why_none = fmt::format("{} cannot use {}: {}", program_name(subject.command),
                                      seat.gpus == 1 ? "a GPU" : count_of(seat.gpus, "GPU"),
                                      plan.why_fewer.substr(0, plan.why_fewer.find(". ")))};
    }
    return {.worth_trying = on_gpus(subject, seat)};
  }

  // mdrun resets its clocks half way, which leaves out the warming up. A reset while it tunes PME is fatal.
  Staging stage(const Words& command, std::chrono::milliseconds length) const override {
    const auto hours = std::chrono::duration<double, std::ratio<3600>>(length).count();
    return {.command = joined(joined(without_files(command), inputs_),
                              {"-g", mdrun_trial_log, "-nsteps", "-1", "-maxh", fmt::format("{:.7f}", hours),
                               "-resethway", "-notunepme", "-noconfout"})};
  }

 private:
  static inline const Flags offload_flags{"-pme", "-pmefft", "-bonded", "-update"};
  static inline const Flags output_flags{"-deffnm", "-o",     "-x",   "-cpo",  "-c",   "-e",  "-g",
                                         "-dhdl",   "-field", "-tpi", "-tpid", "-eo",  "-px", "-pf",
                                         "-ro",     "-ra",    "-rs",  "-rt",   "-mtx", "-if", "-swap"};

  // And without what says how long to run.
  static Words without_files(Words command) {
    take_flags(command, {"-s", "-table", "-tablep", "-tableb", "-ei", "-awh", "-mp", "-mn", "-cpi"});
    take_flags(command, output_flags);
    take_flags(command, {"-nsteps", "-maxh", "-resetstep", "-resethway", "-noresethway", "-tunepme",
                         "-notunepme", "-confout", "-noconfout", "-append", "-noappend", "-cpt", "-cpnum",
                         "-v", "-imdport", "-imdterm", "-imdpull"});
    return command;
  }

  void take_inputs(const Words& command) {
    struct Kind {
      const char* flag;
      const char* otherwise;
      const char* extension;
    };
    for (const auto& [flag, otherwise, extension] :
         {Kind{"-s", "topol", ".tpr"}, Kind{"-table", "table", ".xvg"}, Kind{"-tablep", "tablep", ".xvg"},
          Kind{"-tableb", "table", ".xvg"}, Kind{"-ei", "sam", ".edi"}, Kind{"-awh", "awhinit", ".xvg"}}) {
      if (!inputs_.empty() && !has_flag(command, {flag})) continue;
      auto names = flag_values(command, {flag});
      if (names.empty()) names = {flag_value(command, {"-deffnm"}).value_or(otherwise)};
      inputs_.emplace_back(flag);
      for (const auto& name : names)
        inputs_.push_back(files_.input(name.ends_with(extension) ? name : name + extension));
    }
  }

  static std::vector<Variant> on_cpus(const Subject& subject, const Seat& seat) {
    auto command = subject.command;
    take_flags(command, offload_flags);
    if (subject.build.gpu != false) command = joined(command, {"-nb", "cpu"});
    if (seat.cores < 4) return {{.command = command}};
    return {{.command = command},
            {.label = "one rank", .command = command, .ranks = 1},
            {.label = "a rank for each core", .command = command, .ranks = seat.cores}};
  }

  static std::vector<Variant> on_gpus(const Subject& subject, const Seat& seat) {
    std::vector<Variant> all{{.command = subject.command}};
    const auto year = to_count(subject.build.version.substr(0, 4)).value_or(0);
    const auto offer = [&](bool sensible, const char* label, const Words& flags) {
      const auto is_given = [&](const std::string& flag) {
        return flag.starts_with('-') && has_flag(subject.command, {flag});
      };
      if (sensible && std::ranges::none_of(flags, is_given))
        all.push_back({.label = label, .command = joined(subject.command, flags)});
    };
    // The update moved to the GPU by default in 2023.
    const bool update_is_opt_in = year >= 2020 && year < 2023;
    offer(update_is_opt_in, "update on GPU", {"-update", "gpu"});
    offer(update_is_opt_in, "update and bonded on GPU", {"-update", "gpu", "-bonded", "gpu"});
    offer(year >= 2019, "bonded on GPU", {"-bonded", "gpu"});
    offer(year >= 2023, "update on CPU", {"-update", "cpu"});
    offer(year >= 2023, "bonded on CPU", {"-bonded", "cpu"});
    offer(year >= 2018 && seat.cores >= 4 * seat.gpus &&
              gromacs::limits_in(subject.input.value_or("")).pme_suits_gpu,
          "PME on CPU", {"-pme", "cpu"});
    if (seat.gpus > 1 && seat.cores >= 4 * seat.gpus)
      all.push_back({.label = "two ranks for each GPU", .command = subject.command, .ranks = 2 * seat.gpus});
    return all;
  }

  Words inputs_;  // Flags, with the copies' names.
};

Reading read_mdrun_trial(const Path& folder) {
  const auto log = last_run_in(read_trial_file(folder / mdrun_trial_log));
  auto result = facts_of({log, last_run_in(read_trial_file(folder / trial_screen))});
  result.speed = log.ns_per_day;
  return {.result = result};
}

}  // namespace

const TrialMethod gromacs_trial{
    .engine = "gromacs",
    .study = [](Benchmark& benchmark) -> std::shared_ptr<const Rehearsal> {
      return std::make_shared<MdrunRehearsal>(benchmark);
    },
    .read = read_mdrun_trial,
    .stops_itself = true,
};

}  // namespace gpuq::md
