#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "backend/backend.h"
#include "backend/cluster.h"
#include "backend/ownership.h"
#include "cli/commands.h"
#include "cli/exposition.h"
#include "cli/job_text.h"
#include "cli/usage.h"
#include "syntax/card_share.h"

namespace gpuq::cli {
namespace {

using Labels = Exposition::Labels;

template <typename Duration>
std::optional<double> as_seconds(const std::optional<Duration>& duration) {
  return duration ? std::optional(std::chrono::duration<double>(*duration).count()) : std::nullopt;
}

std::optional<double> as_timestamp(std::optional<Time> time) {
  return time ? as_seconds(std::optional(time->time_since_epoch())) : std::nullopt;
}

std::optional<double> as_ratio(std::optional<double> per_cent) {
  return per_cent ? std::optional(*per_cent / 100) : std::nullopt;
}

void expose_card(Exposition& page, const Gpu& gpu, const MachineUse& machine) {
  const auto& use = machine.gpus.at(gpu.index);
  const auto& status = machine.snapshot.status.at(gpu.index);
  const Labels card{{"gpu", card_name(gpu.uuid, gpu.index)}};
  page.add("gpu_info", "Names the card.",
           {card[0],
            {"uuid", gpu.uuid},
            {"model", gpu.model},
            {"simulated", fmt::to_string(machine.snapshot.machine.simulated())}},
           1);
  page.add("gpu_allocated", "Whether a job of this queue holds the card.", card, use.job ? 1 : 0);
  double taken = use.job && use.sharers.empty() ? 1 : 0;
  for (const auto& sharer : use.sharers) taken += share_as_ratio(sharer.card_parts).value_or(0);
  page.add("gpu_allocated_ratio", "How much of the card this queue's jobs hold.", card, taken);
  page.add("gpu_unavailable", "Whether the card is lost, drained, or in use outside the queue.", card,
           use.obstacle.empty() ? 0 : 1);
  page.add("gpu_drained", "Whether the card itself is drained.", card, use.drain ? 1 : 0);
  page.add("gpu_utilisation_ratio", "The share of the last moment in which the card ran a kernel.", card,
           as_ratio(status.utilisation));
  page.add("gpu_memory_bytes", "The card's memory.", card, gpu.memory);
  page.add("gpu_memory_used_bytes", "The card's memory in use.", card, status.memory_used);
  page.add("gpu_temperature_celsius", "The card's temperature.", card, status.temperature);
  page.add("gpu_power_watts", "The power that the card draws.", card, status.power);
  page.add("gpu_energy_joules_total", "The card's energy since the driver was loaded.", card, status.energy);
}

void expose_queue(Exposition& page, const std::vector<JobRecord>& jobs) {
  std::map<std::string, int> counts{{"held", 0}, {"running", 0}, {"suspended", 0}, {"waiting", 0}};
  Milliseconds longest_wait{};
  for (const auto& job : jobs) {
    counts[is_suspended(job) ? "suspended" : std::string(name_of(job.state))] +=
        job.array ? job.array->tasks.size() : 1;
    if (job.state == JobState::Waiting) longest_wait = std::max(longest_wait, time_waited(job));
  }
  for (const auto& [state, count] : counts)
    page.add("jobs", "Unfinished jobs. Each task of an array counts.", {{"state", state}}, count);
  page.add("longest_wait_seconds", "The longest that a job now waiting has waited.", {},
           as_seconds(std::optional(longest_wait)));
}

void expose_cards_of_job(Exposition& page, const JobRecord& job, const JobSummary& summary) {
  for (std::size_t at = 0; const int gpu : job.allocation->gpus) {
    const Labels pair{{"job_id", label_of(job)},
                      {"gpu", is_on_cluster(job) ? card_place(job.host, gpu) : std::to_string(gpu)}};
    page.add("job_gpu_info", "Names a card that the job holds.", pair, 1);
    page.add("job_gpu_share_ratio", "The job's fraction of a card that it shares.", pair,
             share_as_ratio(job.allocation->card_parts));
    if (at == summary.cards.size()) continue;
    const auto& card = summary.cards[at++];
    page.add("job_gpu_utilisation_ratio", "The card's mean utilisation over the job's run.", pair,
             as_ratio(card.utilisation));
    page.add("job_gpu_energy_joules", "The card's energy over the job's run.", pair, card.energy);
    if (card.utilisation || card.idle_since)
      page.add("job_gpu_idle", "Whether the card is flagged as idle.", pair, card.idle_since ? 1 : 0);
  }
}

// Prometheus gives the label `job` a meaning of its own.
void expose_job(Exposition& page, const JobRecord& job) {
  const auto summary = job.summary.value_or(JobSummary{});
  const Labels id{{"job_id", label_of(job)}};
  page.add("job_info", "Names a running job.",
           {id[0],
            {"name", job.spec.name},
            {"user", job.user},
            {"queue", job.spec.queue},
            {"engine", summary.engine}},
           1);
  page.add("job_start_timestamp_seconds", "When the job started.", id, as_timestamp(job.started));
  page.add("job_time_limit_seconds", "The job's time limit.", id, as_seconds(job.spec.time_limit));
  if (job.summary)
    page.add("job_sample_timestamp_seconds", "When the job was last sampled.", id,
             as_timestamp(summary.sampled));
  page.add("job_cpu_seconds_total", "The CPU time of the job's processes.", id, as_seconds(summary.cpu_time));
  page.add("job_memory_bytes", "The resident memory of the job's processes.", id, summary.memory);
  page.add("job_progress_ratio", "The share of its steps that the job's MD run has done.", id,
           summary.progress);
  page.add("job_simulation_speed", "The speed of the job's MD run, in ns/day.", id, summary.ns_per_day);
  page.add("job_expected_finish_timestamp_seconds", "When the job's MD run should end.", id,
           as_timestamp(summary.expected_finish));
  expose_cards_of_job(page, job, summary);
}

}  // namespace

int metrics(const Words& words) {
  constexpr Usage usage{
      .synopsis = "metrics",
      .about =
          "Prints the state of the cards, the queue and each running job, in Prometheus's text format.\n"
          "What is not known is left out.",
      .examples = "gpuq metrics >gpuq.prom.new && mv gpuq.prom.new gpuq.prom",
  };
  if (!parse_arguments(usage, {}, words).empty()) fail_usage(usage, "metrics takes no arguments");
  const auto backend = open_backend();
  const auto use = backend->machine();
  const auto jobs = backend->jobs({});

  Exposition page("gpuq_");
  for (const auto& gpu : use.snapshot.machine.gpus) expose_card(page, gpu, use);
  page.add("machine_drained", "Whether the whole machine is drained.", {}, use.drain ? 1 : 0);
  expose_queue(page, jobs);
  for (const auto& job : jobs) {
    if (job.state == JobState::Running) expose_job(page, job);
  }
  fmt::print("{}", page.text());
  return 0;
}

}  // namespace gpuq::cli
