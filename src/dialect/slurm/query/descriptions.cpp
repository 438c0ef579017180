#include "dialect/slurm/query/descriptions.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include "dialect/slurm/query/invocation.h"
#include "dialect/slurm/query/selection.h"
#include "dialect/slurm/shards.h"
#include "job/segments.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::slurm::query {
namespace {

std::string latest_suspension(JobRecord job) {
  if (job.suspensions.empty()) return "SuspendTime=None SecsPreSuspend=0";
  const auto [began, ended] = job.suspensions.back();
  job.suspensions.pop_back();
  job.outcome.reset();
  return fmt::format("SuspendTime={} SecsPreSuspend={}", time_stamp(ended.value_or(began)),
                     time_run(job, began) / Seconds(1));
}

std::string or_null(const std::string& text) {
  return text.empty() ? "(null)" : text;
}

std::string time_limit_text(std::optional<Seconds> limit) {
  return limit ? long_duration(*limit) : "UNLIMITED";
}

void add_identity(const JobView& job, Words& lines) {
  const auto& record = job.record();
  auto array = record.array ? fmt::format("ArrayJobId={} ArrayTaskId={} ", job.array_id(), job.tasks()) : "";
  if (record.array && job.spec().array_throttle)
    array += fmt::format("ArrayTaskThrottle={} ", *job.spec().array_throttle);
  const auto& user = job.user();
  const auto wckey = job.label("wckey");
  lines.insert(lines.end(), {fmt::format("JobId={} {}JobName={}", record.id, array, job.spec().name),
                             fmt::format("UserId={}({}) GroupId={}({}) MCS_label=N/A", user.name, user.uid,
                                         user.group, user.gid),
                             fmt::format("Priority={} Nice={} Account={} QOS={}{}", job.priority(),
                                         job.spec().nice, job.label("account", "(null)"),
                                         job.label("qos", "(null)"), wckey.empty() ? "" : " WCKey=" + wckey),
                             fmt::format("JobState={} Reason={} Dependency={}", job.state().name,
                                         reason_of(record), or_null(job.dependency())),
                             fmt::format("Requeue={:d} Restarts={} BatchFlag={:d} Reboot=0 ExitCode={}",
                                         job.spec().rerun != Rerun::Never, times_requeued(record),
                                         job.is_batch(), exit_text(record.outcome))});
}

void add_times(const JobView& job, Words& lines) {
  lines.insert(lines.end(), {fmt::format("RunTime={} TimeLimit={} TimeMin=N/A", long_duration(job.run_time()),
                                         time_limit_text(job.spec().time_limit)),
                             fmt::format("SubmitTime={} EligibleTime={}", time_stamp(job.submitted()),
                                         time_stamp(job.eligible())),
                             "AccrueTime=" + time_stamp(job.eligible()),
                             fmt::format("StartTime={} EndTime={} Deadline=N/A",
                                         time_stamp(job.expected_start()), time_stamp(job.expected_end())),
                             fmt::format("PreemptTime=None {} LastSchedEval=Unknown Scheduler=Main",
                                         latest_suspension(job.record()))});
}

void add_resources(const JobView& job, Words& lines) {
  lines.insert(lines.end(),
               {fmt::format("Partition={} AllocNode:Sid={}:0", job.spec().queue, job.record().host),
                "ReqNodeList=(null) ExcNodeList=(null)", "NodeList=" + job.node()});
  if (!job.node().empty()) lines.push_back("BatchHost=" + job.node());
  lines.insert(lines.end(),
               {fmt::format("NumNodes=1 NumCPUs={} NumTasks={} CPUs/Task={} ReqB:S:C:T=0:0:{}:{}",
                            job.resources().cpus, job.label("tasks", "1"), job.cpus_per_task(),
                            job.label("cores_per_socket", "*"), job.label("threads_per_core", "*")),
                "TRES=" + tres_text(job.resources()),
                fmt::format("Socks/Node={} NtasksPerN:B:S:C={}:0:*:* CoreSpec=*",
                            job.label("sockets_per_node", "*"), job.label("tasks_per_node", "0"))});
}

void add_allocation(const JobView& job, const NodeView& node, Words& lines) {
  const auto& given = *job.record().allocation;
  auto gres = node.gres_of(given.gpus, false);
  auto placed = given.gpus.empty() ? "" : node.gres_of(given.gpus, true);
  if (given.card_parts > 0) {
    gres = shards_text(given.card_parts, job.spec().request.gpu_type);
    placed = fmt::format("{}(IDX:{})", gres, format_ranges(given.gpus));
  }
  lines.push_back("JOB_GRES=" + gres);
  lines.push_back(fmt::format("  Nodes={} CPU_IDs={} Mem={} GRES={}", job.node(), format_ranges(given.cpus),
                              given.memory / mebibyte, placed));
}

void add_demands(const JobView& job, Words& lines) {
  const auto& request = job.spec().request;
  const bool per_node = request.memory && job.label("memory_per", "node") == "node";
  const auto type = request.gpu_type.empty() ? "" : request.gpu_type + ':';
  const auto gres = request.card_parts > 0 ? shards_text(request.card_parts, request.gpu_type)
                                           : fmt::format("gpu:{}{}", type, request.gpus);
  lines.insert(lines.end(),
               {fmt::format("MinCPUsNode={} MinMemory{}={} MinTmpDiskNode=0", job.cpus_per_task(),
                            per_node ? "Node" : "CPU", size_text(job.least_memory())),
                fmt::format("Features={} DelayBoot=00:00:00", job.label("constraint", "(null)")),
                fmt::format("Gres={} Reservation=(null)", request.gpus > 0 ? gres : "(null)"),
                fmt::format("OverSubscribe={} Contiguous=0 Licenses=(null) Network=(null)",
                            request.whole_machine ? "NO" : "OK")});
}

std::string mail_types(const MailWishes& mail) {
  Words types;
  for (const auto& [wished, type] : {std::pair(mail.begin, "BEGIN"),
                                     {mail.end, "END"},
                                     {mail.fail, "FAIL"},
                                     {mail.requeue, "REQUEUE"},
                                     {mail.timeout, "TIME_LIMIT"},
                                     {mail.each_task, "ARRAY_TASKS"}}) {
    if (wished) types.emplace_back(type);
  }
  return fmt::to_string(fmt::join(types, ","));
}

void add_files_and_extras(const JobView& job, Words& lines) {
  const auto add_if_given = [&](std::string_view key, const std::string& value, std::string_view end = "") {
    if (!value.empty()) lines.push_back(fmt::format("{}={}{}", key, value, end));
  };
  lines.insert(lines.end(), {"Command=" + job.command(), "WorkDir=" + job.spec().folder});
  add_if_given("Comment", job.label("comment"), " ");
  if (job.is_batch())
    lines.insert(lines.end(),
                 {"StdErr=" + job.error_file(), "StdIn=" + job.input_file(), "StdOut=" + job.output_file()});
  lines.emplace_back("Power=");
  add_if_given("MemPerTres", job.memory_per_gpu());
  add_if_given("TresPerJob", job.gres("job"));
  add_if_given("TresPerNode", job.gres("node"));
  add_if_given("TresPerSocket", job.gres("socket"));
  add_if_given("TresPerTask", job.gres("task"));
  if (const auto& mail = job.spec().mail) {
    lines.push_back(fmt::format("MailUser={} MailType={}",
                                mail->address.empty() ? job.user().name : mail->address, mail_types(*mail)));
  }
}

// In a node's two lists, the order and the parts differ again.
std::string node_tres(const Resources& resources, bool billed) {
  if (resources.cpus == 0) return "";
  return fmt::format("cpu={}{}{}{}", resources.cpus,
                     resources.memory > 0 ? ",mem=" + size_text(*resources.memory) : "",
                     billed ? fmt::format(",billing={}", resources.cpus) : "", gres_tres(resources));
}

}  // namespace

