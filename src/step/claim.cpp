#include "step/claim.h"

#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>

namespace gpuq::step {
namespace {

// The bytes of the claims file.
constexpr off_t choosing_byte = 0;  // Held for a moment, by the step that looks at what is free.
constexpr off_t queue_byte = 1;     // Held by the first of the steps that wait.
off_t byte_of(const Card& card) {
  return 2 + 2 * off_t{card.number};
}
off_t byte_of(int cpu) {
  return 3 + 2 * off_t{cpu};
}

// Gives the kind of lock that is in the way, if the command asks for that.
short lock_bytes(const os::Fd& file, int command, short kind, off_t first, off_t count = 1) {
  struct flock range{.l_type = kind, .l_whence = SEEK_SET, .l_start = first, .l_len = count, .l_pid = 0};
  if (TEMP_FAILURE_RETRY(fcntl(file.get(), command, &range)) != 0)
    fail_errno("cannot lock the file through which steps share their job");
  return range.l_type;
}

// Neighbours tend to be the better linked, so a whole aligned run is preferred: 2,3 to 1,2.
template <typename Item>
std::vector<Item> choose_free(const os::Fd& file, const std::vector<Item>& pool, std::size_t count) {
  const auto is_free = [&](const Item& item) {
    return lock_bytes(file, F_OFD_GETLK, F_WRLCK, byte_of(item)) == F_UNLCK;
  };
  if (count == 0) return {};
  for (auto run = pool.begin(); std::cmp_greater_equal(pool.end() - run, count); run += count) {
    if (std::all_of(run, run + count, is_free)) return {run, run + count};
  }
  std::vector<Item> chosen;
  for (const auto& item : pool) {
    if (chosen.size() < count && is_free(item)) chosen.push_back(item);
  }
  return chosen;
}

os::Fd open_among_steps(const Attempt& attempt, const Path& path, int flags) {
  os::make_private_folder(attempt.steps_folder());
  return os::open_file(path, O_CREAT | flags);
}

}  // namespace

Claim::Claim(const Site& site)
    : pool_(site.pool),
      path_(site.attempt.steps_folder() /
            (site.parent_step ? fmt::format("claims-in-{}", *site.parent_step) : "claims")),
      file_(open_among_steps(site.attempt, path_, O_RDWR)) {}

bool Claim::try_take(Needs needs) {
  lock_bytes(file_, F_OFD_SETLKW, F_WRLCK, choosing_byte);
  Resources found{choose_free(file_, pool_.cards, needs.cards), choose_free(file_, pool_.cpus, needs.cpus)};
  const bool enough = found.cards.size() == needs.cards && found.cpus.size() == needs.cpus;
  if (enough) {
    held_ = std::move(found);
    for (const auto& card : held_.cards) lock_bytes(file_, F_OFD_SETLK, F_WRLCK, byte_of(card));
    for (const int cpu : held_.cpus) lock_bytes(file_, F_OFD_SETLK, F_WRLCK, byte_of(cpu));
  }
  lock_bytes(file_, F_OFD_SETLK, F_UNLCK, choosing_byte);
  return enough;
}

bool Claim::take(Needs needs, std::optional<os::Instant> deadline) {
  if (!deadline) lock_bytes(file_, F_OFD_SETLKW, F_WRLCK, queue_byte);
  const os::Fd closings(inotify_init1(IN_CLOEXEC));
  inotify_add_watch(closings.get(), path_.c_str(), IN_CLOSE_WRITE);
  while (!try_take(needs)) {
    if (deadline && os::SteadyClock::now() >= *deadline) return false;
    os::Poller poller;
    poller.wake_by(deadline);
    poller.on_readable(closings.get(), [&] {
      std::string events;
      os::read_some(closings.get(), events);
    });
    // A step that ends unlocks and then closes. Of one that is killed outright, the kernel tells of the
    // closing first; and a user may have run out of inotify instances.
    poller.wake_by(os::SteadyClock::now() + Seconds(2));
    poller.wait();
  }
  lock_bytes(file_, F_OFD_SETLK, F_UNLCK, queue_byte);
  return true;
}

void Claim::release() const {
  lock_bytes(file_, F_OFD_SETLK, F_UNLCK, 0, 0);
}

int take_step_number(const Attempt& attempt) {
  // Appending is atomic, and leaves the writer at the end of its own byte.
  const auto tally = open_among_steps(attempt, attempt.steps_folder() / "tally", O_WRONLY | O_APPEND);
  os::write_all(tally.get(), "|");
  return static_cast<int>(lseek(tally.get(), 0, SEEK_CUR)) - 1;
}

}  // namespace gpuq::step
