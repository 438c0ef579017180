#include "tune/scripts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "os/program.h"

namespace gpuq::tune {
namespace {

std::string own_path() {
  return shell_quote(os::program_path().native());
}

// Its bare name, if that would run this very program.
std::string own_name() {
  const auto found = os::find_program("gpuq", os::variable("PATH").value_or(""), {});
  std::error_code not_the_same;
  return found && std::filesystem::equivalent(*found, os::program_path(), not_the_same) ? "gpuq" : own_path();
}

// `gpuq launch` gives a run on CPUs a rank for each task, and a run on GPUs one for each card.
int tasks_of(const Layout& layout) {
  return layout.gpus == 0 && layout.runs == 1 ? layout.cores : 1;
}

Words slurm_directives(const Layout& layout, const Venue& venue) {
  Words lines;
  const auto add = [&](const std::string& option) { lines.push_back("#SBATCH " + option); };
  if (!venue.queue.empty()) add("--partition=" + shell_quote(venue.queue));
  add(fmt::format("--nodes=1 --ntasks={} --cpus-per-task={}", tasks_of(layout),
                  layout.cpus() / tasks_of(layout)));
  const auto type = venue.gpu_type.empty() ? "" : venue.gpu_type + ':';
  if (layout.gpus > 0) add("--gres=" + shell_quote(fmt::format("gpu:{}{}", type, layout.gpus)));
  if (venue.memory) add(fmt::format("--mem={}M", divide_up(*venue.memory, mebibyte)));
  return lines;
}

Words lsf_directives(const Layout& layout, const Venue& venue) {
  Words lines;
  if (!venue.queue.empty()) lines.push_back("#BSUB -q " + shell_quote(venue.queue));
  lines.push_back(fmt::format(R"(#BSUB -n {} -R "span[hosts=1] affinity[thread({})]")", tasks_of(layout),
                              layout.cpus() / tasks_of(layout)));
  if (layout.gpus > 0) lines.push_back(fmt::format("#BSUB -gpu num={}", layout.gpus));
  if (layout.gpus > 0 && !venue.gpu_type.empty())
    lines.push_back("#GPUQ --gpu-type=" + shell_quote(venue.gpu_type));
  if (venue.memory) lines.push_back(fmt::format("#GPUQ --memory={}M", divide_up(*venue.memory, mebibyte)));
  return lines;
}

std::string script_head(const Layout& layout, const Venue& venue, Directives directives) {
  const bool is_slurm = directives == Directives::Slurm;
  auto lines = (is_slurm ? slurm_directives : lsf_directives)(layout, venue);
  for (const auto& option : venue.slurm_options)
    lines.push_back((is_slurm ? "#SBATCH " : "#GPUQ --slurm=") + shell_quote(option));
  if (layout.gpus > 1 && layout.runs >= layout.gpus) lines.emplace_back("#GPUQ --links=any");
  return fmt::format("#!/bin/bash\n{}\n", fmt::join(lines, "\n"));
}

std::string farm_command(const std::string& gpuq, const Layout& layout) {
  std::string lanes;
  if (layout.gpus == 0) lanes = fmt::format(" --cpus {}", layout.cpus() / layout.runs);
  if (layout.gpus > layout.runs) lanes = fmt::format(" --gpus {}", layout.gpus / layout.runs);
  if (layout.gpus > 0 && layout.gpus < layout.runs)
    lanes = fmt::format(" --per-gpu {}", layout.runs / layout.gpus);
  return fmt::format("{} farm{}", gpuq, lanes);
}

std::string launch_line(const md::Variant& variant) {
  std::string line;
  for (const auto& [name, value] : variant.variables) line += fmt::format("{}={} ", name, shell_quote(value));
  return fmt::format("{}{} launch {}", line, own_name(), shell_join(variant.launch_arguments()));
}

bool leads_out(const Path& path) {
  const auto plain = path.lexically_normal();
  return plain.is_absolute() || (!plain.empty() && *plain.begin() == "..");
}

// Beside the user's folder if an input is named by way of "..", which must then mean the same.
std::string replica_stem(const Tuning& tuning) {
  const bool climbs = std::ranges::any_of(
      tuning.inputs, [](const Path& input) { return input.is_relative() && leads_out(input); });
  return climbs ? fmt::format("../{}-replica-", Path(tuning.folder).filename().native()) : "replica-";
}

std::string replica_setup(const Tuning& tuning) {
  std::set<std::string> folders{R"("$run")"};
  for (const auto& output : tuning.outputs) {
    const auto folder = Path(output).parent_path();
    std::error_code no_folder;
    if (!folder.empty() && !leads_out(folder) &&
        std::filesystem::is_directory(tuning.folder / folder, no_folder))
      folders.insert(R"("$run"/)" + shell_quote(folder.native()));
  }
  auto inputs = tuning.inputs;
  std::erase_if(inputs, leads_out);
  auto setup = fmt::format("mkdir -p {}", fmt::join(folders, " "));
  if (!inputs.empty()) setup += fmt::format(R"( && cp --parents -- {} "$run")", shell_join(inputs));
  return setup;
}

}  // namespace

std::string benchmark_script(const Layout& layout, const Venue& venue, const std::vector<Words>& trials) {
  auto script = script_head(layout, venue, Directives::Slurm);
  if (layout.runs == 1) return fmt::format("{}exec {} {}\n", script, own_path(), shell_join(trials.front()));
  script += fmt::format("exec {} - <<'RUNS'\n", farm_command(own_path(), layout));
  for (const auto& trial : trials) script += fmt::format("{} {}\n", own_path(), shell_join(trial));
  return script + "RUNS\n";
}

std::string advised_script(const Tuning& tuning, const Candidate& candidate, Directives directives) {
  const auto& layout = candidate.layout;
  const auto head = script_head(layout, tuning.venue, directives);
  if (layout.runs == 1) return head + launch_line(candidate.variant) + '\n';

  auto variant = candidate.variant;
  auto& program = variant.command.front();
  if (program.find('/') != std::string::npos) program = (Path(tuning.folder) / program).lexically_normal();
  return fmt::format(
      "{}for run in {}{{1..{}}}; do\n"
      "  [ -d \"$run\" ] || {{ {}; }}\n"
      "  printf 'cd %q && %s\\n' \"$run\" {}\n"
      "done | {} --output replica-logs -\n",
      head, shell_quote(replica_stem(tuning)), layout.runs, replica_setup(tuning),
      shell_quote(launch_line(variant)), farm_command(own_name(), layout));
}

std::optional<std::string> replica_clash(const Tuning& tuning, const Candidate& candidate) {
  const auto shared = std::ranges::find_if(tuning.outputs, [](const std::string& output) {
    return leads_out(output) && output != "/dev/null" && !output.starts_with("/dev/std");
  });
  if (candidate.layout.runs == 1 || shared == tuning.outputs.end()) return std::nullopt;
  return fmt::format("All {} runs would write to {}. Give that output a name within the run's folder.",
                     candidate.layout.runs, printable(*shared));
}

Words replica_cautions(const Tuning& tuning, const Candidate& candidate) {
  if (candidate.layout.runs == 1) return {};
  Words cautions{fmt::format(
      "The runs go in {0}1 to {0}{1}. A folder that is missing gets copies of the inputs, and so the same "
      "velocities and seed as the others. For independent samples, prepare the folders first.",
      replica_stem(tuning), candidate.layout.runs)};
  if (const auto clash = replica_clash(tuning, candidate)) cautions.push_back(*clash);
  return cautions;
}

}  // namespace gpuq::tune
