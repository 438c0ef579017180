#include "backend/slurm/squeue.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "backend/slurm/wait_reasons.h"
#include "job/pattern.h"
#include "os/environment.h"
#include "os/huge_pages.h"
#include "syntax/amounts.h"
#include "syntax/slurm_values.h"

namespace gpuq::cluster {
namespace {

// squeue's time goes on printing, field by field, so an overview asks only for those up to Resources.
enum class Queued {
  Id,
  Array,
  Tasks,
  User,
  State,
  Partition,
  Name,
  Comment,
  From,
  Nodes,
  Submitted,
  Started,
  Reason,
  Cpus,
  Ended,
  Exit,
  Resources,
  NodeCount,
  GpusPerNode,
  GpusPerJob,
  GpusPerTask,
  TaskCount,
  Limit,
  Used,
  Dependency,
  Folder,
  Command,
  Output,
  Errors,
};
constexpr auto queued_fields = std::to_array<std::string_view>(
    {"JobID",         "ArrayJobID",   "ArrayTaskID",   "UserName",  "State",      "Partition",
     "Name",          "Comment",      "AllocNodes",    "NodeList",  "SubmitTime", "StartTime",
     "Reason",        "NumCPUs",      "EndTime",       "exit_code", "tres-alloc", "NumNodes",
     "tres-per-node", "tres-per-job", "tres-per-task", "NumTasks",  "TimeLimit",  "TimeUsed",
     "Dependency",    "WorkDir",      "Command",       "STDOUT",    "STDERR"});

std::size_t columns_for(const JobQuery& query) {
  if (!query.overview) return queued_fields.size();
  const bool may_have_ended = query.finished_since || !query.jobs.empty();
  return static_cast<std::size_t>(may_have_ended ? Queued::Resources : Queued::Ended);
}

struct QueuedRow {
  // Empty if it was not asked for.
  std::string_view operator[](Queued field) const {
    const auto place = static_cast<std::size_t>(field);
    return place < cells.size() ? cells[place] : "";
  }

  bool is_overview() const { return cells.size() < queued_fields.size(); }

