#include "daemon/mailer.h"

#include <fmt/format.h>
#include <unistd.h>

#include "daemon/log.h"
#include "job/pattern.h"
#include "os/spawn.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq::daemon {
namespace {

std::string news_of_array(const JobRecord& last_task, Queue& queue) {
  const auto& wishes = *last_task.spec.mail;
  const auto failures = queue.store().failed_tasks(last_task.array->id).size();
  if (failures == 0) return wishes.end ? "completed" : "";
  return wishes.end || wishes.fail ? fmt::format("ended, and {} did not complete", count_of(failures, "task"))
                                   : "";
}

// "started", "failed" and so on; empty if the user does not want to hear of this.
std::string news_of(const Queue::Milestone& milestone, Queue& queue) {
  const auto& [job, before, was_last] = milestone;
  const auto& wishes = *job.spec.mail;
  const bool as_array = job.array && !wishes.each_task;
  if (job.state == JobState::Running) {
    return wishes.begin && (!as_array || job.array->tasks.front() == job.array->first_task) ? "started" : "";
  }
  if (!job.outcome) {
    const bool has_just_run =
        !job.earlier_runs.empty() && before != JobState::Waiting && before != JobState::Held;
    return wishes.requeue && has_just_run ? "was requeued" : "";
  }
  if (as_array && was_last) return news_of_array(job, queue);
  const bool wanted = (!as_array && (wishes.end || (wishes.fail && job.state != JobState::Completed))) ||
                      (wishes.timeout && job.state == JobState::TimedOut);
  return wanted ? fmt::format("ended ({})", name_of(job.state)) : "";
}

std::string letter(const JobRecord& job, const std::string& address, const std::string& news) {
  const auto label = job.array && !job.spec.mail->each_task ? label_of(job.array->id) : label_of(job);
  auto text = fmt::format(
      "To: {}\nSubject: gpuq job {} ({}) {}\nAuto-Submitted: auto-generated\n"
      "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n\nJob {} on {} {}.\n\nOutput: {}\n",
      printable(address), label, printable(job.spec.name.substr(0, 200)), news, label, job.host, news,
      printable(output_path(job.spec.output, job)));
  if (!job.outcome || label != label_of(job)) return text;
  if (job.started) text += fmt::format("Ran for: {}\n", format_duration(time_run(job, job.outcome->ended)));
  if (job.outcome->exit_code) text += fmt::format("Exit code: {}\n", *job.outcome->exit_code);
  if (!job.outcome->cause.empty()) text += fmt::format("Cause: {}\n", printable(job.outcome->cause));
  return text;
}

std::string closing_report(const JobRecord& job, Queue& queue) {
  if (!job.outcome || !job.started) return "";
  const auto report = queue.store().payload(ref_of(job).id).closing_report;
  return report.by_mail ? expand(report, job) : "";
}

}  // namespace

std::optional<Words> mail_command(const Settings& settings) {
  auto command = settings.mail_command.empty() ? Words{"sendmail", "-i"} : settings.mail_command;
  const auto program =
      os::find_program(command[0], os::variable("PATH").value_or("/usr/bin") + ":/usr/sbin", "/");
  if (!program) return std::nullopt;
  command[0] = *program;
  return command;
}

void send_mail(const Queue::Milestone& milestone, Queue& queue, const Settings& settings) {
  const auto& job = milestone.job;
  try {
    const auto news = news_of(milestone, queue);
    auto command = mail_command(settings);
    if (news.empty() || !command) return;
    const auto& address =
        command->emplace_back(job.spec.mail->address.empty() ? job.user : job.spec.mail->address);
    const auto input = os::memory_file(letter(job, address, news) + closing_report(job, queue));
    os::spawn({command->front(), *command, {{STDIN_FILENO, input.get()}, {STDERR_FILENO, STDERR_FILENO}}});
  } catch (const Error& error) {
    log(fmt::format("cannot send mail about job {}: {}", job.id, error.what()));
  }
}

}  // namespace gpuq::daemon
