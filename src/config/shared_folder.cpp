#include "config/shared_folder.h"

#include <sys/stat.h>
#include <unistd.h>

#include "os/error.h"

namespace gpuq {
namespace {

constexpr mode_t passable = 0711;

void check_owner_and_mode(const Path& part, bool may_be_sticky) {
  struct stat facts{};
  if (lstat(part.c_str(), &facts) != 0) return;
  const bool is_writable = !S_ISLNK(facts.st_mode) && (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0;
  if (facts.st_uid == 0 && (!is_writable || (may_be_sticky && (facts.st_mode & S_ISVTX) != 0))) return;
  fail(
      "{} can be changed by users other than root, who could then run programs as anybody. "
      "Correct that with `chown root` and `chmod go-w`.",
      part.native());
}

void make_passable_folder(const Path& folder) {
  make_public_folder(folder, passable);
  if (chmod(folder.c_str(), passable) != 0) fail_errno("cannot open {} to users", folder.native());
}

}  // namespace

void check_only_root_can_change(const Path& path) {
  for (const auto& whole : {path, std::filesystem::weakly_canonical(path)}) {
    // In a folder such as /tmp, nobody else can replace what root has made.
    for (Path part; const auto& name : whole) {
      part /= name;
      check_owner_and_mode(part, part != whole);
    }
  }
}

void make_public_folder(const Path& folder, mode_t mode) {
  for (Path part; const auto& name : folder) {
    part /= name;
    if (mkdir(part.c_str(), 0700) == 0) {
      chmod(part.c_str(), part == folder ? mode : 0755);
    } else if (errno != EEXIST) {
      fail_errno("cannot create {}", part.native());
    }
  }
}

bool is_open_to_all(const Path& folder) {
  constexpr mode_t needed = S_IWOTH | S_IXOTH;
  struct stat facts{};
  return stat(folder.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) && (facts.st_mode & needed) == needed;
}

void set_up_shared_folder(const Instance& instance) {
  if (getuid() != 0) fail("only root can run a shared queue's daemon, since it runs each job as its owner");
  make_public_folder(instance.state, passable);
  check_only_root_can_change(instance.state);
  check_only_root_can_change(instance.settings_file);
  for (const auto& folder : {instance.state, instance.attempts(), instance.users()})
    make_passable_folder(folder);
  if (instance.machine) make_public_folder(instance.state / "leases", 01777);
  if (!std::filesystem::exists(instance.shared_mark()))
    os::write_file(instance.shared_mark(),
                   "While this file exists, gpuq's commands use this shared queue.\n");
}

}  // namespace gpuq
