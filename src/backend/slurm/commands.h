#pragma once

// Calling Slurm's own commands. Arguments never pass through a shell, and no variable of the user's changes
// what a command prints or does.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "job/units.h"
#include "os/error.h"
#include "syntax/text.h"

namespace gpuq::cluster {

// The controller is down or slow.
class SlurmSilent : public Error {
 public:
  SlurmSilent(const std::string& message, bool reached) : Error(message), may_have_heard(reached) {}
  bool may_have_heard;
};

struct Answer {
  int status = 0;
  std::string out{};
  Words complaints{};  // The lines of its standard error, without the program's name and "error: ".

  bool mentions(std::string_view words) const;
  std::string complaint() const;
};

Words complaints_in(std::string_view text, const std::string& program);

// What a listing command printed. Jobs' names may hold any byte, so each field is followed by a mark that is
// made up for the one call.
class Table {
 public:
  using Row = std::span<const std::string_view>;

  Table();
  const std::string& mark() const { return mark_; }

  // For --Format of squeue and sinfo: each field at its full width.
  std::string format(std::span<const std::string_view> fields) const;

  // The cells, row after row. They point into `text`.
  std::vector<std::string_view> cells(std::string_view text, std::size_t columns) const;

 private:
  std::string mark_;
};

class Commands {
 public:
  explicit Commands(Seconds timeout) : timeout_(timeout) {}

  // Throws SlurmSilent if the controller does not answer in time. Times are printed as seconds since 1970.
  // A command that says `enough` on its standard error is stopped there, and counts as a success.
  Answer run(const std::string& program, const Words& arguments, std::string_view enough = "") const;

  // The standard output of a command that must succeed.
  std::string output_of(const std::string& program, const Words& arguments) const;

 private:
  Seconds timeout_;
};

// Becomes Slurm's own command of that name, with the user's arguments and variables.
[[noreturn]] void hand_over(const std::string& program, const Words& arguments);

}  // namespace gpuq::cluster
