#include "dialect/lsf/job_report.h"

#include <fmt/format.h>

#include "dialect/lsf/query/job_view.h"
#include "job/pattern.h"
#include "job/record.h"
#include "os/environment.h"
#include "syntax/text.h"

namespace gpuq::lsf {
namespace {

constexpr std::size_t most_script_quoted = 8192;

std::string as_report_text(std::string_view text) {
  return literal_pattern(printable(text));
}

std::string quoted_script(std::string_view script) {
  if (script.size() <= most_script_quoted)
    return literal_pattern(script) + (script.ends_with('\n') ? "" : "\n");
  return literal_pattern(script.substr(0, script.rfind('\n', most_script_quoted) + 1)) + "(... more ...)\n";
}

Words state_names(std::initializer_list<JobState> states) {
  Words names;
  for (const auto state : states) names.emplace_back(name_of(state));
  return names;
}

ClosingReport::Passage ending_reason(JobState state) {
  return {fmt::format("{}.\n", query::termination_reason(state)), state_names({state})};
}

}  // namespace

ClosingReport job_report(const Submission& submission, int slots) {
  using enum JobState;
  const auto& spec = submission.spec;
  const std::string rule(60, '-');
  const auto* element = submission.array ? "[{task}]" : "";
  const auto name = as_report_text(spec.name) + element;
  const auto user = as_report_text(os::user_name());
  const auto exited = state_names({Failed, Cancelled, TimedOut, OutOfMemory, Interrupted});

  ClosingReport report{.by_mail = spec.mail && spec.mail->end};
  report.passages = {
      {fmt::format("\n{}\nSender: LSF System <{}@{{host}}>\nSubject: Job {{array_id}}{}: <{}> ", rule, user,
                   element, name)},
      {"Done\n\n", state_names({Completed})},
      {"Exited\n\n", exited},
      {fmt::format("Job <{0}> was submitted from host <{6}> by user <{1}>.\n"
                   "Job was executed on host(s) <{2}{{host}}>, in queue <{{queue}}>, as user <{1}>.\n"
                   "<{3}> was used as the home directory.\n"
                   "<{{folder}}> was used as the working directory.\n"
                   "Started at {{started}}\n"
                   "Results reported at {{ended}}\n\n"
                   "Your job looked like:\n\n{4}\n# LSBATCH: User input\n{5}{4}\n\n",
                   name, user, slots > 1 ? fmt::format("{}*", slots) : "",
                   as_report_text(os::variable("HOME").value_or("/")), rule,
                   quoted_script(submission.payload.script), as_report_text(os::host_name()))},
      ending_reason(Cancelled),
      ending_reason(TimedOut),
      ending_reason(OutOfMemory),
      {"Successfully completed.\n", state_names({Completed})},
      {"Exited with exit code {exit_status}.\n", exited},
      {"\nResource usage summary:\n\n"
       "    CPU time   : {cpu_seconds:10.2f} sec.\n"
       "    Max Memory : {peak_mebibytes:10} MB\n"
       "    Run time   : {run_seconds:10} sec.\n"
       "    Turnaround time : {seconds_since_submission:5} sec.\n\n"},
  };
  if (!report.by_mail) report.passages.push_back({"The output (if any) is above this job summary.\n\n"});
  if (spec.errors)
    report.passages.push_back(
        {fmt::format("PS:\n\nRead file <{}> for stderr output of this job.\n\n", spec.errors->pattern)});
  return report;
}

}  // namespace gpuq::lsf
