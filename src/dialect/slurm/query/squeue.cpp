#include "dialect/slurm/query/commands.h"
#include "dialect/slurm/query/listing.h"
#include "dialect/slurm/query/selection.h"
#include "dialect/slurm/query/sorted_lines.h"
#include "dialect/slurm/query/squeue_fields.h"
#include "os/environment.h"
#include "syntax/terminal.h"

namespace gpuq::slurm::query {
namespace {

constexpr Manual squeue_manual{
    "[OPTION...]", "Lists pending and running jobs as Slurm does. `gpuq why JOB` explains a reason in full.",
    "squeue --me -o '%.10i %.20j %.2t %.10M %b %R'"};

struct QueueQuestion {
  Listing listing{};
  Filter filter{};
  std::vector<JobOrStep> named{};
  std::set<State> states{};
  bool each_task = false;
  bool steps = false;
  bool start = false;
  bool raw_sizes = false;

  std::string_view usual_format() const {
    if (steps) return "%.15i %.8j %.9P %.8u %.9M %N";
    if (start) return "%.18i %.9P %.8j %.8u %.2t %.19S %.6D %20Y %R";
    return listing.is_long ? "%.18i %.9P %.8j %.8u %.8T %.10M %.9l %.6D %R"
                           : "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R";
  }

