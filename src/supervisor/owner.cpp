#include "supervisor/owner.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "config/shared_folder.h"
#include "syntax/terminal.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

// What a helper needs to find its programs and the driver. The rest of root's environment is root's secret.
bool is_harmless_variable(std::string_view name) {
  constexpr auto beginnings = std::to_array<std::string_view>(
      {"GPUQ_", "HWLOC_", "LANG", "LC_", "LD_LIBRARY_PATH", "PATH", "TZ", "ASAN_OPTIONS", "UBSAN_OPTIONS"});
  return std::ranges::any_of(beginnings, [&](auto beginning) { return name.starts_with(beginning); }) ||
         name.find("NVML") != std::string_view::npos;
}

void adopt_environment_of(const os::Account& account) {
  for (const auto& [name, value] : os::current_environment()) {
    if (!is_harmless_variable(name)) unsetenv(name.c_str());
  }
  setenv("HOME", account.home.empty() ? "/" : account.home.c_str(), 1);
  for (const char* name : {"USER", "LOGNAME"}) setenv(name, account.name.c_str(), 1);
}

bool has_room(const Path& folder) {
  struct statvfs disk{};
  return statvfs(folder.c_str(), &disk) == 0 && (disk.f_flag & ST_RDONLY) == 0 && disk.f_bavail > 0 &&
         (disk.f_files == 0 || disk.f_favail > 0);
}

[[noreturn]] void exec_as(const os::Account& account, const Words& command, int errors) {
  dup2(errors, STDERR_FILENO);
  const os::ActingAs user(account);
  os::give_up_root();
  const auto argv = os::c_strings(command);
  execvp(argv[0], argv.data());
  std::perror(argv[0]);
  _exit(127);
}

}  // namespace

std::optional<os::Account> bare_account(const JobRecord& job) {
  if (!job.owner) return std::nullopt;
  return os::Account{job.owner->uid, job.owner->gid};
}

std::optional<os::Account> prepare_for_owner(const Orders& orders, std::vector<std::string>& notices) {
  const auto& owner = orders.job.owner;
  if (!owner) return std::nullopt;
  os::make_private_folder(orders.owner_folder);
  if (lchown(orders.owner_folder.c_str(), owner->uid, owner->gid) != 0)
    fail_errno("cannot give {} to its user", orders.owner_folder);
  auto account = os::look_up_account(owner->uid, owner->gid);
  if (account.name.empty()) {
    notices.push_back(fmt::format("the name service does not know user {}, so the job has only group {}",
                                  owner->uid, owner->gid));
  }
  adopt_environment_of(account);
  return account;
}

Attempt trusted_attempt(const Orders& orders) {
  return Attempt(orders.job.owner ? orders.control_folder : orders.attempt_folder);
}

void make_job_side(const Orders& orders) {
  if (!orders.job.owner) return;
  const Attempt job_side(orders.attempt_folder);
  os::make_private_folder(job_side.folder());
  if (symlink(trusted_attempt(orders).control_socket().c_str(), job_side.control_socket().c_str()) != 0)
    fail_errno("cannot create {}", job_side.control_socket().native());
}

void remove_job_side(const Orders& orders) {
  std::error_code left_to_its_owner;
  if (orders.job.owner) std::filesystem::remove_all(orders.attempt_folder, left_to_its_owner);
}

bool owner_may_be_at_fault(const Orders& orders) {
  const auto is_sound = [](const std::string& root) { return has_room(root) && is_open_to_all(root); };
  return orders.job.owner && has_room(orders.control_folder) &&
         std::ranges::all_of(orders.scratch_roots, is_sound);
}

void become_owner(const JobRecord& job) {
  if (!job.owner) return;
  os::give_up_root();
  if (getuid() != job.owner->uid) fail("cannot become user {}", job.owner->uid);
}

void become_owners_helper(const Orders& orders) {
  if (!orders.job.owner) return;
  become_owner(orders.job);
  os::Fd log(open((Path(orders.owner_folder) / "samplers.log").c_str(),
                  O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0600));
  if (!log) log = os::open_file("/dev/null", O_WRONLY);
  dup2(log.get(), STDERR_FILENO);
}

void spawn_as_owner(const JobRecord& job, os::Spawn command) {
  if (job.owner && getuid() == 0) {
    command.arguments[0] = std::exchange(command.program, os::this_program);
    command.arguments.insert(command.arguments.begin(), {"gpuq", "as-user", std::to_string(job.owner->uid),
                                                         std::to_string(job.owner->gid), "--"});
  }
  os::spawn(command);
}

int run_as_user(const Owner& owner, const Words& command) {
  constexpr std::size_t longest_complaint = 2000;
  const auto account = os::look_up_account(owner.uid, owner.gid);
  adopt_environment_of(account);
  // The user could take any descriptor from a process of theirs, so it never gets the daemon's log.
  auto errors = os::make_pipe();
  const pid_t child = fork();
  if (child < 0) fail_errno("cannot start a process");
  if (child == 0) exec_as(account, command, errors.write.get());
  errors.write.close();
  const auto said = os::read_all(errors.read.get(), longest_complaint).substr(0, longest_complaint);
  if (!said.empty())
    tell("gpuq", "warning", fmt::format("for user {}: {}", owner.uid, printable(trim(said))));
  for (std::string rest; os::read_some(errors.read.get(), rest);) rest.clear();
  return os::wait_for(child);
}

}  // namespace gpuq
