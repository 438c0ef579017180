#include "tune/advice.h"

#include <algorithm>

#include "md/command.h"
#include "tune/archive.h"
#include "tune/hardware.h"
#include "tune/preparation.h"
#include "tune/scripts.h"
#include "tune/wording.h"

namespace gpuq::tune {
namespace {

Tuning latest_tuning_of(const Words& command, const md::Benchmark& benchmark, Goal goal) {
  auto tunings = Archive::from_environment().all();
  std::erase_if(tunings, [&](const Tuning& tuning) {
    return tuning.command != command ||
           (tuning.folder != benchmark.folder && tuning.fingerprint != benchmark.fingerprint);
  });
  if (tunings.empty())
    fail(
        "this command has not been tuned here. "
        "Run `gpuq tune -- {}` first; `gpuq tune --list` shows what has.",
        shell_join(command));
  const int latest = tunings.back().id;
  std::erase_if(tunings, [&](const Tuning& tuning) { return !judge(tuning).answer(goal); });
  if (tunings.empty())
    fail("tuning {0} of this command found no answer; `gpuq tune --show {0}` says why", latest);
  // A tuning that was cut short does not displace a whole one of the same inputs.
  return *std::ranges::max_element(tunings, {}, [&](const Tuning& tuning) {
    const bool ran_its_course = tuning.ending == Ending::Settled || tuning.ending == Ending::OutOfTime;
    return std::tuple(tuning.fingerprint == benchmark.fingerprint, ran_its_course, tuning.id);
  });
}

}  // namespace

Advice advice_for(Backend& backend, const Words& command, Goal goal) {
  const auto benchmark = study_command(command);
  auto tuning = latest_tuning_of(whole_command(command, benchmark), benchmark, goal);
  if (const auto machine = survey_hardware(backend, tuning.venue).description; machine != tuning.machine) {
    fail("tuning {} was made on {}, but the queue now has {}. Tune again: gpuq tune -- {}", tuning.id,
         tuning.machine, machine, shell_join(tuning.command));
  }
  tuning.folder = benchmark.folder;
  tuning.inputs = {benchmark.inputs.begin(), benchmark.inputs.end()};
  tuning.outputs = {benchmark.outputs.begin(), benchmark.outputs.end()};
  const auto answer = judge(tuning).answer(goal).value();
  const auto& candidate = tuning.candidates[answer.candidate];
  if (const auto clash = replica_clash(tuning, candidate)) fail("{}", *clash);
  const auto fact = answer_fact(goal, answer, tuning);

  Advice advice{advised_script(tuning, candidate, Directives::Slurm),
                std::string(md::program_name(candidate.variant.command)),
                {fmt::format("tuning {} gives {} with {}", tuning.id, fact.value, fact.detail)}};
  auto& notices = advice.notices;
  if (tuning.fingerprint != benchmark.fingerprint)
    notices.emplace_back("the inputs have changed since. If the system or its physics has, tune again.");
  if (tuning.program != program_of(benchmark))
    notices.push_back(fmt::format("that was with {}, and this is {}", tuning.program, program_of(benchmark)));
  if (tuning.ending == Ending::Interrupted || tuning.ending == Ending::Unfinished)
    notices.emplace_back("that tuning did not finish, so it may have missed a better option");
  std::ranges::move(replica_cautions(tuning, candidate), std::back_inserter(notices));
  return advice;
}

}  // namespace gpuq::tune
