#include "backend/protocol.h"

#include <array>

#include "job/packed.h"
#include "machine/codec.h"
#include "os/json.h"

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent look-up.
namespace gpuq {
GPUQ_JSON_MEMBERS(Receipt, id, notices, queue)
GPUQ_JSON_MEMBERS(JobQuery, jobs, finished_since, most_finished, page_after, only_user, names,
                  without_waiting, brief_reasons, unexplained_reasons)
GPUQ_JSON_MEMBERS(Unaffected, job, state, denied)
GPUQ_JSON_MEMBERS(Amendment, name, time_limit, labels, queue, not_before, dependencies, array_throttle, nice)
GPUQ_JSON_MEMBERS(FairShare, half_life, weight)
GPUQ_JSON_MEMBERS(UserShare, user, gpu_hours, points, gpus, cores, running_jobs, waiting_jobs, limits,
                  card_parts)
GPUQ_JSON_MEMBERS(Shares, rules, users)
GPUQ_JSON_MEMBERS(DrainOrder, gpus, reason)
GPUQ_JSON_MEMBERS(CardSharer, job, card_parts)
GPUQ_JSON_MEMBERS(GpuUse, job, obstacle, drain, sharers)
GPUQ_JSON_MEMBERS(FenceStatus, name, expected, means, obstacle, fix)
GPUQ_JSON_MEMBERS(MachineUse, snapshot, gpus, queues, kill_wait, drain)
}  // namespace gpuq

namespace gpuq::protocol {
GPUQ_JSON_MEMBERS(Refusal, message, misfit, denied, busy)
GPUQ_JSON_MEMBERS(DaemonStatus, pid, version, started, machine, running_jobs, waiting_jobs, problems, fences)
GPUQ_JSON_MEMBERS(Submit, request_id, submission)  // As it came up to version 3.
GPUQ_JSON_MEMBERS(Act, action, jobs)
GPUQ_JSON_MEMBERS(Signal, signal, jobs)
GPUQ_JSON_MEMBERS(Amend, amendment, jobs)
GPUQ_JSON_MEMBERS(List, query)
GPUQ_JSON_MEMBERS(Wait, job)
GPUQ_JSON_MEMBERS(SetDrain, order)
GPUQ_JSON_MEMBERS(StoredHistory, text)
GPUQ_JSON_MEMBERS(Recall, record, token)
// NOLINTEND(misc-use-internal-linkage)

namespace {

// Raised whenever an older daemon would misread a call, as by passing over a member that changes its meaning.
// Older calls are still answered: a command may have been waiting since before an upgrade.
constexpr int protocol_version = 4;

// A line that is longer has nothing packed after it, so it need not be parsed to find that out.
constexpr std::size_t longest_head = 32'768;

// In the order of the variants' alternatives.
constexpr std::array call_kinds{"submit",  "act",    "signal", "amend",  "list",   "wait", "recall",
                                "inspect", "shares", "drain",  "reload", "status", "stop"};
constexpr std::array reply_kinds{"refusal", "stopping", "receipt", "unaffected", "jobs",  "job",
                                 "history", "machine",  "shares",  "done",       "status"};

template <typename... Bodies>
Json to_message(const std::variant<Bodies...>& any, const std::array<const char*, sizeof...(Bodies)>& kinds) {
  Json message{{"version", protocol_version}, {"kind", kinds.at(any.index())}};
  std::visit(
      [&]<typename Body>(const Body& body) {
        if constexpr (!std::is_empty_v<Body>) message["body"] = body;
      },
      any);
  return message;
}

template <typename... Bodies>
void from_message(const Json& message, const std::array<const char*, sizeof...(Bodies)>& kinds,
                  std::variant<Bodies...>& any) {
  auto kind = kinds.begin();
  const auto read_if_named = [&]<typename Body>() {
    if (message.at("kind") != *kind++) return false;
    [[maybe_unused]] auto& body = any.template emplace<Body>();
    if constexpr (!std::is_empty_v<Body>) message.at("body").get_to(body);
    return true;
  };
  if (!(read_if_named.template operator()<Bodies>() || ...))
    fail("unknown message {}", message.at("kind").dump());
}

// Reading it as JSON would take a quarter of the daemon's time for it.
std::string encode_submit(const Submit& submit, const std::optional<std::string>& machine) {
  const auto packed = pack(submit.submission) + '\n';
  const Json head{{"version", protocol_version},
                  {"kind", "submit"},
                  {"machine", machine},
                  {"body", {{"request_id", submit.request_id}}},
                  {"packed", packed.size()}};
  return os::encode(head) + '\n' + packed;
}

std::string_view first_line_of_call(std::string_view received) {
  return received.substr(0, received.find('\n'));
}

}  // namespace

std::string encode_call(const Call& call) {
  if (const auto* submit = std::get_if<Submit>(&call.body)) return encode_submit(*submit, call.machine);
  auto message = to_message(call.body, call_kinds);
  message["machine"] = call.machine;
  return os::encode(std::move(message)) + '\n';
}

std::string encode_reply(const Reply& reply) {
  return os::encode(to_message(reply, reply_kinds)) + '\n';
}

std::size_t call_length(std::string_view received) {
  const auto line = first_line_of_call(received);
  if (line.size() > longest_head) return line.size() + 1;
  return line.size() + 1 + os::decode(line).value("packed", std::uint32_t{0});
}

Call decode_call(std::string_view received) {
  const auto line = first_line_of_call(received);
  const auto message = os::decode(line, max_call_values);
  const auto& kind = message.at("kind");
  if (message.at("version") > protocol_version && kind != "status" && kind != "stop") {
    fail(
        "the daemon is gpuq {}, which this command cannot talk to. Run `gpuq daemon stop` and try again; "
        "running jobs carry on.",
        GPUQ_VERSION);
  }
  Call call;
  from_message(message, call_kinds, call.body);
  message.value("machine", Json()).get_to(call.machine);
  if (auto* submit = std::get_if<Submit>(&call.body); submit && message.contains("packed")) {
    const auto rest = received.substr(line.size());
    if (rest.size() < 2 || message["packed"] != rest.size() - 1)
      fail("the submission is not as long as it says");
    submit->submission = unpack_submission(rest.substr(1, rest.size() - 2), max_call_values);
  }
  return call;
}

Reply decode_reply(std::string_view line) {
  Reply reply;
  from_message(os::decode(line), reply_kinds, reply);
  return reply;
}

}  // namespace gpuq::protocol
