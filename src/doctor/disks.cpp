#include "doctor/disks.h"

#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <optional>

#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq::doctor {
namespace {

// The kernel's header lacks the first three in older releases, and the rest in all.
constexpr unsigned smb2_magic = 0xFE534D42;
constexpr unsigned cifs_magic = 0xFF534D42;
constexpr unsigned ceph_magic = 0x00C36400;
constexpr unsigned lustre_magic = 0x0BD00BD0;
constexpr unsigned gpfs_magic = 0x47504653;
constexpr unsigned beegfs_magic = 0x19830326;

Medium medium_of(const struct statfs& system) {
  switch (static_cast<unsigned>(system.f_type)) {
    case TMPFS_MAGIC:
    case RAMFS_MAGIC: return Medium::Memory;
    case NFS_SUPER_MAGIC:
    case smb2_magic:
    case cifs_magic:
    case ceph_magic:
    case AFS_FS_MAGIC:
    case lustre_magic:
    case gpfs_magic:
    case beegfs_magic: return Medium::Network;
    default: return Medium::Local;
  }
}

std::optional<Check> check_room(const std::string& topic, const Disk& disk, std::string_view how_to_move) {
  const auto& name = disk.folder.native();
  if (!disk.writable) {
    return Check{topic, Verdict::Problem, fmt::format("You cannot write to {}, so no job can start.", name),
                 fmt::format("Make it a folder of yours, or {}.", how_to_move)};
  }
  if (disk.free >= gibibyte && disk.has_free_inodes) return std::nullopt;
  const bool is_full = disk.free < 100 * mebibyte || !disk.has_free_inodes;
  return Check{topic, is_full ? Verdict::Problem : Verdict::Advice,
               fmt::format("The disk of {} has {} left. The queue pauses while it is full.", name,
                           disk.has_free_inodes ? format_size(disk.free) : "no inodes"),
               fmt::format("Remove files from it, or {}.", how_to_move)};
}

Check has_room(const std::string& topic, const Disk& disk) {
  return {topic, Verdict::Fine, fmt::format("{} has {} free.", disk.folder.native(), format_size(disk.free))};
}

}  // namespace

Disk look_at_disk(const Path& folder) {
  auto nearest = folder;
  struct statfs system{};
  while (statfs(nearest.c_str(), &system) != 0) {
    if (!nearest.has_relative_path()) fail_errno("cannot look at the disk of {}", folder.native());
    nearest = nearest.parent_path();
  }
  return {.folder = folder,
          .medium = medium_of(system),
          .free = static_cast<Bytes>(system.f_bavail) * system.f_frsize,
          // Btrfs and others make inodes as they need them, and count none.
          .has_free_inodes = system.f_files == 0 || system.f_ffree > 0,
          .writable = access((nearest / ".").c_str(), W_OK) == 0};
}

Check check_state_disk(const Disk& disk) {
  constexpr std::string_view how_to_move =
      "once the queue is empty, stop the daemon and point GPUQ_HOME at a folder on another disk";
  if (auto lack = check_room("state", disk, how_to_move)) return *lack;
  const auto& name = disk.folder.native();
  const auto fix = fmt::format("Use a local disk: {}.", how_to_move);
  switch (disk.medium) {
    case Medium::Memory:
      return {"state", Verdict::Problem,
              fmt::format("{} is in memory, so a reboot loses the queue and its history.", name), fix};
    case Medium::Network:
      return {"state", Verdict::Advice,
              fmt::format("{} is on a network disk. The queue stalls whenever that does.", name), fix};
    case Medium::Local: break;
  }
  return has_room("state", disk);
}

Check check_scratch_disk(const Disk& disk) {
  return check_room("scratch", disk, "change `scratch` in the settings").value_or(has_room("scratch", disk));
}

}  // namespace gpuq::doctor
