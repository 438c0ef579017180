#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/directives.h"

namespace gpuq {

// A job script, as it is copied at submission.
struct Script {
  std::string path{};  // As the user gave it; empty if the text came from anywhere else.
  std::string text{};
  bool repaired = false;  // It had another system's line ends or a byte-order mark.

  // "job.sh, line 3"
  std::string place(std::size_t line) const;
};

Script make_script(std::string path, std::string_view text);

// These refuse a script over the size limit without reading the rest.
Script read_script(const std::string& path);
Script read_script_from_stdin();

// The file that a command's first word names, if it is a shell script or has directives.
std::optional<Script> script_named(const std::string& word);

// Fails if `count` lines with this marker are more than a script may have.
void check_directive_count(const Script& script, std::string_view marker, std::size_t count);

// The lines of the form `#MARKER -...`, however they are spaced or capitalised.
std::vector<Directive> find_directives(const Script& script, std::string_view marker);

bool has_directives(const Script& script);

}  // namespace gpuq
