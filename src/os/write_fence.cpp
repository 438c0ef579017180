#include "os/write_fence.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdint>

#include "os/error.h"

namespace gpuq::os {
namespace {

// The kernel's interface is spelt out, since a build machine's headers may be older than Landlock.
constexpr long landlock_create = 444;
constexpr long landlock_add = 445;
constexpr long landlock_restrict = 446;
constexpr unsigned landlock_asks_version = 1;
constexpr int landlock_path_rule = 1;

struct [[gnu::packed]] LandlockPathRule {
  std::uint64_t rights;
  std::int32_t folder;
};

std::uint64_t rights_to_change_files(long version) {
  std::uint64_t rights = 0x1ff2;       // To write, remove, and make each kind of file.
  if (version >= 2) rights |= 0x2000;  // To move and link between folders.
  if (version >= 3) rights |= 0x4000;  // To truncate.
  return rights;
}

}  // namespace

Fd make_write_fence(const std::vector<Path>& writable) {
  const long version = syscall(landlock_create, nullptr, 0, landlock_asks_version);
  if (version < 1) return {};
  const auto rights = rights_to_change_files(version);
  Fd fence(static_cast<int>(syscall(landlock_create, &rights, sizeof rights, 0)));
  if (!fence) fail_errno("cannot use Landlock");
  for (const auto& path : writable) {
    const Fd folder(open(path.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    const LandlockPathRule rule{rights, folder.get()};
    if (folder && syscall(landlock_add, fence.get(), landlock_path_rule, &rule, 0) != 0)
      fail_errno("cannot have Landlock allow writing in {}", path.native());
  }
  return fence;
}

bool enter_write_fence(const Fd& fence) {
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(landlock_restrict, fence.get(), 0) == 0;
}

}  // namespace gpuq::os
