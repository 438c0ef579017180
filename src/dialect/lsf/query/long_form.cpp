#include "dialect/lsf/query/long_form.h"

#include <fmt/format.h>

#include "backend/ownership.h"
#include "dialect/lsf/labels.h"
#include "dialect/lsf/query/values.h"
#include "syntax/text.h"

namespace gpuq::lsf::query {
namespace {

// ", Queue <normal>", or nothing for an empty value.
std::string clause(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format(", {} <{}>", name, value);
}

std::string verdict_on(const Outcome& outcome) {
  std::string verdict = outcome.state == JobState::Completed ? "Done successfully" : "Exited";
  if (const auto code = failure_code(outcome)) verdict += fmt::format(" with exit code {}", *code);
  if (outcome.cpu_time) {
    verdict += fmt::format(". The CPU time used is {:.1f} seconds",
                           std::chrono::duration<double>(*outcome.cpu_time).count());
  }
  return verdict;
}

class Account {
 public:
  Account(const Element& element, Telling telling, bool fold_lines)
      : element_(element), job_(element.alone()), history_(telling == Telling::History), fold_(fold_lines) {}

  std::string write() {
    tell_identity();
    tell_submission();
    tell_limits();
    if (history_) tell_earlier_runs();
    if (job_.started) tell_start(*job_.started, job_.allocation.value());
    if (history_) tell_suspensions();
    if (!history_) tell_present();
    if (job_.outcome) tell_end(*job_.outcome);
    if (const auto peak = peak_memory_of(job_))
      text_ += fmt::format("\n MEMORY USAGE:\n MAX MEM: {};\n", used_size(*peak));
    return text_;
  }

 private:
  void add_line(std::string_view line) {
    text_ += (fold_ ? folded(printable(line)) : printable(line)) + '\n';
  }
  void add_event(Time time, std::string_view what) {
    add_line(fmt::format("{}: {}", event_time(time), what));
  }

  std::string labelled(std::string_view name, const char* key) const {
    return clause(name, label_in(job_, key));
  }

  std::string file_clause(std::string_view name, const OutputFile& file) const {
    return clause(fmt::format("{} File{}", name, file.append ? "" : " (overwrite)"), output_path(file, job_));
  }

  void tell_identity() {
    const auto standing =
        clause("Status", status_names.of(status_of(job_))) + clause("Queue", job_.spec.queue);
    add_line(fmt::format("Job <{}>", element_.full_id()) + clause("Job Name", element_.name()) +
             clause("User", job_.user) + clause("Project", project_of(job_)) +
             labelled("Job Group", label::job_group) + (history_ ? "" : standing) +
             (job_.spec.tether.empty() ? "" : ", Interactive mode") + clause("Command", job_.spec.command) +
             labelled("Job Description", label::description));
  }

  void tell_submission() {
    const auto& spec = job_.spec;
    const int slots = slots_of(job_);
    add_event(job_.submitted, fmt::format("Submitted from host <{}>", submit_host_of(job_)) +
                                  (history_ ? clause("to Queue", spec.queue) : "") +
                                  clause("CWD", spec.folder) + file_clause("Output", spec.output) +
                                  (spec.errors ? file_clause("Error", *spec.errors) : "") +
                                  (slots > 1 ? fmt::format(", {} Processors Requested", slots) : "") +
                                  labelled("Requested Resources", label::requirements) +
                                  labelled("Dependency Condition", label::dependency) +
                                  labelled("Specified Hosts", label::hosts) +
                                  labelled("Requested GPU", label::gpu) + ';');
  }

  void tell_limits() {
    if (const auto limit = job_.spec.time_limit)
      text_ += fmt::format("\n RUNLIMIT\n {} min of {}\n", in_minutes(*limit), job_.host);
    if (const auto limit = job_.spec.memory_limit)
      text_ += fmt::format("\n MEMLIMIT\n {:>8}\n", limit_size(*limit));
  }

  void tell_earlier_runs() {
    for (const auto& run : job_.earlier_runs) {
      tell_start(run.started, run.allocation);
      add_event(run.outcome.ended, "Pending: Job has been requeued;");
    }
  }

  void tell_start(Time time, const Allocation& given) {
    const int slots = slots_of(job_);
    auto place = slots > 1 ? fmt::format("{} Hosts/Processors", slots) : '<' + job_.host + '>';
    // A job that was requeued has no hosts, and its earlier runs do not keep theirs.
    for (const auto& [host, share] :
         job_.started ? slots_by_host(job_) : std::vector{std::pair(job_.host, slots)}) {
      if (slots > 1) place += fmt::format(" <{}*{}>", share, host);
    }
    add_event(time, fmt::format("{} {}{}{};", history_ ? "Dispatched to" : "Started on", place,
                                clause("Execution CWD", job_.spec.folder),
                                clause("GPUs", fmt::to_string(fmt::join(given.gpus, ",")))));
  }

  void tell_suspensions() {
    for (const auto& [began, ended] : job_.suspensions) {
      add_event(began, "Suspended by the user or administrator;");
      if (ended) add_event(*ended, "Running;");
    }
  }

  void tell_present() {
    if (const auto reasons = reason_lines(job_); !reasons.empty())
      text_ += fmt::format(" {} REASONS:\n{}", job_.started ? "SUSPENDING" : "PENDING", reasons);
    if (job_.state != JobState::Running || !job_.summary) return;
    const auto& summary = *job_.summary;
    add_event(summary.sampled, "Resource usage collected.");
    if (summary.cpu_time)
      text_ += fmt::format("{:21}The CPU time used is {} seconds.\n", "", *summary.cpu_time / Seconds(1));
    if (summary.memory)
      text_ += fmt::format("{:21}MEM: {};  NTHREAD: {}\n", "", used_size(*summary.memory), summary.threads);
  }

  void tell_end(const Outcome& outcome) {
    const char stop = history_ ? ';' : '.';
    add_event(outcome.ended, verdict_on(outcome) + stop);
    if (outcome.state == JobState::Completed) return;
    const auto reason = termination_reason(outcome.state);
    add_event(outcome.ended, fmt::format("Completed <exit>{}{}{}", reason.empty() ? "" : "; ", reason, stop));
  }

  const Element& element_;
  const JobRecord job_;
  const bool history_;
  const bool fold_;
  std::string text_ = "\n";
};

}  // namespace

std::string long_form(const Element& element, Telling telling, bool fold_lines) {
  return Account(element, telling, fold_lines).write();
}

std::string reason_lines(const JobRecord& job) {
  if (status_of(job) == Status::Suspended) return " The job was suspended by user;\n";
  if (!job.wait_reason) return "";
  return fmt::format(" {}\n {}\n", pending_reason(job), printable(job.wait_reason->explanation));
}

}  // namespace gpuq::lsf::query
