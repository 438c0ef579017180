#include "tune/preparation.h"

#include <fmt/format.h>

#include <algorithm>

#include "backend/choice.h"
#include "launch/launch.h"
#include "syntax/amounts.h"
#include "tune/benchmark_job.h"
#include "tune/candidates.h"
#include "tune/search.h"

namespace gpuq::tune {
namespace {

void keep_to_wishes(const Wishes& wishes, Hardware& hardware) {
  hardware.gpus = std::min(hardware.gpus, wishes.most_gpus.value_or(hardware.gpus));
  if (!wishes.most_cpus) return;
  hardware.threads_per_core = std::min(hardware.threads_per_core, *wishes.most_cpus);
  hardware.cores = hardware.cores_without_gpus =
      std::min(hardware.cores, *wishes.most_cpus / hardware.threads_per_core);
}

// Each goes into a line of a script.
void refuse_control_characters(const Words& command, const Venue& venue) {
  auto words = venue.slurm_options;
  words.insert(words.end(), command.begin(), command.end());
  words.insert(words.end(), {venue.queue, venue.gpu_type});
  for (const auto& word : words) {
    if (word.find_first_of("\n\r") != std::string::npos)
      fail("'{}' holds a line break, so it cannot go into a job script", printable(word));
  }
}

}  // namespace

md::Benchmark study_command(const Words& command) {
  const bool has_launcher =
      command.size() > 2 && Path(command[0]).filename() == "gpuq" && command[1] == "launch";
  if (has_launcher && command[2].starts_with('-'))
    fail("gpuq tune chooses the options of `gpuq launch` itself. Give only the program's command.");
  return md::study(launch::examine({command.begin() + (has_launcher ? 2 : 0), command.end()}, {}),
                   std::filesystem::current_path());
}

Words whole_command(Words command, const md::Benchmark& benchmark) {
  command.insert(command.end(), benchmark.implied.begin(), benchmark.implied.end());
  return command;
}

std::string program_of(const md::Benchmark& benchmark) {
  const auto& subject = benchmark.subject;
  return std::string(trim(fmt::format("{} {}", subject.engine->title, subject.build.version)));
}

Preparation prepare_tuning(Backend& backend, const Words& command, const md::Benchmark& benchmark,
                           const Wishes& wishes) {
  refuse_control_characters(command, wishes.venue);
  auto hardware = survey_hardware(backend, wishes.venue);
  Tuning tuning{.began = current_time(),
                .budget = wishes.budget,
                .command = whole_command(command, benchmark),
                .folder = benchmark.folder,
                .inputs = {benchmark.inputs.begin(), benchmark.inputs.end()},
                .outputs = {benchmark.outputs.begin(), benchmark.outputs.end()},
                .fingerprint = benchmark.fingerprint,
                .engine = std::string(benchmark.subject.engine->name),
                .program = program_of(benchmark),
                .atoms = benchmark.atoms,
                .venue = wishes.venue,
                .machine = hardware.description,
                .on_cluster = uses_slurm()};
  tuning.venue.gpu_type = hardware.gpu_type;

  keep_to_wishes(wishes, hardware);
  const auto longest =
      time_limit_for(wishes.length.value_or(length_for(wishes.budget, 0)), hardware.time_limit);
  fit_to_limits(hardware, [&](const Layout& layout) { submit_dry(backend, layout, tuning.venue, longest); });
  tuning.notes = hardware.notes;
  propose_candidates(
      hardware, [&](const md::Seat& seat) { return md::variants_for(benchmark, seat); }, tuning);
  if (tuning.candidates.empty())
    fail("there is nothing to try on {}. {}", tuning.machine, fmt::join(tuning.notes, " "));
  for (const auto& note : benchmark.notes) tuning.note(note);

  tuning.length = wishes.length.value_or(
      std::min(length_for(wishes.budget, tuning.candidates.size()), std::max(longest / 2, Seconds(1))));
  if (tuning.length >= longest)
    fail("a benchmark of {} does not fit the queue's time limit of {}. Give a shorter --length.",
         format_duration(tuning.length), format_duration(longest));
  if (tuning.length >= tuning.budget)
    fail("a budget of {} is too short for one benchmark of {}. Give a longer --budget.",
         format_duration(tuning.budget), format_duration(tuning.length));
  const auto time_limit = time_limit_for(tuning.length, hardware.time_limit);
  return {std::move(tuning), time_limit};
}

}  // namespace gpuq::tune
