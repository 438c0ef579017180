#include "daemon/mailer.h"

#include <fmt/format.h>

#include "daemon/log.h"
#include "job/pattern.h"
#include "os/error.h"
#include "supervisor/mail.h"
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
    if (job.spec.continuation && !job.earlier_runs.empty()) return "";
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

std::string ending_lines(const JobRecord& job) {
  std::string text;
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
  return find_mail_command(settings.mail_command);
}

void send_mail(const Queue::Milestone& milestone, Queue& queue, const Settings& settings) {
  const auto& job = milestone.job;
  try {
    const auto news = news_of(milestone, queue);
    const auto command = mail_command(settings);
    if (news.empty() || !command) return;
    const auto label = job.array && !job.spec.mail->each_task ? label_of(job.array->id) : label_of(job);
    const auto ending = job.outcome && label == label_of(job) ? ending_lines(job) : "";
    mail_news(*command, job, label, news, ending + closing_report(job, queue));
  } catch (const Error& error) {
    log(fmt::format("cannot send mail about job {}: {}", label_of(job), error.what()));
  }
}

}  // namespace gpuq::daemon
