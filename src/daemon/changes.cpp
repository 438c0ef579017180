#include "daemon/changes.h"

#include <unistd.h>

#include <algorithm>

#include "config/shared_folder.h"
#include "daemon/admission.h"
#include "daemon/drains.h"
#include "daemon/mailer.h"
#include "daemon/selection.h"
#include "daemon/transitions.h"
#include "daemon/vetting.h"
#include "job/packed.h"
#include "os/limits.h"
#include "syntax/amounts.h"
#include "syntax/sharing_text.h"

namespace gpuq::daemon {
namespace {

using protocol::Refusal;

// Each user makes their own jobs' folders there.
std::optional<Refusal> check_shared_scratch(const Path& root) {
  try {
    if (!is_open_to_all(root)) make_public_folder(root, 01777);
  } catch (const Error& error) {
    return Refusal{error.what()};
  }
  if (is_open_to_all(root)) return std::nullopt;
  return Refusal{
      fmt::format("users cannot make scratch folders in {0}. An administrator should run `chmod 1777 {0}`.",
                  root.native())};
}

std::optional<Refusal> check_settings(const State& state) {
  for (const auto& root : state.settings.scratch) {
    if (state.instance.is_shared) {
      if (auto refusal = check_shared_scratch(root)) return refusal;
      continue;
    }
    std::error_code error;
    std::filesystem::create_directories(root, error);
    if (!error && access(root.c_str(), W_OK | X_OK) == 0) continue;
    if (!error) error.assign(errno, std::generic_category());
    return Refusal{fmt::format("cannot make scratch folders in {}: {}. Correct that, or `scratch` in {}.",
                               root.native(), error.message(), state.instance.settings_file.native())};
  }
  return std::nullopt;
}

// Every listing of the job, by anybody, bears the cost of its record.
std::optional<Refusal> check_size(const JobSpec& spec) {
  constexpr Bytes limit = mebibyte;
  // These two stay in memory for every waiting job.
  if (std::max(std::ssize(spec.name), std::ssize(spec.queue)) > max_label_size)
    return Refusal{fmt::format("a job's or a queue's name can be at most {} bytes long", max_label_size)};
  if (std::ssize(pack(JobRecord{.spec = spec})) <= limit) return std::nullopt;
  return Refusal{fmt::format("the job's options, labels and dependencies are larger than the limit of {}",
                             format_size(limit))};
}

std::vector<std::string> notices_for(const JobSpec& spec, bool caller_names_machine, State& state) {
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
  if (const auto& problem = state.settings_watch.problem(); !problem.empty()) notices.push_back(problem);
  if (const auto drain = Drains(state.queue.store(), state.dispatcher.machine()).of_machine)
    notices.push_back("no job can start: the machine is " + drain_text(*drain));
  if (state.pause) notices.push_back("no job can start just now: " + state.pause->cause);
  return notices;
}

// The limits that the kernel holds the caller to, and not any that the call may claim.
Payload within_limits_of(const Caller& caller, Payload payload) {
  auto limits = os::hard_limits_of(caller);
  if (!limits)
    throw PermissionError("the daemon cannot see the submitting process, whose limits the job needs");
  payload.hard_limits = std::move(*limits);
  return payload;
}

void check_nice(int nice, const Caller& caller) {
  if (nice < 0) require_administrator(caller, "give a job a nice value below 0");
}

std::string request_id_of(const protocol::Submit& call, uid_t user, const State& state) {
  return state.instance.is_shared ? fmt::format("{}:{}", user, call.request_id) : call.request_id;
}

std::optional<Receipt> earlier_receipt(const std::string& request_id, State& state) {
  const auto first = state.queue.store().find_request(request_id);
  return first ? std::optional(Receipt{first->id, {}, first->spec.queue}) : std::nullopt;
}

protocol::Reply admit(const protocol::Submit& call, const Caller& caller, bool caller_names_machine,
                      State& state) {
  const bool is_shared = state.instance.is_shared;
  const auto request_id = request_id_of(call, caller.uid, state);
  if (auto receipt = earlier_receipt(request_id, state)) return *receipt;
  if (auto refusal = check_settings(state)) return *refusal;
  const auto& submission = call.submission;
  check_nice(submission.spec.nice, caller);
  if (auto refusal = check_size(submission.spec)) return *refusal;
  JobRecord job{.user = caller.name,
                .host = os::host_name(),
                .spec = fit_to_queue(submission.spec, state, Entrant{caller.name}),
                .state = submission.hold ? JobState::Held : JobState::Waiting,
                .submitted = current_time()};
  if (is_shared) job.owner = {caller.uid, caller.gid};
  check_dependencies(job.spec.dependencies, submission.array, std::nullopt, state.queue);
  if (submission.array) job.array = {.tasks = *submission.array, .first_task = submission.array->front()};

  if (!submission.trial) {
    job.id = is_shared ? state.queue.add(job, within_limits_of(caller, submission.payload), request_id)
                       : state.queue.add(job, submission.payload, request_id);
    state.tethers.attach(job);
  }
  return Receipt{job.id, notices_for(job.spec, caller_names_machine, state), job.spec.queue};
}

protocol::Reply act(const protocol::Act& call, const Caller& caller, Queue& queue) {
  const auto is_permitted = [&](const JobRecord& job) { return may(caller, call.action, job); };
  const auto is_allowed = [&](const JobRecord& job) { return allows(job, call.action); };
  const bool requeues = call.action == JobAction::Requeue || call.action == JobAction::RequeueHeld;
  const auto selection = select(call.jobs, requeues, queue, is_permitted, is_allowed);
  change_each(selection, queue, [&](JobId /*chosen*/, JobRecord& job) {
    apply(call.action, job, current_time());
    note_hold(caller, call.action, job);
  });
  return selection.unaffected;
}

protocol::Reply amend(const protocol::Amend& call, const Caller& caller, State& state) {
  auto& queue = state.queue;
  const auto& amendment = call.amendment;
  const auto is_permitted = [&](const JobRecord& job) { return may(caller, amendment, job); };
  const auto is_allowed = [&](const JobRecord& job) { return allows(job, amendment); };
  const auto amended = [&](const JobRecord& job) {
    auto spec = job.spec;
    apply(amendment, spec);
    if (amendment.queue) return fit_to_queue(spec, state, Entrant{job.user, job.spec.queue});
    return amendment.time_limit ? fit_to_queue(spec, state, std::nullopt) : spec;
  };
  check_nice(amendment.nice.value_or(0), caller);
  const auto selection = select(call.jobs, false, queue, is_permitted, is_allowed);
  // Every refusal comes before the first change.
  std::map<JobId, JobSpec> specs;
  for (const auto& [id, tasks] : selection.chosen) {
    const auto& job = *queue.unfinished(id);
    if (auto refusal = check_size(specs[id] = amended(job))) return *refusal;
    if (amendment.dependencies) check_dependencies(*amendment.dependencies, ref_of(job).tasks, id, queue);
  }
  change_each(selection, queue, [&](JobId chosen, JobRecord& job) { job.spec = specs.at(chosen); });
  return selection.unaffected;
}

protocol::Reply drain(const DrainOrder& order, const Caller& caller, State& state) {
  require_administrator(caller, "drain or resume a card or the machine");
  auto fault = set_drains(order, caller.name, state.dispatcher.machine(), state.queue.store());
  if (!fault.empty()) return Refusal{std::move(fault)};
  return protocol::Done{};
}

// The turn began by reading the file, as it does for anybody's call.
protocol::Reply reload(const State& state) {
  if (const auto& problem = state.settings_watch.problem(); !problem.empty()) return Refusal{problem};
  return protocol::Done{};
}

}  // namespace

bool changes_queue(const protocol::Call& call) {
  using namespace protocol;
  const auto& body = call.body;
  return holds_alternative<Submit>(body) || holds_alternative<Act>(body) || holds_alternative<Amend>(body) ||
         holds_alternative<SetDrain>(body);
}

protocol::Reply reply_after_roll_back(const protocol::Call& call, State& state) {
  if (const auto* body = std::get_if<protocol::Submit>(&call.body)) {
    if (auto receipt = earlier_receipt(request_id_of(*body, call.peer.uid, state), state)) return *receipt;
  }
  return Refusal{state.pause->cause + "; nothing was changed"};
}

std::optional<protocol::Reply> carry_out(const protocol::Call& call, State& state) {
  if (call.machine && call.machine != state.instance.machine) {
    // Root must not tell a user which files exist.
    if (state.instance.is_shared) {
      return Refusal{fmt::format(
          "GPUQ_MACHINE is {}, but the shared queue manages {}. Unset it, or set GPUQ_HOME to a new folder "
          "for a queue of your own.",
          *call.machine, state.instance.machine.value_or("the real machine"))};
    }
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
  const auto caller = state.callers.identify(call.peer);
  if (!caller) return std::nullopt;
  if (auto fault = state.instance.is_shared ? fault_in(call, state.settings) : ""; !fault.empty())
    return Refusal{std::move(fault)};
  try {
    if (const auto* body = std::get_if<protocol::Submit>(&call.body))
      return admit(*body, *caller, call.machine.has_value(), state);
    if (const auto* body = std::get_if<protocol::Act>(&call.body)) return act(*body, *caller, state.queue);
    if (const auto* body = std::get_if<protocol::Amend>(&call.body)) return amend(*body, *caller, state);
    if (const auto* body = std::get_if<protocol::SetDrain>(&call.body))
      return drain(body->order, *caller, state);
    if (std::holds_alternative<protocol::Reload>(call.body)) return reload(state);
  } catch (const MisfitError& error) {
    return Refusal{error.what(), error.misfit};
  } catch (const PermissionError& error) {
    return Refusal{.message = error.what(), .denied = true};
  }
  return std::nullopt;
}

}  // namespace gpuq::daemon
