#include "cli/top/scene.h"

#include <utility>

#include "cli/cluster_jobs.h"
#include "job/history.h"
#include "os/environment.h"

namespace gpuq::cli {
namespace {

void recall_loads(Scene& scene, Backend& backend, const JobRecord& job) {
  const auto& uuids = job.allocation->gpu_uuids;
  std::optional<JobHistory> history;
  try {
    if (!uuids.empty() && job.allocation->card_parts == 0) history = backend.history(job.id, job.token);
  } catch (const Error&) {
    return;  // Its trails start empty. `gpuq report` says what is wrong with the file.
  }
  if (!history) return;
  Time began = history->started;
  for (const auto& sample : history->samples) {
    const report::Period period{std::exchange(began, sample.ended), sample.ended};
    // A mean over hours would pass for the last minutes' load.
    if (period.length() > LoadTrail::span) continue;
    for (std::size_t at = 0; at < std::min(uuids.size(), sample.cards.size()); ++at)
      scene.loads[uuids[at]].add(period, sample.cards[at].utilisation);
  }
}

}  // namespace

void refresh(Scene& scene, Backend& backend, Milliseconds interval) {
  scene.use = backend.machine();
  scene.jobs = backend.jobs({});
  const auto before = std::exchange(scene.now, current_time());
  if (before == Time{}) {
    scene.host = os::host_name();
    for (const auto& job : scene.jobs) {
      if (job.state == JobState::Running) recall_loads(scene, backend, with_cards_by_place(job));
    }
  }
  // A reading does not stand for the time for which this program was stopped.
  const auto age = std::clamp<Milliseconds>(scene.now - before, Milliseconds(1), 2 * interval);
  const report::Period period{scene.now - (before == Time{} ? Seconds(1) : age), scene.now};
  const auto& snapshot = scene.use.snapshot;
  for (const auto& gpu : snapshot.machine.gpus)
    scene.loads[gpu.uuid].add(period, snapshot.status.at(gpu.index).utilisation);
}

}  // namespace gpuq::cli
