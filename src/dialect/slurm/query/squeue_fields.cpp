#include "dialect/slurm/query/squeue_fields.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "dialect/slurm/query/invocation.h"
#include "job/segments.h"
#include "syntax/amounts.h"

namespace gpuq::slurm::query {
namespace {

using View = const JobView&;

// So that what has no end, or no known start, sorts last.
constexpr auto endless = std::numeric_limits<std::int64_t>::max();

Value span_value(std::optional<Seconds> span) {
  if (!span) return {"UNLIMITED", endless};
  Value value(short_duration(*span), span->count());
  value.is_whole = true;
  return value;
}

Value moment_value(std::optional<Time> time, std::string_view absent = "N/A") {
  return {time_stamp(time, absent), time ? time->time_since_epoch().count() : endless};
}

Value text_or(std::string text, std::string_view absent) {
  return users_text(text.empty() ? std::string(absent) : std::move(text));
}

auto label_or(const char* key, std::string_view absent) {
  return [=](View job) { return users_text(job.label(key, absent)); };
}

auto count_or(const char* key, int absent) {
  return [=](View job) { return to_integer(job.label(key)).value_or(absent); };
}

auto gres_per(std::string_view per) {
  return [=](View job) { return text_or(job.gres(per), "N/A"); };
}

Value id_value(View job) {
  return {job.id(), job.place()};
}

Value time_left(View job) {
  const auto& limit = job.spec().time_limit;
  return span_value(limit ? std::optional(std::max(*limit - job.run_time(), Seconds(0))) : std::nullopt);
}

// Sorts as the queue does, which tells ranks apart by a millisecond of age.
Value by_rank(View job, std::string text) {
  return {std::move(text), job.priority() == 0 ? std::numeric_limits<std::int64_t>::min()
                                               : std::llround(job.points() * 3.6e6)};
}

Value node_or_reason(View job) {
  const auto reason = reason_of(job.record());
  return reason == "None" ? job.node() : fmt::format(FMT_COMPILE("({})"), reason);
}

// As wait(2) gives it.
int wait_status(const std::optional<Outcome>& outcome) {
  return outcome ? outcome->signal.value_or(outcome->exit_code.value_or(0) << 8) : 0;
}

Value pending_time(View job) {
  return seconds_between(job.submitted(), job.started().value_or(job.now())).count();
}

}  // namespace

Fields<JobView> job_fields(SizeStyle sizes) {
  const auto tres = [=](View job) { return tres_text(job.resources(), sizes); };
  const auto cpus = [](View job) { return job.resources().cpus; };
  const auto eligible = [](View job) { return moment_value(job.eligible()); };
  const Always null{"(null)"};
  const Always zero{"0"};
  const Always not_applicable{"N/A"};
  return {
      {{"Account", 'a', "ACCOUNT"}, label_or("account", "(null)")},
      {{"AccrueTime", 0, "ACCRUE_TIME"}, eligible},
      {{"admin_comment", 0, "ADMIN_COMMENT"}, null},
      {{"AllocNodes", 0, "ALLOC_NODES"}, [](View job) { return job.record().host; }},
      {{"AllocSID", 0, "ALLOC_SID"}, zero},
      {{"ArrayJobID", 'F', "ARRAY_JOB_ID"}, &JobView::array_id},
      {{"ArrayTaskID", 'K', "ARRAY_TASK_ID"},
       [](View job) { return Value(job.record().array ? job.tasks() : "N/A", job.first_task()); }},
      {{"AssocID", 0, "ASSOC_ID"}, zero},
      {{"BatchFlag", 0, "BATCH_FLAG"}, &JobView::is_batch},
      {{"BatchHost", 'B', "EXEC_HOST"}, [](View job) { return text_or(job.node(), "n/a"); }},
      {{"BoardsPerNode", 0, "BOARDS_PER_NODE"}, zero},
      {{"BurstBuffer", 0, "BURST_BUFFER"}, null},
      {{"Cluster", 0, "CLUSTER"}, Always{cluster_name}},
      {{"Command", 'o', "COMMAND"}, [](View job) { return users_text(job.command()); }},
      {{"Comment", 'k', "COMMENT"}, label_or("comment", "(null)")},
      {{"Contiguous", 'O', "CONTIGUOUS"}, zero},
      {{"Cores", 'I', "CORES_PER_SOCKET"}, label_or("cores_per_socket", "*")},
      {{"CoreSpec", 'X', "CORE_SPEC"}, not_applicable},
      {{"cpus-per-task", 0, "CPUS_PER_TASK"}, &JobView::cpus_per_task},
      {{"cpus-per-tres", 0, "CPUS_PER_TRES"}, not_applicable},
      {{"Deadline", 0, "DEADLINE"}, not_applicable},
      {{"DelayBoot", 0, "DELAY_BOOT"}, Always{"0:00"}},
      {{"Dependency", 'E', "DEPENDENCY"}, [](View job) { return text_or(job.dependency(), "(null)"); }},
      {{"DerivedEC", 0, "DERIVED_EC"}, [](View job) { return wait_status(job.derived_outcome()); }},
      {{"EligibleTime", 0, "ELIGIBLE_TIME"}, eligible},
      {{"EndTime", 'e', "END_TIME"},
       [](View job) { return moment_value(job.expected_end(), job.is_pending() ? "N/A" : "NONE"); }},
      {{"ExcNodes", 'x', "EXC_NODES"}, Always{""}},
      {{"exit_code", 0, "EXIT_CODE"}, [](View job) { return wait_status(job.record().outcome); }},
      {{"Feature", 'f', "FEATURES"}, label_or("constraint", "(null)")},
      {{"Gres", 0, "TRES_PER_NODE"}, gres_per("node")},
      {{"GroupID", 'G', "GROUP"}, [](View job) { return job.user().gid; }},
      {{"GroupName", 'g', "GROUP"}, [](View job) { return job.user().group; }},
      {{"JobArrayID", 'i', "JOBID"}, id_value},
      {{"JobID", 'A', "JOBID"}, [](View job) { return format_as(job.record().id); }},
      {{"LastSchedEval", 0, "LAST_SCHED_EVAL"}, not_applicable},
      {{"Licenses", 'W', "LICENSES"}, null},
      {{"MaxCPUs", 0, "MAX_CPUS"}, cpus},
      {{"MaxNodes", 0, "MAX_NODES"}, Always{"1"}},
      {{"MCSLabel", 0, "MCSLABEL"}, null},
      {{"mem-per-tres", 0, "MEM_PER_TRES"}, [](View job) { return text_or(job.memory_per_gpu(), "N/A"); }},
      {{"MinCPUs", 'c', "MIN_CPUS"}, &JobView::cpus_per_task},
      {{"MinMemory", 'm', "MIN_MEMORY"},
       [=](View job) { return Value(size_text(job.least_memory(), 'M', sizes), job.least_memory()); }},
      {{"MinTime", 0, "TIME_MIN"}, Always{"0:00"}},
      {{"MinTmpDisk", 'd', "MIN_TMP_DISK"}, zero},
      {{"Name", 'j', "NAME"}, [](View job) { return users_text(job.spec().name); }},
      {{"Network", 0, "NETWORK"}, null},
      {{"Nice", 'y', "NICE"}, [](View job) { return job.spec().nice; }},
      {{"NodeList", 'N', "NODELIST"}, &JobView::node},
      {{"NTPerBoard", 0, "NTASKS_PER_BOARD"}, zero},
      {{"NTPerCore", 0, "NTASKS_PER_CORE"}, not_applicable},
      {{"NTPerNode", 0, "NTASKS_PER_NODE"}, count_or("tasks_per_node", 0)},
      {{"NTPerSocket", 0, "NTASKS_PER_SOCKET"}, not_applicable},
      {{"NumCPUs", 'C', "CPUS"}, cpus},
      {{"NumNodes", 'D', "NODES"}, Always{"1"}},
      {{"NumTasks", 0, "TASKS"}, count_or("tasks", 1)},
      {{"OverSubscribe", 'h', "OVER_SUBSCRIBE"},
       [](View job) { return job.spec().request.whole_machine ? "NO" : "OK"; }},
      {{"Partition", 'P', "PARTITION"}, [](View job) { return users_text(job.spec().queue); }},
      {{"PendingTime", 0, "PENDING_TIME"}, pending_time},
      {{"PreemptTime", 0, "PREEMPT_TIME"}, not_applicable},
      {{"Priority", 'p', "PRIORITY"},
       [](View job) { return by_rank(job, fmt::format("{:.14f}", std::ldexp(job.priority(), -32))); }},
      {{"PriorityLong", 'Q', "PRIORITY"},
       [](View job) { return by_rank(job, fmt::to_string(job.priority())); }},
      {{"Profile", 0, "PROFILE"}, Always{"NotSet"}},
      {{"QOS", 'q', "QOS"}, label_or("qos", "(null)")},
      {{"Reason", 'r', "REASON"}, [](View job) { return reason_of(job.record()); }},
      {{"ReasonList", 'R', "NODELIST(REASON)"}, node_or_reason},
      {{"Reboot", 0, "REBOOT"}, zero},
      {{"ReqNodes", 'n', "REQ_NODES"}, Always{""}},
      {{"ReqSwitch", 0, "REQ_SWITCH"}, zero},
      {{"Requeue", 0, "REQUEUE"}, [](View job) { return job.spec().rerun != Rerun::Never; }},
      {{"Reservation", 'v', "RESERVATION"}, null},
      {{"ResizeTime", 0, "RESIZE_TIME"}, not_applicable},
      {{"RestartCnt", 0, "RESTART_COUNT"}, [](View job) { return times_requeued(job.record()); }},
      {{"SchedNodes", 'Y', "SCHEDNODES"}, null},
      {{"SCT", 'z', "S:C:T"},
       [](View job) {
         return fmt::format("{}:{}:{}", job.label("sockets_per_node", "*"),
                            job.label("cores_per_socket", "*"), job.label("threads_per_core", "*"));
       }},
      {{"SelectJobInfo", 's', ""}, Always{""}},
      {{"Sockets", 'H', "SOCKETS_PER_NODE"}, label_or("sockets_per_node", "*")},
      {{"SPerBoard", 0, "SOCKETS_PER_BOARD"}, zero},
      {{"StartTime", 'S', "START_TIME"}, [](View job) { return moment_value(job.expected_start()); }},
      {{"State", 'T', "STATE"}, [](View job) { return job.state().name; }},
      {{"StateCompact", 't', "ST"}, [](View job) { return job.state().code; }},
      {{"STDERR", 0, "STDERR"}, [](View job) { return users_text(job.error_file()); }},
      {{"STDIN", 0, "STDIN"}, [](View job) { return users_text(job.input_file()); }},
      {{"STDOUT", 0, "STDOUT"}, [](View job) { return users_text(job.output_file()); }},
      {{"SubmitTime", 'V', "SUBMIT_TIME"}, [](View job) { return moment_value(job.submitted()); }},
      {{"Threads", 'J', "THREADS_PER_CORE"}, label_or("threads_per_core", "*")},
      {{"TimeLeft", 'L', "TIME_LEFT"}, time_left},
      {{"TimeLimit", 'l', "TIME_LIMIT"}, [](View job) { return span_value(job.spec().time_limit); }},
      {{"TimeUsed", 'M', "TIME"}, [](View job) { return span_value(job.run_time()); }},
      {{"tres-alloc", 0, "TRES_ALLOC"}, tres},
      {{"tres-bind", 0, "TRES_BIND"}, not_applicable},
      {{"tres-per-job", 0, "TRES_PER_JOB"}, gres_per("job")},
      {{"tres-per-node", 'b', "TRES_PER_NODE"}, gres_per("node")},
      {{"tres-per-socket", 0, "TRES_PER_SOCKET"}, gres_per("socket")},
      {{"tres-per-task", 0, "TRES_PER_TASK"}, gres_per("task")},
      {{"UserID", 'U', "UID"}, [](View job) { return job.user().uid; }},
      {{"UserName", 'u', "USER"}, [](View job) { return job.user().name; }},
      {{"WCKey", 'w', "WCKEY"}, label_or("wckey", "(null)")},
      {{"WorkDir", 'Z', "WORK_DIR"}, [](View job) { return users_text(job.spec().folder); }},
  };
}

Fields<StepView> step_fields() {
  using Step = const StepView&;
  return {
      {{"JobID", 0, "JOBID"}, [](Step row) { return format_as(row.job.record().id); }},
      {{"Nodes", 'N', "NODELIST"}, [](Step row) { return row.job.node(); }},
      {{"NumCPUs", 0, "NUM_CPUS"}, [](Step row) { return row.step.cpus; }},
      {{"NumTasks", 'A', "TASKS"}, [](Step row) { return row.step.tasks; }},
      {{"Partition", 'P', "PARTITION"}, [](Step row) { return users_text(row.job.spec().queue); }},
      {{"StartTime", 'S', "START_TIME"}, [](Step row) { return moment_value(row.step.started); }},
      {{"StepID", 'i', "STEPID"},
       [](Step row) { return Value(row.job.id() + '.' + step_name(row.step), row.job.place()); }},
      {{"StepName", 'j', "NAME"}, [](Step row) { return users_text(row.step.name); }},
      {{"StepState", 0, "STATE"}, Always{running.name}},
      {{"TimeLimit", 'l', "TIME_LIMIT"}, Always{"UNLIMITED"}},
      {{"TimeUsed", 'M', "TIME"},
       [](Step row) { return span_value(seconds_between(row.step.started, row.job.now())); }},
      {{"tres-per-job", 'b', "TRES_PER_JOB"}, Always{"(null)"}},
      {{"UserID", 'U', "UID"}, [](Step row) { return row.job.user().uid; }},
      {{"UserName", 'u', "USER"}, [](Step row) { return row.job.user().name; }},
  };
}

}  // namespace gpuq::slurm::query
