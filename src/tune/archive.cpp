#include "tune/archive.h"

#include <sys/stat.h>

#include <algorithm>

#include "backend/choice.h"
#include "backend/slurm/slurm_backend.h"
#include "config/personal_state.h"
#include "config/settings.h"
#include "os/json.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

// NOLINTBEGIN(misc-use-internal-linkage)
namespace gpuq::md {
GPUQ_JSON_MEMBERS(Variant, label, command, variables, ranks)
}

namespace gpuq::tune {

GPUQ_JSON_MEMBERS(Layout, gpus, cores, threads_per_core, runs)
GPUQ_JSON_MEMBERS(Candidate, layout, variant, stage, parent, hope, speeds, longest, failure, evidence,
                  discounted, postponed)
GPUQ_JSON_MEMBERS(Venue, queue, gpu_type, memory, slurm_options)
GPUQ_JSON_MEMBERS(Tuning, id, began, took, budget, length, ending, command, folder, inputs, outputs,
                  fingerprint, engine, program, atoms, unit, venue, machine, on_cluster, candidates, notes)

// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int result_format = 1;
constexpr auto trials_keep = std::chrono::days(7);

bool is_coherent(const Tuning& tuning) {
  for (std::size_t at = 0; at < tuning.candidates.size(); ++at) {
    const auto& candidate = tuning.candidates[at];
    const auto& [gpus, cores, threads, runs] = candidate.layout;
    if (gpus < 0 || std::min({cores, threads, runs}) < 1 || candidate.parent >= at) return false;
    if (candidate.variant.command.empty()) return false;
    if (std::ranges::any_of(candidate.speeds, [](double speed) { return speed <= 0; })) return false;
  }
  return tuning.ending >= Ending::Unfinished && tuning.ending <= Ending::Interrupted;
}

}  // namespace

Archive Archive::from_environment() {
  const auto instance = Instance::from_environment();
  if (uses_slurm())
    return Archive(cluster::shared_folder(instance, read_settings(instance.settings_file).slurm) / "tunings");
  // A shared queue's folder is root's.
  return Archive((instance.is_shared ? personal_state_folder(instance) : instance.state) / "tunings");
}

void Archive::enter(Tuning& tuning) const {
  os::make_private_folder(root_.parent_path());
  os::make_private_folder(root_);
  const auto taken = ids();
  tuning.id = taken.empty() ? 1 : taken.back() + 1;
  for (; mkdir(folder_of(tuning.id).c_str(), 0700) != 0; ++tuning.id) {
    if (errno != EEXIST) fail_errno("cannot make a folder in {}", root_.native());
  }
  save(tuning);
}

void Archive::save(const Tuning& tuning) const {
  os::replace_file(folder_of(tuning.id) / "result",
                   os::encode({{"format", result_format}, {"tuning", tuning}}) + '\n');
}

Tuning Archive::read(int id) const {
  const auto file = folder_of(id) / "result";
  const auto text = os::try_read_file(file);
  if (!text) fail("there is no tuning {}; `gpuq tune --list` shows those that are kept", id);
  try {
    const auto json = os::decode(*text);
    if (json.at("format") > result_format) fail("a newer gpuq wrote it");
    auto tuning = json.at("tuning").get<Tuning>();
    if (!is_coherent(tuning)) fail("it is damaged");
    return tuning;
  } catch (const std::exception& error) {
    fail("cannot read {}: {}", file.native(), error.what());
  }
}

std::vector<Tuning> Archive::all() const {
  std::vector<Tuning> tunings;
  for (const int id : ids()) {
    try {
      if (std::filesystem::exists(folder_of(id) / "result")) tunings.push_back(read(id));
    } catch (const Error& error) {
      tell("gpuq", "warning", error.what());
    }
  }
  return tunings;
}

void Archive::remove_old_trials() const {
  const auto long_ago = std::filesystem::file_time_type::clock::now() - trials_keep;
  for (const int id : ids()) {
    std::error_code error;
    const auto changed = std::filesystem::last_write_time(trials_of(id), error);
    if (!error && changed < long_ago) std::filesystem::remove_all(trials_of(id), error);
  }
}

std::vector<int> Archive::ids() const {
  std::vector<int> found;
  std::error_code none_yet;
  for (const auto& entry : std::filesystem::directory_iterator(root_, none_yet)) {
    if (const auto id = to_count(entry.path().filename().native())) found.push_back(*id);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace gpuq::tune
