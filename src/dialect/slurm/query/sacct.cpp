#include <fmt/format.h>
#include <unistd.h>

#include <deque>

#include "dialect/slurm/dates.h"
#include "dialect/slurm/query/accounting.h"
#include "dialect/slurm/query/commands.h"
#include "dialect/slurm/query/invocation.h"
#include "dialect/slurm/query/layout.h"
#include "dialect/slurm/query/selection.h"
#include "os/environment.h"

namespace gpuq::slurm::query {
namespace {

constexpr Manual sacct_manual{
    "[OPTION...]", "Lists jobs and their steps as Slurm's accounts do: today's, unless told otherwise.",
    "sacct -X -S now-7days -o JobID,JobName%20,State,Elapsed,AllocTRES%50"};

constexpr std::string_view usual_fields = "JobID,JobName,Partition,Account,AllocCPUS,State,ExitCode";
constexpr std::string_view brief_fields = "JobID,State,ExitCode";
constexpr std::string_view long_fields =
    "JobID,JobIDRaw,JobName,Partition,MaxVMSize,MaxVMSizeNode,MaxVMSizeTask,AveVMSize,MaxRSS,MaxRSSNode,"
    "MaxRSSTask,AveRSS,MaxPages,MaxPagesNode,MaxPagesTask,AvePages,MinCPU,MinCPUNode,MinCPUTask,AveCPU,"
    "NTasks,AllocCPUS,Elapsed,State,ExitCode,AveCPUFreq,ReqCPUFreqMin,ReqCPUFreqMax,ReqCPUFreqGov,"
    "ReqMem,ConsumedEnergy,MaxDiskRead,MaxDiskReadNode,MaxDiskReadTask,AveDiskRead,MaxDiskWrite,"
    "MaxDiskWriteNode,MaxDiskWriteTask,AveDiskWrite,ReqTRES,AllocTRES,TRESUsageInAve,TRESUsageInMax,"
    "TRESUsageInMaxNode,TRESUsageInMaxTask,TRESUsageInMin,TRESUsageInMinNode,TRESUsageInMinTask,"
    "TRESUsageInTot,TRESUsageOutMax,TRESUsageOutMaxNode,TRESUsageOutMaxTask,TRESUsageOutAve,TRESUsageOutTot";

struct Period {
  Time from{};
  Time until{};

  // Slurm's clock has whole seconds.
  bool overlaps(Time start, std::optional<Time> end) const {
    return std::chrono::floor<Seconds>(start) <= until && (!end || *end >= std::chrono::floor<Seconds>(from));
  }
};

struct AccountsQuestion {
  std::vector<JobOrStep> named{};
  Filter filter{};
  std::set<State> states{};
  std::optional<Time> from{};
  std::optional<Time> until{};
  Words format{};
  TableStyle style{};
  SizeStyle sizes{};
  bool no_steps = false;
  bool every_run = false;
  bool no_header = false;
  bool describe_fields = false;

  // With states but no jobs, Slurm looks at one instant unless it is given both ends.
  bool is_about_an_instant() const { return !states.empty() && !until && (from || named.empty()); }

