#include "daemon/questions.h"

#include <unistd.h>

#include <algorithm>

#include "daemon/listing.h"
#include "daemon/selection.h"

namespace gpuq::daemon {
namespace {

protocol::StoredHistory recall_history(const protocol::Recall& call, const Caller& caller, State& state) {
  const auto job = state.queue.store().find(call.record);
  if (!job || !may_see_all_of(caller, *job) ||
      (job->token != call.token &&
       std::ranges::count(job->earlier_runs, call.token, &EarlierRun::token) == 0))
    return {};
  return {state.supervisors.history(*job, call.token)};
}

std::optional<protocol::Reply> worst_outcome(const JobRef& meant, const Caller& caller, Queue& queue) {
  if (queue.has_unfinished_parts(meant)) return std::nullopt;
  auto& store = queue.store();
  const auto parts = !meant.tasks && store.is_array(meant.id)
                         ? std::vector{store.find(store.worst_part(meant.id)).value()}
                         : queue.parts(meant);
  if (parts.empty()) return protocol::Refusal{"there is no job " + label_of(meant)};
  auto worst =
      *std::ranges::max_element(parts, {}, [](const JobRecord& job) { return exit_status(*job.outcome); });
  if (!may_see_all_of(caller, worst)) withhold(worst);
  return worst;
}

std::vector<Unaffected> pass_signal(const protocol::Signal& call, const Caller& caller, State& state) {
  const auto is_permitted = [&](const JobRecord& job) { return may_see_all_of(caller, job); };
  const auto runs = [](const JobRecord& job) { return job.state == JobState::Running; };
  const auto selection = select(call.jobs, false, state.queue, is_permitted, runs);
  for (const auto& chosen : selection.chosen) state.supervisors.signal(chosen.record, call.signal);
  return selection.unaffected;
}

protocol::DaemonStatus status_of(const State& state) {
  protocol::DaemonStatus status{.pid = getpid(),
                                .version = GPUQ_VERSION,
                                .started = state.started,
                                .machine = state.dispatcher.machine().source,
                                .running_jobs = state.queue.running().size(),
                                .waiting_jobs = state.queue.waiting_count()};
  status.fences = state.fences.statuses();
  if (const auto& problem = state.settings_watch.problem(); !problem.empty())
    status.problems.push_back(problem);
  if (state.pause) status.problems.push_back("no job can start: " + state.pause->cause);
  return status;
}

std::optional<protocol::Reply> reply_to(const protocol::Call& call, const Caller& caller, State& state) {
  if (const auto* wait = std::get_if<protocol::Wait>(&call.body))
    return worst_outcome(wait->job, caller, state.queue);
  if (const auto* signal = std::get_if<protocol::Signal>(&call.body))
    return pass_signal(*signal, caller, state);
  if (const auto* recall = std::get_if<protocol::Recall>(&call.body))
    return recall_history(*recall, caller, state);
  if (std::holds_alternative<protocol::ListShares>(call.body)) return state.dispatcher.shares();
  const bool stops = std::holds_alternative<protocol::Stop>(call.body);
  if (stops && !caller.is_administrator)
    return protocol::Refusal{.message = "only an administrator can stop the shared queue's daemon",
                             .denied = true};
  state.stopping |= stops;
  return status_of(state);
}

}  // namespace

void answer(Client& client, State& state) {
  const auto& call = client.call().value();
  const auto caller = state.callers.identify(call.peer);
  if (!caller) return;
  if (const auto* list = std::get_if<protocol::List>(&call.body)) {
    client.answer(list_jobs(list->query, *caller, state));
  } else if (std::holds_alternative<protocol::Inspect>(call.body)) {
    if (auto use = state.dispatcher.inspect(client.arrived())) client.answer(std::move(*use));
  } else if (const auto reply = reply_to(call, *caller, state)) {
    client.answer(*reply);
  }
}

}  // namespace gpuq::daemon
