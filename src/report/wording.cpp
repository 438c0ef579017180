#include "report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "job/summarise.h"
#include "md/engine.h"
#include "report/figures.h"
#include "report/segment_wording.h"
#include "report/shared_card.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"

namespace gpuq::report {
namespace {

template <typename Value, typename Format>
std::string cell_of(const std::optional<Value>& value, Format format) {
  return value ? format(*value) : "-";
}

std::string_view job_verb(const JobRecord& job) {
  switch (job.state) {
    case JobState::Running: return is_suspended(job) ? "is suspended" : "is running";
    case JobState::Waiting: return "waits for its next segment";
    case JobState::Held: return "is held before its next segment";
    case JobState::Completed: return "completed";
    case JobState::Cancelled: return "was cancelled";
    case JobState::TimedOut: return "ran out of time";
    case JobState::OutOfMemory: return "ran out of memory";
    case JobState::Interrupted: return "was interrupted";
    default: return "failed";
  }
}

bool is_to_go_on(const Report& report) {
  return report.job && report.job->spec.continuation && !is_finished(report.job->state);
}

std::string_view run_verb(const Report& report, bool several) {
  const auto& verdict = report.verdict;
  if (verdict.ending == md::Ending::Finished) return "finished";
  if (verdict.ending == md::Ending::Failed) return "failed";
  if (is_to_go_on(report) && std::ranges::none_of(report.history.runs, &md::Run::running))
    return several ? "have run so far" : "has run so far";
  if (verdict.ending == md::Ending::Stopped) return "stopped early";
  if (!report.job) return verdict.ns_per_day || verdict.gpus_used ? "has run so far" : "has not finished";
  if (std::ranges::none_of(report.history.runs, &md::Run::running)) {
    if (verdict.finished) return "ran";
    return several ? "were cut short" : "was cut short";
  }
  return several ? "are running" : "is running";
}

std::string speed_and_place(const Verdict& verdict) {
  auto text = verdict.ns_per_day ? fmt::format(" at {} ns/day", format_figure(*verdict.ns_per_day)) : "";
  if (!verdict.gpus_used || (verdict.ending == md::Ending::Failed && !verdict.progress)) return text;
  return text + (verdict.gpus_used > 0 ? " on " + count_of(*verdict.gpus_used, "GPU") : " on CPUs alone");
}

void add_progress(std::vector<Fact>& facts, const Report& report) {
  const auto& verdict = report.verdict;
  Words details;
  std::vector<md::Run> runs(report.runs.size());
  std::ranges::transform(report.runs, runs.begin(), &RunReport::run);
  const auto latest = latest_runs(runs);
  if (latest.size() == 1 && latest[0]->log.step) {
    const auto& log = latest[0]->log;
    details.push_back("step " + format_count(*log.step) +
                      (log.last_step && !log.minimisation ? " of " + format_count(*log.last_step) : ""));
  }
  if (verdict.simulated_ns > 0.0) details.push_back(format_figure(*verdict.simulated_ns) + " ns simulated");
  if (verdict.progress) details.insert(details.begin(), format_share(*verdict.progress));
  if (details.empty()) return;
  facts.push_back(
      {"Progress", details[0], fmt::to_string(fmt::join(details.begin() + 1, details.end(), "; "))});
}

void add_finish(std::vector<Fact>& facts, const Report& report) {
  const auto& verdict = report.verdict;
  if (!verdict.time_left) return;
  if (!verdict.expected_finish)
    return facts.push_back({"Left to do", format_duration(*verdict.time_left), "at this speed"});
  auto detail = format_time(*verdict.expected_finish);
  if (verdict.deadline && is_to_go_on(report) && verdict.expected_finish > verdict.deadline) {
    const auto limit = std::max<Milliseconds>(report.job->spec.time_limit.value(), Seconds(1));
    const auto more = (*verdict.expected_finish - *verdict.deadline + limit - Milliseconds(1)) / limit;
    detail += fmt::format(", plus the waits for at least {}", count_of(more, "more segment"));
  } else if (verdict.deadline) {
    const auto margin = *verdict.deadline - *verdict.expected_finish;
    detail += fmt::format(", {} {} the time limit", format_duration(std::chrono::abs(margin)),
                          margin < Seconds(0) ? "after" : "before");
  }
  facts.push_back({"Finish", "in " + format_duration(*verdict.time_left), detail});
}

void add_hardware(std::vector<Fact>& facts, const Report& report) {
  const auto& verdict = report.verdict;
  if (verdict.gpu_hours) {
    auto held = verdict.gpus > 0 ? count_of(*verdict.gpus, report.simulated ? "simulated GPU" : "GPU") : "";
    if (const int parts = card_parts_of(report); parts > 0) held = format_fraction(parts) + " of " + held;
    facts.push_back(
        {"GPU-hours", verdict.gpu_hours < 0.01 ? "<0.01" : format_figure(*verdict.gpu_hours), held});
  }
  if (verdict.energy) {
    facts.push_back({"GPU energy", format_energy(*verdict.energy),
                     verdict.simulated_ns > 0.0
                         ? format_energy(*verdict.energy / *verdict.simulated_ns) + " per ns"
                         : ""});
  }
  const auto& summary = report.history.summary;
  if (!report.job) return;
  if (summary.cpu_time && summary.sampled > report.history.started) {
    const double busy =
        std::chrono::duration<double>(*summary.cpu_time) / (summary.sampled - report.history.started);
    facts.push_back({"CPUs busy",
                     fmt::format("{:.1f} of {}", busy, report.job->allocation->allowed_cpus.size()),
                     "on average"});
  }
  if (summary.peak_memory) facts.push_back({"Memory", format_size(*summary.peak_memory), "at most"});
}

// Only a cluster's job has a choice of them.
void add_nodes(std::vector<Fact>& facts, const JobRecord& job) {
  if (job.submit_host.empty()) return;
  const auto& given = *job.allocation;
  auto cards = given.gpus.empty()
                   ? ""
                   : fmt::format("GPU{} {}", given.gpus.size() > 1 ? "s" : "", fmt::join(given.gpus, ","));
  if (given.link == name_of(LinkClass::NvLink) || given.link == name_of(LinkClass::P2p)) {
    cards += ", linked by " + given.link;
  } else if (!given.link.empty()) {
    cards += ", not linked";
  }
  facts.push_back({job.hosts.empty() ? "Node" : "First node", job.host, cards});
}

std::string gpus_cell(const RunReport& each) {
  const auto& log = each.run.log;
  if (!log.gpus_used) return "-";
  if (log.gpus_used == 0) return "none";
  auto text =
      each.gpus.empty() ? count_of(*log.gpus_used, "GPU") : fmt::format("GPU {}", fmt::join(each.gpus, ","));
  if (!each.gpus.empty() && !log.devices.empty())
    text += fmt::format(" (its device {})", fmt::join(log.devices, ","));
  return log.p2p ? text + (*log.p2p ? ", P2P on" : ", P2P off") : text;
}

std::string log_cell(const Report& report, const std::string& file) {
  const auto folder = report.job ? report.job->spec.folder + "/" : "";
  if (file.empty()) return "-";
  return file.starts_with(folder) ? file.substr(folder.size()) : file;
}

}  // namespace

std::string_view name_of(Severity severity) {
  switch (severity) {
    case Severity::Failure: return "failure";
    case Severity::Waste: return "waste";
    default: return "note";
  }
}

std::string program_of(const md::RunLog& log) {
  const auto* engine = md::engine_named(log.engine);
  auto title = engine != nullptr ? std::string(engine->title) : log.engine;
  if (log.version.empty()) return title;
  return log.engine == "lammps" ? fmt::format("{} ({})", title, log.version) : title + " " + log.version;
}

std::string headline(const Report& report) {
  const auto& verdict = report.verdict;
  if (verdict.engine.empty())
    return fmt::format("The job {}. No MD program was seen in it.", job_verb(*report.job));
  const auto together = latest_runs(report.history.runs).size();
  auto program = program_of({.engine = verdict.engine, .version = verdict.version});
  if (together > 1) program = fmt::format("{} runs of {}", together, program);
  if (together > 1 && together < report.runs.size()) program += " at once";
  auto sentence = fmt::format("{} {}{}{}{}.", program, run_verb(report, together > 1),
                              speed_and_place(verdict), together > 1 && verdict.ns_per_day ? " in all" : "",
                              report.whole ? ", over " + count_of(report.whole->count, "segment") : "");
  if (!report.job) return sentence;
  const bool run_goes_on = std::ranges::any_of(report.history.runs, &md::Run::running);
  const bool says_enough =
      run_goes_on ? !is_suspended(*report.job)
                  : (report.job->state == JobState::Completed && verdict.finished) ||
                        (report.job->state == JobState::Failed && verdict.ending == md::Ending::Failed);
  return says_enough ? sentence : fmt::format("{} The job {}.", sentence, job_verb(*report.job));
}

std::vector<Fact> facts(const Report& report) {
  const auto& verdict = report.verdict;
  std::vector<Fact> facts;
  if (verdict.ns_per_day) {
    facts.push_back(
        {"Speed", format_figure(*verdict.ns_per_day) + " ns/day",
         verdict.ns_per_gpu_hour ? format_figure(*verdict.ns_per_gpu_hour) + " ns per GPU-hour" : ""});
  }
  add_progress(facts, report);
  add_finish(facts, report);
  if (verdict.elapsed) {
    const bool limited = report.job && report.job->spec.time_limit;
    const auto* within = limited && report.job->spec.continuation ? "in segments of at most " : "of at most ";
    facts.push_back({"Time", format_duration(*verdict.elapsed),
                     limited ? within + format_duration(*report.job->spec.time_limit) : ""});
  }
  if (report.whole) std::ranges::copy(segment_facts(*report.whole), std::back_inserter(facts));
  if (report.job) add_nodes(facts, *report.job);
  add_hardware(facts, report);
  return facts;
}

Table card_table(const Report& report) {
  Table table{.headings = {"GPU", "Model", "Busy", "Most memory", "Hottest", "Energy"}};
  for (const auto& card : report.cards) {
    table.rows.push_back(
        {std::to_string(card.gpu), card.model.empty() ? "-" : card.model,
         cell_of(card.utilisation, [](double percent) { return format_share(percent / 100); }),
         cell_of(card.peak_memory, format_size),
         cell_of(card.peak_temperature, [](double degrees) { return fmt::format("{:.0f} °C", degrees); }),
         cell_of(card.energy, format_energy)});
  }
  return table;
}

Table run_table(const Report& report) {
  Table table{.headings = {"Run", "Program", "State", "Done", "ns/day", "On", "Log"}};
  for (const auto& each : report.runs) {
    const auto& run = each.run;
    table.rows.push_back({std::to_string(table.rows.size() + 1), program_of(run.log),
                          std::string(run.running ? "running" : name_of(run.log.ending)),
                          run.log.minimisation ? "minimisation" : cell_of(md::progress(run), format_share),
                          cell_of(md::ns_per_day(run), format_figure), gpus_cell(each),
                          log_cell(report, run.log.file)});
  }
  return table;
}

}  // namespace gpuq::report
