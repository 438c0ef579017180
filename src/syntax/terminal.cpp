#include "syntax/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "os/environment.h"
#include "os/error.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

bool stdout_takes_colour() {
  static const bool takes =
      isatty(STDOUT_FILENO) == 1 && !os::variable("NO_COLOR") && os::variable("TERM") != "dumb";
  return takes;
}

}  // namespace

bool is_painted(Colour colour) {
  return colour != Colour::Plain && stdout_takes_colour();
}

std::string paint(std::string_view text, Colour colour) {
  constexpr std::array codes{0, 1, 2, 32, 33, 31};
  if (!is_painted(colour)) return printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", codes.at(static_cast<std::size_t>(colour)), printable(text));
}

void tell(std::string_view program, std::string_view label, std::string_view text) {
  Words lines;
  for (const auto line : split(text, '\n')) lines.push_back(printable(line));
  // Not fmt::print, which throws: a message that cannot be written must not become a second failure.
  std::fputs(fmt::format("{}: {}: {}\n", program, label, fmt::join(lines, "\n")).c_str(), stderr);
}

void tell_all(std::string_view program, std::string_view label, const Words& texts) {
  for (const auto& text : texts) tell(program, label, text);
}

void write_stdout(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) < text.size()) fail_errno("cannot write the output");
}

void flush_stdout() {
  if (std::fflush(stdout) != 0) fail_errno("cannot write the output");
}

}  // namespace gpuq
