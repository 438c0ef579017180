#include "backend/slurm/slurm_backend.h"

#include <algorithm>
#include <thread>

#include "backend/preflight.h"
#include "backend/slurm/control.h"
#include "backend/slurm/job_finder.h"
#include "backend/slurm/sbatch.h"
#include "backend/slurm/sbatch_options.h"
#include "backend/slurm/sinfo.h"
#include "config/slurm_programs.h"
#include "job/history.h"
#include "syntax/terminal.h"

namespace gpuq::cluster {
namespace {

// Slurm cannot be asked to tell of a job's end. A short job is noticed soon, and a long one costs the
// controller little.
Milliseconds pause_after(Milliseconds waited) {
  return std::clamp<Milliseconds>(waited / 8, Milliseconds(100), Seconds(15));
}

// What the job's sampler knows of the cards that it holds on its first node.
void describe_cards(const JobFolder& folder, const JobRecord& job, NodeUse& node) {
  const auto run = folder.run(job.array ? job.array->tasks.front() : 0);
  if (!run || run->job.token != job.token) return;
  std::vector<GpuStatus> status(run->cards.size());
  try {
    status = card_status(folder, *run);
  } catch (const Error&) {
    status.assign(run->cards.size(), {});  // `gpuq report` says what is wrong with the file.
  }
  for (std::size_t at = 0; at < run->cards.size(); ++at) {
    const auto index = static_cast<std::size_t>(job.allocation->gpus.at(at));
    auto card = run->cards[at];
    if (run->simulated) card.model += " (simulated)";
    if (index < node.gpus.size()) node.gpus[index].seen = {std::move(card), status[at], run->simulated};
  }
}

class SlurmBackend : public Backend {
 public:
  explicit SlurmBackend(const Instance& instance)
      : settings_(read_settings(instance.settings_file)),
        slurm_(settings_.slurm.timeout),
        own_(shared_folder(instance, settings_.slurm)),
        finder_(slurm_, own_, settings_.slurm) {}

  Receipt submit(Submission submission) override {
    preflight(submission);
    submission.spec.dependencies = still_to_be_met(submission.spec.dependencies, *this);
    return submit_to(slurm_, own_, settings_, std::move(submission));
  }

  std::vector<JobRecord> jobs(const JobQuery& query) override { return finder_.find(query); }

  std::optional<JobHistory> history(JobId record, const std::string& token) override {
    const auto folder = token.empty() ? std::nullopt : finder_.folder_of(record);
    return folder ? folder->history(token) : std::nullopt;
  }

  JobRecord wait(const JobRef& job) override {
    const auto began = std::chrono::steady_clock::now();
    std::vector<JobRecord> parts;
    for (bool is_silent = false;;) {
      // Jobs run on while a controller or its authentication is restarted, so the wait does too.
      try {
        parts = jobs({.jobs = {job}});
        if (std::ranges::all_of(parts, is_finished, &JobRecord::state)) break;
        is_silent = false;
      } catch (const Error& error) {
        if (!std::exchange(is_silent, true))
          tell("gpuq", "notice", fmt::format("still waiting for job {}. {}", label_of(job), error.what()));
      }
      std::this_thread::sleep_for(
          pause_after(duration_cast<Milliseconds>(std::chrono::steady_clock::now() - began)));
    }
    if (parts.empty()) fail("there is no job {}", label_of(job));
    return *std::ranges::max_element(parts, {},
                                     [](const JobRecord& part) { return exit_status(*part.outcome); });
  }

  std::vector<Unaffected> act(JobAction action, const std::vector<JobRef>& meant) override {
    const auto targets = targets_for(meant);
    auto missed = act_on(slurm_, action, targets);
    for (const auto& job : targets.records) {
      if (action == JobAction::Cancel && !job.started && !job.outcome) own_.note_cancellation(ref_of(job).id);
    }
    return missed;
  }

  std::vector<Unaffected> signal(JobSignal signal, const std::vector<JobRef>& meant) override {
    return signal_to(slurm_, signal, targets_for(meant));
  }

  std::vector<Unaffected> amend(const Amendment& amendment, const std::vector<JobRef>& meant) override {
    auto settled = amendment;
    if (amendment.queue) settled.queue = partitions_for(*amendment.queue, settings_.slurm);
    if (amendment.dependencies) settled.dependencies = still_to_be_met(*amendment.dependencies, *this);
    return amend_in(slurm_, settled, targets_for(meant));
  }

  MachineUse machine() override { return as_one_machine(cluster().value()); }

  std::optional<ClusterUse> cluster() override {
    auto cluster = survey_cluster(slurm_);
    add_named_queues(cluster);
    const auto has_card_in_use = [](const NodeUse& node) {
      return std::ranges::any_of(node.gpus, &NodeGpu::allocated);
    };
    if (std::ranges::none_of(cluster.nodes, has_card_in_use)) return cluster;
    for (const auto& job : jobs({.without_waiting = true})) {
      const auto node = std::ranges::find(cluster.nodes, job.host, &NodeUse::name);
      if (job.state != JobState::Running || node == cluster.nodes.end()) continue;
      for (const int index : job.allocation->gpus) {
        if (index >= std::ssize(node->gpus)) continue;
        node->gpus[index].allocated = true;
        node->gpus[index].job = job.id;
        if (job.allocation->card_parts > 0) node->gpus[index].sharers[job.id] = job.allocation->card_parts;
      }
      if (!job.token.empty()) describe_cards(finder_.folder_of(job.id).value(), job, *node);
    }
    return cluster;
  }

  Machine machine_of(const JobRecord& job) override {
    const auto folder = job.token.empty() ? std::nullopt : finder_.folder_of(job.id);
    return (folder ? folder->machine(job.token) : std::nullopt).value_or(Machine{.cores = {{}}});
  }

 private:
  Targets targets_for(const std::vector<JobRef>& meant) {
    return {meant, meant.empty() ? std::vector<JobRecord>{} : jobs({.jobs = meant, .overview = true})};
  }

  // The settings' own names for partitions are queues too.
  void add_named_queues(ClusterUse& cluster) const {
    for (const auto& [name, partition] : settings_.slurm.queues) {
      const auto name_of_queue = [](const ClusterQueue& queue) { return queue.rules.name; };
      const auto found = std::ranges::find(cluster.queues, partition, name_of_queue);
      if (found == cluster.queues.end() || std::ranges::count(cluster.queues, name, name_of_queue) > 0)
        continue;
      auto queue = *found;
      queue.rules.name = name;
      queue.rules.is_default = false;
      cluster.queues.push_back(std::move(queue));
      for (auto& node : cluster.nodes) {
        if (std::ranges::count(node.queues, partition) > 0) node.queues.push_back(name);
      }
    }
  }

  const Settings settings_;
  const Commands slurm_;
  const OwnJobs own_;
  JobFinder finder_;
};

}  // namespace

std::unique_ptr<Backend> slurm_backend(const Instance& instance) {
  return std::make_unique<SlurmBackend>(instance);
}

// Not by host, as a local queue's state is, but by cluster: one home folder may serve several.
Path shared_folder(const Instance& instance, const SlurmSettings& settings) {
  if (settings.folder.empty() && instance.is_shared)
    fail("this machine has a shared gpuq queue; to use Slurm beside it, set GPUQ_HOME to a folder of yours");
  const auto usual = (instance.is_private ? instance.state : instance.state.parent_path()) / "clusters";
  return (settings.folder.empty() ? usual : settings.folder) / slurm_cluster_name().value_or("slurm");
}

}  // namespace gpuq::cluster
