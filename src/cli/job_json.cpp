#include "cli/job_json.h"

#include "backend/ownership.h"
#include "cli/job_text.h"
#include "cli/json_output.h"
#include "cli/segment_output.h"
#include "job/segments.h"
#include "syntax/card_share.h"

namespace gpuq::cli {
namespace {

Json request_json(const JobSpec& spec) {
  const auto& request = spec.request;
  return {{"gpus", request.gpus},
          {"gpu_share", share_as_ratio(request.card_parts)},
          {"gpu_type", text_or_null(request.gpu_type)},
          {"gpu_memory_bytes", request.gpu_memory},
          {"links", name_of(request.links)},
          {"cpus", request.cpus},
          {"memory_bytes", request.memory},
          {"mps", spec.mps},
          {"nice", spec.nice},
          {"time_limit_seconds", spec.time_limit}};
}

Json rank_json(const std::optional<Rank>& rank) {
  if (!rank) return {};
  return {{"points", rank->points()},
          {"age", rank->age},
          {"use", 0 - rank->use},
          {"queue", rank->queue},
          {"nice", -rank->nice}};
}

Json reason_json(const std::optional<WaitReason>& reason) {
  if (!reason) return {};
  return {{"kind", name_of(reason->kind)},
          {"summary", reason->summary},
          {"explanation", reason->explanation},
          {"blockers", reason->blockers},
          {"expected_start", timestamp_or_null(reason->expected_start)},
          {"rank", rank_json(reason->rank)}};
}

std::vector<int> idle_gpus(const JobRecord& job) {
  std::vector<int> idle;
  if (idle_text(job).empty()) return idle;
  for (std::size_t at = 0; const auto& card : job.summary->cards) {
    if (card.idle_since) idle.push_back(job.allocation->gpus.at(at));
    ++at;
  }
  return idle;
}

Json job_json(const JobRecord& job) {
  const auto& spec = job.spec;
  const auto given = job.allocation.value_or(Allocation{});
  const auto outcome = job.outcome.value_or(Outcome{});
  const auto now = current_time();
  const auto summary = report::overall_summary(job, now).value_or(JobSummary{});
  const auto unless_withheld = [&](const std::string& text) { return job.withheld ? Json() : Json(text); };
  return {{"id", job.id},
          {"label", label_of(job)},
          {"array",
           job.array ? Json{{"id", job.array->id}, {"tasks", format_indices(job.array->tasks)}} : Json()},
          {"name", spec.name},
          {"user", job.user},
          {"dialect", spec.dialect},
          {"queue", text_or_null(spec.queue)},
          {"command", unless_withheld(spec.command)},
          {"folder", unless_withheld(spec.folder)},
          {"output", unless_withheld(output_path(spec.output, job))},
          {"errors", unless_withheld(output_path(spec.errors.value_or(spec.output), job))},
          {"request", request_json(spec)},
          {"state", name_of(job.state)},
          {"suspended", is_suspended(job)},
          {"reason", reason_json(job.wait_reason)},
          {"hosts", hosts_of(job)},
          {"gpus", given.gpus},
          {"gpu_uuids", given.gpu_uuids},
          {"gpu_share", share_as_ratio(given.card_parts)},
          {"link", text_or_null(given.link)},
          {"cpus", given.cpus},
          {"allowed_cpus", given.allowed_cpus},
          {"memory_bytes", job.allocation ? Json(given.memory) : Json()},
          {"scratch", job.scratch},
          {"submitted", timestamp_or_null(job.submitted)},
          {"started", timestamp_or_null(job.started)},
          {"ended", job.outcome ? timestamp_or_null(outcome.ended) : Json()},
          {"wait_seconds", seconds_or_null(time_waited(job))},
          {"run_seconds", seconds_or_null(time_run(job))},
          {"requeues", times_requeued(job)},
          {"segments", report::has_segments(job) ? segment_totals_json(report::whole_run(job, now)) : Json()},
          {"exit_code", outcome.exit_code},
          {"signal", outcome.signal},
          {"cause", text_or_null(outcome.cause)},
          {"cpu_seconds", seconds_or_null(outcome.cpu_time ? outcome.cpu_time : summary.cpu_time)},
          {"peak_memory_bytes", outcome.peak_memory},
          {"sampled", job.summary ? timestamp_or_null(summary.sampled) : Json()},
          {"gpu_utilisation_percent", mean_utilisation(summary)},
          {"gpu_energy_joules", total_energy(summary)},
          {"idle_gpus", idle_gpus(job)},
          {"engine", text_or_null(summary.engine)},
          {"ns_per_day", summary.ns_per_day},
          {"progress", summary.progress},
          {"expected_finish", timestamp_or_null(summary.expected_finish)},
          {"notices", job.notices}};
}

}  // namespace

void print_job_json(const JobRecord& job) {
  print_json(job_json(job));
}

void print_jobs_json(const std::vector<JobRecord>& jobs) {
  auto list = Json::array();
  for (const auto& job : jobs) list.push_back(job_json(job));
  print_json(list);
}

}  // namespace gpuq::cli
