#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "backend/ownership.h"
#include "dialect/lsf/job_ids.h"
#include "dialect/lsf/query/commands.h"
#include "dialect/lsf/query/job_fields.h"
#include "dialect/lsf/query/long_form.h"
#include "dialect/lsf/query/selection.h"
#include "dialect/lsf/query/values.h"
#include "os/environment.h"

namespace gpuq::lsf::query {
namespace {

// LSF's CLEAN_PERIOD.
constexpr std::chrono::hours recently{1};

constexpr Manual bjobs_manual{
    "[OPTION...] [JOB...]",
    "Lists your unfinished jobs, or those named, as LSF does. A JOB is 7, or \"12[3-5]\" in an array.",
    "bjobs -a -o \"jobid stat gpu_alloc run_time name\""};

struct JobsWanted {
  Selection selection{};
  Shape shape{};
  bool all = false;
  bool long_form = false;
  bool unfolded = false;
  bool usage = false;
  bool arrays = false;
  bool sum = false;

  bool has_reasons() const { return !all && selection.statuses.contains(Status::Held); }
};

void read_jobs_wanted(const Invocation& invocation, JobsWanted& wanted) {
  using enum Status;
  auto& selection = wanted.selection;
  auto& shape = wanted.shape;
  Switches switches{
      flag("a", "also those that finished in the last hour", wanted.all),
      selection.status_flag("d", "those that finished in the last hour", {Done, Exited}),
      selection.status_flag("p", "pending jobs, with the reasons", {Pending, Held}),
      selection.status_flag("r", "running jobs", {Running}),
      selection.status_flag("s", "suspended jobs, with the reasons", {Held, Suspended}),
      flag("l", "each job in full", wanted.long_form),
      flag("UF", "the same, with no line broken", wanted.unfolded),
      flag("W", "add each job's project, usage and times", wanted.usage),
      flag("A", "count the elements of each array", wanted.arrays),
      flag("sum", "count the slots in each state", wanted.sum),
      invocation.noticed("X", "", "host names are never condensed"),
      invocation.noticed("gpu", "", "-l always names a job's cards, as does -o gpu_alloc"),
      refused("x", "gpuq raises no job exceptions"),
  };
  // These would otherwise be read as runs of single letters.
  for (const auto* name : {"aps", "psum", "rusage", "ss"})
    switches.push_back(refused(name, "gpuq has no such listing; -l and -p show what it knows"));
  for (const auto* level : {"p0", "p1", "p2", "p3"})
    switches.push_back(selection.status_flag(level, "", {Pending, Held}));
  std::ranges::move(shape.switches(), std::back_inserter(switches));
  selection.read(invocation, bjobs_manual, std::move(switches));

  wanted.long_form |= wanted.unfolded;
  const int layouts = int{wanted.long_form} + int{wanted.usage} + int{wanted.arrays} + int{wanted.sum} +
                      int{shape.format.has_value()};
  if (layouts > 1) fail("-l, -W, -A, -sum and -o ask for different layouts; give one of them.");
  if (layouts == 0 && !shape.wide) shape.format = os::variable("LSB_BJOBS_FORMAT");
  shape.check(wanted.long_form);
  shape.wide |= wanted.usage;
  selection.overview = layouts == 0 && !shape.format && !wanted.has_reasons();
  if (wanted.all) selection.statuses.clear();
  if (wanted.all || selection.statuses.contains(Done)) selection.finished_since = current_time() - recently;
}

// LSF lists the jobs that run, then those that wait, then those that have finished.
auto place_in_listing(const Element& element) {
  const auto state = element.job->state;
  const auto& reason = element.job->wait_reason;
  const double points = reason && reason->rank ? reason->rank->points() : 0;
  return std::tuple(is_finished(state), state != JobState::Running, -points, element.id(), element.index);
}

std::string usage_columns(const JobRecord& job) {
  const auto hundredths = cpu_time_of(job).value_or(Milliseconds(0)).count() / 10;
  const auto peak = peak_memory_of(job);
  return fmt::format(" {:<10} {:03}:{:02}:{:02}.{:02} {:<6} -      -  {} {}", printable(project_of(job)),
                     hundredths / 360'000, hundredths / 6000 % 60, hundredths / 100 % 60, hundredths % 100,
                     peak ? fmt::to_string(*peak / 1024) : "-",
                     job.started ? numeric_time(*job.started) : "-",
                     job.outcome ? numeric_time(job.outcome->ended) : "-");
}

void print_job_row(const Element& element, const JobsWanted& wanted) {
  const auto& job = *element.job;
  const bool wide = wanted.shape.wide;
  const auto cut = [&](std::string_view text, std::size_t width) { return head_of(text, wide ? 0 : width); };
  auto hosts = job.started ? cut(job.host, 11) : "";
  if (wide) hosts = job.started ? slot_hosts(job) : "   -";
  fmt::print("{:<7} {:<7} {:<5} {:<10} {:<11} {:<11} {:<10} {}\n", format_as(element.id()), cut(job.user, 7),
             status_names.of(status_of(job)), cut(job.spec.queue, 10), cut(submit_host_of(job), 11), hosts,
             tail_of(element.name(), wide ? 0 : 10),
             wanted.usage ? numeric_time(job.submitted) + usage_columns(job) : short_time(job.submitted));
  if (job.started && !wide) {
    for (int shown = 1; const auto& [host, slots] : slots_by_host(job)) {
      for (int slot = std::exchange(shown, 0); slot < slots; ++slot)
        fmt::print("{:45}{}\n", "", cut(host, 11));
    }
  }
  if (wanted.has_reasons()) fmt::print("{}", reason_lines(job));
}

void print_job_table(const std::vector<Element>& elements, const JobsWanted& wanted) {
  if (!wanted.shape.no_header) {
    fmt::print("JOBID   USER    STAT  QUEUE      FROM_HOST   EXEC_HOST   JOB_NAME   SUBMIT_TIME{}\n",
               wanted.usage ? "  PROJ_NAME CPU_USED MEM SWAP PIDS START_TIME FINISH_TIME" : "");
  }
  for (const auto& element : elements) print_job_row(element, wanted);
}

void print_jobs_in_full(const std::vector<Element>& elements, const JobsWanted& wanted) {
  std::string_view rule;
  for (const auto& element : elements) {
    fmt::print("{}{}\n SCHEDULING PARAMETERS:\n{}", std::exchange(rule, rule_between_entries),
               long_form(element, Telling::Present, !wanted.unfolded), no_thresholds);
  }
}

// Every element counts, however long ago it finished.
void print_arrays(const std::vector<JobRecord>& jobs, const Shape& shape, Backend& backend) {
  using enum Status;
  std::map<JobId, const JobRecord*> arrays;
  for (const auto& job : jobs) arrays.emplace(job.array->id, &job);
  if (!shape.no_header)
    fmt::print("JOBID    ARRAY_SPEC  OWNER   NJOBS PEND DONE  RUN EXIT SSUSP USUSP PSUSP\n");
  for (const auto& [id, job] : arrays) {
    Tally tally;
    const auto parts = backend.jobs({.jobs = {id}});
    std::vector<int> indices;
    for (const auto& part : parts) tally.add_elements(part);
    for (const auto& element : elements_of(parts)) indices.push_back(element.index.value());
    const auto spec = fmt::format("{}[{}]", job->spec.name, format_indices(Indices::of(indices)));
    fmt::print("{:<8} {:<8} {:>8} {:>7} {:>4} {:>4} {:>4} {:>4} {:>5} {:>5} {:>5}\n", format_as(id),
               head_of(spec, shape.wide ? 0 : 8), head_of(job->user, shape.wide ? 0 : 8), tally.total(),
               tally[Pending], tally[Done], tally[Running], tally[Exited], 0, tally[Suspended], tally[Held]);
  }
}

void print_slot_sums(const std::vector<JobRecord>& jobs, const Shape& shape) {
  using enum Status;
  Tally slots;
  for (const auto& job : jobs) slots.add_slots(job);
  if (!shape.no_header)
    fmt::print("RUN        SSUSP      USUSP      UNKNOWN    PEND       FWD_PEND   PSUSP\n");
  fmt::print("{:<10} {:<10} {:<10} {:<10} {:<10} {:<10} {}\n", slots[Running], 0, slots[Suspended], 0,
             slots[Pending], 0, slots[Held]);
}

std::string not_found(std::string_view job) {
  return fmt::format("Job <{}> is not found", job);
}

std::string nothing_found(const JobsWanted& wanted) {
  const auto& selection = wanted.selection;
  if (selection.name) return not_found(*selection.name);
  std::string_view kind = selection.finished_since ? "" : "unfinished ";
  if (selection.statuses == std::set{Status::Running}) kind = "running ";
  if (selection.statuses == std::set{Status::Pending, Status::Held}) kind = "pending ";
  if (selection.statuses == std::set{Status::Held, Status::Suspended}) kind = "suspended ";
  return fmt::format("No {}job{} found{}", kind, wanted.arrays ? " array" : "",
                     selection.queue ? fmt::format(" in queue <{}>", *selection.queue) : "");
}

void print_custom_jobs(const std::vector<Element>& elements, const std::vector<JobRef>& missing,
                       const Shape& shape) {
  CustomListing listing("bjobs", shape, job_field_names());
  for (const auto& element : elements)
    listing.add([&](std::size_t field) { return job_field(field, element); });
  for (const auto& job : missing) listing.add_missing(lsf_id(job), not_found(lsf_id(job)));
  listing.print();
}

int run_bjobs(const Invocation& invocation) {
  JobsWanted wanted;
  read_jobs_wanted(invocation, wanted);
  const auto backend = open_backend();
  auto found = find_jobs(wanted.selection, *backend);
  auto& jobs = found.jobs;
  if (wanted.arrays) std::erase_if(jobs, [](const JobRecord& job) { return !job.array; });
  auto elements = elements_of(jobs);
  if (wanted.selection.named.empty() && !std::ranges::is_sorted(elements, {}, place_in_listing))
    std::ranges::sort(elements, {}, place_in_listing);

  if (wanted.shape.format) {
    print_custom_jobs(elements, found.missing, wanted.shape);
  } else if (wanted.sum) {
    print_slot_sums(jobs, wanted.shape);
  } else if (wanted.long_form) {
    print_jobs_in_full(elements, wanted);
  } else if (!jobs.empty()) {
    wanted.arrays ? print_arrays(jobs, wanted.shape, *backend) : print_job_table(elements, wanted);
  }

  if (!wanted.shape.json) {
    for (const auto& job : found.missing) complain(not_found(lsf_id(job)));
    if (jobs.empty() && found.missing.empty() && !wanted.sum) complain(nothing_found(wanted));
  }
  // An empty list is no failure: clients that poll raise an error on any other status.
  return found.missing.empty() ? 0 : failure;
}

}  // namespace
}  // namespace gpuq::lsf::query

int gpuq::lsf::bjobs(const Words& words) {
  return query::Invocation::run("bjobs", words, query::run_bjobs);
}
