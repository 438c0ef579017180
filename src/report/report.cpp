#include "report/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "job/segments.h"
#include "job/summarise.h"
#include "os/error.h"
#include "report/devices.h"
#include "report/findings.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/text.h"

namespace gpuq::report {
namespace {

double hours_in(Milliseconds time) {
  return std::chrono::duration<double, std::ratio<3600>>(time).count();
}

// Of several runs at once, the worst tells how they ended.
md::Ending joint_ending(const std::vector<const md::Run*>& runs) {
  for (const auto ending : {md::Ending::Failed, md::Ending::Incomplete, md::Ending::Stopped}) {
    if (std::ranges::any_of(runs, [&](const auto* run) { return run->log.ending == ending; })) return ending;
  }
  return md::Ending::Finished;
}

Verdict verdict_on_runs(const std::vector<md::Run>& runs, Time now) {
  JobSummary summary{.sampled = now};
  summarise_runs(runs, summary);
  Verdict verdict{.engine = summary.engine,
                  .ns_per_day = summary.ns_per_day,
                  .progress = summary.progress,
                  .expected_finish = summary.expected_finish,
                  .simulated_ns = summary.simulated_ns};
  const auto latest = latest_runs(runs);
  if (latest.empty()) return verdict;
  verdict.version = latest.back()->log.version;
  verdict.ending = joint_ending(latest);
  verdict.finished = verdict.ending == md::Ending::Finished;
  if (latest.size() == 1) verdict.gpus_used = latest.back()->log.gpus_used;
  for (const auto* run : latest) verdict.time_left = std::max(verdict.time_left, md::time_left(*run));
  if (verdict.expected_finish) verdict.time_left = *verdict.expected_finish - now;
  return verdict;
}

void add_costs(Verdict& verdict, double share = 1) {
  if (verdict.gpus <= 0) return;
  if (verdict.elapsed) verdict.gpu_hours = *verdict.gpus * share * hours_in(*verdict.elapsed);
  if (verdict.ns_per_day) verdict.ns_per_gpu_hour = *verdict.ns_per_day / 24 / (*verdict.gpus * share);
}

Verdict verdict_on_job(const JobRecord& job, const JobHistory& history, const JobSummary& summary, Time now) {
  auto verdict = verdict_on_runs(history.runs, now);
  verdict.running = job.state == JobState::Running;
  verdict.finished =
      !verdict.running && (verdict.ending ? verdict.finished : job.state == JobState::Completed);
  // A program with no log to tell by is taken at its exit status. OpenMM's table has no mark at its end.
  if (job.state == JobState::Completed && verdict.ending == md::Ending::Incomplete &&
      (history.runs.back().log.file.empty() || (verdict.engine == "openmm" && !verdict.progress))) {
    verdict.finished = true;
  }
  verdict.elapsed = time_run(job, now) + time_suspended(job, now);
  if (!verdict.running || is_suspended(job)) verdict.expected_finish.reset();
  if (verdict.running && job.spec.time_limit)
    verdict.deadline = now + *job.spec.time_limit - time_run(job, now);
  // The summary also counts runs that the history no longer lists.
  verdict.simulated_ns = std::max(verdict.simulated_ns, summary.simulated_ns);
  verdict.gpus = static_cast<int>(job.allocation->gpus.size() * std::max<std::size_t>(job.hosts.size(), 1));
  verdict.energy = total_energy(summary);
  add_costs(verdict, share_as_ratio(job.allocation->card_parts).value_or(1));
  if (job.hosts.size() > 1) verdict.ns_per_gpu_hour.reset();  // Other nodes may have runs of their own.
  verdict.elapsed = time_run(job, now);
  return verdict;
}

std::vector<Card> cards_of(const Allocation& given, const JobHistory& history, const JobSummary& summary,
                           const Machine& machine) {
  std::vector<Card> cards;
  for (std::size_t at = 0; at < given.gpus.size(); ++at) {
    auto& card = cards.emplace_back(Card{.gpu = given.gpus[at], .uuid = given.gpu_uuids.at(at)});
    const auto gpu = std::ranges::find(machine.gpus, card.uuid, &Gpu::uuid);
    if (gpu != machine.gpus.end()) card.model = gpu->model;
    if (at < summary.cards.size()) {
      card.utilisation = summary.cards[at].utilisation;
      card.energy = summary.cards[at].energy;
    }
    for (const auto& sample : history.samples) {
      if (at >= sample.cards.size()) continue;
      card.peak_memory = std::max(card.peak_memory, sample.cards[at].memory);
      card.peak_temperature = std::max(card.peak_temperature, sample.cards[at].temperature);
    }
  }
  return cards;
}

void note_gaps_in_runs(Report& report) {
  const auto& verdict = report.verdict;
  if (verdict.ending != md::Ending::Incomplete || verdict.finished) return;
  if (verdict.engine == "lammps" && !verdict.progress) {
    report.notes.emplace_back(
        "LAMMPS holds its log back in a buffer. "
        "Add `thermo_modify flush yes` to its input to see progress at once.");
  } else if (verdict.engine == "openmm" && report.runs.back().run.log.file.empty()) {
    report.notes.emplace_back(
        "OpenMM has no log. To see its progress, add a `StateDataReporter` with `step`, `time`, `speed`, "
        "`progress` and `totalSteps`.");
  } else if (!report.job) {
    report.notes.emplace_back("The log just ends: the run goes on, or was killed, or the file is cut short.");
  }
}

void note_gaps_in_job(Report& report) {
  const auto& job = *report.job;
  if (report.simulated)
    report.notes.emplace_back("The cards are simulated: no program can use them, and they give no readings.");
  if (job.allocation && job.allocation->card_parts > 0) {
    report.notes.push_back(
        fmt::format("The job had {}, so its speed depends on its neighbours. "
                    "It is charged that much of the card's time and energy, "
                    "and none of the card's load is put down to it.",
                    share_text(job.allocation->card_parts)));
  }
  if (!job.submit_host.empty() && job.started && job.token.empty()) {
    report.notes.emplace_back("On a cluster, only your own jobs that went through gpuq have samples.");
  } else if (report.history.samples.empty() && report.runs.empty()) {
    report.notes.emplace_back(
        report.verdict.running
            ? "The job has not been sampled yet."
            : "There are no samples: the job was too short, or its history is no longer kept.");
  } else if (job.outcome && !report.history.complete) {
    report.notes.push_back(
        fmt::format("Sampling broke off at {}.", format_time(report.history.summary.sampled)));
  }
  if (!job.earlier_runs.empty() && !job.spec.continuation) {
    report.notes.push_back(fmt::format("This is the job's latest start. It was requeued {}.",
                                       count_of(times_requeued(job), "time")));
  }
}

void note_nodes(Report& report, const Machine& machine) {
  const auto& job = *report.job;
  if (job.submit_host.empty()) return;
  for (const auto& notice : job.notices) {
    if (!notice.empty()) report.notes.push_back(capitalised(notice) + (notice.ends_with('.') ? "" : "."));
  }
  if (!report.cards.empty() && machine.gpus.size() > report.cards.size() && !machine.simulated()) {
    report.notes.emplace_back(
        "Slurm hid none of the node's other GPUs from the job: "
        "only `CUDA_VISIBLE_DEVICES` kept it to its own.");
  }
  if (job.hosts.size() < 2) return;
  report.notes.push_back(
      fmt::format("The job has {} nodes, and only {} is sampled. "
                  "Cards, CPUs, memory and energy are that node's, "
                  "and so are the programs whose logs were found. "
                  "GPU-hours count as many cards on every node.",
                  job.hosts.size(), job.host));
}

// The record as it was while the job waited after one of its earlier runs.
JobRecord after_run(JobRecord job, std::size_t run) {
  job.earlier_runs.resize(run + 1);
  job.started.reset();
  job.suspensions.clear();
  job.state = JobState::Waiting;
  return in_latest_segment(std::move(job));
}

void borrow_runs(Report& report, const Report& earlier) {
  report.runs = earlier.runs;
  Findings findings;
  for (const auto* each : {&earlier, &std::as_const(report)}) {
    for (const auto& finding : each->findings) findings.add(finding.tag, {}, "") = finding;
  }
  report.findings = findings.ranked();
  const auto& before = earlier.verdict;
  auto& verdict = report.verdict;
  verdict.engine = before.engine;
  verdict.version = before.version;
  verdict.ending = before.ending;
  verdict.finished = verdict.finished && before.finished;
  verdict.gpus_used = before.gpus_used;
  verdict.time_left = before.time_left;
  verdict.ns_per_day = before.ns_per_day;
  verdict.ns_per_gpu_hour = before.ns_per_gpu_hour;
}

void widen_verdict(Verdict& verdict, const WholeRun& whole) {
  if (whole.ns_per_day && verdict.ns_per_gpu_hour && verdict.ns_per_day > 0.0)
    *verdict.ns_per_gpu_hour *= *whole.ns_per_day / *verdict.ns_per_day;
  verdict.ns_per_day = whole.ns_per_day;
  verdict.progress = whole.progress;
  verdict.simulated_ns = whole.simulated_ns;
  verdict.elapsed = whole.ran;
  verdict.gpu_hours = whole.gpu_hours;
  verdict.energy = whole.energy;
}

}  // namespace

Report report_on_job(const JobRecord& job, JobHistory history, const Machine& machine, const IdleRules& idle,
                     Time now) {
  if (!job.started || !job.allocation) {
    fail("job {0} {1}, so there is nothing to report; `gpuq why {0}` says more", label_of(job),
         job.outcome ? "never started" : "has not started");
  }
  // Sampling may have broken off while they ran.
  for (auto& run : history.runs) run.running = run.running && !job.outcome;
  const auto& given = *job.allocation;
  const auto summary = job.summary.value_or(history.summary);
  Report report{.subject = fmt::format("Job {} ({})", label_of(job), job.spec.name),
                .made = now,
                .job = job,
                .simulated = machine.simulated() && !given.gpus.empty(),
                .verdict = verdict_on_job(job, history, summary, now),
                .cards = cards_of(given, history, summary, machine)};
  for (const auto& run : history.runs) report.runs.push_back({run, cards_used_by(run, given, machine)});
  report.history = std::move(history);

  Findings findings;
  judge_runs(report, machine, findings);
  judge_cards(report, idle, findings);
  judge_cpus(report, machine, findings);
  judge_room(report, idle, findings);
  judge_limits(report, findings);
  report.findings = findings.ranked();
  note_nodes(report, machine);
  note_gaps_in_job(report);
  note_gaps_in_runs(report);
  return report;
}

Report report_on_segments(const JobRecord& job, std::vector<JobHistory> histories, const Machine& machine,
                          const IdleRules& idle, Time now) {
  auto whole = whole_run(job, now, histories);
  auto report = report_on_job(in_latest_segment(job), std::move(histories.back()), machine, idle, now);
  histories.pop_back();
  // A segment may not have come to its program yet, or have had only the end of the script to run.
  while (!histories.empty() && histories.back().runs.empty()) histories.pop_back();
  const bool borrows = report.runs.empty() && !histories.empty();
  if (borrows) {
    const auto then = after_run(job, histories.size() - 1);
    borrow_runs(report, report_on_job(then, std::move(histories.back()), machine, idle, now));
  }
  widen_verdict(report.verdict, whole);
  report.whole = std::move(whole);
  report.notes.emplace_back(
      borrows ? "Cards, CPUs and memory are those of the latest segment, which has no MD run. "
                "Runs and their findings are those of the last that had one."
              : "Findings, runs, cards, CPUs and memory are those of the latest segment.");
  return report;
}

Report report_on_log(const std::string& path, const std::vector<md::RunLog>& logs, Time now) {
  std::vector<md::Run> runs;
  runs.reserve(logs.size());
  for (const auto& log : logs) runs.push_back({.log = log});
  Report report{.subject = path, .made = now, .verdict = verdict_on_runs(runs, now)};
  auto& verdict = report.verdict;
  // A file's runs need not share their GPUs, so each counts with its own.
  std::optional<double> gpu_hours;
  for (const auto& run : runs) {
    report.runs.push_back({run});
    if (!run.log.wall_seconds) continue;
    const auto took = std::chrono::round<Milliseconds>(std::chrono::duration<double>(*run.log.wall_seconds));
    verdict.elapsed = verdict.elapsed.value_or(Milliseconds(0)) + took;
    if (run.log.gpus_used > 0) gpu_hours = gpu_hours.value_or(0) + *run.log.gpus_used * hours_in(took);
  }
  verdict.gpus = verdict.gpus_used;
  add_costs(verdict);
  verdict.gpu_hours = gpu_hours;

  Findings findings;
  judge_runs(report, {}, findings);
  report.findings = findings.ranked();
  note_gaps_in_runs(report);
  return report;
}

}  // namespace gpuq::report
