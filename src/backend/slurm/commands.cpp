#include "backend/slurm/commands.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "config/slurm_programs.h"
#include "os/poller.h"
#include "os/random.h"
#include "os/spawn.h"
#include "syntax/amounts.h"

namespace gpuq::cluster {
namespace {

// A script named sbatch that runs `gpuq sbatch` cannot be told from a site's wrapper until it calls back.
constexpr const char* caller_variable = "GPUQ_SLURM_CALLER";

std::string caller_mark(std::string_view program, pid_t caller) {
  return fmt::format("{}:{}", program, caller);
}

bool steers_slurm(std::string_view name) {
  // These say where the controller is, and whom the site charges.
  constexpr auto kept =
      std::to_array<std::string_view>({"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "SBATCH_ACCOUNT",
                                       "SBATCH_QOS", "SBATCH_RESERVATION", "SBATCH_WCKEY"});
  constexpr std::array families{"SLURM_", "SBATCH_", "SQUEUE_", "SINFO_", "SACCT_", "SCANCEL_", "SCONTROL_"};
  return std::ranges::any_of(families, [&](const char* family) { return name.starts_with(family); }) &&
         std::ranges::count(kept, name) == 0;
}

os::Environment environment_for(const std::string& program) {
  auto environment = os::current_environment();
  std::erase_if(environment, [](const auto& variable) { return steers_slurm(variable.first); });
  environment[caller_variable] = caller_mark(program, getpid());
  if (program == "sbatch") return environment;  // Which hands its own on to the job.
  environment["SLURM_TIME_FORMAT"] = "%s";
  environment["TZ"] = "UTC0";  // It has no hour twice, and spares a look at /etc/localtime for each time.
  environment["SLURM_BITSTR_LEN"] = "0";  // Or a long list of an array's tasks is cut short.
  // Or waiting tasks are listed as one, held or not. A release that lacks the option ignores its variable.
  environment["SQUEUE_ARRAY_UNIQUE"] = "1";
  return environment;
}

// False if the other end is still open at the deadline, or once the text holds `enough`.
bool read_until_closed(int fd, std::string& text, os::Instant deadline, std::string_view enough) {
  for (bool open = true; open;) {
    os::Poller poller;
    poller.on_readable(fd, [&] { open = os::read_some(fd, text); });
    poller.wake_by(deadline);
    poller.wait();
    if (open && (poller.is_overdue() || (!enough.empty() && text.find(enough) != std::string::npos)))
      return false;
  }
  return true;
}

std::string contents_of_memory_file(int fd) {
  struct stat facts{};
  if (fstat(fd, &facts) != 0) fail_errno("cannot read Slurm's answer");
  std::string text(static_cast<std::size_t>(facts.st_size), '\0');
  if (pread(fd, text.data(), text.size(), 0) != facts.st_size) fail_errno("cannot read Slurm's answer");
  return text;
}

void check_it_was_answered(const Answer& answer, const std::string& program) {
  const bool refused = answer.mentions("(connect failure)");
  const bool cut_off = answer.mentions("Unable to contact slurm controller") ||
                       answer.mentions("Socket timed out") ||
                       answer.mentions("Zero Bytes were transmitted") ||
                       answer.mentions("Unexpected missing socket") || answer.status == 128 + SIGKILL;
  if (answer.status == 0 || !(refused || cut_off)) return;
  throw SlurmSilent(
      fmt::format("Slurm's controller did not answer {} ({}); `scontrol ping` shows if it is up", program,
                  answer.complaint()),
      !refused);
}

}  // namespace

Words complaints_in(std::string_view text, const std::string& program) {
  Words lines;
  for (auto line : split(text, '\n')) {
    for (const auto& prefix : {program + ": ", std::string("error: ")}) {
      if (line.starts_with(prefix)) line.remove_prefix(prefix.size());
    }
    if (!trim(line).empty()) lines.emplace_back(trim(line));
  }
  return lines;
}

bool Answer::mentions(std::string_view words) const {
  return std::ranges::any_of(complaints,
                             [&](const auto& line) { return line.find(words) != std::string::npos; });
}

std::string Answer::complaint() const {
  return complaints.empty() ? fmt::format("exit status {}", status)
                            : fmt::to_string(fmt::join(complaints, "; "));
}

Table::Table() : mark_('\x1f' + os::random_token().substr(0, 7)) {}

std::string Table::format(std::span<const std::string_view> fields) const {
  return fmt::format("--Format={}:{}", fmt::join(fields, ':' + mark_ + ','), mark_);
}

std::vector<std::string_view> Table::cells(std::string_view text, std::size_t columns) const {
  std::vector<std::string_view> found;
  found.reserve(text.size() / mark_.size());
  for (auto end = text.find(mark_); end != std::string_view::npos; end = text.find(mark_)) {
    auto cell = text.substr(0, end);
    // The first is never a user's text. Before it come the last row's end and whatever a site's wrapper says.
    if (found.size() % columns == 0) cell.remove_prefix(cell.rfind('\n') + 1);
    found.push_back(cell);
    text.remove_prefix(end + mark_.size());
  }
  if (found.size() % columns != 0)
    fail("Slurm's answer lacks some fields that gpuq asked for; this Slurm may be too old");
  return found;
}

Answer Commands::run(const std::string& program, const Words& arguments, std::string_view enough) const {
  Words command{program};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const auto out = os::memory_file("");
  auto errors = os::make_pipe();
  const pid_t child =
      os::spawn({.program = slurm_program(program),
                 .arguments = std::move(command),
                 .descriptors = {{STDOUT_FILENO, out.get()}, {STDERR_FILENO, errors.write.get()}},
                 .environment = environment_for(program)});
  errors.write.close();
  std::string said;
  const bool has_ended =
      read_until_closed(errors.read.get(), said, os::SteadyClock::now() + timeout_, enough);
  if (!has_ended) kill(-child, SIGKILL);
  Answer answer{os::wait_for(child), contents_of_memory_file(out.get()), complaints_in(said, program)};
  if (!enough.empty() && answer.mentions(enough)) return {};
  if (!has_ended) {
    throw SlurmSilent(
        fmt::format("Slurm's controller did not answer {} within {}{}; "
                    "`scontrol ping` shows if it is up, and slurm.timeout in gpuq.toml sets how long to wait",
                    program, format_duration(timeout_),
                    answer.complaints.empty() ? "" : " (" + answer.complaints.back() + ')'),
        true);
  }
  check_it_was_answered(answer, program);
  return answer;
}

std::string Commands::output_of(const std::string& program, const Words& arguments) const {
  auto answer = run(program, arguments);
  if (answer.status != 0) fail("Slurm's {} failed: {}", program, answer.complaint());
  return std::move(answer.out);
}

void hand_over(const std::string& program, const Words& arguments) {
  const auto real = slurm_program(program);
  const auto caller = os::variable(caller_variable);
  if (caller == caller_mark(program, getpid()) || caller == caller_mark(program, getppid()))
    fail("{} leads back to gpuq; put Slurm's own commands before it on PATH", real.native());
  auto environment = os::current_environment();
  environment[caller_variable] = caller_mark(program, getpid());
  const auto variables = os::assignments(environment);
  Words command{program};
  command.insert(command.end(), arguments.begin(), arguments.end());
  execve(real.c_str(), os::c_strings(command).data(), os::c_strings(variables).data());
  fail_errno("cannot run {}", real.native());
}

}  // namespace gpuq::cluster
