#include "supervisor/lease.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "os/error.h"
#include "os/record_lock.h"

namespace gpuq {
namespace {

constexpr const char* default_lease_folder = "/tmp/gpuq-leases";

// Other users' files are only ever opened for reading: Linux may refuse O_CREAT on them in a sticky folder.
os::Fd open_lease_file(const Path& folder, const std::string& name) {
  if (mkdir(folder.c_str(), 0700) == 0) chmod(folder.c_str(), 01777);
  const Path path = folder / name;
  os::Fd file(open(path.c_str(), O_RDONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0444));
  if (!file) return os::open_file(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  fchmod(file.get(), 0444);
  return file;
}

os::Fd open_lease(const Gpu& gpu, const Path& folder) {
  if (!folder.empty()) return open_lease_file(folder, gpu.uuid);
  const Path device = Path("/sys/bus/pci/devices") / gpu.bus_id;
  if (!gpu.bus_id.empty() && std::filesystem::exists(device)) return os::open_file(device, O_RDONLY);
  return open_lease_file(default_lease_folder, gpu.uuid);
}

// flock can be tested only by trying it, and /proc/locks hides locks from containers. So a lessee also
// marks one byte with a record lock, which lives exactly as long and which anyone can ask about.
//
// Shared leases mark a byte from here on, each queue its own.
constexpr off_t first_queue_mark = 256;

// To the end of the file if `length` is 0.
bool is_marked(const os::Fd& lease, off_t start, off_t length) {
  auto mark = os::record_lock(F_WRLCK, start, length);
  return fcntl(lease.get(), F_OFD_GETLK, &mark) != 0 || mark.l_type != F_UNLCK;
}

os::Fd lock_lease(const Gpu& gpu, const Path& folder, int kind, off_t marked) {
  auto lease = open_lease(gpu, folder);
  if (flock(lease.get(), kind | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return {};
    fail_errno("cannot lock GPU {}", gpu.index);
  }
  auto mark = os::record_lock(F_RDLCK, marked, 1);
  if (fcntl(lease.get(), F_OFD_SETLK, &mark) != 0) fail_errno("cannot mark the lease on GPU {}", gpu.index);
  return lease;
}

std::string users_of(const GpuStatus& status) {
  const auto& first = status.processes.front();
  return fmt::format(
      "pid {}{}{}", first.pid, first.name.empty() ? "" : " (" + first.name + ")",
      status.processes.size() > 1 ? fmt::format(" and {} more", status.processes.size() - 1) : "");
}

}  // namespace

os::Fd try_lease(const Gpu& gpu, const Path& folder, Lessee lessee) {
  return lock_lease(gpu, folder, LOCK_EX, static_cast<off_t>(lessee));
}

// Two containers may have folders of the same name, but these are not the same folder.
QueueMark queue_mark(const Path& state_folder) {
  struct stat facts{};
  if (stat(state_folder.c_str(), &facts) != 0) fail_errno("cannot look at {}", state_folder.native());
  constexpr std::uint64_t odd_factor = 0x9e37'79b9'7f4a'7c15;
  return static_cast<QueueMark>((((facts.st_dev * odd_factor) + facts.st_ino) * odd_factor) >> 32);
}

// Each queue marks before it looks, so of two that come at once at least one sees the other.
os::Fd try_shared_lease(const Gpu& gpu, const Path& folder, QueueMark queue) {
  const off_t own = first_queue_mark + static_cast<off_t>(queue);
  auto lease = lock_lease(gpu, folder, LOCK_SH, own);
  if (lease && (is_marked(lease, 0, own) || is_marked(lease, own + 1, 0))) return {};
  return lease;
}

void end_lease(const os::Fd& lease) {
  auto mark = os::record_lock(F_UNLCK);
  fcntl(lease.get(), F_OFD_SETLK, &mark);
  flock(lease.get(), LOCK_UN);
}

std::optional<Lessee> lessee_of(const Gpu& gpu, const Path& folder) {
  auto mark = os::record_lock(F_WRLCK);
  if (fcntl(open_lease(gpu, folder).get(), F_OFD_GETLK, &mark) != 0)
    fail_errno("cannot look at the lease on GPU {}", gpu.index);
  if (mark.l_type == F_UNLCK) return std::nullopt;
  return mark.l_start == static_cast<off_t>(Lessee::Launcher) ? Lessee::Launcher : Lessee::Queue;
}

std::string obstacle_in(const GpuStatus& status) {
  if (!status.problem.empty() || status.processes.empty()) return status.problem;
  return fmt::format("is in use by {}, outside the queue", users_of(status));
}

std::string obstacle_to(const Gpu& gpu, const GpuStatus& status, const Path& folder) {
  if (!status.problem.empty()) return status.problem;
  try {
    const auto lessee = lessee_of(gpu, folder);
    if (lessee == Lessee::Queue) return "is held by a job in another gpuq queue";
    if (lessee == Lessee::Launcher) return "is leased by a launcher, outside the queue";
  } catch (const Error& error) {
    return fmt::format("cannot be leased: {}", error.what());
  }
  return obstacle_in(status);
}

}  // namespace gpuq
