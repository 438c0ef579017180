#include "daemon/vetting.h"

#include <algorithm>
#include <cctype>
#include <csignal>
#include <limits>
#include <tuple>

#include "job/pattern.h"
#include "step/tether.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/directives.h"
#include "syntax/text.h"

namespace gpuq::daemon {
namespace {

// Clocks that count nanoseconds run out after 292 years.
constexpr Seconds longest_span = std::chrono::years(100);
constexpr Time latest_date{std::chrono::years(230)};
constexpr Bytes largest_amount = Bytes{1} << 56;
constexpr int largest_count = 1'000'000;

// As much as any dialect adds to what the settings allow.
constexpr Seconds dialects_own_grace{30};

template <typename Value>
void vet_range(std::string_view what, const Value& value, const Value& least, const Value& most) {
  if (value < least || value > most) fail("{} is out of range", what);
}

template <typename Value>
void vet_range(std::string_view what, const std::optional<Value>& value, const Value& least,
               const Value& most) {
  if (value) vet_range(what, *value, least, most);
}

// The widths of its gaps, and their number, decide how much memory it takes to fill in.
void vet_gaps(std::string_view pattern) {
  constexpr int most_gaps = 500;
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  int gaps = 0;
  for (auto open = pattern.find('{'); open != std::string_view::npos; open = pattern.find('{', open + 2)) {
    if (pattern.substr(open).starts_with("{{")) continue;
    const auto gap = pattern.substr(open + 1, pattern.find('}', open) - open - 1);
    if (++gaps > most_gaps || gap.find('{') != std::string_view::npos ||
        std::ranges::count_if(gap, is_digit) > 4)
      fail("a file name or report has too many gaps to fill, or too wide a one");
  }
}

void vet_patterns(const Submission& submission) {
  const auto& [spec, payload] = std::tie(submission.spec, submission.payload);
  JobRecord job{.spec = spec, .outcome = Outcome{}};
  const auto vet = [&](const std::string& pattern) {
    vet_gaps(pattern);
    expand(pattern, job);
  };
  for (const auto& path : {spec.output.pattern, spec.errors.value_or(OutputFile{}).pattern,
                           spec.input.value_or(""), spec.own_folder})
    vet(path);
  // It becomes the folder, and so would grow with each rerun.
  if (spec.own_folder.find("{folder") != std::string::npos)
    fail("a job's own folder cannot be named after itself");
  for (const auto& [state, pattern] : payload.farewells) vet(pattern);
  for (const auto& [name, pattern] : payload.files) vet(pattern);
  std::string report;
  for (const auto& passage : payload.closing_report.passages) {
    vet_gaps(passage.pattern);
    expand(ClosingReport{{{passage.pattern}}}, job);
    report += passage.pattern;
  }
  vet_gaps(report);
}

void vet_dependencies(const Dependencies& dependencies) {
  using Relation = Comparison::Relation;
  for (const auto& alternatives : dependencies) {
    if (alternatives.empty()) fail("a dependency has no condition");
    for (const auto& condition : alternatives) {
      vet_range("a dependency's kind", condition.kind, Condition::Kind::Started, Condition::Kind::Running);
      vet_range("a dependency's delay", condition.delay, Seconds(0), longest_span);
      if (condition.kind > Condition::Kind::NoNamesake && !condition.count) fail("a dependency has no count");
      for (const auto& comparison : {condition.count, condition.exit_status}) {
        if (comparison) vet_range("a comparison", comparison->relation, Relation::Equal, Relation::AtLeast);
      }
    }
  }
}

void vet_request(const Request& request) {
  vet_range("the number of GPUs", request.gpus, 0, largest_count);
  if (request.card_parts != 0) {
    vet_range("the share of a GPU", request.card_parts, least_card_parts, parts_of_a_card);
    if (request.gpus != 1) fail("a job can share only one GPU");
  }
  vet_range("the number of CPUs", request.cpus, 1, largest_count);
  vet_range("the memory", request.memory, Bytes{0}, largest_amount);
  vet_range("the GPU memory", request.gpu_memory, Bytes{0}, largest_amount);
}

void vet_ending(const Submission& submission, const Settings& settings) {
  const auto most = std::max(settings.lsf.run_limit_grace, dialects_own_grace);
  vet_range("the grace after the time limit", submission.spec.time_grace, Seconds(0), most);
  for (const auto& [state, signals] : submission.payload.stop_signals) {
    auto left = most;
    for (const auto& signal : signals) {
      vet_range("the grace after a signal", signal.grace, Seconds(1), left);
      left -= signal.grace;
    }
  }
}

void vet_continuation(const JobSpec& spec) {
  if (!spec.continuation) return;
  const auto& [signal, lead, resume, checkpoint] = *spec.continuation;
  vet_range("the signal to continue by", signal, 0, NSIG - 1);
  vet_range("the lead to continue by", lead, Seconds(1), longest_span);
  if (resume.size() > max_directive_size || checkpoint.size() > max_label_size)
    fail("the command or the file to continue with is too long");
  if (!spec.tether.empty()) fail("an interactive job cannot be continued");
  vet_gaps(checkpoint);
  expand(checkpoint, JobRecord{.spec = spec});
}

void vet_submission(const Submission& submission, const Settings& settings) {
  const auto& spec = submission.spec;
  vet_request(spec.request);
  vet_range("the nice value", spec.nice, -max_nice, max_nice);
  vet_range("the time limit", spec.time_limit, Seconds(0), longest_span);
  vet_range("the memory limit", spec.memory_limit, Bytes{0}, largest_amount);
  vet_range("the time to begin", spec.not_before, Time{}, latest_date);
  vet_range("the array's throttle", spec.array_throttle, 0, std::numeric_limits<int>::max());
  if (spec.time_warning) vet_range("the signal's lead", spec.time_warning->lead, Seconds(0), longest_span);
  if (!spec.tether.empty() && !spec.tether.starts_with(step::abstract_tether_prefix))
    fail("an interactive job's socket must not be a file");
  if (submission.payload.script.empty() && submission.payload.arguments.empty())
    fail("the job has nothing to run");
  vet_dependencies(spec.dependencies);
  vet_patterns(submission);
  vet_continuation(spec);
  vet_ending(submission, settings);
}

void vet_amendment(const Amendment& amendment) {
  vet_range("the time limit", amendment.time_limit, Seconds(0), longest_span);
  vet_range("the time to begin", amendment.not_before, Time{}, latest_date);
  vet_range("the nice value", amendment.nice, -max_nice, max_nice);
  if (amendment.dependencies) vet_dependencies(*amendment.dependencies);
}

}  // namespace

std::string fault_in(const protocol::Call& call, const Settings& settings) {
  try {
    if (const auto* body = std::get_if<protocol::Submit>(&call.body))
      vet_submission(body->submission, settings);
    if (const auto* body = std::get_if<protocol::Amend>(&call.body)) vet_amendment(body->amendment);
    if (const auto* body = std::get_if<protocol::Act>(&call.body))
      vet_range("the action", body->action, JobAction::Cancel, JobAction::Resume);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace gpuq::daemon