Words describe_job(const JobView& job, const NodeView* details) {
  Words lines;
  add_identity(job, lines);
  if (details != nullptr) lines.push_back("DerivedExitCode=" + exit_text(job.derived_outcome()));
  add_times(job, lines);
  add_resources(job, lines);
  if (details != nullptr && job.record().allocation) add_allocation(job, *details, lines);
  add_demands(job, lines);
  add_files_and_extras(job, lines);
  lines.emplace_back();
  return lines;
}

Words describe_step(const JobView& job, const StepRecord& step) {
  return {fmt::format("StepId={}.{} UserId={} StartTime={} TimeLimit=UNLIMITED", job.id(), step_name(step),
                      job.user().uid, time_stamp(step.started)),
          fmt::format("State=RUNNING Partition={} NodeList={}", job.spec().queue, job.node()),
          fmt::format("Nodes=1 CPUs={} Tasks={} Name={} Network=(null)", step.cpus, step.tasks, step.name),
          fmt::format("TRES=cpu={}{},node=1", step.cpus,
                      gres_tres(job.resources().shards > 0 && !step.gpus.empty()
                                    ? job.resources()
                                    : Resources{.gpus = static_cast<int>(step.gpus.size())})),
          "ResvPorts=(null)",
          "CPUFreqReq=Default",
          "SrunHost:Pid=(null):0"};
}

