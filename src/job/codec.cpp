#include "job/codec.h"

#include "os/json.h"

namespace gpuq {
namespace {

template <typename Enum>
Enum known(std::optional<Enum> value, const Json& name) {
  if (!value) fail("unknown name {}", name.dump());
  return *value;
}

struct StoredCondition : Condition {};
GPUQ_JSON_MEMBERS(StoredCondition, kind, job, delay, task_by_task, negated, count, exit_status)

}  // namespace

void to_json(Json& json, const JobState& value) {
  json = name_of(value);
}

void from_json(const Json& json, JobState& value) {
  value = known(job_state_named(json.get<std::string>()), json);
}

void to_json(Json& json, const Links& value) {
  json = name_of(value);
}

void from_json(const Json& json, Links& value) {
  value = known(links_named(json.get<std::string>()), json);
}

void to_json(Json& json, const Condition& value) {
  json = StoredCondition{value};
}

void from_json(const Json& json, Condition& value) {
  value = static_cast<const Condition&>(json.get<StoredCondition>());
  // Slurm's aftercorr was once stored as a kind of its own.
  if (static_cast<int>(value.kind) != 4) return;
  value.kind = Condition::Kind::Succeeded;
  value.task_by_task = true;
}

GPUQ_JSON_MEMBERS(Request, gpus, gpu_type, gpu_memory, links, cpus, memory, whole_machine, cards)
GPUQ_JSON_MEMBERS(Misfit, part, cause, fits)
GPUQ_JSON_MEMBERS(Allocation, gpus, gpu_uuids, cpus, allowed_cpus, memory, link, fenced_numbers)
GPUQ_JSON_MEMBERS(OutputFile, pattern, append, make_folder)
GPUQ_JSON_MEMBERS(Indices::Run, first, last, step)
GPUQ_JSON_MEMBERS(Indices, runs)
GPUQ_JSON_MEMBERS(JobRef, id, tasks)
GPUQ_JSON_MEMBERS(Comparison, relation, value)
GPUQ_JSON_MEMBERS(JobSignal, number, target)
GPUQ_JSON_MEMBERS(TimeWarning, signal, lead)
GPUQ_JSON_MEMBERS(MailWishes, address, begin, end, fail, timeout, requeue, each_task)
GPUQ_JSON_MEMBERS(Rank, age, use, queue, nice)
GPUQ_JSON_MEMBERS(Limits, gpus, cores, running_jobs, waiting_jobs)
GPUQ_JSON_MEMBERS(LimitKind, scope, measure)
GPUQ_JSON_MEMBERS(Drain, reason, user, since)
GPUQ_JSON_MEMBERS(QueueRules, name, time_limit, gpus, max_gpus, is_default, priority, limits, user_limits)
GPUQ_JSON_MEMBERS(ClusterRequest, nodes, tasks, tasks_per_node, may_spread, one_thread_per_core, hosts,
                  excluded_hosts, features, slurm_options)
GPUQ_JSON_MEMBERS(JobSpec, name, dialect, queue, command, folder, output, errors, request, cluster,
                  time_limit, time_grace, memory_limit, time_warning, input, own_folder, not_before,
                  dependencies, cancel_if_hopeless, array_throttle, rerun, nice, mail, tether, labels)
GPUQ_JSON_MEMBERS(StopSignal, number, grace)
GPUQ_JSON_MEMBERS(ClosingReport::Passage, pattern, states)
GPUQ_JSON_MEMBERS(ClosingReport, passages, by_mail)
GPUQ_JSON_MEMBERS(Payload, script, arguments, environment, variables, farewells, umask, soft_limits,
                  stop_signals, closing_report, files, hard_limits)
GPUQ_JSON_MEMBERS(Submission, spec, payload, hold, array, trial)
GPUQ_JSON_MEMBERS(Outcome, state, ended, exit_code, signal, cause, cpu_time, peak_memory)
GPUQ_JSON_MEMBERS(WaitReason, kind, summary, explanation, blockers, limit, rank, expected_start)
GPUQ_JSON_MEMBERS(ArrayPart, id, tasks, first_task)
GPUQ_JSON_MEMBERS(StepRecord, number, name, tasks, cpus, gpus, started, outcome)
GPUQ_JSON_MEMBERS(CardSummary, utilisation, energy, idle_since)
GPUQ_JSON_MEMBERS(JobSummary, sampled, engine, ns_per_day, progress, expected_finish, simulated_ns, cards,
                  cpu_time, busy_cores, memory, peak_memory, processes, threads)
GPUQ_JSON_MEMBERS(EarlierRun, started, allocation, outcome, token, summary)
GPUQ_JSON_MEMBERS(Owner, uid, gid)
GPUQ_JSON_MEMBERS(Suspension, began, ended)
GPUQ_JSON_MEMBERS(JobRecord, id, user, host, submit_host, hosts, spec, state, submitted, links_wait_began,
                  started, allocation, token, boot_id, scratch, suspensions, cancel_requested, requeue_as,
                  array, earlier_runs, steps, outcome, notices, wait_reason, summary, owner,
                  held_by_administrator, withheld)

}  // namespace gpuq
