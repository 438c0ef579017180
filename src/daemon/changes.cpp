#include "daemon/changes.h"

#include <unistd.h>

#include "daemon/transitions.h"

namespace gpuq::daemon {
namespace {

using protocol::Refusal;

std::optional<Refusal> check_settings(const State& state) {
  if (!state.settings_problem.empty()) return Refusal{state.settings_problem};
  for (const auto& root : state.settings.scratch) {
    std::error_code error;
    std::filesystem::create_directories(root, error);
    if (!error && access(root.c_str(), W_OK | X_OK) == 0) continue;
    if (!error) error.assign(errno, std::generic_category());
    return Refusal{fmt::format("cannot make scratch folders in {}: {}. Correct that, or `scratch` in {}.",
                               root.native(), error.message(), state.instance.settings_file.native())};
  }
  return std::nullopt;
}

protocol::Reply admit(const protocol::Submit& call, bool caller_names_machine, State& state) {
  if (const auto first = state.queue.store().find_request(call.request_id)) return Receipt{first->id};
  const auto& [spec, payload, hold] = call.submission;
  if (auto refusal = check_settings(state)) return *refusal;
  if (auto misfit = state.dispatcher.misfit(spec.request)) return Refusal{misfit->cause, misfit};

  Receipt receipt{state.queue.add({.user = state.user,
                                   .host = os::host_name(),
                                   .spec = spec,
                                   .state = hold ? JobState::Held : JobState::Waiting,
                                   .submitted = current_time()},
                                  payload, call.request_id)};
  if (state.instance.machine && !caller_names_machine) {
    receipt.notices.push_back(
        fmt::format("this queue's machine is simulated ({}); after `gpuq daemon stop` it is the real one",
                    *state.instance.machine));
  }
  if (state.pause) receipt.notices.push_back("no job can start just now: " + state.pause->cause);
  return receipt;
}

protocol::Reply act(const protocol::Act& call, Queue& queue) {
  std::vector<Unaffected> unaffected;
  for (const auto id : call.ids) {
    if (const auto job = queue.find(id); job && allows(job->state, call.action)) {
      queue.change(id, [&](JobRecord& record) { apply(call.action, record, current_time()); });
    } else {
      unaffected.push_back({id, job ? std::optional(job->state) : std::nullopt});
    }
  }
  return unaffected;
}

}  // namespace

std::optional<protocol::Reply> carry_out(const protocol::Call& call, State& state) {
  if (call.machine && call.machine != state.instance.machine) {
    return Refusal{fmt::format(
        "GPUQ_MACHINE is {}, but this queue's daemon manages {}. Run `gpuq daemon stop` first, or "
        "set GPUQ_HOME to a new folder for a second queue.",
        *call.machine, state.instance.machine.value_or("the real machine"))};
  }
  if (const auto* submit = std::get_if<protocol::Submit>(&call.body))
    return admit(*submit, call.machine.has_value(), state);
  if (const auto* action = std::get_if<protocol::Act>(&call.body)) return act(*action, state.queue);
  return std::nullopt;
}

}  // namespace gpuq::daemon
