#include "backend/slurm/sacct.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "backend/slurm/fields.h"
#include "backend/slurm/squeue.h"
#include "config/slurm_programs.h"
#include "syntax/amounts.h"
#include "syntax/slurm_values.h"

namespace gpuq::cluster {
namespace {

enum class Accounted {
  Id,
  Label,
  User,
  State,
  Partition,
  Name,
  Nodes,
  Submitted,
  Started,
  Ended,
  Limit,
  Exit,
  Resources,
  Folder
};
constexpr auto accounted_fields = std::to_array<std::string_view>(
    {"JobIDRaw", "JobID", "User", "State", "Partition", "JobName", "NodeList", "Submit", "Start", "End",
     "Timelimit", "ExitCode", "ReqTRES", "WorkDir"});

void read_accounted_request(std::string_view resources, JobSpec& spec) {
  const int nodes = spec.cluster.nodes = std::max(count_in(resource_in(resources, "node"), 1), 1);
  spec.request.cpus = std::max(count_in(resource_in(resources, "cpu"), 1) / nodes, 1);
  spec.request.gpus = divide_up(count_in(resource_in(resources, "gres/gpu"), 0), nodes);
  if (const auto memory = read_slurm_size(resource_in(resources, "mem")))
    spec.request.memory = *memory / nodes;
}

JobRecord accounted_job(Table::Row row) {
  const auto cell = [&](Accounted field) { return row[static_cast<std::size_t>(field)]; };
  JobRecord job{.id = JobId{to_integer(cell(Accounted::Id)).value_or(0)},
                .user = std::string(cell(Accounted::User)),
                .state = state_in(cell(Accounted::State)),
                .submitted = time_in(cell(Accounted::Submitted)).value_or(Time{})};
  job.host = job.submit_host = "-";  // The accounts do not keep where it came from.
  if (const auto label = split(cell(Accounted::Label), '_'); label.size() == 2) {
    const auto tasks = label[1].starts_with('[') ? label[1].substr(1, label[1].size() - 2) : label[1];
    set_array(job, JobId{to_integer(label[0]).value_or(0)}, tasks);
  }
  auto& spec = job.spec;
  spec.name = cell(Accounted::Name);
  spec.dialect = "slurm";
  spec.queue = cell(Accounted::Partition);
  spec.folder = cell(Accounted::Folder);
  spec.output.pattern =
      job.array ? "slurm-{array_id}_{task}.out" : "slurm-{id}.out";  // Nor do they keep this.
  spec.time_limit = limit_in(cell(Accounted::Limit));
  read_accounted_request(cell(Accounted::Resources), spec);
  set_start(job, time_in(cell(Accounted::Started)), cell(Accounted::Nodes));
  const auto exit = cell(Accounted::Exit);
  set_outcome(job, cell(Accounted::State), time_in(cell(Accounted::Ended)),
              count_in(exit.substr(0, exit.find(':')), 0), count_in(exit.substr(exit.find(':') + 1), 0));
  return job;
}

Words sacct_filters(const JobQuery& query) {
  if (auto named = jobs_option(query.jobs); !query.jobs.empty() && !named.empty())
    return {"--allusers", std::move(named)};
  const auto age = std::chrono::ceil<Seconds>(current_time() - query.finished_since.value_or(Time{}));
  // sacct takes a time before 1970 for none.
  const auto bounded = std::clamp<Seconds>(age, Seconds(0), std::chrono::years(30));
  return {query.only_user.empty() ? "--allusers" : "--user=" + query.only_user,
          fmt::format("--starttime=now-{}", bounded.count() + 1), "--endtime=now",
          "--state=COMPLETED,FAILED,CANCELLED,TIMEOUT,DEADLINE,OUT_OF_MEMORY,NODE_FAIL,BOOT_FAIL,PREEMPTED"};
}

}  // namespace

std::vector<JobRecord> read_sacct(std::string_view text, const Table& table) {
  const auto cells = table.cells(text, accounted_fields.size());
  std::vector<JobRecord> jobs;
  std::vector<JobRecord> of_several;
  for (std::size_t at = 0; at < cells.size(); at += accounted_fields.size()) {
    auto job = accounted_job({&cells[at], accounted_fields.size()});
    if (is_finished(job.state))
      (job.array && job.array->tasks.size() > 1 ? of_several : jobs).push_back(std::move(job));
  }
  std::ranges::move(of_several, std::back_inserter(jobs));
  return jobs;
}

std::vector<JobRecord> accounted_jobs(const Commands& slurm, const JobQuery& query) {
  if (!find_slurm_program("sacct")) return {};
  const Table table;
  auto arguments = sacct_filters(query);
  arguments.insert(arguments.end(),
                   {"--noheader", "--allocations", "--parsable", "--noconvert", "--delimiter=" + table.mark(),
                    fmt::format("--format={}", fmt::join(accounted_fields, ","))});
  const auto answer = slurm.run("sacct", arguments);
  if (answer.mentions("accounting storage is disabled") || answer.mentions("Invalid user")) return {};
  if (answer.status != 0) fail("Slurm's accounts cannot be read: {}", answer.complaint());

  return read_sacct(answer.out, table);
}

}  // namespace gpuq::cluster
