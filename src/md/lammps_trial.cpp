#include <algorithm>

#include "md/lammps_script.h"
#include "md/log_line.h"
#include "md/phrases.h"
#include "md/rehearsal.h"
#include "os/error.h"

namespace gpuq::md {
namespace {

// A job has no standard input, so the command gets -in for it.
std::string name_lammps_input(Benchmark& benchmark) {
  auto& command = benchmark.subject.command;
  std::ranges::replace(command, std::string("<"), std::string("-in"));
  if (auto file = flag_value(command, {"-in", "-i"})) return *file;
  std::error_code none;
  const auto file = std::filesystem::read_symlink("/proc/self/fd/0", none);
  if (!is_regular_file(file, none)) fail("name LAMMPS's input file with -in");
  benchmark.implied = {"-in", file.lexically_proximate(benchmark.folder)};
  command = joined(command, benchmark.implied);
  return command.back();
}

std::map<std::string, Words> variables_of_command(Words command) {
  std::map<std::string, Words> variables;
  const auto words = take_flags(command, {"-var", "-v"});
  const auto is_flag = [](const std::string& word) { return word == "-var" || word == "-v"; };
  for (auto flag = words.begin(); words.end() - flag > 2;) {
    const auto next = std::find_if(flag + 2, words.end(), is_flag);
    variables.emplace(flag[1], Words(flag + 2, next));
    flag = next;
  }
  return variables;
}

class LammpsRehearsal : public Rehearsal {
 public:
  explicit LammpsRehearsal(Benchmark& benchmark)
      : Rehearsal(benchmark.folder), script_(read_script(benchmark, files_)) {
    auto& command = benchmark.subject.command;
    // A package's options may be what makes it accept the input, so each is kept for its own variants.
    for (const auto& word : take_flags(command, {"-pk", "-package"})) {
      if (word == "-pk" || word == "-package") packages_.emplace_back();
      packages_.back().push_back(word);
    }
    auto accelerators = take_flags(command, {"-k", "-kokkos"});
    suffix_ = take_flags(command, {"-sf", "-suffix"});
    if (std::ranges::count(suffix_, "gpu") + std::ranges::count(suffix_, "kk") > 0)
      accelerators = joined(accelerators, std::exchange(suffix_, {}));
    note_replaced(benchmark, accelerators);
    benchmark.notes = joined(benchmark.notes, script_.notes());
    note_outputs(command, {"-log", "-l", "-screen", "-sc"});
    auto rest = without_files(command);
    take_flags(rest, {"-var", "-v"});
    refuse_paths(rest);
  }

  Variants variants(const Subject& subject, const Seat& seat) const override {
    const bool mpi = subject.build.mpi == true;
    const bool names_gpu = script_.says("/gpu ") || script_.says("suffix gpu ");
    const bool names_kokkos = script_.says("/kk ") || script_.says("suffix kk ");
    if (seat.gpus == 0) return on_cpus(subject, seat);
    if (seat.gpus > 1 && !mpi)
      return {.why_none = fmt::format("{} has no MPI, so it drives one GPU", program_name(subject.command))};

    Variants all;
    const auto offer = [&](std::string label, const Words& flags, int ranks) {
      all.worth_trying.push_back(
          {.label = std::move(label), .command = joined(subject.command, flags), .ranks = ranks});
    };
    if (subject.build.features.contains("GPU") && (names_gpu || !names_kokkos)) {
      auto package = package_flags("gpu");
      if (package.size() > 2) package[2] = std::to_string(seat.gpus);
      const auto flags = joined({"-sf", "gpu"}, package);
      // What stays on the CPU gains from more ranks.
      const int most = mpi ? whole_multiple(seat.cores, seat.gpus) : 1;
      offer("GPU package", flags, most);
      if (most > seat.gpus) offer("GPU package, a rank for each GPU", flags, seat.gpus);
    }
    if (subject.build.features.contains("KOKKOS") && (names_kokkos || !names_gpu)) {
      if (all.worth_trying.empty()) all.useful_cores = seat.gpus;
      const auto package = package_flags("kokkos");
      offer("KOKKOS", joined({"-sf", "kk"}, package), seat.gpus);
      if (package.empty() && !script_.says("package kokkos "))
        offer("KOKKOS, half lists", {"-sf", "kk", "-pk", "kokkos", "newton", "on", "neigh", "half"},
              seat.gpus);
    }
    if (all.worth_trying.empty())
      all.why_none =
          fmt::format("{} is built without a GPU package for this input", program_name(subject.command));
    return all;
  }

