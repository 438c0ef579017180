#pragma once

// One run of one of LSF's query commands: its options, its complaints and its exit status.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/text.h"

namespace gpuq::lsf::query {

inline constexpr int failure = 255;

// A word after one dash: `-noheader`. Those of one letter can be run together: `-aw`, `-uall`.
struct Switch {
  std::string_view name;
  std::string_view value;  // What the help calls its value; empty for a flag.
  std::string_view help;   // Empty for one that the help leaves out.
  std::function<void(const std::string& value)> apply;
};
using Switches = std::vector<Switch>;

Switch flag(std::string_view name, std::string_view help, bool& target);
Switch setting(std::string_view name, std::string_view value, std::string_view help,
               std::optional<std::string>& target);
Switch refused(std::string_view name, std::string_view reason);

struct Manual {
  std::string_view synopsis;  // What follows the command's name.
  std::string_view about;
  std::string_view example;
};

class Invocation {
 public:
  // Runs `body`, and reports a failure as LSF does: a bare line on standard error, and exit status 255.
  static int run(std::string_view command, const Words& words, int (*body)(const Invocation&));

  // Applies the options, with -h and -V added, and gives the operands.
  Words parse(const Manual& manual, Switches switches) const;

  // An option that is accepted, with a notice that it has no effect.
  Switch noticed(std::string_view name, std::string_view value, std::string_view reason) const;

  void notice(std::string_view text) const;

  const std::string_view command;

 private:
  Invocation(std::string_view name, const Words& words) : command(name), words_(words) {}

  const Words& words_;
};

// A bare line on standard error, after whatever has been printed so far.
void complain(std::string_view line);

}  // namespace gpuq::lsf::query
