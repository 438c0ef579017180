#pragma once

// One run of a query command: its options, its notices and its way of failing.

#include <map>

#include "dialect/support.h"
#include "syntax/host_list.h"
#include "syntax/options.h"

namespace gpuq::slurm::query {

struct Manual {
  std::string_view synopsis;  // What follows the command's name.
  std::string_view about;
  std::string_view example;
};

// A failure that Slurm reports without the usual "COMMAND: error: ", and that scripts look for.
class BareError : public Error {
 public:
  using Error::Error;
};

class Invocation {
 public:
  // Runs a command's body, and turns a failure into a message and status 1.
  static int run(std::string_view program, const Words& words, int (*body)(Invocation&));

  // Applies the options, wherever they stand, and gives the operands. `variables` names the option that each
  // one stands for unless that is given. After --help or --version, the command ends here.
  Words parse(const Manual& manual, Options options,
              const std::map<std::string, std::string_view>& variables = {}) const;

  // Options of Slurm's that do not work here. Neither is listed by --help.
  Option noticed(std::string_view name, char letter, std::string_view value, std::string_view why) const;
  static Option refused(std::string_view name, char letter, std::string_view value, std::string_view why);

  // Notices go out at once, so they must come before any output.
  void notice(std::string_view text) const;
  void error(std::string_view text) const;

 private:
  Invocation(std::string_view program, const Words& words) : program_(program), words_(words) {}

  std::string_view program_;
  const Words& words_;
};

// Writes a line of Slurm's own to standard error.
void complain(std::string_view line);

// An option whose items add up over its repeats.
Option list_option(std::string_view name, char letter, std::string_view value, std::string_view help,
                   Words& items);

Option text_option(std::string_view name, char letter, std::string_view value, std::string_view help,
                   std::optional<std::string>& text);

// --clusters, which may name only this one.
Option clusters_option(bool& given);

void refuse_operands(const Words& operands, std::string_view advice);

// Whether `word`, in any case, is at least `least` letters of the beginning of `keyword`.
bool abbreviates(std::string_view word, std::string_view keyword, std::size_t least = 1);

// Calls `show` once, or if there is an interval, for ever.
void iterate(std::optional<Seconds> interval, const std::function<void()>& show);
Option iterate_option(std::optional<Seconds>& interval);

inline constexpr std::string_view cluster_name = "gpuq";

namespace why {
inline constexpr std::string_view no_federation = "there is only this cluster";
inline constexpr std::string_view no_json = "`gpuq jobs --json` and `gpuq gpus --json` give the same facts";
inline constexpr std::string_view no_reservations = "gpuq has no reservations";
inline constexpr std::string_view no_verbosity = "there is nothing more to tell";
}  // namespace why

}  // namespace gpuq::slurm::query
