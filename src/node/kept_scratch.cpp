#include "node/kept_scratch.h"

#include <algorithm>

#include "supervisor/scratch.h"
#include "syntax/amounts.h"
#include "syntax/terminal.h"

namespace gpuq::node {
namespace {

// Holds an empty file for each such job, named FOLDER.TASK, beside the user's job folders.
Path kept_scratch_list(const Arrival& arrival) {
  return arrival.folder.path().parent_path() / ".scratch" / arrival.orders.job.host;
}

// False while there is more to do.
bool discard_scratch_of(const Path& entry, const Arrival& arrival) {
  const cluster::JobFolder folder(arrival.folder.path().parent_path() / entry.stem());
  const auto task = to_integer(std::string_view(entry.extension().native()).substr(1));
  const auto run = folder.run(static_cast<int>(task.value_or(0)));
  if (!run) return true;
  const auto& job = run->job;
  if (!job.outcome || job.id == arrival.orders.job.id) return false;
  if (job.host != arrival.orders.job.host) return true;
  if (current_time() - job.outcome->ended < arrival.scratch_keep) return false;
  discard_scratch(job);
  // The removal ends with this job, however far it has come.
  return std::ranges::none_of(job.scratch, [](const Path& kept) { return exists(kept); }) ||
         current_time() - job.outcome->ended > 2 * arrival.scratch_keep;
}

}  // namespace

void list_kept_scratch(const Arrival& arrival, const JobRecord& job) {
  if (job.scratch.empty()) return;
  try {
    os::make_private_folder(kept_scratch_list(arrival));
    os::write_file(kept_scratch_list(arrival) /
                       fmt::format("{}.{}", arrival.folder.path().filename().native(), arrival.slurm.task),
                   "");
  } catch (const Error& error) {
    tell("gpuq", "warning", fmt::format("no later job will remove this one's scratch: {}", error.what()));
  }
}

void discard_old_scratch(const Arrival& arrival) {
  if (arrival.scratch_keep <= Seconds(0)) return;
  const auto long_ago = std::filesystem::file_time_type::clock::now() - arrival.scratch_keep;
  std::error_code gone;
  try {
    for (const auto& entry : std::filesystem::directory_iterator(kept_scratch_list(arrival), gone)) {
      if (entry.last_write_time(gone) < long_ago && discard_scratch_of(entry, arrival)) remove(entry, gone);
    }
  } catch (const std::exception& error) {
    tell("gpuq", "warning", fmt::format("cannot remove old scratch folders: {}", error.what()));
  }
}

}  // namespace gpuq::node
