// Whether the job's cards, and only those, were put to work.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "md/tags.h"
#include "report/figures.h"
#include "report/findings.h"
#include "report/remedies.h"
#include "report/shared_card.h"
#include "report/spelling.h"
#include "report/wording.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::report {
namespace {

// A shorter job may have spent most of its time in loading.
constexpr Seconds least_idle_job{60};

std::string own_cards_text(const Report& report) {
  const auto& gpus = report.job->allocation->gpus;
  return gpus.empty() ? "no GPU" : fmt::format("GPU {}", fmt::join(gpus, ","));
}

void judge_strays(const Report& report, Findings& findings) {
  const auto& own = report.job->allocation->gpus;
  auto fix = std::string(
      "Remove the line of the script that sets or unsets CUDA_VISIBLE_DEVICES. gpuq sets it, "
      "and the program then numbers the job's own cards from 0.");
  if (own.empty()) fix += fmt::format(" Ask for a card with {}.", gpus_option(report.job->spec, 1));
  for (const auto& stray : report.history.stray_cards) {
    findings.add(
        tags::wrong_gpu,
        {fmt::format("The driver listed {} on GPU {} at {}, but the job was given {}.", stray.program,
                     stray.gpu, format_time(stray.first_seen), own_cards_text(report))},
        fix);
  }
  for (const auto& [run, gpus] : report.runs) {
    for (const int gpu : gpus) {
      if (std::ranges::count(own, gpu) > 0) continue;
      const auto visible = run.visible_devices ? "=" + *run.visible_devices : " unset";
      findings.add(tags::wrong_gpu,
                   {fmt::format("{} ran with CUDA_VISIBLE_DEVICES{}, and used GPU {}. The job was given {}.",
                                program_of(run.log), visible, gpu, own_cards_text(report))},
                   fix);
    }
  }
}

// At most how many cards the runs used between them. Absent unless each of them tells.
std::optional<int> most_cards_used(const std::vector<RunReport>& runs) {
  std::set<int> known;
  int others = 0;
  for (const auto& [run, gpus] : runs) {
    if (!run.log.gpus_used) return std::nullopt;
    known.insert(gpus.begin(), gpus.end());
    if (gpus.empty()) others += *run.log.gpus_used;
  }
  return static_cast<int>(known.size()) + others;
}

void judge_unused_cards(const Report& report, const IdleRules& idle, Findings& findings) {
  const int held = static_cast<int>(report.cards.size());
  const auto used = most_cards_used(report.runs);
  const auto busy =
      std::ranges::count_if(report.cards, [&](const Card& card) { return card.utilisation >= idle.below; });
  const bool preparing = report.verdict.running && std::ranges::all_of(report.runs, [](const auto& each) {
                           return each.run.log.minimisation;
                         });
  // Something other than an MD program may keep the others busy.
  if (used <= 0 || used >= held || busy > used || preparing) return;

  Words evidence{fmt::format("The job holds {} GPUs, and by their logs its runs used {}.", held, *used)};
  const auto& last = report.runs.back();
  const auto twin = std::ranges::find_if(report.runs, [&](const RunReport& each) {
    return &each != &last && !last.gpus.empty() && each.gpus == last.gpus &&
           each.run.last_seen >= last.run.first_seen;
  });
  auto spread = spreading_fix(last.run.log, held);
  if (twin != report.runs.end()) {
    evidence.push_back(fmt::format("Several of them ran at once on GPU {}.", fmt::join(last.gpus, ",")));
    spread =
        "Or give each run its own card, by starting it with `srun --gres=gpu:1 -n1` or as a job of its own.";
  }
  auto& finding = findings.add(tags::gpus_unused, evidence,
                               fmt::format("Ask for {}. {}", gpus_option(report.job->spec, *used), spread));
  if (last.run.log.gpus_quote) finding.quotes.push_back(*last.run.log.gpus_quote);
}

Words idleness(const Report& report, const IdleRules& idle) {
  const auto& summary = report.job->summary ? *report.job->summary : report.history.summary;
  const bool long_enough = !report.verdict.running && report.verdict.elapsed >= least_idle_job;
  Words evidence;
  for (std::size_t at = 0; at < std::min(report.cards.size(), summary.cards.size()); ++at) {
    const auto& card = report.cards[at];
    if (const auto since = summary.cards[at].idle_since) {
      evidence.push_back(fmt::format("GPU {} was under {}% busy{} for the last {}.", card.gpu, idle.below,
                                     card_parts_of(report) > 0 ? " with this job" : "",
                                     format_duration(summary.sampled - *since)));
    } else if (long_enough && card.utilisation && *card.utilisation < idle.below) {
      evidence.push_back(fmt::format("GPU {} was {} busy, on average over {}.", card.gpu,
                                     format_share(*card.utilisation / 100),
                                     format_duration(*report.verdict.elapsed)));
    }
  }
  return evidence;
}

std::string idleness_fix(const Report& report, int idle_cards) {
  const int working = static_cast<int>(report.cards.size()) - idle_cards;
  if (working > 0)
    return fmt::format("Ask for {}, or give the other cards work.", gpus_option(report.job->spec, working));
  if (report.verdict.engine == "openmm") {
    return "OpenMM falls back to the CPU without a word. "
           "`export OPENMM_DEFAULT_PLATFORM=CUDA` makes it use the GPU or say why it cannot.";
  }
  if (std::ranges::any_of(report.cards, [](const Card& card) { return card.utilisation >= 20.0; })) {
    return fmt::format(
        "The GPU's work has ended or hung: see `gpuq logs {}`. "
        "Move what follows the simulation into a job without a GPU, which starts after this one.",
        label_of(*report.job));
  }
  return fmt::format(
      "If the job needs no GPU, ask for none. "
      "Otherwise see in `gpuq logs {}` why its program does not use one.",
      label_of(*report.job));
}

void judge_idle_cards(const Report& report, const IdleRules& idle, Findings& findings) {
  const auto evidence = idleness(report, idle);
  if (evidence.empty()) return;
  // Where the reason is known, the idle card is evidence for that.
  for (const auto* reason : {md::tags::cpu_only_build, md::tags::gpu_not_detected, md::tags::gpu_not_usable,
                             md::tags::no_gpu_flags, tags::gpus_unused, tags::wrong_gpu}) {
    if (findings.find(reason) == nullptr) continue;
    findings.add(reason, evidence, "");
    return;
  }
  findings.add(tags::idle_gpu, evidence, idleness_fix(report, static_cast<int>(evidence.size())));
}

}  // namespace

void judge_cards(const Report& report, const IdleRules& idle, Findings& findings) {
  judge_strays(report, findings);
  judge_unused_cards(report, idle, findings);
  judge_idle_cards(report, idle, findings);
}

}  // namespace gpuq::report
