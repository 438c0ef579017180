#include "job/codec.h"

#include <algorithm>

#include "job/packed.h"
#include "job/packing.h"

namespace gpuq {
namespace {

template <typename Enum>
Enum known(std::optional<Enum> value, const Json& name) {
  if (!value) fail("unknown name {}", name.dump());
  return *value;
}

}  // namespace

// Arithmetic on anything else could crash, or never end. Unpacking finds this by its argument.
static void check_decoded(  // NOLINT(misc-use-anonymous-namespace)
    const Indices& tasks) {
  if (tasks.empty()) fail("a list of tasks cannot be empty");
  for (int least = 0; const auto& [first, last, step] : tasks.runs) {
    if (first < least || last < first || last > max_task_index || step < 1 || step > max_task_index)
      fail("task numbers must rise, from 0 to at most {}", max_task_index);
    least = last + 1;
  }
}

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

void to_json(Json& json, const Indices& value) {
  json = {{"runs", value.runs}};
}

void from_json(const Json& json, Indices& value) {
  json.at("runs").get_to(value.runs);
  check_decoded(value);
}

// NOLINTBEGIN(misc-use-anonymous-namespace)
GPUQ_STORED_MEMBERS(Request, gpus, gpu_type, gpu_memory, links, cpus, memory, whole_machine, cards,
                    card_parts)
GPUQ_JSON_MEMBERS(Misfit, part, cause, fits)
GPUQ_STORED_MEMBERS(Allocation, gpus, gpu_uuids, cpus, allowed_cpus, memory, link, fenced_numbers, card_parts)
GPUQ_STORED_MEMBERS(OutputFile, pattern, append, make_folder)
GPUQ_STORED_MEMBERS(Indices::Run, first, last, step)
GPUQ_PACKED_MEMBERS(Indices, runs)
GPUQ_STORED_MEMBERS(JobRef, id, tasks)
GPUQ_STORED_MEMBERS(Comparison, relation, value)
GPUQ_STORED_MEMBERS(Condition, kind, job, delay, task_by_task, negated, count, exit_status)
GPUQ_STORED_MEMBERS(JobSignal, number, target)
GPUQ_STORED_MEMBERS(TimeWarning, signal, lead)
GPUQ_STORED_MEMBERS(Continuation, signal, lead, resume, checkpoint)
GPUQ_STORED_MEMBERS(MailWishes, address, begin, end, fail, timeout, requeue, each_task)
GPUQ_STORED_MEMBERS(Rank, age, use, queue, nice)
GPUQ_JSON_MEMBERS(Limits, gpus, cores, running_jobs, waiting_jobs)
GPUQ_STORED_MEMBERS(LimitKind, scope, measure)
GPUQ_JSON_MEMBERS(Drain, reason, user, since)
GPUQ_JSON_MEMBERS(QueueRules, name, time_limit, gpus, max_gpus, is_default, priority, limits, user_limits)
GPUQ_STORED_MEMBERS(ClusterRequest, nodes, tasks, may_spread, one_thread_per_core, hosts, excluded_hosts,
                    features, slurm_options)
GPUQ_STORED_MEMBERS(JobSpec, name, dialect, queue, command, folder, output, errors, request, cluster,
                    time_limit, time_grace, memory_limit, time_warning, input, own_folder, not_before,
                    dependencies, cancel_if_hopeless, array_throttle, rerun, nice, mail, tether, labels,
                    continuation, mps)
GPUQ_STORED_MEMBERS(StopSignal, number, grace)
GPUQ_STORED_MEMBERS(ClosingReport::Passage, pattern, states)
GPUQ_STORED_MEMBERS(ClosingReport, passages, by_mail)
GPUQ_STORED_MEMBERS(Payload, script, arguments, environment, variables, farewells, umask, soft_limits,
                    stop_signals, closing_report, files, hard_limits)
GPUQ_STORED_MEMBERS(Submission, spec, payload, hold, array, trial)
GPUQ_STORED_MEMBERS(Outcome, state, ended, exit_code, signal, cause, cpu_time, peak_memory, continues)
GPUQ_STORED_MEMBERS(WaitReason, kind, summary, explanation, blockers, limit, rank, expected_start)
GPUQ_STORED_MEMBERS(ArrayPart, id, tasks, first_task)
GPUQ_STORED_MEMBERS(StepRecord, number, name, tasks, cpus, gpus, started, outcome)
GPUQ_STORED_MEMBERS(CardSummary, utilisation, energy, idle_since)
GPUQ_STORED_MEMBERS(JobSummary, sampled, engine, ns_per_day, progress, expected_finish, simulated_ns, cards,
                    cpu_time, busy_cores, memory, peak_memory, processes, threads)
GPUQ_STORED_MEMBERS(EarlierRun, started, allocation, outcome, token, summary, count)
GPUQ_STORED_MEMBERS(Owner, uid, gid)
GPUQ_STORED_MEMBERS(Suspension, began, ended)
GPUQ_STORED_MEMBERS(JobRecord, id, user, host, submit_host, hosts, spec, state, submitted, links_wait_began,
                    started, allocation, token, boot_id, scratch, suspensions, cancel_requested, requeue_as,
                    array, earlier_runs, steps, outcome, notices, wait_reason, summary, owner,
                    held_by_administrator, withheld)
// NOLINTEND(misc-use-anonymous-namespace)

std::string pack(const JobRecord& job) {
  return packing::pack_struct(job);
}

std::string pack(const Indices& tasks) {
  return packing::pack_struct(tasks);
}

std::string pack(const Payload& payload) {
  return packing::pack_struct(payload);
}

std::string pack(const Submission& submission) {
  return packing::pack_struct(submission);
}

std::array<std::string, 3> pack_in_pieces(const Payload& payload) {
  constexpr std::array apart{packing::field_named("environment"), packing::field_named("script")};
  const auto whole = pack(payload);
  std::array<std::string, 3> pieces;
  protozero::pbf_reader members(whole);
  for (const char* start = whole.data(); members.next(); start = members.data().data()) {
    auto& piece = pieces.at(std::ranges::find(apart, members.tag()) - apart.begin());
    members.skip();
    piece.append(start, members.data().data());
  }
  return pieces;
}

void unpack(std::string_view bytes, JobRecord& job) {
  packing::unpack_struct(bytes, job);
  if (job.array) check_decoded(job.array->tasks);  // They may have been left out.
}

void unpack(std::string_view bytes, Payload& payload) {
  packing::unpack_struct(bytes, payload);
}

void unpack(std::string_view bytes, Indices& tasks) {
  packing::unpack_struct(bytes, tasks);
  check_decoded(tasks);
}

Submission unpack_submission(std::string_view bytes, std::size_t most_elements) {
  Submission submission;
  packing::unpack_struct(bytes, submission, most_elements);
  return submission;
}

std::string pack_wait_reason(const WaitReason& reason) {
  return packing::pack_member(packing::field_named("wait_reason"), reason);
}

}  // namespace gpuq