  std::string_view usual_order() const {
    if (steps) return "P";
    return start ? "S" : "P,t,-Q";  // Slurm's has p, which sorts alike but is slower to write.
  }
};

void read_format_variables(QueueQuestion& question) {
  auto& listing = question.listing;
  if (listing.letters || listing.names || listing.is_long || question.start || question.steps) return;
  listing.letters = os::variable("SQUEUE_FORMAT");
  if (!listing.letters) listing.names = os::variable("SQUEUE_FORMAT2");
}

QueueQuestion read_queue_question(const Invocation& invocation) {
  QueueQuestion question;
  auto& filter = question.filter;
  Words jobs;
  Words states;
  bool mine = false;
  Options options{
      list_option("jobs", 'j', "JOBS", "only these: 7, 137_4 or 137_[5-6]", jobs),
      list_option("states", 't', "STATES", "only these, such as PD,R; `all` adds jobs that just ended",
                  states),
      list_option("users", 'u', "USERS", "only these users' jobs", filter.users),
      flag("me", 0, "only your own jobs", mine),
      list_option("names", 'n', "NAMES", "only jobs with these names", filter.names),
      list_option("partitions", 'p', "NAMES", "only jobs in these partitions", filter.partitions),
      list_option("accounts", 'A', "NAMES", "only jobs with these accounts", filter.accounts),
      list_option("qos", 'q', "NAMES", "only jobs with these qualities of service", filter.qualities),
      list_option("nodelist", 'w', "HOSTS", "only jobs that run on these", filter.nodes),
      list_option("nodes", 0, "HOSTS", "", filter.nodes),
      list_option("node", 0, "HOSTS", "", filter.nodes),
      flag("array", 'r', "give each pending task of an array its own row", question.each_task),
      {"steps", 's', "[=STEPS]", "list running steps instead of jobs",
       [&](const std::string& list) {
         question.steps = true;
         if (!list.empty()) jobs.push_back(list);
       }},
      flag("start", 0, "list pending jobs, with their expected starts", question.start),
      flag("noconvert", 0, "give sizes in megabytes", question.raw_sizes),
      invocation.noticed("priority", 'P', "", "a job is in one partition only"),
      invocation.noticed("sibling", 0, "", why::no_federation),
      Invocation::refused("licenses", 'L', "NAMES", "gpuq has no licences"),
      Invocation::refused("reservation", 'R', "NAME", why::no_reservations),
  };
  question.listing.add_options(options, invocation);
  const auto operands = invocation.parse(squeue_manual, options,
                                         {{"SQUEUE_ACCOUNT", "accounts"},
                                          {"SQUEUE_ARRAY", "array"},
                                          {"SQUEUE_NAMES", "names"},
                                          {"SQUEUE_PARTITION", "partitions"},
                                          {"SQUEUE_QOS", "qos"},
                                          {"SQUEUE_SORT", "sort"},
                                          {"SQUEUE_STATES", "states"},
                                          {"SQUEUE_USERS", "users"}});
  if (question.listing.is_long && (question.listing.letters || question.listing.names))
    fail("--long (-l) cannot be given with a format");
  if (!question.steps) refuse_operands(operands, "Name jobs with -j, with commas between them.");
  jobs.insert(jobs.end(), operands.begin(), operands.end());
  question.named = parse_job_list(jobs);
  if (states.empty()) states = question.start ? Words{"PD"} : Words{"PD", "R", "S", "CG"};
  question.states = parse_states(states);
  if (mine) filter.users = {os::user_name()};
  // Slurm goes on, and lists nothing for such a user.
  for (const auto& user : filter.resolve()) invocation.error("Invalid user: " + user);
  for (const auto& node : filter.nodes) {
    if (node != os::host_name()) fail("Invalid node name {}; this machine is {}", node, os::host_name());
  }
  read_format_variables(question);
  return question;
}

// For a question that the unfinished jobs alone answer.
std::optional<JobQuery> query_of_unfinished(const QueueQuestion& question) {
  if (!question.named.empty() ||
      !std::ranges::includes(std::set{pending, running, suspended, completing}, question.states))
    return std::nullopt;
  return question.filter.narrowed(
      {.without_waiting = !question.states.contains(pending), .unexplained_reasons = true});
}

std::vector<JobRecord> queue_records(const QueueQuestion& question, Backend& backend) {
  if (const auto query = query_of_unfinished(question)) return backend.jobs(*query);
  auto jobs = remembered_jobs(backend, jobs_of(question.named));
  // Slurm objects only if one job is named.
  if (jobs.empty() && question.named.size() == 1 &&
      remembered_jobs(backend, {question.named[0].job.id}).empty())
    throw BareError("slurm_load_jobs error: Invalid job id specified");
  return jobs;
}

void visit_records(const QueueQuestion& question, Backend& backend, const JobVisitor& visit) {
  const auto query = query_of_unfinished(question);
  if (!query || question.steps) {
    auto jobs = queue_records(question, backend);
    if (question.steps) add_running_steps(backend, jobs);
    for (const auto& job : jobs) visit(job);
    return;
  }
  // These wait until this listing is over: showing a dependency takes another, and the daemon allows a user
  // only a few at once.
  std::map<JobId, JobRecord> dependents;
  backend.visit_jobs(*query, [&](const JobRecord& job) {
    dependents.erase(job.id);  // A job may come twice.
    if (job.spec.dependencies.empty()) return visit(job);
    dependents.emplace(job.id, job);
  });
  for (const auto& [id, job] : dependents) visit(job);
}

void visit_views(const QueueQuestion& question, const JobRecord& job, Scene& scene, const auto& visit) {
  const JobView whole(job, scene);
  if (!question.states.contains(whole.state()) || !question.filter.passes(whole)) return;
  if (!question.each_task || !job.array) return visit(whole);
  for (const int task : job.array->tasks.numbers()) visit(JobView(job, scene, task));
}

std::vector<StepView> running_steps(const QueueQuestion& question, const JobView& job) {
  auto steps = job.steps();
  // Here, unlike in sacct, the script comes last.
  if (!steps.empty() && steps[0].number == batch_step) std::ranges::rotate(steps, steps.begin() + 1);
  std::vector<StepView> rows;
  for (const auto& step : steps) {
    if (!step.outcome && is_listed(question.named, job.record(), &step)) rows.push_back({job, step});
  }
  return rows;
}

template <typename Row>
void list_queue(const QueueQuestion& question, const Fields<Row>& fields) {
  const auto& listing = question.listing;
  const auto names = names_of(fields);
  if (listing.describe_fields) return fmt::print("{}", describe_fields(names));
  const auto layout = listing.layout(names, question.usual_format());
  const auto order = sort_keys(listing.sort ? *listing.sort : question.usual_order(), names);
  const auto backend = open_backend();
  iterate(listing.interval, [&] {
    SortedLines lines;
    const auto add_row = [&](const Row& row, const JobView& job) {
      auto key = sort_key(order, fields, row);
      add_to_sort_key(key, {"", job.place()});
      lines.add(std::move(key), format_row(layout, fields, row));
    };
    Scene scene(*backend);
    visit_records(question, *backend, [&](const JobRecord& record) {
      lines.begin_record(record.id);
      visit_views(question, record, scene, [&](const JobView& job) {
        if constexpr (std::same_as<Row, StepView>) {
          for (const auto& step : running_steps(question, job)) add_row(step, job);
        } else {
          add_row(job, job);
        }
      });
    });
    write_stdout(listing.preamble(layout));
    for (const auto line : lines.in_order()) write_stdout(line);
  });
}

int run_squeue(Invocation& invocation) {
  const auto question = read_queue_question(invocation);
  if (question.steps) {
    list_queue(question, step_fields());
  } else {
    list_queue(question, job_fields({.convert = !question.raw_sizes}));
  }
  return 0;
}

}  // namespace
}  // namespace gpuq::slurm::query

int gpuq::slurm::squeue(const Words& words) {
  return query::Invocation::run("squeue", words, query::run_squeue);
}
