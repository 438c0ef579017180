#include "supervisor/job_start.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>

#include "job/pattern.h"
#include "os/limits.h"
#include "os/plain_file.h"
#include "os/signals.h"
#include "os/spawn.h"
#include "supervisor/job_environment.h"
#include "supervisor/job_processes.h"
#include "supervisor/owner.h"
#include "syntax/interpreter.h"
#include "syntax/terminal.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

// Above the numbers that scripts redirect by hand.
constexpr int first_inherited_fd = 100;
constexpr int cannot_run_status = 127;

Words command_line_of(const Orders& orders) {
  const auto& payload = orders.payload;
  Words words;
  if (!payload.script.empty()) {
    words = interpreter_of(payload.script);
    words.push_back(Attempt(orders.attempt_folder).script());
  }
  words.insert(words.end(), payload.arguments.begin(), payload.arguments.end());
  return words;
}

void write_job_files(const Attempt& attempt, const Orders& orders) {
  const auto& payload = orders.payload;
  if (payload.script.empty() && payload.files.empty()) return;
  const auto folder = attempt.job_files();
  if (mkdir(folder.c_str(), 0700) != 0) fail_errno("cannot create {}", folder.native());
  if (!payload.script.empty()) os::write_new_file(attempt.script(), payload.script, 0700);
  for (const auto& [name, pattern] : payload.files)
    os::write_new_file(folder / name, expand(pattern, orders.job, {.attempt = folder}));
}

void make_job_folder(const Path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) fail("cannot make the folder {}: {}", folder.native(), error.message());
}

// Always in append mode, so that two streams or two jobs with one file never write over each other.
os::Fd open_output(const OutputFile& file, const JobRecord& job) {
  const Path path = output_path(file, job);
  if (file.make_folder) make_job_folder(path.parent_path());
  return os::open_file(path, O_WRONLY | O_CREAT | O_APPEND | (file.append ? 0 : O_TRUNC), 0666);
}

void redirect_streams(const JobRecord& job) {
  dup2(open_output(job.spec.output, job).get(), STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  if (job.spec.errors) dup2(open_output(*job.spec.errors, job).get(), STDERR_FILENO);
  dup2(os::open_file(output_path({job.spec.input.value_or("/dev/null")}, job), O_RDONLY).get(), STDIN_FILENO);
}

// If the supervisor is killed, these keep the job's cards leased and its processes recognisable.
void leave_descriptors_open(const Orders& orders) {
  // Whoever has a lease can end it, and in a shared queue that is not for the job to do.
  if (!orders.job.owner) {
    for (const int lease : orders.leases) fcntl(lease, F_DUPFD, first_inherited_fd);
  }
  fcntl(os::memory_file("", badge_name(orders.job)).get(), F_DUPFD, first_inherited_fd);
}

// From here on the job counts as started, and this process is its owner's alone.
void cross_threshold(const Orders& orders, const StartMark& mark) {
  Attempt(orders.attempt_folder).mark_started(mark);
  if (!orders.job.owner) return;
  {
    const os::AsRoot root;
    trusted_attempt(orders).mark_started(mark);
    os::set_hard_limits(orders.payload.hard_limits);
  }
  become_owner(orders.job);
}

[[noreturn]] void become_job(const Orders& orders, std::string environment, const Words& notices,
                             const OutputKeeper& output, const std::string& refusal) {
  const auto& job = orders.job;
  umask(orders.payload.umask);
  if (!job.spec.own_folder.empty()) make_job_folder(job.spec.folder);
  redirect_streams(job);
  output.keep_streams();
  for (const auto& notice : notices) tell("gpuq", "notice", notice);
  if (!refusal.empty()) throw Error(refusal);
  if (chdir(job.spec.folder.c_str()) != 0) fail_errno("cannot enter {}", job.spec.folder);
  leave_descriptors_open(orders);

  const auto words = command_line_of(orders);
  const auto argv = os::c_strings(words);
  std::vector<char*> envp;
  for (std::size_t at = 0; at < environment.size(); at = environment.find('\0', at) + 1)
    envp.push_back(&environment[at]);
  envp.push_back(nullptr);
  environ = envp.data();  // execvp searches the PATH that it finds here.
  os::set_soft_limits(orders.payload.soft_limits);
  os::unblock_signals();
  execvp(argv[0], argv.data());
  environ = nullptr;
  fail_errno("cannot run {}", words[0]);
}

}  // namespace

StartedJob start_job(const Orders& orders, const Confinement& confinement,
                     const std::vector<ScratchFolder>& scratch, const Words& notices,
                     const std::string& refusal) {
  const Attempt attempt(orders.attempt_folder);
  write_job_files(attempt, orders);
  auto failure = os::make_pipe();
  OutputKeeper output(attempt, orders.payload);

  const pid_t leader = confinement.fork_inside();
  if (leader != 0) return {leader, std::move(failure.read), std::move(output)};
  try {
    if (!orders.under_slurm) setsid();  // Slurm may know its processes by their group.
    auto environment = job_environment_block(orders, scratch);
    // This process holds the control socket until it execs, so no daemon can find the attempt both
    // abandoned and unmarked while it may still go on to run.
    cross_threshold(orders, {orders.job.boot_id, os::find_process(getpid()).value().id, confinement.cgroups(),
                             scratch, orders.job.id, *orders.job.allocation, orders.visible_devices});
    become_job(orders, std::move(environment), notices, output, refusal);
  } catch (const std::exception& error) {
    const std::string_view cause = std::string_view(error.what()).substr(0, PIPE_BUF);
    [[maybe_unused]] const auto written = write(failure.write.get(), cause.data(), cause.size());
  }
  _exit(cannot_run_status);
}

void add_to_file(const OutputFile& file, const JobRecord& job, std::string_view text) {
  const os::Fd end(
      open(output_path(file, job).c_str(), O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  [[maybe_unused]] const auto written = write(end.get(), text.data(), text.size());
}

void add_to_errors(const JobRecord& job, std::string_view line) {
  add_to_file(job.spec.errors.value_or(job.spec.output), job, printable(line) + '\n');
}

void tell_job(const JobRecord& job, std::string_view text) {
  add_to_errors(job, fmt::format("gpuq: job {}: {}", label_of(job), text));
}

}  // namespace gpuq
