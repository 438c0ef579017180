#include <algorithm>
#include <csignal>
#include <cstdio>

#include "dialect/slurm/query/commands.h"
#include "dialect/slurm/query/invocation.h"
#include "dialect/slurm/query/selection.h"
#include "os/environment.h"
#include "syntax/slurm_values.h"

namespace gpuq::slurm::query {
namespace {

constexpr Manual scancel_manual{"[OPTION...] [JOB...]",
                                "Cancels or signals the jobs named that pass the filters, as Slurm does.\n"
                                "A JOB is 7, 137_4 or 137_[5-6]. With filters alone, it is all that pass.",
                                "scancel --me --state=PENDING"};

// What is left of Slurm's error number, 2002, in an exit status.
constexpr int denied_status = 210;

struct Cancellation {
  std::vector<JobOrStep> named{};
  Filter filter{.exact_names = true};
  std::set<State> states{};
  std::optional<JobSignal> signal{};  // Absent for a cancellation.
  bool ask = false;
  bool quiet = false;
  bool verbose = false;

  bool has_filters() const { return !filter.empty() || !states.empty(); }
};

int parse_signal(const std::string& text) {
  const auto signal = read_signal(text);
  if (!signal) fail("Unknown job signal: {}. Give a name such as USR1, or a number.", text);
  return *signal;
}

// "7.batch" is another way to say --batch. A job's other steps cannot be told apart.
bool names_only_scripts(const std::vector<JobOrStep>& named) {
  if (std::ranges::none_of(named, [](const JobOrStep& item) { return item.step.has_value(); })) return false;
  if (std::ranges::all_of(named, [](const JobOrStep& item) { return item.step == "batch"; })) return true;
  fail(
      "gpuq cannot single out a step. "
      "`scancel -s TERM JOB` reaches all of a job's steps, and leaves its script running.");
}

Cancellation read_cancellation(const Invocation& invocation) {
  Cancellation order;
  auto& filter = order.filter;
  Words states;
  int signal = SIGKILL;
  bool shell = false;
  bool everything = false;
  bool mine = false;
  bool this_cluster = false;
  const Options options{
      {"signal", 's', "SIGNAL", "send this to the job's steps, instead of cancelling it",
       [&](const std::string& text) { signal = parse_signal(text); }},
      flag("batch", 'b', "signal only the batch script's shell", shell),
      flag("full", 'f', "signal all of the job's processes", everything),
      list_option("state", 't', "STATE", "only PENDING, RUNNING or SUSPENDED jobs", states),
      list_option("user", 'u', "USER", "only this user's jobs", filter.users),
      flag("me", 0, "only your own jobs", mine),
      {"name", 'n', "NAME", "only jobs with this name",
       [&](const std::string& name) { filter.names = {name}; }},
      {"jobname", 0, "NAME", "", [&](const std::string& name) { filter.names = {name}; }},
      list_option("partition", 'p', "NAME", "only jobs in this partition", filter.partitions),
      list_option("account", 'A', "NAME", "only jobs with this account", filter.accounts),
      list_option("qos", 'q', "NAME", "only jobs with this quality of service", filter.qualities),
      list_option("wckey", 0, "NAME", "only jobs with this key", filter.wckeys),
      list_option("nodelist", 'w', "HOSTS", "only jobs that run on these", filter.nodes),
      flag("interactive", 'i', "ask about each job", order.ask),
      flag("quiet", 'Q', "say nothing of jobs that have ended", order.quiet),
      flag("verbose", 'v', "name each job, and any that has ended", order.verbose),
      clusters_option(this_cluster),
      flag("ctld", 0, "", this_cluster),
      invocation.noticed("hurry", 'H', "", "gpuq has no burst buffers"),
      Invocation::refused("sibling", 0, "CLUSTER", why::no_federation),
      Invocation::refused("reservation", 'R', "NAME", why::no_reservations),
  };
  order.named = parse_job_list(invocation.parse(scancel_manual, options,
                                                {{"SCANCEL_ACCOUNT", "account"},
                                                 {"SCANCEL_BATCH", "batch"},
                                                 {"SCANCEL_FULL", "full"},
                                                 {"SCANCEL_INTERACTIVE", "interactive"},
                                                 {"SCANCEL_NAME", "name"},
                                                 {"SCANCEL_PARTITION", "partition"},
                                                 {"SCANCEL_QOS", "qos"},
                                                 {"SCANCEL_STATE", "state"},
                                                 {"SCANCEL_USER", "user"},
                                                 {"SCANCEL_VERBOSE", "verbose"},
                                                 {"SCANCEL_WCKEY", "wckey"}}));
  order.states = parse_states(states);
  if (mine) filter.users = {os::user_name()};
  if (const auto unknown = filter.resolve(); !unknown.empty()) fail("Invalid user name: {}", unknown[0]);
  if (order.named.empty() && !order.has_filters())
    fail("No job identification provided. Name jobs, or give a filter such as --me.");

  shell |= names_only_scripts(order.named);
  if (signal != SIGKILL) order.signal = {signal, shell ? SignalTarget::Shell : SignalTarget::Steps};
  if (order.signal && everything) order.signal->target = SignalTarget::Everything;
  return order;
}

bool confirms(const Cancellation& order, const JobView& job) {
  fmt::print("{} job_id={} name={} partition={} [y/n]? ", order.signal ? "Signal" : "Cancel", job.id(),
             printable(job.spec().name), printable(job.spec().queue));
  std::fflush(stdout);
  std::string answer;
  // Not std::cin, whose set-up every command would pay for.
  for (int letter = 0; (letter = std::getchar()) != EOF && letter != '\n';)
    answer += static_cast<char>(letter);
  return abbreviates(trim(answer), "yes");
}

std::vector<JobRef> chosen_jobs(const Cancellation& order, Backend& backend) {
  if (!order.has_filters() && !order.ask) return jobs_of(order.named);
  Scene scene(backend);
  std::vector<JobRef> chosen;
  for (const auto& record : backend.jobs({.jobs = jobs_of(order.named)})) {
    const JobView job(record, scene);
    const bool has_state =
        order.states.empty() ||
        order.states.contains(is_suspended(record) ? suspended : slurm_state(record.state));
    if (!is_finished(record.state) && has_state && order.filter.passes(job) &&
        (!order.ask || confirms(order, job)))
      chosen.push_back(ref_of(record));
  }
  return chosen;
}

// Slurm says nothing here, and the user is left to wonder.
void notice_jobs_without_steps(const std::vector<JobRef>& jobs, Backend& backend,
                               const Invocation& invocation) {
  for (const auto& job : backend.jobs({.jobs = jobs})) {
    const bool has_step =
        std::ranges::any_of(job.steps, [](const StepRecord& step) { return !step.outcome; });
    if (job.state == JobState::Running && !has_step) {
      invocation.notice(
          fmt::format("job {} is running no srun step, so nothing gets the signal; "
                      "-b sends it to the script, and -f to every process",
                      label_of(job)));
    }
  }
}

std::string_view why_missed(const Unaffected& miss) {
  const auto state = miss.state;
  if (miss.denied) return "Access/permission denied";
  if (!state) return "Invalid job id specified";
  return is_finished(*state) ? "Job/step already completing or completed" : "Job is pending execution";
}

int run_scancel(Invocation& invocation) {
  const auto order = read_cancellation(invocation);
  const auto backend = open_backend();
  const auto jobs = chosen_jobs(order, *backend);
  if (jobs.empty()) return 0;
  if (order.signal && order.signal->target == SignalTarget::Steps && !order.quiet)
    notice_jobs_without_steps(jobs, *backend, invocation);
  if (order.verbose) {
    const auto deed = order.signal ? fmt::format("Signal {} to", order.signal->number) : "Terminating";
    for (const auto& job : jobs) complain(fmt::format("scancel: {} job {}", deed, label_of(job)));
  }

  const auto missed =
      order.signal ? backend->signal(*order.signal, jobs) : backend->act(JobAction::Cancel, jobs);
  for (const auto& miss : missed) {
    if (miss.denied || order.verbose || (order.signal && !order.quiet))
      invocation.error(fmt::format("Kill job error on job id {}: {}", label_of(miss.job), why_missed(miss)));
  }
  if (std::ranges::any_of(missed, &Unaffected::denied)) return denied_status;
  return order.signal && !missed.empty() ? 1 : 0;
}

}  // namespace
}  // namespace gpuq::slurm::query

int gpuq::slurm::scancel(const Words& words) {
  return query::Invocation::run("scancel", words, query::run_scancel);
}
