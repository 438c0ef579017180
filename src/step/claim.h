#pragma once

#include <cstddef>

#include "os/poller.h"
#include "step/site.h"

namespace gpuq::step {

struct Needs {
  std::size_t cards = 0;
  std::size_t cpus = 0;
};

// A step's hold on some of its job's cards and CPUs. Each is a locked byte of a file that the job's steps
// share. The locks belong to the descriptor, so they last as long as any process that has inherited it, and
// no longer, however those end.
class Claim {
 public:
  explicit Claim(const Site& site);

  // All or nothing.
  bool try_take(Needs needs);

  // Queues behind the other steps that wait, unless there is a deadline. False if that has passed.
  bool take(Needs needs, std::optional<os::Instant> deadline);

  const Resources& held() const { return held_; }
  int fd() const { return file_.get(); }

  // For every process that has the descriptor.
  void release() const;

 private:
  const Resources& pool_;
  Path path_;
  os::Fd file_;
  Resources held_;
};

// The next of 0, 1, 2 and so on, which no other step of the job gets.
int take_step_number(const Attempt& attempt);

}  // namespace gpuq::step
