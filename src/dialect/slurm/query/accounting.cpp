#include "dialect/slurm/query/accounting.h"

#include <algorithm>
#include <array>

#include "dialect/slurm/query/invocation.h"
#include "dialect/slurm/query/usage_fields.h"

namespace gpuq::slurm::query {
namespace {

using Line = const Entry&;

// Slurm's measures that gpuq does not take, with their widths.
constexpr auto unmeasured = std::to_array<std::pair<std::string_view, int>>({{"AveCPUFreq", 10},
                                                                             {"AveDiskRead", 14},
                                                                             {"AveDiskWrite", 14},
                                                                             {"AvePages", 10},
                                                                             {"AveVMSize", 10},
                                                                             {"MaxDiskRead", 12},
                                                                             {"MaxDiskReadNode", 15},
                                                                             {"MaxDiskReadTask", 15},
                                                                             {"MaxDiskWrite", 12},
                                                                             {"MaxDiskWriteNode", 16},
                                                                             {"MaxDiskWriteTask", 16},
                                                                             {"MaxPages", 8},
                                                                             {"MaxPagesNode", 12},
                                                                             {"MaxPagesTask", 14},
                                                                             {"MaxRSSTask", 10},
                                                                             {"MaxVMSize", 10},
                                                                             {"MaxVMSizeNode", 14},
                                                                             {"MaxVMSizeTask", 14},
                                                                             {"MinCPU", 10},
                                                                             {"MinCPUNode", 10},
                                                                             {"MinCPUTask", 10},
                                                                             {"SystemCPU", 10},
                                                                             {"TRESUsageInAve", 14},
                                                                             {"TRESUsageInMax", 14},
                                                                             {"TRESUsageInMaxNode", 18},
                                                                             {"TRESUsageInMaxTask", 18},
                                                                             {"TRESUsageInMin", 14},
                                                                             {"TRESUsageInMinNode", 18},
                                                                             {"TRESUsageInMinTask", 18},
                                                                             {"TRESUsageOutAve", 15},
                                                                             {"TRESUsageOutMax", 15},
                                                                             {"TRESUsageOutMaxNode", 19},
                                                                             {"TRESUsageOutMaxTask", 19},
                                                                             {"TRESUsageOutMin", 15},
                                                                             {"TRESUsageOutMinNode", 19},
                                                                             {"TRESUsageOutMinTask", 19},
                                                                             {"TRESUsageOutTot", 15},
                                                                             {"UserCPU", 10}});

// A field that is blank in the rows of steps.
auto of_job(Value (*read)(const JobView&)) {
  return [=](Line entry) { return entry.step ? Value() : read(entry.job); };
}

auto job_label(const char* key) {
  return [=](Line entry) { return users_text(entry.step ? "" : entry.job.label(key)); };
}

std::string step_suffix(Line entry) {
  return entry.step ? '.' + step_name(*entry.step) : "";
}

int entry_cpus(Line entry) {
  return entry.step ? entry.step->cpus : entry.job.resources().cpus;
}

Value state_text(Line entry) {
  const auto state = entry.state();
  // Only a job's owner can reach its queue.
  if (!entry.step && state == slurm_state(JobState::Cancelled)) return "CANCELLED by " + entry.job.user().uid;
  return state.name;
}

Value entry_exit(Line entry) {
  if (entry.step) return exit_text(entry.step->outcome);
  const auto& job = entry.job.record();
  if (job.state == JobState::OutOfMemory) return "0:125";
  // The signal that ended a job shows in the row of its script.
  return job.state == JobState::Failed ? exit_text(job.outcome) : "0:0";
}

// "billing=4,cpu=4,gres/gpu=1,mem=1G,node=1": here the order is the alphabet's.
std::string accounted_tres(const Resources& resources, bool billed, SizeStyle sizes) {
  return fmt::format("{}cpu={}{}{},node=1", billed ? fmt::format("billing={},", resources.cpus) : "",
                     resources.cpus, gres_tres(resources),
                     resources.memory ? ",mem=" + size_text(*resources.memory, 'M', sizes) : "");
}

std::string allocated_tres(Line entry, SizeStyle sizes) {
  if (!entry.job.record().allocation) return "";
  auto resources = entry.job.resources();
  resources.cpus = entry_cpus(entry);
  if (entry.step && resources.shards == 0) resources.gpus = static_cast<int>(entry.step->gpus.size());
  if (entry.step && entry.step->gpus.empty()) resources.shards = 0;
  return accounted_tres(resources, !entry.step, sizes);
}

Value derived_exit(const JobView& job) {
  return job.ended() ? exit_text(job.derived_outcome()) : "0:0";
}

Value entry_node(Line entry) {
  return entry.job.node().empty() ? "None assigned" : entry.job.node();
}

Seconds time_in_queue(const JobView& job) {
  const auto eligible = job.eligible();
  return eligible ? seconds_between(*eligible, job.started().value_or(job.now())) : Seconds(0);
}

Value limit_text(const JobView& job, bool in_minutes) {
  const auto& limit = job.spec().time_limit;
  if (!limit) return job.record().started ? "UNLIMITED" : "Partition_Limit";
  return in_minutes ? Value(std::chrono::ceil<std::chrono::minutes>(*limit).count()) : long_duration(*limit);
}

}  // namespace

State Entry::state() const {
  const auto& record = job.record();
  if (step) {
    const auto state = step->outcome ? step->outcome->state : record.state;
    const bool was_killed = step->outcome && step->outcome->signal && state == JobState::Failed;
    return slurm_state(state == JobState::TimedOut || was_killed ? JobState::Cancelled : state);
  }
  // The accounts have the final state while the job's processes are still ending.
  if (job.state() == completing) return record.requeue_as ? requeued : slurm_state(JobState::Cancelled);
  return was_requeued && record.state != JobState::Interrupted ? requeued : job.state();
}

std::optional<Time> Entry::ended() const {
  return step && step->outcome ? step->outcome->ended : job.ended();
}

Seconds Entry::elapsed() const {
  return step ? seconds_between(step->started, ended().value_or(job.now())) : job.run_time();
}

std::vector<JobRecord> earlier_runs_of(const JobRecord& job) {
  std::vector<JobRecord> runs;
  auto submitted = job.submitted;
  for (const auto& run : job.earlier_runs) {
    runs.push_back({.id = job.id,
                    .user = job.user,
                    .host = job.host,
                    .spec = job.spec,
                    .state = run.outcome.state,
                    .submitted = submitted,
                    .started = run.started,
                    .allocation = run.allocation,
                    .array = job.array,
                    .outcome = run.outcome,
                    .summary = run.summary});
    submitted = run.outcome.ended;
  }
  return runs;
}

Fields<Entry> accounting_fields(SizeStyle sizes) {
  using Job = const JobView&;
  const auto named = [](std::string_view name, int width) { return FieldName{.name = name, .width = width}; };
  const Always blank{""};
  Fields<Entry> fields{
      {named("Account", 10), [](Line entry) { return users_text(entry.job.label("account")); }},
      {named("AdminComment", 15), blank},
      {named("AllocCPUS", 10), entry_cpus},
      {named("AllocNodes", 10), [](Line entry) { return entry.job.record().allocation ? 1 : 0; }},
      {named("AllocTRES", 10), [=](Line entry) { return allocated_tres(entry, sizes); }},
      {named("AssocID", 7), blank},
      {named("BlockID", 16), blank},
      {named("Cluster", 10), Always{cluster_name}},
      {named("Comment", 14), job_label("comment")},
      {named("Constraints", 19), job_label("constraint")},
      {named("Container", 19), blank},
      {named("CPUTime", 10), [](Line entry) { return long_duration(entry.elapsed() * entry_cpus(entry)); }},
      {named("CPUTimeRAW", 10), [](Line entry) { return entry.elapsed().count() * entry_cpus(entry); }},
      {named("DBIndex", 10), blank},
      {named("DerivedExitCode", 15), of_job(derived_exit)},
      {named("Elapsed", 10), [](Line entry) { return long_duration(entry.elapsed()); }},
      {named("ElapsedRaw", 10), [](Line entry) { return entry.elapsed().count(); }},
      {named("Eligible", 19),
       [](Line entry) { return time_stamp(entry.step ? entry.started() : entry.job.eligible()); }},
      {named("End", 19), [](Line entry) { return time_stamp(entry.ended()); }},
      {named("ExitCode", 8), entry_exit},
      {named("Flags", 19), blank},
      {named("GID", 6), of_job([](Job job) -> Value { return job.user().gid; })},
      {named("Group", 9), of_job([](Job job) -> Value { return job.user().group; })},
      {named("JobID", -12), [](Line entry) { return entry.job.id() + step_suffix(entry); }},
      {named("JobIDRaw", -12),
       [](Line entry) { return fmt::format("{}{}", entry.job.record().id, step_suffix(entry)); }},
      {named("JobName", 10),
       [](Line entry) { return users_text(entry.step ? entry.step->name : entry.job.spec().name); }},
      {named("Layout", 9), [](Line entry) { return entry.step ? "Unknown" : ""; }},
      {named("McsLabel", 12), blank},
      {named("NCPUS", 10), entry_cpus},
      {named("NNodes", 8), Always{"1"}},
      {named("NodeList", 15), entry_node},
      {named("NTasks", 8), [](Line entry) { return entry.step ? Value(entry.step->tasks) : Value(); }},
      {named("Partition", 10), of_job([](Job job) { return users_text(job.spec().queue); })},
      {named("Priority", 10), of_job([](Job job) -> Value { return job.priority(); })},
      {named("QOS", 10), job_label("qos")},
      {named("QOSRAW", 6), blank},
      // In the accounts this is what last kept a started job waiting, which gpuq does not keep.
      {named("Reason", 22), of_job([](Job) -> Value { return "None"; })},
      {named("ReqCPUFreq", 10), Always{"Unknown"}},
      {named("ReqCPUFreqGov", 13), Always{"Unknown"}},
      {named("ReqCPUFreqMax", 13), Always{"Unknown"}},
      {named("ReqCPUFreqMin", 13), Always{"Unknown"}},
      {named("ReqCPUS", 8),
       [](Line entry) { return entry.step ? entry.step->cpus : entry.job.requested().cpus; }},
      {named("ReqMem", 10),
       [=](Line entry) {
         const auto memory = entry.job.requested().memory;
         return memory && !entry.step ? size_text(*memory, 'M', sizes) : "";
       }},
      {named("ReqNodes", 8), Always{"1"}},
      {named("ReqTRES", 10),
       [=](Line entry) { return entry.step ? "" : accounted_tres(entry.job.requested(), true, sizes); }},
      {named("Reservation", 20), blank},
      {named("ReservationId", 8), blank},
      {named("Reserved", 10), of_job([](Job job) -> Value { return long_duration(time_in_queue(job)); })},
      {named("ResvCPU", 10),
       of_job([](Job job) -> Value { return long_duration(time_in_queue(job) * job.requested().cpus); })},
      {named("ResvCPURAW", 10),
       of_job([](Job job) -> Value { return time_in_queue(job).count() * job.requested().cpus; })},
      {named("Start", 19), [](Line entry) { return time_stamp(entry.started()); }},
      {named("State", 10), state_text},
      {named("Submit", 19),
       [](Line entry) { return time_stamp(entry.step ? entry.step->started : entry.job.submitted()); }},
      {named("SubmitLine", 20), job_label("submit_line")},
      {named("Suspended", 10), of_job([](Job job) -> Value {
         return long_duration(std::chrono::floor<Seconds>(time_suspended(job.record(), job.now())));
       })},
      {named("SystemComment", 15), blank},
      {named("Timelimit", 10), of_job([](Job job) { return limit_text(job, false); })},
      {named("TimelimitRaw", 10), of_job([](Job job) { return limit_text(job, true); })},
      {named("UID", 6), of_job([](Job job) -> Value { return job.user().uid; })},
      {named("User", 9), of_job([](Job job) -> Value { return job.user().name; })},
      {named("WCKey", 10), job_label("wckey")},
      {named("WCKeyID", 10), blank},
      {named("WorkDir", 20), of_job([](Job job) { return users_text(job.spec().folder); })},
  };
  std::ranges::move(usage_fields(sizes), std::back_inserter(fields));
  for (const auto& [name, width] : unmeasured) fields.push_back({named(name, width), nullptr});
  // The order decides what a short name means.
  std::ranges::sort(fields, {}, [](const Field<Entry>& field) { return lower_case(field.name.name); });
  return fields;
}

}  // namespace gpuq::slurm::query