  JobId id{};
  Table::Row cells;
};

// Slurm's common letters as a pattern's gaps.
std::string file_pattern_of(std::string_view path, const JobRecord& job) {
  // squeue gives the wrong default for an array's task.
  if (path.empty() || path == fmt::format("{}/slurm-{}.out", job.spec.folder, job.id))
    return job.array ? "slurm-{array_id}_{task}.out" : "slurm-{id}.out";
  const std::map<char, std::string> gaps{{'j', "{id}"},
                                         {'J', "{id}"},
                                         {'A', job.array ? "{array_id}" : "{id}"},
                                         {'a', "{task}"},
                                         {'x', "{name}"},
                                         {'N', "{host}"},
                                         {'%', "%"},
                                         {'u', literal_pattern(job.user)}};
  std::string pattern;
  for (std::size_t at = 0; at < path.size(); ++at) {
    const bool is_gap = path[at] == '%' && at + 1 < path.size() && gaps.contains(path[at + 1]);
    pattern += is_gap ? gaps.at(path[++at]) : literal_pattern(path.substr(at, 1));
  }
  return pattern;
}

void read_request(const QueuedRow& row, JobSpec& spec) {
  const int nodes = spec.cluster.nodes = std::max(count_in(row[Queued::NodeCount], 1), 1);
  const int tasks = count_in(row[Queued::TaskCount], 1);
  auto& request = spec.request;
  request.cpus = std::max(count_in(row[Queued::Cpus], 1) / nodes, 1);
  if (const auto memory = read_slurm_size(resource_in(row[Queued::Resources], "mem")))
    request.memory = *memory / nodes;
  for (const auto& [field, times] :
       {std::pair(Queued::GpusPerJob, 1), {Queued::GpusPerTask, tasks}, {Queued::GpusPerNode, nodes}}) {
    for (const auto& gpus : gpus_in(row[field])) {
      request.gpus = static_cast<int>(
          std::min<std::int64_t>(divide_up(std::int64_t{gpus.count} * times, nodes), max_count));
      request.gpu_type = gpus.type;
    }
  }
}

void read_details(const QueuedRow& row, JobRecord& job) {
  auto& spec = job.spec;
  read_request(row, spec);
  spec.time_limit = limit_in(row[Queued::Limit]);
  spec.folder = row[Queued::Folder];
  spec.command = unless_blank(row[Queued::Command]).substr(0, max_label_size);
  spec.output.pattern = file_pattern_of(unless_blank(row[Queued::Output]), job);
  if (const auto errors = unless_blank(row[Queued::Errors]); !errors.empty() && errors != row[Queued::Output])
    spec.errors = {file_pattern_of(errors, job)};
}

// "1-02:03:04", "2:03:04" or "3:04".
Seconds time_used_in(std::string_view text) {
  const auto dash = text.find('-');
  const auto parts = split(text.substr(dash + 1), ':');
  Seconds used{};
  if (parts.size() > 3) return used;
  for (const auto part : parts) used = 60 * used + Seconds(count_in(part, 0));
  return used + std::chrono::days(dash == std::string_view::npos ? 0 : count_in(text, 0));
}

void read_progress(const QueuedRow& row, JobRecord& job) {
  const auto state = row[Queued::State];
  const auto start = time_in(row[Queued::Started]);
  job.state = state_in(state);
  if (job.state == JobState::Waiting || job.state == JobState::Held) {
    mark_if_held(job, row[Queued::Reason]);
    if (!row.is_overview())
      set_wait_reason(job, row[Queued::Reason], start, unless_blank(row[Queued::Dependency]));
    return;
  }

  set_start(job, start, row[Queued::Nodes]);
  if (is_finished(job.state)) {
    const int status = count_in(row[Queued::Exit], 0);
    return set_outcome(job, state, time_in(row[Queued::Ended]), WEXITSTATUS(status), WTERMSIG(status));
  }
  // One that is completing has lost its nodes from the list as each was done.
  if (!job.started) {
    job.started = start.value_or(job.submitted);
    job.allocation.emplace();
  }
  job.held_by_administrator = state == "SUSPENDED";
  if (state == "SUSPENDED" || state == "STOPPED")
    job.suspensions = {{*job.started + time_used_in(row[Queued::Used])}};
}

std::string_view submit_host_in(std::string_view text) {
  static const auto here = os::host_name();
  if (text == "localhost") return here;
  return unless_blank(text).empty() ? "-" : text;
}

void read_job(const QueuedRow& row, JobRecord& job) {
  job.id = row.id;
  job.user = row[Queued::User];
  job.host = job.submit_host = submit_host_in(row[Queued::From]);
  job.submitted = time_in(row[Queued::Submitted]).value_or(Time{});
  job.spec.name = row[Queued::Name];
  job.spec.dialect = "slurm";
  job.spec.queue = row[Queued::Partition];
  job.spec.request.cpus = count_in(row[Queued::Cpus], 1);
  if (const auto tasks = unless_blank(row[Queued::Tasks]); !tasks.empty())
    set_array(job, JobId{to_integer(row[Queued::Array]).value_or(0)}, tasks);
  if (!row.is_overview()) read_details(row, job);
  read_progress(row, job);
  if (row.is_overview() && !job.hosts.empty()) {
    job.spec.cluster.nodes = static_cast<int>(job.hosts.size());
    job.spec.request.cpus = std::max(*job.spec.request.cpus / job.spec.cluster.nodes, 1);
  }
}

Words squeue_filters(const JobQuery& query) {
  if (!query.jobs.empty()) {
    Words filters{"--states=all", jobs_option(query.jobs)};
    std::erase(filters, "");
    return filters;
  }
  Words filters;
  if (!query.only_user.empty()) filters.push_back("--user=" + query.only_user);
  if (query.finished_since) {
    filters.emplace_back("--states=all");
  } else if (query.without_waiting) {
    filters.emplace_back("--states=RUNNING,SUSPENDED,COMPLETING");
  }
  return filters;
}

}  // namespace

// The first node's cards in "JobId=7 ... Nodes=a CPU_IDs=0-1 Mem=2048 GRES=gpu:2(IDX:0-1) ...". A name can
// pose as such a line, so a job that seems to have two gets none.
std::map<JobId, std::vector<int>> cards_in_descriptions(std::string_view text) {
  constexpr std::string_view opening = "JobId=";
  constexpr std::string_view marker = " GRES=";
  std::map<JobId, std::vector<int>> cards;
  std::set<JobId> seen;
  for (const auto line : split(text, '\n')) {
    if (!line.starts_with(opening)) continue;
    const JobId id{to_integer(line.substr(0, line.find(' ')).substr(opening.size())).value_or(0)};
    const auto place = line.find(marker, line.rfind(" JOB_GRES="));
    auto& held = cards[id] = {};
    if (!seen.insert(id).second || place == std::string_view::npos) continue;
    const auto rest = line.substr(place + marker.size());
    for (const auto* name : {"gpu", "shard"}) {
      for (const auto& gpus : gpus_in(rest.substr(0, rest.find(' ')), name))
        held.insert(held.end(), gpus.numbers.begin(), gpus.numbers.end());
    }
  }
  return cards;
}

std::string jobs_option(const std::vector<JobRef>& jobs) {
  constexpr std::size_t most_named = 1000;
  // Slurm would read a larger number as another job's. None has the largest.
  constexpr JobId largest{INT32_MAX};
  std::set<JobId> ids;
  for (const auto& job : jobs) ids.insert(job.id > JobId{} ? std::min(job.id, largest) : largest);
  return ids.size() > most_named ? "" : fmt::format("--jobs={}", fmt::join(ids, ","));
}

QueuedJobs read_squeue(std::string_view text, const Table& table, const JobQuery& query) {
  const auto columns = columns_for(query);
  const auto cells = table.cells(text, columns);
  std::vector<QueuedRow> rows;
  rows.reserve(cells.size() / columns);
  for (std::size_t at = 0; at < cells.size(); at += columns) {
    if (const auto id = to_integer(cells[at])) rows.push_back({JobId{*id}, {&cells[at], columns}});
  }
  std::ranges::sort(rows, {}, &QueuedRow::id);
  QueuedJobs queued;
  os::reserve_in_huge_pages(queued.jobs, rows.size());
  queued.tags.reserve(rows.size());
  for (const auto& row : rows) {
    read_job(row, queued.jobs.emplace_back());
    queued.tags.push_back(tag_in(row[Queued::Comment]).value_or(Tag{}));
  }
  return queued;
}

QueuedJobs queued_jobs(const Commands& slurm, const JobQuery& query) {
  const Table table;
  auto arguments = squeue_filters(query);
  arguments.insert(arguments.end(), {"--noheader", "--all", "--local", "--sort=i",
                                     table.format(std::span(queued_fields).first(columns_for(query)))});
  const auto answer = slurm.run("squeue", arguments);
  if (answer.mentions("Invalid job id") || answer.mentions("Invalid user")) return {};
  if (answer.status != 0) fail("Slurm's squeue failed: {}", answer.complaint());

  return read_squeue(answer.out, table, query);
}

void add_held_cards(const Commands& slurm, std::vector<JobRecord>& jobs) {
  std::vector<JobRecord*> lacking;
  for (auto& job : jobs) {
    if (job.state == JobState::Running && job.spec.request.gpus > 0 && job.allocation->gpus.empty())
      lacking.push_back(&job);
  }
  if (lacking.empty()) return;
  Words arguments{"--all", "--details", "--oneliner", "show", "job"};
  if (lacking.size() == 1) arguments.push_back(fmt::to_string(lacking[0]->id));
  auto cards = cards_in_descriptions(slurm.run("scontrol", arguments).out);
  for (auto* job : lacking) job->allocation->gpus = std::move(cards[job->id]);
}

}  // namespace gpuq::cluster