  Period period(Time now) const {
    if (is_about_an_instant()) return {from.value_or(now), from.value_or(now)};
    const auto usual_start = named.empty() ? *read_date("today", until.value_or(now), Towards::Past) : Time();
    return {from.value_or(usual_start), until.value_or(now)};
  }
};

Time parse_past_moment(const std::string& text) {
  const auto time = read_date(text, current_time(), Towards::Past);
  if (!time) fail("Invalid time specification: '{}'. Write 2026-03-01, 2026-03-01T16:00 or now-2days.", text);
  return *time;
}

char parse_unit(const std::string& text) {
  const auto place = std::string_view("kmgtp").find(lower_case(text.substr(0, 1)));
  if (text.empty() || place == std::string_view::npos) fail("'{}' is not one of K, M, G, T and P", text);
  return "KMGTP"[place];
}

Options accounts_shape_options(AccountsQuestion& question, bool& brief, bool& wide) {
  auto& style = question.style;
  return {
      list_option("format", 'o', "FIELDS", "NAME[%[-]WIDTH],...; a minus aligns to the left",
                  question.format),
      list_option("fields", 0, "FIELDS", "", question.format),
      flag("helpformat", 'e', "list the fields", question.describe_fields),
      flag("brief", 'b', "print JobID, State and ExitCode", brief),
      flag("long", 'l', "print many fields", wide),
      flag("noheader", 'n', "print no headings", question.no_header),
      {"parsable", 'p', "", "put a | after each cell",
       [&](const std::string&) { style.delimited = style.closed = true; }},
      flag("parsable2", 'P', "put a | between cells", style.delimited),
      {"delimiter", 0, "TEXT", "use this instead of |",
       [&](const std::string& text) { style.delimiter = text; }},
      {"units", 0, "K|M|G|T|P", "give sizes in this unit",
       [&](const std::string& text) { question.sizes.unit = parse_unit(text); }},
      {"noconvert", 0, "", "give sizes in their own units",
       [&](const std::string&) { question.sizes.convert = false; }},
  };
}

Options declined_accounts_options(const Invocation& invocation) {
  constexpr std::string_view no_filter =
      "gpuq does not select by it; print the field with -o and filter that";
  return {
      invocation.noticed("federation", 0, "", why::no_federation),
      invocation.noticed("verbose", 'v', "", why::no_verbosity),
      invocation.noticed("completion", 'c', "", "gpuq keeps one record of each job"),
      invocation.noticed("whole-hetjob", 0, "[=yes|no]", "gpuq has no heterogeneous jobs"),
      invocation.noticed("use-local-uid", 0, "", "names are always this host's"),
      Invocation::refused("json", 0, "", why::no_json),
      Invocation::refused("yaml", 0, "", why::no_json),
      Invocation::refused("truncate", 'T', "", "times are always the job's own"),
      Invocation::refused("file", 'f', "FILE", "gpuq reads only its own records"),
      Invocation::refused("batch-script", 'B', "", "gpuq does not show a job's copy of its script"),
      Invocation::refused("env-vars", 0, "", "gpuq does not show a job's environment"),
      Invocation::refused("associations", 'x', "IDS", "gpuq has no associations"),
      Invocation::refused("flags", 'F', "FLAGS", "gpuq has no such flags"),
      Invocation::refused("constraints", 'C', "NAMES", no_filter),
      Invocation::refused("gid", 'g', "GROUPS", no_filter),
      Invocation::refused("group", 0, "GROUPS", no_filter),
      Invocation::refused("ncpus", 'I', "COUNT", no_filter),
      Invocation::refused("nnodes", 'i', "COUNT", no_filter),
      Invocation::refused("reason", 'R', "REASONS", no_filter),
      Invocation::refused("timelimit-min", 'k', "TIME", no_filter),
      Invocation::refused("timelimit-max", 'K', "TIME", no_filter),
  };
}

AccountsQuestion read_accounts_question(const Invocation& invocation) {
  AccountsQuestion question;
  auto& filter = question.filter;
  Words jobs;
  Words states;
  bool brief = false;
  bool wide = false;
  bool everybody = false;
  bool this_cluster = false;
  Options options{
      list_option("jobs", 'j', "JOBS", "only these, however old: 7, 7.batch, 137_4", jobs),
      {"starttime", 'S', "TIME", "only jobs that had not ended by then",
       [&](const std::string& text) { question.from = parse_past_moment(text); }},
      {"endtime", 'E', "TIME", "only jobs that were in the queue by then",
       [&](const std::string& text) { question.until = parse_past_moment(text); }},
      list_option("state", 's', "STATES", "only jobs that had these states between those times", states),
      list_option("user", 'u', "USERS", "only these users' jobs", filter.users),
      list_option("uid", 0, "USERS", "", filter.users),
      flag("allusers", 'a', "every user's jobs", everybody),
      list_option("name", 0, "NAMES", "only jobs with these names", filter.names),
      list_option("partition", 'r', "NAMES", "only jobs in these partitions", filter.partitions),
      list_option("accounts", 'A', "NAMES", "only jobs with these accounts", filter.accounts),
      list_option("qos", 'q', "NAMES", "only jobs with these qualities of service", filter.qualities),
      list_option("wckeys", 'W', "NAMES", "only jobs with these keys", filter.wckeys),
      list_option("nodelist", 'N', "HOSTS", "only jobs that ran on these", filter.nodes),
      flag("allocations", 'X', "leave out the steps", question.no_steps),
      flag("duplicates", 'D', "add the earlier runs of requeued jobs", question.every_run),
      clusters_option(this_cluster),
      flag("allclusters", 'L', "", this_cluster),
      flag("local", 0, "", this_cluster),
  };
  std::ranges::move(accounts_shape_options(question, brief, wide), std::back_inserter(options));
  std::ranges::move(declined_accounts_options(invocation), std::back_inserter(options));
  refuse_operands(invocation.parse(sacct_manual, options), "Name jobs with -j, with commas between them.");

  question.named = parse_job_list(jobs);
  question.states = parse_states(states);
  if (filter.users.empty() && question.named.empty() && geteuid() != 0) filter.users = {os::user_name()};
  if (everybody) filter.users.clear();
  if (const auto unknown = filter.resolve(); !unknown.empty()) fail("Invalid user id: {}", unknown[0]);
  if (brief) question.format.emplace_back(brief_fields);
  if (wide) question.format.emplace_back(long_fields);
  if (question.format.empty())
    question.format = {os::variable("SACCT_FORMAT").value_or(std::string(usual_fields))};
  return question;
}

bool is_in_period(const AccountsQuestion& question, const Entry& run, const Period& period) {
  const auto& job = run.job;
  const auto eligible = job.started() ? std::min(job.eligible(), job.started()) : job.eligible();
  if (question.states.empty()) {
    const auto since = question.named.empty() ? eligible : job.submitted();
    return since && period.overlaps(*since, job.ended());
  }
  const auto was = [&](const State& state, std::optional<Time> start, std::optional<Time> end) {
    return question.states.contains(state) && start && period.overlaps(*start, end);
  };
  return was(pending, eligible, job.started()) || was(running, job.record().started, job.ended()) ||
         (is_suspended(job.record()) && was(suspended, job.record().suspensions.back().began, {})) ||
         was(run.state(), job.ended(), job.ended());
}

void add_entries(const AccountsQuestion& question, const Entry& run, std::vector<Entry>& entries) {
  const auto& record = run.job.record();
  const bool names_steps = std::ranges::any_of(question.named, [](const auto& item) { return !!item.step; });
  if (!names_steps || is_listed(question.named, record, nullptr)) entries.push_back(run);
  if (question.no_steps) return;
  for (const auto& step : run.job.steps()) {
    if (!names_steps || is_listed(question.named, record, &step))
      entries.push_back({run.job, run.was_requeued, step});
  }
}

// Slurm leaves a cell blank where it has gathered nothing, and so it is here, with a notice.
void blank_unmeasured(Fields<Entry>& fields, const Layout& layout, const Invocation& invocation) {
  Words names;
  for (const auto& column : layout.columns) {
    auto& field = fields[column.field];
    if (field.read) continue;
    field.read = Always{""};
    names.emplace_back(field.name.name);
  }
  if (!names.empty())
    invocation.notice(fmt::format("left blank, as gpuq does not measure them: {}", fmt::join(names, ", ")));
}

void print_accounting_fields(const Fields<Entry>& fields) {
  for (std::size_t at = 1; at <= fields.size(); ++at)
    fmt::print("{:19}{}", fields[at - 1].name.name, at % 4 == 0 || at == fields.size() ? "\n" : " ");
}

// An array's tasks stand together, though each has a later number of its own.
void sort_by_label(std::vector<JobRecord>& jobs) {
  std::ranges::sort(jobs, {}, [](const JobRecord& job) {
    return job.array ? std::pair(job.array->id, job.array->tasks.front()) : std::pair(job.id, 0);
  });
}

int run_sacct(Invocation& invocation) {
  const auto question = read_accounts_question(invocation);
  auto fields = accounting_fields(question.sizes);
  if (question.describe_fields) {
    print_accounting_fields(fields);
    return 0;
  }
  const auto layout =
      table_layout(fmt::to_string(fmt::join(question.format, ",")), names_of(fields), question.style);
  blank_unmeasured(fields, layout, invocation);
  if (question.is_about_an_instant() &&
      !std::ranges::includes(std::set{pending, running, suspended}, question.states))
    invocation.notice(
        "as in Slurm, --state looks at one instant unless it has both -S and -E; add -S today -E now");
  const auto asked = question.period(current_time());
  if (asked.from > asked.until && question.until)
    fail("Start time ({}) requested is after end time ({}).", time_stamp(asked.from),
         time_stamp(asked.until));

  const auto backend = open_backend();
  auto jobs = backend->jobs(
      question.filter.narrowed({.jobs = jobs_of(question.named), .finished_since = asked.from - Seconds(1)}));
  if (question.named.empty() && !question.no_steps) add_running_steps(*backend, jobs);
  sort_by_label(jobs);
  Scene scene(*backend);
  const auto period = question.period(scene.now);
  std::deque<JobRecord> earlier;
  std::vector<Entry> entries;
  const auto consider = [&](const Entry& run) {
    if (question.filter.passes(run.job) && is_in_period(question, run, period))
      add_entries(question, run, entries);
  };
  for (const auto& job : jobs) {
    if (question.every_run) {
      for (auto& run : earlier_runs_of(job))
        consider({JobView(earlier.emplace_back(std::move(run)), scene), true});
    }
    consider({JobView(job, scene)});
  }

  if (!question.no_header) fmt::print("{}", layout.heading());
  for (const auto& entry : entries) fmt::print("{}", format_row(layout, fields, entry));
  return 0;
}

}  // namespace
}  // namespace gpuq::slurm::query

int gpuq::slurm::sacct(const Words& words) {
  return query::Invocation::run("sacct", words, query::run_sacct);
}
