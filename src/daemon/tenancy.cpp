#include "daemon/tenancy.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <thread>

#include "job/units.h"
#include "os/error.h"
#include "os/socket.h"

namespace gpuq::daemon {
namespace {

// For a daemon that is on its way in or out.
constexpr Seconds lock_patience{20};

}  // namespace

Tenancy::Tenancy(const Instance& instance) {
  os::make_private_folder(instance.state);
  const auto file = instance.state / "daemon.lock";
  lock_ = os::open_file(file, O_RDWR | O_CREAT);
  for (const auto end = os::SteadyClock::now() + lock_patience; flock(lock_.get(), LOCK_EX | LOCK_NB) != 0;) {
    if (errno != EWOULDBLOCK) fail_errno("cannot lock {}", file.native());
    if (os::connect_to(instance.socket())) fail("a daemon is already running; `gpuq daemon stop` stops it");
    if (os::SteadyClock::now() > end) {
      fail(
          "{} is locked by a daemon that does not answer here. If it runs on another host, "
          "give each host its own GPUQ_HOME.",
          file.native());
    }
    std::this_thread::sleep_for(Milliseconds(10));
  }
  // Deleting an open file shows only as a change in its count of links.
  lock_events_ = os::Fd(inotify_init1(IN_CLOEXEC));
  inotify_add_watch(lock_events_.get(), file.c_str(), IN_ATTRIB);
}

void Tenancy::watch(os::Poller& poller) {
  poller.on_readable(lock_events_.get(), [this] {
    std::string events;
    os::read_some(lock_events_.get(), events);
    struct stat facts{};
    lapsed_ = fstat(lock_.get(), &facts) == 0 && facts.st_nlink == 0;
  });
}

}  // namespace gpuq::daemon
