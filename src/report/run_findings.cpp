// What the logs of MD runs show, in the light of what the job was given.

#include <fmt/format.h>

#include <algorithm>
#include <bit>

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

bool says_no_gpu_was_used(std::string_view tag) {
  return tag == md::tags::cpu_only_build || tag == md::tags::gpu_not_detected ||
         tag == md::tags::gpu_not_usable || tag == md::tags::no_gpu_flags;
}

bool is_cause_of_failure(const md::Symptom& symptom, const md::RunLog& log) {
  if (symptom.tag == md::tags::blow_up || symptom.tag == md::tags::gpu_out_of_memory ||
      symptom.quote == log.ending_quote)
    return true;
  // A run that insisted on a GPU never began.
  return says_no_gpu_was_used(symptom.tag) && !log.step && log.ending_quote &&
         log.ending_quote->text.find("GPU") != std::string::npos;
}

class RunJudge {
 public:
  RunJudge(const Report& report, const Machine& machine, Findings& findings)
      : report_(report), machine_(machine), findings_(findings) {}

  void judge(const md::Run& run) {
    const auto& log = run.log;
    const bool failed = log.ending == md::Ending::Failed;
    bool failure_explained = false;
    for (const auto& symptom : log.symptoms) {
      const bool fatal = failed && is_cause_of_failure(symptom, log);
      if (says_no_gpu_was_used(symptom.tag) && !fatal && meant_for_cpus(run)) continue;
      if (symptom.tag == md::tags::oversubscribed && log.engine == "lammps" && fits_its_cpus(log)) continue;
      auto& finding = findings_.add(symptom.tag, {symptom.cause}, fix_for(symptom, run));
      if (fatal) finding.severity = Severity::Failure;
      failure_explained = failure_explained || fatal;
      add_quote(finding, symptom.quote);
      if (fatal && symptom.quote != log.ending_quote) add_quote(finding, log.ending_quote);
      if (symptom.tag == md::tags::p2p_disabled) add_link(finding);
    }
    if (failed && !failure_explained) {
      add_quote(
          findings_.add(md::tags::run_failed, {fmt::format("{} gave up{}.", program_of(log), at_step(log))},
                        "Correct what the message names. The lines after it in the log may say more."),
          log.ending_quote);
    }
    if (!report_.job) judge_unused_gpus(log);
  }

  void judge_stop(const md::RunLog& log) {
    // gpuq stopped it itself, and if the job has failed, the cause lies elsewhere.
    if (report_.job && report_.job->spec.continuation && report_.job->state != JobState::Completed) return;
    // Whoever cancelled the job, or set its limit, knows why.
    if (log.ending != md::Ending::Stopped ||
        (report_.job && report_.job->state != JobState::Completed && report_.job->state != JobState::Failed))
      return;
    add_quote(findings_.add(tags::stopped_early,
                            {fmt::format("{} stopped cleanly{}, and its exit status may not show that.",
                                         program_of(log), at_step(log))},
                            continuation(log)),
              log.ending_quote);
  }

 private:
  static std::string at_step(const md::RunLog& log) {
    if (!log.step) return "";
    return " at step " + format_count(*log.step) +
           (log.last_step ? " of " + format_count(*log.last_step) : "");
  }

  static void add_quote(Finding& finding, const std::optional<md::Quote>& quote) {
    constexpr std::size_t most_quotes = 3;
    if (quote && !quote->text.empty() && finding.quotes.size() < most_quotes)
      finding.quotes.push_back(*quote);
  }

  const Allocation* given() const { return report_.job ? &*report_.job->allocation : nullptr; }

  // Then LAMMPS's low share of a CPU is the doing of other work, which is a finding of its own.
  bool fits_its_cpus(const md::RunLog& log) const {
    const auto cpus = given() != nullptr ? std::ssize(given()->allowed_cpus) : 1;
    return std::int64_t{ranks_on_first_node(report_, log)} * log.threads.value_or(1) <= cpus;
  }

  // In a job without cards, in a stage that prepares for one on a GPU, or on the CPUs that one leaves spare.
  bool meant_for_cpus(const md::Run& run) const {
    if (given() != nullptr && given()->gpus.empty()) return true;
    if (run.log.minimisation && (run.running || report_.runs.size() > 1)) return true;
    return std::ranges::any_of(report_.runs, [&](const RunReport& each) {
      const auto& other = each.run;
      const bool at_once = run.first_seen && other.first_seen && other.first_seen <= run.last_seen &&
                           run.first_seen <= other.last_seen;
      const bool is_main_stage =
          &other > &run && (other.running || other.log.wall_seconds > run.log.wall_seconds);
      return other.log.gpus_used > 0 && (at_once || is_main_stage);
    });
  }

