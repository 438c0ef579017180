#include "tune/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "os/environment.h"
#include "syntax/text.h"
#include "syntax/width.h"

namespace gpuq::tune {
namespace {

std::string clock_face(Milliseconds time) {
  const auto seconds = std::max(duration_cast<Seconds>(time), Seconds(0)).count();
  return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

}  // namespace

Progress::Progress() : is_terminal_(isatty(STDERR_FILENO) != 0 && os::variable("TERM") != "dumb") {}

void Progress::record(std::string_view text) const {
  clear();
  const auto elapsed = clock_face(duration_cast<Milliseconds>(os::SteadyClock::now() - began_));
  std::fputs(fmt::format("{:>5}  {}\n", elapsed, printable(text)).c_str(), stderr);
}

void Progress::show(std::string_view text, Milliseconds left) const {
  if (!is_terminal_) return;
  winsize size{};
  const std::size_t columns =
      ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
  const auto line = fmt::format("{:>5} left  {}", clock_face(left), printable(text));
  std::fputs(fmt::format("\r{}\x1b[K", clip_to_width(line, columns - 1)).c_str(), stderr);
}

void Progress::clear() const {
  if (is_terminal_) std::fputs("\r\x1b[K", stderr);
}

}  // namespace gpuq::tune
