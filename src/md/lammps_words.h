#pragma once

// LAMMPS's input language: its lines, its words, and as much of its variables as can be known by reading.

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/text.h"

namespace gpuq::md::lammps {

struct Statement {
  int line = 0;
  std::string text{};  // With its continuation lines, and without its comment.
};

std::vector<Statement> statements_in(std::string_view script);

// Each keeps its quotes. Blanks within `$( )` part no words.
Words words_of(std::string_view statement);
std::string unquoted(std::string_view word);

class Variables {
 public:
  // Takes the words of a `variable` command. It is not `certain` under an `if`.
  void define(const Words& words, bool certain);

  // Puts in the texts that cannot change, outside quotes as LAMMPS does.
  std::string with_constants(std::string_view statement) const;

  // As it would first be. What cannot be known is left as it is.
  std::string with_first_values(std::string_view word) const;

  // Whether a variable that is left in it might stand for a path, or for several words.
  bool might_hide_path(std::string_view word) const;

 private:
  struct Variable {
    std::string first{};    // Empty if it is not known.
    bool constant = false;  // And text.
    bool harmless = true;   // Each of its values is a number or a plain name.
    bool sticks = false;    // A second definition is ignored.
  };

  Variable defined_by(const Words& words, bool certain) const;

  std::string substitute(std::string_view text, bool constants_only) const;

  std::map<std::string, Variable, std::less<>> variables_;
  mutable std::size_t expanded_ = 0;
};

}  // namespace gpuq::md::lammps