  Staging stage(const Words& command, std::chrono::milliseconds length) const override {
    return {.command = joined(without_files(command), {"-in", lammps::first_trial_script, "-log", "none"}),
            .files = script_.texts(length)};
  }

 private:
  static lammps::TrialScript read_script(Benchmark& benchmark, TrialFiles& files) {
    const auto& command = benchmark.subject.command;
    if (has_flag(command, {"-p", "-partition"}))
      fail("cannot tune LAMMPS with -partition: that is several runs. Tune one of them.");
    if (has_flag(command,
                 {"-mdi", "-skiprun", "-sr", "-restart2data", "-r2data", "-restart2dump", "-r2dump"}))
      fail("this LAMMPS command makes no run of its own, so there is nothing to time");
    const auto file = name_lammps_input(benchmark);
    const auto variables = variables_of_command(command);
    for (const auto& [name, values] : variables) files.add_to_fingerprint(shell_join(joined({name}, values)));
    return {file, variables, files};
  }

  static Words without_files(Words command) {
    take_flags(command, {"-in", "-i", "-log", "-l", "-screen", "-sc", "-echo", "-e", "-cite", "-c"});
    return command;
  }

  Words package_flags(std::string_view package) const {
    const auto found = std::ranges::find_if(
        packages_, [&](const Words& flags) { return flags.size() > 1 && flags[1] == package; });
    return found == packages_.end() ? Words{} : *found;
  }

  Variants on_cpus(const Subject& subject, const Seat& seat) const {
    const auto command =
        joined(joined(subject.command, suffix_), joined(package_flags("omp"), package_flags("intel")));
    if (subject.build.mpi == true) return {.worth_trying = {{.command = command, .ranks = seat.cores}}};
    return {.worth_trying = {{.command = command}},
            .useful_cores = suffix_.empty() ? std::optional(1) : std::nullopt};
  }

  lammps::TrialScript script_;
  std::vector<Words> packages_;  // Each with its flag.
  Words suffix_;                 // The user's, if it is for CPUs.
};

// "Performance: 85.959 ns/day, 0.279 hours/ns, 994.895 timesteps/s" is of the last run's loop alone.
Reading read_lammps_trial(const Path& folder) {
  const auto screen = read_trial_file(folder / trial_screen);
  const auto log = last_run_in(screen);
  auto result = facts_of({log});
  const auto last = screen.rfind("\nPerformance:");
  if (last == std::string::npos || screen.find("\nLoop time of", last) != std::string::npos)
    return {.result = result};
  const auto figures = rest_of_line(std::string_view(screen).substr(last), "Performance:");
  result.unit = excerpt(up_to(word_at(figures, 1), ","));
  result.speed = real_in(figures);
  // It has three decimals, too few to compare slow runs by.
  if (const auto hours = real_in(word_at(figures, 2)); result.unit == "ns/day" && hours > 24.0)
    result.speed = 24 / *hours;
  return {.result = result};
}

}  // namespace

const TrialMethod lammps_trial{
    .engine = "lammps",
    .study = [](Benchmark& benchmark) -> std::shared_ptr<const Rehearsal> {
      return std::make_shared<LammpsRehearsal>(benchmark);
    },
    .read = read_lammps_trial,
    .stops_itself = true,
};

}  // namespace gpuq::md
