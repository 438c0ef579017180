#include "supervisor/lease.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "os/error.h"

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

}  // namespace

os::Fd try_lease(const Gpu& gpu, const Path& folder) {
  auto lease = open_lease(gpu, folder);
  if (flock(lease.get(), LOCK_EX | LOCK_NB) == 0) return lease;
  if (errno != EWOULDBLOCK) fail_errno("cannot lock GPU {}", gpu.index);
  return {};
}

void end_lease(const os::Fd& lease) {
  flock(lease.get(), LOCK_UN);
}

}  // namespace gpuq
