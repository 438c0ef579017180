#include "daemon/changes.h"

#include <unistd.h>

#include "daemon/admission.h"
#include "daemon/mailer.h"
#include "daemon/selection.h"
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

std::vector<std::string> notices_for(const JobSpec& spec, bool caller_names_machine, const State& state) {
  std::vector<std::string> notices;
  if (state.instance.machine && !caller_names_machine) {
    notices.push_back(
        fmt::format("this queue's machine is simulated ({}); after `gpuq daemon stop` it is the real one",
                    *state.instance.machine));
  }
  if (spec.mail && !mail_command(state.settings)) {
    const auto& named = state.settings.mail_command;
    notices.push_back(fmt::format("no mail will be sent: there is no program '{}'; set mail_command in {}",
                                  named.empty() ? "sendmail" : named[0],
                                  state.instance.settings_file.native()));
  }
  if (spec.time_warning && spec.time_limit && spec.time_warning->lead >= spec.time_limit) {
    notices.emplace_back("the signal's lead is as long as the time limit, so it will come halfway through");
  }
  if (spec.time_warning && !spec.time_limit)
    notices.emplace_back("the job has no time limit, so no signal will warn of one");
  if (state.pause) notices.push_back("no job can start just now: " + state.pause->cause);
  return notices;
}

protocol::Reply admit(const protocol::Submit& call, bool caller_names_machine, State& state) {
  if (const auto first = state.queue.store().find_request(call.request_id))
    return Receipt{first->id, {}, first->spec.queue};
  if (auto refusal = check_settings(state)) return *refusal;
  const auto& submission = call.submission;
  JobRecord job{.user = state.user,
                .host = os::host_name(),
                .spec = fit_to_queue(submission.spec, state),
                .state = submission.hold ? JobState::Held : JobState::Waiting,
                .submitted = current_time()};
  check_dependencies(job.spec.dependencies, submission.array, std::nullopt, state.queue);
  if (submission.array) job.array = {.tasks = *submission.array, .first_task = submission.array->front()};

  if (!submission.trial) {
    job.id = state.queue.add(job, submission.payload, call.request_id);
    state.tethers.attach(job);
  }
  return Receipt{job.id, notices_for(job.spec, caller_names_machine, state), job.spec.queue};
}

protocol::Reply act(const protocol::Act& call, Queue& queue) {
  const auto is_allowed = [&](const JobRecord& job) { return allows(job, call.action); };
  const bool requeues = call.action == JobAction::Requeue || call.action == JobAction::RequeueHeld;
  const auto selection = select(call.jobs, requeues, queue, is_allowed);
  change_each(selection, queue,
              [&](JobId /*chosen*/, JobRecord& job) { apply(call.action, job, current_time()); });
  return selection.unaffected;
}

protocol::Reply amend(const protocol::Amend& call, State& state) {
  auto& queue = state.queue;
  const auto& amendment = call.amendment;
  const auto is_allowed = [&](const JobRecord& job) { return allows(job, amendment); };
  const auto amended = [&](JobSpec spec) {
    apply(amendment, spec);
    return amendment.queue || amendment.time_limit ? fit_to_queue(spec, state) : spec;
  };
  const auto selection = select(call.jobs, false, queue, is_allowed);
  // Every refusal comes before the first change.
  std::map<JobId, JobSpec> specs;
  for (const auto& [id, tasks] : selection.chosen) {
    const auto& job = *queue.unfinished(id);
    specs.emplace(id, amended(job.spec));
    if (amendment.dependencies) check_dependencies(*amendment.dependencies, ref_of(job).tasks, id, queue);
  }
  change_each(selection, queue, [&](JobId chosen, JobRecord& job) { job.spec = specs.at(chosen); });
  return selection.unaffected;
}

}  // namespace

bool changes_queue(const protocol::Call& call) {
  using namespace protocol;
  const auto& body = call.body;
  return holds_alternative<Submit>(body) || holds_alternative<Act>(body) || holds_alternative<Amend>(body);
}

std::optional<protocol::Reply> carry_out(const protocol::Call& call, State& state) {
  if (call.machine && call.machine != state.instance.machine) {
    if (std::error_code missing; call.machine != "demo" && !std::filesystem::exists(*call.machine, missing)) {
      return Refusal{
          fmt::format("GPUQ_MACHINE names {}, which does not exist; give `demo`, or a file's absolute path",
                      *call.machine)};
    }
    return Refusal{fmt::format(
        "GPUQ_MACHINE is {}, but this queue's daemon manages {}. Run `gpuq daemon stop` first, or "
        "set GPUQ_HOME to a new folder for a second queue.",
        *call.machine, state.instance.machine.value_or("the real machine"))};
  }
  try {
    if (const auto* body = std::get_if<protocol::Submit>(&call.body))
      return admit(*body, call.machine.has_value(), state);
    if (const auto* body = std::get_if<protocol::Act>(&call.body)) return act(*body, state.queue);
    if (const auto* body = std::get_if<protocol::Amend>(&call.body)) return amend(*body, state);
  } catch (const MisfitError& error) {
    return Refusal{error.what(), error.misfit};
  }
  return std::nullopt;
}

}  // namespace gpuq::daemon
