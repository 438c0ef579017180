#include "report/findings.h"

#include <algorithm>
#include <array>

#include "md/tags.h"

namespace gpuq::report {
namespace {

struct FindingKind {
  std::string_view tag;
  Severity severity;
  std::string_view title;
};

// The most important first.
constexpr auto finding_kinds = std::to_array<FindingKind>({
    {md::tags::blow_up, Severity::Failure, "The simulation blew up."},
    {md::tags::gpu_out_of_memory, Severity::Failure, "The GPU ran out of memory."},
    {tags::out_of_memory, Severity::Failure, "The job ran out of memory."},
    {md::tags::run_failed, Severity::Failure, "The run ended in an error."},
    {tags::job_failed, Severity::Failure, "The job failed."},
    {tags::timed_out, Severity::Failure, "The job ran out of time."},
    {tags::will_not_finish, Severity::Failure, "The run will not finish in time."},
    {tags::wrong_gpu, Severity::Waste, "The job worked on a card that is not its own."},
    {md::tags::oversubscribed, Severity::Waste, "There are more workers than hardware to run them."},
    {md::tags::cpu_only_build, Severity::Waste, "This build of the program cannot use a GPU."},
    {md::tags::gpu_not_detected, Severity::Waste, "The program found no GPU."},
    {md::tags::gpu_not_usable, Severity::Waste, "The program found a GPU, and did not use it."},
    {md::tags::no_gpu_flags, Severity::Waste, "The program was not told to use a GPU."},
    {tags::gpus_unused, Severity::Waste, "Some of the GPUs have no work."},
    {tags::idle_gpu, Severity::Waste, "A GPU sat idle."},
    {tags::cpu_starved, Severity::Waste, "The job was starved of CPU."},
    {md::tags::p2p_disabled, Severity::Waste, "Peer-to-peer is off between the GPUs."},
    {md::tags::pme_on_cpu, Severity::Waste, "PME runs on the CPU."},
    {md::tags::update_on_cpu, Severity::Note, "The update step runs on the CPU."},
    {md::tags::frequent_output, Severity::Note, "Energies are printed too often for a GPU."},
    {tags::stopped_early, Severity::Note, "The run stopped before its last step."},
    {tags::room_on_gpu, Severity::Note, "The card has room for more runs."},
    {tags::idle_threads, Severity::Note, "Idle helper threads need no CPUs of their own."},
    {tags::cpus_unused, Severity::Note, "The job asks for more CPUs than it uses."},
    {tags::memory_unused, Severity::Note, "The job asks for more memory than it uses."},
});

const FindingKind* kind_of_finding(std::string_view tag) {
  return std::ranges::find(finding_kinds, tag, &FindingKind::tag);
}

}  // namespace

Finding& Findings::add(std::string_view tag, std::vector<std::string> evidence, std::string fix) {
  auto* finding = find(tag);
  if (finding == nullptr) {
    finding = &found_.emplace_back(
        Finding{.tag = std::string(tag), .title = std::string(tag), .fix = std::move(fix)});
    // A newer gpuq may have stored a tag that this one does not know.
    if (const auto* kind = kind_of_finding(tag); kind != finding_kinds.end()) {
      finding->severity = kind->severity;
      finding->title = kind->title;
    }
  }
  constexpr std::size_t most_evidence = 8;
  for (auto& sentence : evidence) {
    if (finding->evidence.size() < most_evidence && std::ranges::count(finding->evidence, sentence) == 0) {
      finding->evidence.push_back(std::move(sentence));
    }
  }
  return *finding;
}

Finding* Findings::find(std::string_view tag) {
  const auto found = std::ranges::find(found_, tag, &Finding::tag);
  return found == found_.end() ? nullptr : &*found;
}

std::vector<Finding> Findings::ranked() const {
  auto all = found_;
  std::ranges::sort(all, {}, [](const Finding& finding) { return kind_of_finding(finding.tag); });
  return all;
}

int ranks_on_first_node(const Report& report, const md::RunLog& log) {
  const int nodes = report.job ? std::max(1, static_cast<int>(report.job->hosts.size())) : 1;
  return std::max(1, log.ranks.value_or(1) / nodes);
}

}  // namespace gpuq::report
