#include "cli/job_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "job/segments.h"
#include "os/signals.h"
#include "syntax/card_share.h"
#include "syntax/idle_cards.h"
#include "syntax/table.h"

namespace gpuq::cli {
namespace {

// The clock may have been set back in between.
Milliseconds time_between(Time from, Time to) {
  return std::max(to - from, Milliseconds(0));
}

std::string_view ending_verb(JobState state) {
  switch (state) {
    case JobState::Completed: return "completed";
    case JobState::Cancelled: return "was cancelled";
    case JobState::TimedOut:
    case JobState::OutOfMemory: return "was stopped";
    case JobState::Interrupted: return "was interrupted";
    default: return "failed";
  }
}

}  // namespace

Milliseconds time_waited(const JobRecord& job, Time now) {
  return time_between(last_queued(job), job.started.value_or(job.outcome ? job.outcome->ended : now));
}

std::optional<Milliseconds> time_run(const JobRecord& job) {
  if (!job.started) return std::nullopt;
  return gpuq::time_run(job, current_time());
}

Cell state_cell(const JobRecord& job) {
  if (is_suspended(job)) return {"suspended", Colour::Yellow};
  const auto state = job.state;
  Cell cell{std::string(name_of(state)), is_finished(state) ? Colour::Red : Colour::Yellow};
  if (state == JobState::Running) cell.colour = Colour::Green;
  if (state == JobState::Completed || state == JobState::Cancelled) cell.colour = Colour::Dim;
  return cell;
}

std::string exit_text(const Outcome& outcome) {
  if (outcome.signal) return os::signal_name(*outcome.signal);
  return outcome.exit_code ? fmt::format("exit code {}", *outcome.exit_code) : "";
}

std::string ending_sentence(const JobRecord& job) {
  const auto& outcome = job.outcome.value();
  auto sentence = fmt::format("Job {} {}", label_of(job), ending_verb(job.state));
  if (job.state == JobState::Cancelled && outcome.cause.starts_with("it was ")) return sentence + '.';
  if (job.state == JobState::Cancelled && !job.started) sentence += " before it started";
  if (job.state == JobState::Failed && !exit_text(outcome).empty())
    sentence += fmt::format(" ({})", exit_text(outcome));
  return sentence + (outcome.cause.empty() ? "" : ": " + outcome.cause) + '.';
}

std::string idle_text(const JobRecord& job) {
  if (job.state != JobState::Running || is_suspended(job) || !job.summary) return "";
  return idle_cards_text(*job.allocation, *job.summary);
}

std::string cards_text(const Allocation& allocation) {
  if (allocation.card_parts > 0)
    return fmt::format(
        "{} ({} of it)", fmt::join(allocation.gpus, ","),
        allocation.card_parts == parts_of_a_card ? "all" : format_fraction(allocation.card_parts));
  return fmt::format("{}{}", fmt::join(allocation.gpus, ","),
                     allocation.link.empty() ? "" : " (" + allocation.link + ")");
}

}  // namespace gpuq::cli
