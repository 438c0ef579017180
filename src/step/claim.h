#pragma once

#include <cstddef>

#include "os/poller.h"
#include "step/site.h"

namespace gpuq::step {

struct Needs {
  // Those of the pool that would do.
  std::vector<Card> cards_among(const Resources& pool) const;

  std::size_t cards = 0;
  std::size_t cpus = 0;
  std::vector<std::size_t> card_places{};  // In the pool. Empty if any cards will do.
  bool shares_cards = false;               // With other steps that do.
};

// A step's hold on some of its job's cards and CPUs. Each is a locked byte of a file that the job's steps
// share. The locks belong to the descriptor, so they last as long as any process that has inherited it, and
// no longer, however those end.
class Claim {
 public:
  explicit Claim(const Site& site);

  // All or nothing.
  bool try_take(const Needs& needs);

  // Waits until all of it is free, and keeps nothing from other steps meanwhile. False after the deadline.
  bool take(const Needs& needs, std::optional<os::Instant> deadline);

  const Resources& held() const { return held_; }
  int fd() const { return file_.get(); }

  // For every process that has the descriptor.
  void release() const;

 private:
  const Site& site_;
  Path path_;
  os::Fd file_;
  Resources held_;
};

// The next of 0, 1, 2 and so on, which no other step of the job gets.
int take_step_number(const Attempt& attempt);

}  // namespace gpuq::step
