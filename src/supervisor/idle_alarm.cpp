#include "supervisor/idle_alarm.h"

#include <fmt/format.h>
#include <unistd.h>

#include "os/error.h"
#include "os/socket.h"
#include "os/spawn.h"
#include "supervisor/attempt.h"
#include "supervisor/instructions.h"
#include "supervisor/mail.h"
#include "syntax/amounts.h"
#include "syntax/idle_cards.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

// No shell reads the message, and it never starts with a dash.
void notify(Words command, const JobRecord& job, const char* event, const std::string& news) {
  command.push_back(fmt::format("gpuq job {} ({}) on {} {}", label_of(job),
                                printable(job.spec.name.substr(0, 200)), job.host, news));
  auto environment = os::current_environment();
  environment["GPUQ_NOTIFY_EVENT"] = event;
  environment["GPUQ_NOTIFY_JOB"] = label_of(job);
  environment["GPUQ_NOTIFY_USER"] = job.user;
  os::spawn({command.front(), command, {{STDERR_FILENO, STDERR_FILENO}}, environment});
}

}  // namespace

void IdleAlarm::check(const sample::Recorder& recorder) {
  if (cancelled_) return;
  const auto& limit = orders_.sampling.idle.cancel_after;
  if (const auto idle = idle_cards_text(*orders_.job.allocation, recorder.summary());
      !idle.empty() && !warned_) {
    warned_ = true;
    const auto threat =
        limit ? fmt::format(", and is cancelled if all of its GPUs stay idle for {}", format_duration(*limit))
              : "";
    announce("idle", "has left " + idle + threat);
  }
  if (!limit || recorder.wholly_idle_for() < *limit) return;
  const auto cause = fmt::format("all of its GPUs were idle for {}, the limit that idle.cancel_after sets",
                                 format_duration(*limit));
  const auto supervisor = os::connect_to(Attempt(orders_.attempt_folder).control_socket());
  cancelled_ = supervisor && os::send_some(supervisor, cancel_instruction_for(cause));
  if (cancelled_) announce("idle-cancel", "was cancelled: " + cause);
}

void IdleAlarm::announce(const char* event, const std::string& news) const {
  const auto& job = orders_.job;
  const auto attempt = [&](const char* means, const auto& send) {
    try {
      send();
    } catch (const Error& error) {
      tell("gpuq", "warning", fmt::format("{} failed for job {}: {}", means, label_of(job), error.what()));
    }
  };
  if (const auto& command = orders_.sampling.notify_command; !command.empty())
    attempt("notify_command", [&] { notify(command, job, event, news); });
  if (const auto command = job.spec.mail ? find_mail_command(orders_.sampling.mail_command) : std::nullopt) {
    const auto advice = fmt::format("\n`gpuq report {}` says what to change.\n", label_of(job));
    attempt("mail_command", [&] { mail_news(*command, job, label_of(job), news, advice); });
  }
}

}  // namespace gpuq