Words describe_node(const NodeView& node, bool details) {
  utsname system{};
  if (uname(&system) != 0) fail_errno("cannot name the operating system");
  const auto total = node.total();
  Words partitions;
  for (const auto& partition : node.partitions()) partitions.push_back(partition.name);
  const auto state = upper_case(node.complete_state());

  Words lines{
      fmt::format("NodeName={} Arch={} CoresPerSocket={} ", node.name, system.machine,
                  node.cores_per_socket()),
      fmt::format("CPUAlloc={0} CPUEfctv={1} CPUTot={1} CPULoad=N/A", node.allocated().cpus, total.cpus),
      "AvailableFeatures=(null)", "ActiveFeatures=(null)", "Gres=" + node.gres()};
  if (details)
    lines.insert(lines.end(), {"GresDrain=" + node.gres_out_of_use(), "GresUsed=" + node.gres_in_use()});
  lines.insert(
      lines.end(),
      {fmt::format("NodeAddr={0} NodeHostName={0} Version={1}", node.name, GPUQ_VERSION),
       fmt::format("OS={} {} {} ", system.sysname, system.release, system.version),
       fmt::format("RealMemory={} AllocMem={} FreeMem=N/A Sockets={} Boards=1", *total.memory / mebibyte,
                   *node.allocated().memory / mebibyte, node.sockets()),
       fmt::format("State={} ThreadsPerCore={} TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A", state,
                   node.threads_per_core()),
       fmt::format("Partitions={} ", fmt::join(partitions, ",")), "BootTime=None SlurmdStartTime=None",
       "LastBusyTime=Unknown", "CfgTRES=" + node_tres(total, true),
       "AllocTRES=" + node_tres(node.allocated(), false), "CapWatts=n/a", "CurrentWatts=0 AveWatts=0",
       "ExtSensorsJoules=n/s ExtSensorsWatts=0 ExtSensorsTemp=n/s"});
  if (const auto& drain = node.drain())
    lines.push_back(
        fmt::format("Reason={} [{}@{}]", node.drain_reason(), drain->user, time_stamp(drain->since)));
  return lines;
}

Words describe_partition(const NodeView& node, const QueueRules& partition) {
  auto total = node.total();
  if (partition.gpus) total.gpus = static_cast<int>(partition.gpus->size());
  return {"PartitionName=" + partition.name,
          "AllowGroups=ALL AllowAccounts=ALL AllowQos=ALL",
          fmt::format("AllocNodes=ALL Default={} QoS=N/A", partition.is_default ? "YES" : "NO"),
          "DefaultTime=NONE DisableRootJobs=NO ExclusiveUser=NO GraceTime=0 Hidden=NO",
          fmt::format("MaxNodes=UNLIMITED MaxTime={} MinNodes=0 LLN=NO MaxCPUsPerNode=UNLIMITED",
                      time_limit_text(partition.time_limit)),
          "Nodes=" + node.name,
          fmt::format("PriorityJobFactor={} PriorityTier=1 RootOnly=NO ReqResv=NO OverSubscribe=NO",
                      1 + partition.priority),
          "OverTimeLimit=NONE PreemptMode=OFF",
          fmt::format("State=UP TotalCPUs={} TotalNodes=1 SelectTypeParameters=NONE", total.cpus),
          "JobDefaults=(null)",
          "DefMemPerNode=UNLIMITED MaxMemPerNode=UNLIMITED",
          "TRES=" + tres_text(total)};
}

std::vector<std::pair<std::string_view, std::string>> configuration(const NodeView& node) {
  return {{"AccountingStorageEnforce", "none"},
          {"AccountingStorageTRES", "cpu,mem,node,billing,gres/gpu"},
          {"ClusterName", std::string(cluster_name)},
          {"GresTypes", "gpu"},
          {"JobRequeue", "1"},
          {"KillWait", fmt::format("{} sec", node.kill_wait().count())},
          {"MaxArraySize", std::to_string(max_task_index + 1)},
          {"MaxMemPerNode", "UNLIMITED"},
          {"MaxNodeCount", "1"},
          {"MinJobAge", fmt::format("{} sec", min_job_age.count())},
          {"PreemptMode", "OFF"},
          {"PriorityType", "priority/multifactor"},
          {"SelectType", "select/cons_tres"},
          {"SelectTypeParameters", "CR_CORE_MEMORY"},
          {"SlurmctldHost[0]", node.name}};
}

}  // namespace gpuq::slurm::query
