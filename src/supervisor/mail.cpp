#include "supervisor/mail.h"

#include <fmt/core.h>
#include <unistd.h>

#include "os/environment.h"
#include "supervisor/owner.h"

namespace gpuq {

std::optional<Words> find_mail_command(Words configured) {
  auto command = configured.empty() ? Words{"sendmail", "-i"} : std::move(configured);
  const auto program =
      os::find_program(command[0], os::variable("PATH").value_or("/usr/bin") + ":/usr/sbin", "/");
  if (!program) return std::nullopt;
  command[0] = *program;
  return command;
}

void mail_news(Words command, const JobRecord& job, const std::string& label, const std::string& news,
               const std::string& details) {
  const auto& address =
      command.emplace_back(job.spec.mail->address.empty() ? job.user : job.spec.mail->address);
  const auto letter = os::memory_file(fmt::format(
      "To: {}\nSubject: gpuq job {} ({}) {}\nAuto-Submitted: auto-generated\n"
      "MIME-Version: 1.0\nContent-Type: text/plain; charset=UTF-8\n\nJob {} on {} {}.\n\nOutput: {}\n{}",
      printable(address), label, printable(job.spec.name.substr(0, 200)), news, label, job.host, news,
      printable(output_path(job.spec.output, job)), details));
  spawn_as_owner(job,
                 {command.front(), command, {{STDIN_FILENO, letter.get()}, {STDERR_FILENO, STDERR_FILENO}}});
}

}  // namespace gpuq
