#pragma once

// What a dialect says of a step.

#include <optional>
#include <string>
#include <vector>

#include "step/claim.h"
#include "syntax/text.h"

namespace gpuq::step {

struct Plan {
  std::string name{};
  Path folder{};
  os::Environment environment{};
  int tasks = 1;

  // Of a kind that it needs none of, the step shares the whole pool.
  Needs needs{};
  bool overlap = false;               // It takes the first of the pool, whoever else has them.
  std::optional<Seconds> patience{};  // The longest that it waits for other steps to give them up.
  bool hide_cards = false;
  bool split_cards = false;  // Each task sees only its part.
  std::vector<std::size_t>
      card_by_rank{};       // Or only the one at this place among the step's, round and round.
  bool split_cpus = false;  // Each task is bound to its part. Otherwise all may run on the whole pool.

  std::optional<Seconds> time_limit{};
  std::optional<Bytes> memory_limit{};
  bool end_on_failure = false;  // One task's failure ends the others.
  bool shell = false;           // Task 0 is a user's shell.
  bool ranks =
      true;  // The tasks, unless a shell, are the ranks of one MPI run. Otherwise they start their own.

  bool terminal = false;  // Task 0's input is a terminal, which it is to control.
  bool label = false;     // Each line of output starts with its task's rank.
  bool unbuffered = false;
  bool append = false;
};

struct Place {
  int step = 0;
  int rank = 0;
  Resources of_step{};
  Resources of_task{};
};

// An empty path stands for the step's own stream.
struct TaskSetup {
  Words command{};
  os::Environment variables{};  // An empty one is unset.
  Path input{};
  Path output{};
  Path errors{};
};

// The dialect's part while the step runs: its variables, and its words for what happens.
class Voice {
 public:
  virtual ~Voice() = default;
  virtual TaskSetup set_up(const Place& place) const = 0;

  virtual void queued() const = 0;
  virtual void left_queue() const = 0;
  virtual void tasks_failed(const std::vector<int>& ranks, int wait_status) const = 0;
  virtual void input_cut(const std::vector<int>& ranks) const = 0;  // They held up those that read theirs.
  virtual void ending(int step, const Outcome& why) const = 0;
  virtual void warn(std::string_view text) const = 0;
  virtual void error(std::string_view text) const = 0;
  virtual void cannot_run(const std::string& program, std::string_view cause) const = 0;  // In the task.
};

// The pool is taken, and the plan's patience is at an end.
class BusyError : public Error {
 public:
  using Error::Error;
};

}  // namespace gpuq::step
