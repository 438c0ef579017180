#include "job/codec.h"

#include "os/json.h"

namespace gpuq {
namespace {

template <typename Enum>
Enum known(std::optional<Enum> value, const Json& name) {
  if (!value) fail("unknown name {}", name.dump());
  return *value;
}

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

GPUQ_JSON_MEMBERS(Request, gpus, gpu_type, gpu_memory, links, cpus, memory)
GPUQ_JSON_MEMBERS(Misfit, part, cause, fits)
GPUQ_JSON_MEMBERS(Allocation, gpus, gpu_uuids, cpus, allowed_cpus, memory, link)
GPUQ_JSON_MEMBERS(OutputFile, pattern, append)
GPUQ_JSON_MEMBERS(JobSpec, name, dialect, queue, command, folder, output, errors, request, time_limit,
                  memory_limit)
GPUQ_JSON_MEMBERS(Payload, script, arguments, environment, variables, umask, soft_limits)
GPUQ_JSON_MEMBERS(Submission, spec, payload, hold)
GPUQ_JSON_MEMBERS(Outcome, state, ended, exit_code, signal, cause, cpu_time, peak_memory)
GPUQ_JSON_MEMBERS(WaitReason, kind, summary, explanation, blockers)
GPUQ_JSON_MEMBERS(JobRecord, id, user, host, spec, state, submitted, links_wait_began, started, allocation,
                  token, boot_id, scratch, cancel_requested, outcome, notices, wait_reason)

}  // namespace gpuq
