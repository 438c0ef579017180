#include <fmt/format.h>

#include "backend/ownership.h"
#include "cli/commands.h"
#include "cli/job_json.h"
#include "cli/job_operands.h"
#include "cli/job_text.h"
#include "cli/segment_output.h"
#include "report/figures.h"
#include "report/segment_wording.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/host_list.h"
#include "syntax/table.h"

namespace gpuq::cli {
namespace {

std::string request_text(const JobSpec& spec) {
  const auto& request = spec.request;
  Words parts{request.gpus > 0 ? gpus_asked_text(request) : "no GPU"};
  if (!request.gpu_type.empty()) parts[0] += " of type " + request.gpu_type;
  if (request.gpu_memory) parts[0] += " with at least " + format_size(*request.gpu_memory);
  if (request.gpus > 1) parts.push_back(fmt::format("{} links", name_of(request.links)));
  if (spec.mps) parts.emplace_back("MPS");
  if (request.cpus) parts.push_back(count_of(*request.cpus, "CPU"));
  if (request.memory) parts.push_back(format_size(*request.memory) + " of memory");
  parts.push_back(spec.time_limit ? "at most " + format_duration(*spec.time_limit) : "no time limit");
  return fmt::format("{}", fmt::join(parts, ", "));
}

void add_allocation_rows(std::vector<Row>& rows, const Allocation& given) {
  if (!given.gpus.empty()) rows.push_back({"GPUs", cards_text(given)});
  for (const auto& uuid : given.gpu_uuids) {
    if (!uuid.empty()) rows.push_back({"", {uuid, Colour::Dim}});
  }
  auto cpus = format_ranges(given.cpus) + " reserved";
  if (given.allowed_cpus != given.cpus) cpus += "; may use " + format_ranges(given.allowed_cpus);
  if (!given.cpus.empty()) rows.push_back({"CPUs", cpus});
  if (given.memory > 0) rows.push_back({"Memory", format_size(given.memory) + " reserved"});
}

std::string achievement_text(Milliseconds ran, std::optional<double> ns, std::optional<double> speed,
                             std::optional<double> progress) {
  auto text = format_duration(ran);
  if (ns) text += fmt::format(", {} ns", report::format_figure(*ns));
  if (speed) text += fmt::format(" at {} ns/day", report::format_figure(*speed));
  return progress ? fmt::format("{}, {} done", text, report::format_share(*progress)) : text;
}

void add_segment_rows(std::vector<Row>& rows, const report::WholeRun& whole) {
  rows.push_back(
      {"Whole run", achievement_text(whole.ran, whole.simulated_ns, whole.ns_per_day, whole.progress)});
  for (const auto& each : whole.segments) {
    rows.push_back(
        {"Segment " + number_of(each),
         fmt::format("{}: {}", achievement_text(each.ran, each.simulated_ns, each.ns_per_day, each.progress),
                     ending_of(each))});
  }
}

void add_earlier_rows(std::vector<Row>& rows, const JobRecord& job) {
  for (const auto& run : job.earlier_runs) {
    rows.push_back({"Earlier run",
                    fmt::format("{} to {}: {}", format_time(run.started), format_time(run.outcome.ended),
                                run.outcome.cause.empty() ? name_of(run.outcome.state) : run.outcome.cause)});
  }
}

void add_history_rows(std::vector<Row>& rows, const JobRecord& job,
                      const std::optional<report::WholeRun>& whole) {
  rows.push_back({"Submitted", fmt::format("{} by {}", format_time(job.submitted), job.user)});
  whole ? add_segment_rows(rows, *whole) : add_earlier_rows(rows, job);
  if (job.started) {
    rows.push_back({"Started", fmt::format("{}, after {}", format_time(*job.started),
                                           format_duration(time_waited(job)))});
  }
  if (!job.suspensions.empty())
    rows.push_back({"Suspended", format_duration(time_suspended(job, current_time())) + " in all"});
  if (!job.outcome) return;
  const auto& outcome = *job.outcome;
  const auto ran = time_run(job);
  rows.push_back({"Ended", format_time(outcome.ended) + (ran ? ", after " + format_duration(*ran) : "")});
  if (const auto exit = exit_text(outcome); !exit.empty()) rows.push_back({"Exit", exit});
  if (!outcome.cause.empty()) rows.push_back({"Cause", outcome.cause});
  if (outcome.cpu_time && outcome.peak_memory) {
    rows.push_back(
        {"Used", fmt::format("{} of CPU time; {} of memory in its largest process",
                             format_duration(*outcome.cpu_time), format_size(*outcome.peak_memory))});
  }
}

std::vector<Row> job_details(const JobRecord& job, const std::optional<report::WholeRun>& whole) {
  const auto& spec = job.spec;
  std::vector<Row> rows{{"Job", label_of(job)}, {"Name", spec.name}, {"State", state_cell(job)}};
  if (job.wait_reason) rows.push_back({"Why", job.wait_reason->explanation});
  if (job.owner) rows.push_back({"User", job.user});
  if (!job.withheld) rows.push_back({"Command", spec.command});
  if (spec.queue != default_queue_name) rows.push_back({"Queue", spec.queue});
  if (spec.nice != 0) rows.push_back({"Nice", fmt::to_string(spec.nice)});
  if (!job.withheld) rows.push_back({"Folder", spec.folder});
  if (!job.withheld) rows.push_back({"Output", output_path(spec.output, job)});
  if (spec.errors) rows.push_back({"Errors", output_path(*spec.errors, job)});
  for (const auto& folder : job.scratch) rows.push_back({job.outcome ? "Kept scratch" : "Scratch", folder});
  rows.push_back({"Asked for", request_text(spec)});
  if (job.started && is_on_cluster(job)) rows.push_back({"Nodes", compress_hosts(hosts_of(job), false)});
  if (job.allocation) add_allocation_rows(rows, *job.allocation);
  add_history_rows(rows, job, whole);
  if (const auto idle = idle_text(job); !idle.empty()) rows.push_back({{"Warning", Colour::Red}, idle});
  for (const auto& notice : job.notices) rows.push_back({{"Notice", Colour::Yellow}, notice});
  return rows;
}

std::optional<report::WholeRun> whole_run_of(Backend& backend, const JobRecord& job) {
  if (!report::has_segments(job)) return std::nullopt;
  return report::whole_run(job, current_time(),
                           job.withheld ? std::vector<JobHistory>() : segment_histories(backend, job));
}

}  // namespace

int show(const Words& words) {
  constexpr Usage usage{
      .synopsis = "show [OPTION...] JOB",
      .about = "Shows all that is known of a job: what it asked for, what it was given and how it ended.",
      .examples = "gpuq show 12",
  };
  bool json = false;
  const auto id = one_job_ref(usage, parse_arguments(usage, {json_flag(json)}, words));
  const auto backend = open_backend();
  const auto job = find_job(*backend, id);
  if (json) {
    print_job_json(job);
  } else {
    fmt::print("{}", format_table({}, job_details(job, whole_run_of(*backend, job))));
  }
  return 0;
}

}  // namespace gpuq::cli
