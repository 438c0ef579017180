#pragma once

#include <fmt/core.h>

#include "launch/launch.h"
#include "md/trial.h"
#include "support/expect.h"
#include "support/lab.h"

namespace gpuq::test {

// A user's project, from whose folder `run` commands are given, and a place for trials.
class Bench : public Lab {
 public:
  // Without Landlock, so that the tests show what the rewriting of inputs does by itself.
  Bench() {
    environment["GPUQ_TRIAL_LANDLOCK"] = "0";
    environment["OMPI_ALLOW_RUN_AS_ROOT"] = environment["OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"] = "1";
    std::filesystem::create_directory(folder / "run");
  }

  bool has(const std::string& program) const { return shell("command -v " + program).status == 0; }

  static std::string stand_in(const std::string& name) { return source_path("tests/trial/stand_ins") / name; }

  void copy_inputs(const std::string& engine) const {
    std::filesystem::copy(source_path("tests/trial/inputs") / engine, folder / "run");
  }

  md::Benchmark study(const Words& command) const {
    const auto before = std::filesystem::current_path();
    std::filesystem::current_path(folder / "run");
    auto subject = launch::examine(command, {});
    std::filesystem::current_path(before);
    return md::study(subject, folder / "run");
  }

  // For a program that is not to be asked, or not installed.
  md::Benchmark study_as(const md::Build& build, const Words& command, const std::string& input = "") const {
    return md::study(
        {.engine = md::engine_of(command, "."), .command = command, .build = build, .input = input},
        folder / "run");
  }

  // The shell command that runs it.
  std::string prepare(const md::Benchmark& benchmark, const md::Variant& variant, int milliseconds = 300) {
    trial = trials_ / std::to_string(++count_);
    std::filesystem::create_directory(trial);
    return "gpuq " + shell_join(md::prepare_trial(benchmark, variant, trial, Milliseconds(milliseconds)));
  }

  // As a job on that seat. It checks that the project is as it was.
  md::TrialResult attempt(const md::Benchmark& benchmark, const md::Seat& seat = {},
                          std::size_t variant = 0) {
    const auto before = state();
    const auto command = prepare(benchmark, md::variants_for(benchmark, seat).worth_trying.at(variant));
    const auto run = shell(fmt::format("cd {} && gpuq srun -n1 -c{} --gres=gpu:{} {}",
                                       shell_quote(trials_.path().native()), seat.cpus, seat.gpus, command));
    auto result = md::read_trial(trial);
    EXPECT_EQ(run.status == 0, result.speed.has_value()) << run.err;
    EXPECT_EQ(state(), before);
    return result;
  }

  // Every name in the project, with its time and its contents.
  std::string state() const {
    return shell("find . -printf '%p %T@ %l\\n' -type f -exec cksum {} \\; | sort").out;
  }

  Path trial;  // The latest.

 private:
  TempFolder trials_;
  int count_ = 0;
};

// "LABEL: ARGUMENTS" for each.
inline Words variants_text(const md::Benchmark& benchmark, const md::Seat& seat) {
  Words lines;
  for (const auto& variant : md::variants_for(benchmark, seat).worth_trying)
    lines.push_back(fmt::format("{}: {}", variant.label, shell_join(variant.launch_arguments())));
  return lines;
}

}  // namespace gpuq::test
