#pragma once

#include <string>
#include <vector>

#include "cli/top/columns.h"
#include "os/fd.h"
#include "os/poller.h"

namespace gpuq::cli {

// Whether standard output is a terminal that can move its cursor.
bool has_screen();

// Without bounds if standard output is no terminal.
Canvas terminal_canvas();

std::string paint_line(const Row& line);

// The whole of the terminal, for as long as this lives. The user gets it back as it was at the end, on Ctrl-Z
// and on any signal that kills, even if the program is stuck in a call at that moment. There is one at most.
class Screen {
 public:
  enum class Event { Timeout, Redraw, Quit };

  Screen();
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  // The lines must fit.
  static void show(const std::vector<Row>& lines);

  Event wait(os::Instant until) const;

 private:
  os::Pipe stirred_;  // Written to by signal handlers.
  bool has_keyboard_;
};

}  // namespace gpuq::cli
