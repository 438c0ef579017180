// Whether the job's threads and its CPUs fit each other.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "job/summarise.h"
#include "md/tags.h"
#include "report/figures.h"
#include "report/findings.h"
#include "report/remedies.h"
#include "report/spelling.h"
#include "report/wording.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::report {
namespace {

// Less than these says more of a program's start than of its work.
constexpr Seconds least_thread_life{5};
constexpr Seconds least_sized_job{60};

Milliseconds time_ready(const ThreadActivity& thread) {
  return thread.cpu_time + thread.wait_time.value_or(Milliseconds(0));
}

// The threads of the processes that ran alongside the busiest one.
struct Workforce {
  const ProcessActivity* busiest = nullptr;
  int working_processes = 0;
  int workers = 0;  // Threads that wanted a CPU for a quarter of their process's life, or more.
  int helpers = 0;  // The busiest process's threads that wanted one for under a twentieth.
  Milliseconds ran{};
  Milliseconds waited{};
  std::vector<int> cpus{};  // Where the workers may run.
};

Workforce workforce_of(const JobHistory& history) {
  Workforce force;
  if (history.processes.empty()) return force;
  const auto& busiest = *std::ranges::max_element(history.processes, {}, &ProcessActivity::cpu_time);
  const auto middle = busiest.started + (busiest.last_seen - busiest.started) / 2;
  std::set<int> cpus;
  for (const auto& process : history.processes) {
    const auto life = process.last_seen - process.started - history.suspended_time;
    if (life < least_thread_life || process.started > middle || process.last_seen < middle) continue;
    const int before = force.workers;
    for (const auto& thread : process.threads) {
      if (&process == &busiest && time_ready(thread) < life / 20) ++force.helpers;
      if (time_ready(thread) < life / 4) continue;
      ++force.workers;
      force.ran += thread.cpu_time;
      force.waited += time_ready(thread) - thread.cpu_time;
      cpus.insert(thread.cpus.begin(), thread.cpus.end());
    }
    if (force.workers > before) ++force.working_processes;
  }
  force.busiest = &busiest;
  force.cpus.assign(cpus.begin(), cpus.end());
  return force;
}

// How many CPUs would have been enough for nine tenths of the time. Absent if that was not measured.
std::optional<double> usual_demand(const JobHistory& history) {
  std::vector<std::pair<double, Milliseconds>> spells;
  Milliseconds total{};
  auto from = history.started;
  for (const auto& sample : history.samples) {
    const auto span = sample.ended - std::exchange(from, sample.ended);
    if (!sample.busy_cores || sample.suspended > 0) continue;
    spells.emplace_back(*sample.busy_cores + sample.waiting_cores.value_or(0), span);
    total += span;
  }
  std::ranges::sort(spells);
  Milliseconds covered{};
  for (const auto& [demand, span] : spells) {
    covered += span;
    if (covered * 10 >= total * 9) return demand;
  }
  return std::nullopt;
}

// With a task for each working process, since mpirun takes its count from the tasks.
std::string request_for(const Workforce& force, const JobSpec& spec, int cpus) {
  const int tasks = std::max(force.working_processes, 1);
  return cpus_option(spec, tasks, (cpus - 1) / tasks + 1);
}

std::string cpus_text(const std::vector<int>& cpus) {
  return fmt::format("CPU{} {}", cpus.size() == 1 ? "" : "s", format_ranges(cpus));
}

bool is_far_more(std::int64_t threads, int cpus) {
  return threads * 2 >= std::int64_t{cpus} * 3;
}

// The log tells at once what samples take a while to show, and GROMACS does not notice an affinity mask.
void judge_thread_counts(const Report& report, Findings& findings) {
  const int cpus = static_cast<int>(report.job->allocation->allowed_cpus.size());
  for (const auto& each : report.runs) {
    const auto& log = each.run.log;
    const int ranks = ranks_on_first_node(report, log);
    const int threads = log.threads.value_or(1);
    if (!is_far_more(std::int64_t{ranks} * threads, cpus)) continue;
    findings.add(md::tags::oversubscribed,
                 {fmt::format("{} started {} of {}, in a job with {}.", program_of(log),
                              count_of(ranks, "rank"), count_of(threads, "thread"), count_of(cpus, "CPU"))},
                 fmt::format("{} Or ask for {}.", thread_fix(log, cpus),
                             cpus_option(report.job->spec, ranks, threads)));
  }
}

bool is_pinned(const Workforce& force, const std::vector<int>& allowed, const Machine& machine) {
  if (force.cpus.empty() || std::ssize(force.cpus) > force.workers) return false;
  const bool within = std::ranges::includes(allowed, force.cpus);
  // A job on a described machine is bound to those of its CPUs that exist, or else not at all.
  if (machine.simulated()) return !within && force.cpus.size() == 1;
  return !within || force.cpus.size() < allowed.size();
}

void judge_waiting(const Report& report, const Workforce& force, const Machine& machine, Findings& findings) {
  if (force.workers == 0 || force.waited * 2 < force.ran) return;
  const auto& spec = report.job->spec;
  const auto& allowed = report.job->allocation->allowed_cpus;
  const int cpus = static_cast<int>(allowed.size());
  const double waiting = std::chrono::duration<double>(force.waited) / (force.waited + force.ran);
  const auto measured =
      fmt::format("{} of {} spent {} of {} time waiting for a CPU.", count_of(force.workers, "busy thread"),
                  force.working_processes > 1 ? "the job" : force.busiest->name, format_share(waiting),
                  force.workers == 1 ? "its" : "their");
  const auto latest = latest_runs(report.history.runs);
  const auto log = latest.size() == 1 ? latest[0]->log : md::RunLog();
  const int real_cpus = static_cast<int>(force.cpus.size());
  if (is_far_more(force.workers, cpus)) {
    findings.add(
        md::tags::oversubscribed, {fmt::format("On {}, {}", count_of(cpus, "CPU"), measured)},
        fmt::format("{} Or ask for {}.", thread_fix(log, cpus), request_for(force, spec, force.workers)));
  } else if (is_pinned(force, allowed, machine)) {
    findings.add(
        tags::cpu_starved,
        {measured, fmt::format("The work is pinned to {}, but the job was given {}.", cpus_text(force.cpus),
                               cpus_text(allowed))},
        "Remove the pinning, which puts every job on the same first cores: use `mpirun --bind-to none`, "
        "`MV2_ENABLE_AFFINITY=0` for MVAPICH2, `mdrun -pin off`, and no `taskset`.");
  } else if (machine.simulated() && real_cpus > 0 && real_cpus < cpus &&
             is_far_more(force.workers, real_cpus)) {
    findings.add(md::tags::oversubscribed, {fmt::format("On {}, {}", count_of(real_cpus, "CPU"), measured)},
                 simulated_cpus_fix(thread_fix(log, real_cpus)));
  } else {
    findings.add(
        tags::cpu_starved,
        {measured,
         fmt::format("Other work ran on its {}.", cpus_text(force.cpus.empty() ? allowed : force.cpus))},
        fmt::format("See what else runs there with `ps -eLo psr,pcpu,user,pid,comm --sort=-pcpu | head`, "
                    "and move it into the queue or off those CPUs.{}",
                    force.workers <= std::ssize(report.job->allocation->cpus)
                        ? ""
                        : " To reserve all that the job uses, ask for " +
                              request_for(force, spec, force.workers) + "."));
  }
}

// Amber's are the classic case: `ps -L` shows three threads, and one of them works.
void judge_helpers(const Report& report, const Workforce& force, int asked, Findings& findings) {
  const auto& process = *force.busiest;
  Words times;
  auto threads = process.threads;
  std::ranges::sort(threads, std::greater(), &ThreadActivity::cpu_time);
  threads.resize(std::min<std::size_t>(threads.size(), 8));
  for (const auto& thread : threads) times.push_back(format_duration(thread.cpu_time));
  findings.add(
      tags::idle_threads,
      {fmt::format("{} has {} threads, of which {} nearly always asleep. Their CPU times: {}{}.",
                   process.name, process.threads.size(),
                   force.helpers == 1 ? "1 is" : fmt::format("{} are", force.helpers), fmt::join(times, ", "),
                   threads.size() < process.threads.size() ? " and less" : ""),
       fmt::format("The job asks for {} CPUs, and has {}.", asked, count_of(force.workers, "busy thread"))},
      fmt::format("Ask for {}. It will run as fast, and may start sooner.",
                  request_for(force, report.job->spec, force.workers)));
}

void judge_spare_cpus(const Report& report, const Workforce& force, Findings& findings) {
  const auto asked = report.job->spec.request.cpus.value_or(0);
  const auto demand = usual_demand(report.history);
  if (!demand) return;
  const int needed = std::max({static_cast<int>(std::ceil(*demand - 0.25)), force.workers, 1});
  // Two hardware threads are often one core, which no job can have less of.
  if (asked < needed * 2 || asked < 3) return;
  if (force.workers == needed && force.helpers > 0 &&
      asked <= (force.helpers * force.working_processes) + force.workers) {
    judge_helpers(report, force, asked, findings);
  } else if (report.verdict.elapsed >= least_sized_job) {
    findings.add(tags::cpus_unused,
                 {fmt::format("It asks for {} CPUs. For nine tenths of the time it needed no more than {}.",
                              asked, format_figure(*demand))},
                 fmt::format("Ask for {}, which leaves the rest to other jobs.",
                             request_for(force, report.job->spec, needed)));
  }
}

}  // namespace

void judge_cpus(const Report& report, const Machine& machine, Findings& findings) {
  const auto force = workforce_of(report.history);
  judge_thread_counts(report, findings);
  judge_waiting(report, force, machine, findings);
  judge_spare_cpus(report, force, findings);
}

}  // namespace gpuq::report
