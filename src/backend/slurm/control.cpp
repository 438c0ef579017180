#include "backend/slurm/control.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "backend/slurm/dependency_argument.h"
#include "syntax/amounts.h"

namespace gpuq::cluster {
namespace {

constexpr std::size_t jobs_per_call = 500;

// One of Slurm's commands, for the jobs in some states.
struct Order {
  std::function<bool(const JobRecord&)> suits;
  std::string program{};  // Empty if such a job is as it should be.
  Words words{};
  std::string list_prefix{};  // scontrol takes the jobs last, as one word that starts with this.

  bool cancels() const { return program == "scancel" && words.empty(); }
  bool signals() const { return program == "scancel" && !words.empty(); }
};

std::string slurm_name_of(const JobRef& job) {
  if (!job.tasks) return fmt::to_string(job.id);
  return fmt::format("{}_[{}]", job.id, format_ranges(job.tasks->numbers()));
}

// Slurm names the job in each line: "Access/permission denied for job 7", "on job id 7_[1-3]: ...", "7_2:
// ...".
std::optional<JobId> job_named_in(std::string_view line) {
  constexpr std::string_view digits = "0123456789";
  line.remove_prefix(std::min(line.find_first_of(digits), line.size()));
  const auto id = to_integer(line.substr(0, line.find_first_not_of(digits)));
  return id ? std::optional(JobId{*id}) : std::nullopt;
}

bool names_tasks(const std::string& name) {
  return name.find('_') != std::string::npos;
}

Answer call_for(const Commands& slurm, const Order& order, std::span<const std::string> jobs) {
  auto words = order.words;
  if (order.program == "scontrol") {
    words.push_back(fmt::format("{}{}", order.list_prefix, fmt::join(jobs, ",")));
  } else {
    words.insert(words.end(), jobs.begin(), jobs.end());
  }
  if (!order.signals()) return slurm.run(order.program, words);
  // While other tasks of its array wait, Slurm delivers a signal but says that it could not, and scancel
  // sends it again every few seconds. Only --verbose tells of that, or of a job that has just ended.
  words.insert(words.begin(), "--verbose");
  auto answer = slurm.run(order.program, words, names_tasks(jobs[0]) ? "transitional state, retrying" : "");
  std::erase_if(answer.complaints, [](const auto& line) { return line.find("job id") == std::string::npos; });
  return answer;
}

// Gives the jobs for which Slurm denied permission.
std::set<JobId> give(const Commands& slurm, const Order& order, const std::set<std::string>& jobs) {
  std::set<JobId> denied;
  Words together;
  for (const auto& job : jobs) {
    if (order.signals() && names_tasks(job)) {
      denied.merge(jobs_denied_in(call_for(slurm, order, {&job, 1})));
    } else {
      together.push_back(job);
    }
  }
  for (std::size_t at = 0; at < together.size(); at += jobs_per_call) {
    const auto some = std::span(together).subspan(at, std::min(jobs_per_call, together.size() - at));
    denied.merge(jobs_denied_in(call_for(slurm, order, some)));
  }
  return denied;
}

std::vector<Unaffected> missed_among(const Targets& jobs, const std::set<const JobRecord*>& chosen,
                                     const std::set<JobId>& denied) {
  std::multimap<JobId, const JobRecord*> records;
  for (const auto& job : jobs.records) {
    records.emplace(job.id, &job);
    if (job.array && job.array->id != job.id) records.emplace(job.array->id, &job);
  }
  std::vector<Unaffected> missed;
  for (const auto& meant : jobs.meant) {
    Unaffected miss{meant};
    bool affected = false;
    for (auto [at, end] = records.equal_range(meant.id); at != end; ++at) {
      const auto& job = *at->second;
      if (!is_meant(job, meant)) continue;
      if (!miss.state || is_finished(*miss.state)) miss.state = job.state;
      miss.denied |= denied.contains(ref_of(job).id);
      affected |= chosen.contains(&job);
    }
    if (!affected || miss.denied) missed.push_back(std::move(miss));
  }
  return missed;
}

// Each record goes to the first order that suits it.
std::vector<Unaffected> carry_out(const Commands& slurm, const std::vector<Order>& orders,
                                  const Targets& jobs) {
  std::set<JobId> meant_whole;
  for (const auto& meant : jobs.meant) {
    if (!meant.tasks) meant_whole.insert(meant.id);
  }
  std::set<JobId> denied;
  std::set<const JobRecord*> chosen;
  for (const auto& order : orders) {
    std::set<std::string> names;
    for (const auto& job : jobs.records) {
      if (!order.suits(job) || !chosen.insert(&job).second) continue;
      // Slurm keeps no trace of waiting tasks that are cancelled by name.
      const auto ref = ref_of(job);
      names.insert(slurm_name_of(order.cancels() && meant_whole.contains(ref.id) ? JobRef(ref.id) : ref));
    }
    if (!order.program.empty()) denied.merge(give(slurm, order, names));
  }
  return missed_among(jobs, chosen, denied);
}

bool is_running(const JobRecord& job) {
  return job.state == JobState::Running;
}

std::function<bool(const JobRecord&)> is_in_state(JobState state) {
  return [state](const JobRecord& job) { return job.state == state; };
}

Words signal_options(JobSignal signal) {
  Words options{fmt::format("--signal={}", signal.number)};
  if (signal.target != SignalTarget::Steps)
    options.emplace_back(signal.target == SignalTarget::Shell ? "--batch" : "--full");
  return options;
}

// Only an administrator may `scontrol suspend`, but a job's owner may stop it with a signal.
std::vector<Order> orders_for(JobAction action) {
  using enum JobState;
  const auto can_rerun = [](const JobRecord& job) {
    return (is_running(job) || job.outcome) && job.spec.rerun != Rerun::Never && job.spec.tether.empty();
  };
  const auto was_suspended_in_slurm = [](const JobRecord& job) {
    return is_suspended(job) && job.held_by_administrator;
  };
  switch (action) {
    case JobAction::Cancel: return {{[](const JobRecord& job) { return !job.outcome; }, "scancel"}};
    case JobAction::Hold: return {{is_in_state(Waiting), "scontrol", {"uhold"}}, {is_in_state(Held)}};
    case JobAction::Release: return {{is_in_state(Held), "scontrol", {"release"}}, {is_in_state(Waiting)}};
    case JobAction::Requeue: return {{can_rerun, "scontrol", {"requeue"}}};
    case JobAction::RequeueHeld: return {{can_rerun, "scontrol", {"requeuehold"}}};
    case JobAction::Suspend:
      return {{is_suspended}, {is_running, "scancel", signal_options({SIGSTOP, SignalTarget::Everything})}};
    case JobAction::Resume:
      return {{was_suspended_in_slurm, "scontrol", {"resume"}},
              {is_suspended, "scancel", signal_options({SIGCONT, SignalTarget::Everything})},
              {is_running}};
  }
  return {};
}

Words update_words(const Amendment& amendment) {
  if (!amendment.labels.empty())
    fail("a job's {} cannot be changed through gpuq; use `scontrol update`", amendment.labels.begin()->first);
  Words words{"update"};
  if (amendment.name) words.push_back("JobName=" + *amendment.name);
  if (const auto limit = amendment.time_limit)
    words.push_back(fmt::format("TimeLimit={}", std::chrono::ceil<std::chrono::minutes>(*limit).count()));
  if (amendment.queue) words.push_back("Partition=" + *amendment.queue);
  if (const auto start = amendment.not_before) {
    const auto delay = std::max(std::chrono::ceil<Seconds>(*start - current_time()), Seconds(0));
    words.push_back(fmt::format("StartTime=now+{}", delay.count()));
  }
  if (amendment.dependencies) words.push_back("Dependency=" + dependency_argument(*amendment.dependencies));
  if (const auto most = amendment.array_throttle) words.push_back(fmt::format("ArrayTaskThrottle={}", *most));
  if (amendment.nice) words.push_back(fmt::format("Nice={}", *amendment.nice));
  return words;
}

}  // namespace

std::set<JobId> jobs_denied_in(const Answer& answer) {
  std::set<JobId> denied;
  bool is_explained = answer.status == 0;
  for (const auto& line : answer.complaints) {
    const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
    const auto job = job_named_in(line);
    if (!job) continue;
    if (has("permission denied") || has("Invalid user id")) {
      denied.insert(*job);
    } else if (has("Invalid partition")) {
      throw MisfitError({Misfit::Part::Queue, "Slurm has no such partition"});
    } else if (answer.status != 0 && !has("already") && !has("Invalid job id specified") &&
               !has("no longer")) {
      fail("Slurm refused: {}", line);
    }
    is_explained = true;
  }
  if (!is_explained) fail("Slurm refused: {}", answer.complaint());
  return denied;
}

std::vector<Unaffected> act_on(const Commands& slurm, JobAction action, const Targets& jobs) {
  return carry_out(slurm, orders_for(action), jobs);
}

// scancel would go on trying for as long as a job waits.
std::vector<Unaffected> signal_to(const Commands& slurm, JobSignal signal, const Targets& jobs) {
  return carry_out(slurm, {{is_running, "scancel", signal_options(signal)}}, jobs);
}

std::vector<Unaffected> amend_in(const Commands& slurm, const Amendment& amendment, const Targets& jobs) {
  const bool concerns_start = amendment.queue || amendment.not_before || amendment.dependencies;
  const auto suits = [&](const JobRecord& job) {
    return !job.outcome && !(concerns_start && is_running(job));
  };
  return carry_out(slurm, {{suits, "scontrol", update_words(amendment), "JobId="}}, jobs);
}

}  // namespace gpuq::cluster
