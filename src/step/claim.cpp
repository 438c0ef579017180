#include "step/claim.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>

#include "os/record_lock.h"

namespace gpuq::step {
namespace {

// The claims file is a row of shelves, each with two bytes for every number: a card's and a CPU's. The job
// has one, and so has each step, for the steps inside it.
constexpr off_t choosing_byte = 0;  // Held for a moment, by the step that looks at what is free.
constexpr off_t shelf_size = off_t{1} << 24;
constexpr off_t first_queue_byte = off_t{1} << 61;

off_t shelf_of(std::optional<int> step) {
  return shelf_size * (step ? *step + off_t{2} : 1);
}
off_t byte_of(const Site& site, const Card& card) {
  return shelf_of(site.card_holder) + 2 * off_t{card.number};
}
// Were these not always the parent's, a step with cards and one with CPUs could wait for each other.
off_t byte_of(const Site& site, int cpu) {
  return shelf_of(site.parent_step) + 2 * off_t{cpu} + 1;
}

// Of the steps that wait for just the same, only the one that holds this byte need watch for it.
off_t queue_byte(const Site& site, const Needs& needs) {
  const auto wish =
      fmt::format("{} {} {} of {}, {} of {}", shelf_of(site.parent_step), needs.shares_cards, needs.cards,
                  card_numbers(needs.cards_among(site.pool)), needs.cpus, fmt::join(site.pool.cpus, ","));
  return first_queue_byte + static_cast<off_t>(std::hash<std::string>{}(wish) % first_queue_byte);
}

// Gives the kind of lock that is in the way, if the command asks for that.
short lock_bytes(const os::Fd& file, int command, short kind, off_t first, off_t count = 1) {
  auto range = os::record_lock(kind, first, count);
  if (TEMP_FAILURE_RETRY(fcntl(file.get(), command, &range)) != 0)
    fail_errno("cannot lock the file through which steps share their job");
  return range.l_type;
}

// Neighbours tend to be the better linked, so a whole aligned run is preferred: 2,3 to 1,2.
template <typename Item>
std::vector<Item> choose_free(const os::Fd& file, const Site& site, const std::vector<Item>& pool,
                              std::size_t count, short kind) {
  const auto is_free = [&](const Item& item) {
    return lock_bytes(file, F_OFD_GETLK, kind, byte_of(site, item)) == F_UNLCK;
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

std::vector<Card> Needs::cards_among(const Resources& pool) const {
  if (card_places.empty()) return pool.cards;
  std::vector<Card> named;
  named.reserve(card_places.size());
  for (const auto place : card_places) named.push_back(pool.cards.at(place));
  return named;
}

Claim::Claim(const Site& site)
    : site_(site),
      path_(site.attempt.steps_folder() / "claims"),
      file_(open_among_steps(site.attempt, path_, O_RDWR)) {}

bool Claim::try_take(const Needs& needs) {
  lock_bytes(file_, F_OFD_SETLKW, F_WRLCK, choosing_byte);
  const short card_lock = needs.shares_cards ? F_RDLCK : F_WRLCK;
  Resources found{choose_free(file_, site_, needs.cards_among(site_.pool), needs.cards, card_lock),
                  choose_free(file_, site_, site_.pool.cpus, needs.cpus, F_WRLCK)};
  const bool enough = found.cards.size() == needs.cards && found.cpus.size() == needs.cpus;
  if (enough) {
    held_ = std::move(found);
    for (const auto& card : held_.cards) lock_bytes(file_, F_OFD_SETLK, card_lock, byte_of(site_, card));
    for (const int cpu : held_.cpus) lock_bytes(file_, F_OFD_SETLK, F_WRLCK, byte_of(site_, cpu));
  }
  lock_bytes(file_, F_OFD_SETLK, F_UNLCK, choosing_byte);
  return enough;
}

bool Claim::take(const Needs& needs, std::optional<os::Instant> deadline) {
  const auto queue = queue_byte(site_, needs);
  if (!deadline) lock_bytes(file_, F_OFD_SETLKW, F_WRLCK, queue);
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
  lock_bytes(file_, F_OFD_SETLK, F_UNLCK, queue);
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
