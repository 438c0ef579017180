#pragma once

// What #SBATCH, #BSUB and #GPUQ lines have in common.

#include <optional>
#include <string_view>
#include <vector>

#include "syntax/text.h"

namespace gpuq {

inline constexpr std::size_t max_directives = 1000;
inline constexpr std::size_t max_directive_size = 8192;

struct Line {
  std::size_t number;  // From 1.
  std::string_view text;
};

// A script's lines, less the empty ones and its here-documents: directives in those belong to some other
// script.
std::vector<Line> own_lines(std::string_view script);

struct Directive {
  std::size_t line;
  std::string text;  // What follows the marker.
};

// What follows `marker` in a line of the loose form `  # MARKER -...`, in any letter case.
std::optional<std::string_view> after_marker(std::string_view line, std::string_view marker);

enum class Comments { Anywhere, AtWordStart };

struct DirectiveWords {
  Words words{};
  bool repaired = false;  // Curly quotes or no-break spaces were read as plain ones.
};

// Splits at blanks, up to a `#`. Quotes group, even within a word, and nothing is expanded.
DirectiveWords split_directive(std::string_view text, Comments comments);

}  // namespace gpuq