  std::string fix_for(const md::Symptom& symptom, const md::Run& run) const {
    const bool lacks_cpus = symptom.tag == md::tags::oversubscribed && run.log.engine != "amber";
    if (lacks_cpus && given() != nullptr && machine_.simulated() && fits_its_cpus(run.log))
      return simulated_cpus_fix(symptom.fix.empty() ? thread_fix(run.log, std::nullopt) : symptom.fix);
    // A program may count the machine's CPUs rather than the job's. Amber's ranks go by its GPUs.
    if (lacks_cpus && (given() != nullptr || symptom.fix.empty())) {
      return thread_fix(run.log,
                        given() != nullptr ? std::optional<int>(given()->allowed_cpus.size()) : std::nullopt);
    }
    if (symptom.tag == md::tags::no_gpu_flags && run.log.engine == "lammps" && report_.cards.size() > 1) {
      return fmt::format(
          "{0} For the job's {1} GPUs, write {1} for the 1, and start it with `mpirun -n {1}`.", symptom.fix,
          report_.cards.size());
    }
    if (symptom.tag == md::tags::gpu_not_detected) return detection_fix(run);
    if (symptom.tag == md::tags::p2p_disabled && symptom.fix.empty()) return p2p_fix(run.log);
    if (symptom.tag == md::tags::gpu_out_of_memory) return gpu_memory_fix();
    return symptom.fix;
  }

  std::string detection_fix(const md::Run& run) const {
    if (given() == nullptr) {
      return "Ask the queue for a GPU (`--gres=gpu:1`), and leave CUDA_VISIBLE_DEVICES as it sets it. "
             "If that was done, the driver is missing or older than this build needs: "
             "`gpuq doctor` checks it.";
    }
    if (given()->gpus.empty())
      return fmt::format("The job asked for no GPU. Add {}.", gpus_option(report_.job->spec, 1));
    if (report_.simulated)
      return "The job's cards are simulated, so no program can find them. Run it on real ones.";
    if (run.visible_devices == "")
      return "Something in the script empties CUDA_VISIBLE_DEVICES. Remove that line.";
    return "Remove any line of the script that sets CUDA_VISIBLE_DEVICES. "
           "If there is none, the driver is missing or older than this build needs: `gpuq doctor` checks it.";
  }

  std::string p2p_fix(const md::RunLog& log) const {
    const std::string alone =
        "run a separate simulation on each GPU with `pmemd.cuda`, which gives more ns/day in all";
    const bool linked = given() != nullptr && (given()->link == "P2P" || given()->link == "NVLink");
    if (linked) {
      return fmt::format(
          "Start one rank for each GPU, and a power of two of them: `mpirun -n {}`. "
          "If that was done, `gpuq doctor` checks the links. Or {}.",
          std::bit_floor(static_cast<unsigned>(log.gpus_used.value_or(2))), alone);
    }
    const bool has_pair = std::ranges::any_of(machine_.gpus, [&](const Gpu& gpu) {
      return std::ranges::any_of(machine_.gpus, [&](const Gpu& other) {
        return gpu.index != other.index && machine_.links.at(gpu.index).at(other.index).p2p;
      });
    });
    if (given() != nullptr && !has_pair)
      return fmt::format("No two cards of this machine have P2P, so {}.", alone);
    return fmt::format("Ask for a linked pair with {} (`gpuq topo` shows them), or {}.",
                       own_option(report_.job ? report_.job->spec : JobSpec(), "--links=p2p"), alone);
  }

  void add_link(Finding& finding) const {
    if (given() == nullptr || given()->link.empty() || finding.evidence.size() > 1) return;
    finding.evidence.push_back(fmt::format("The link between the job's GPUs {} is of the class \"{}\".",
                                           fmt::join(given()->gpus, ","), given()->link));
  }

  std::string gpu_memory_fix() const {
    Bytes own = 0;
    Bytes largest = 0;
    for (const auto& gpu : machine_.gpus) {
      largest = std::max(largest, gpu.memory.value_or(0));
      if (std::ranges::count(report_.cards, gpu.uuid, &Card::uuid) > 0)
        own = std::max(own, gpu.memory.value_or(0));
    }
    const std::string otherwise = "only one rank or run on each GPU, or make the system smaller.";
    if (own == 0) return "Use a card with more memory. Or put " + otherwise;
    if (largest <= own) return "This machine has no larger card. Put " + otherwise;
    return fmt::format("Ask for a larger card with {}. Or put {}",
                       own_option(report_.job->spec, "--gpu-memory=" + format_size(largest)), otherwise);
  }

  // For a job, its allocation tells better than what the program saw.
  void judge_unused_gpus(const md::RunLog& log) {
    if (log.replica || log.minimisation || log.gpus_used <= 0 || log.gpus_seen <= log.gpus_used) return;
    add_quote(findings_.add(tags::gpus_unused,
                            {fmt::format("{} saw {} GPUs, and used {}.", program_of(log), *log.gpus_seen,
                                         *log.gpus_used)},
                            fmt::format("Ask for only {}. {}", count_of(*log.gpus_used, "GPU"),
                                        spreading_fix(log, *log.gpus_seen))),
              log.gpus_quote);
  }

  const Report& report_;
  const Machine& machine_;
  Findings& findings_;
};

}  // namespace

void judge_runs(const Report& report, const Machine& machine, Findings& findings) {
  RunJudge judge(report, machine, findings);
  for (std::size_t at = 0; at < report.runs.size(); ++at) {
    const auto& run = report.runs[at].run;
    // Of a log that was appended to, the last part shows how things stand.
    const bool continued = std::ranges::any_of(report.runs.begin() + static_cast<std::ptrdiff_t>(at) + 1,
                                               report.runs.end(), [&](const RunReport& later) {
                                                 return later.run.log.file == run.log.file &&
                                                        later.run.log.resumed_step > later.run.log.first_step;
                                               });
    if (!continued) judge.judge(run);
  }
  if (!report.runs.empty()) judge.judge_stop(report.runs.back().run.log);
}

}  // namespace gpuq::report
