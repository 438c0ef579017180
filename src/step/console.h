#pragma once

#include <termios.h>

#include <array>
#include <optional>

#include "step/outlet.h"

namespace gpuq::step {

// This process's standard streams, lent to one in another session, where the user's terminal has no hold on
// it. Files and pipes are lent as they are. Typing is passed on only while this process is in the foreground.
class Console {
 public:
  // With `terminal`, the far side gets a pseudo-terminal like this process's input, which must be a terminal.
  explicit Console(bool terminal);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();  // Shows the last of the output, and restores the user's terminal.

  std::array<int, 3> far_side() const;

  // In a forked child: makes the far side its standard streams, and closes the rest.
  void move_to_far_side();

  // Call it again after SIGWINCH and SIGCONT.
  void watch(os::Poller& poller);

 private:
  bool show_output();

  os::Fd far_;
  os::Fd master_;
  std::optional<Outlet> typing_;
  std::optional<termios> settings_;  // To restore.
  bool input_ended_ = false;
};

// Whether standard input is a terminal that this process may read now.
bool has_the_terminal();

}  // namespace gpuq::step
