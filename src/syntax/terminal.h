#pragma once

// Writing for people. Users' text is made printable here, and colour goes only to a terminal.

#include <string>
#include <string_view>
#include <vector>

namespace gpuq {

enum class Colour { Plain, Bold, Dim, Green, Yellow, Red };

// Printable text for standard output, coloured if that is a terminal and NO_COLOR is not set.
std::string paint(std::string_view text, Colour colour);

// Writes "PROGRAM: LABEL: TEXT" to standard error. The text may have several lines.
void tell(std::string_view program, std::string_view label, std::string_view text);
void tell_all(std::string_view program, std::string_view label, const std::vector<std::string>& texts);

// Sends on what has been printed to standard output. Fails if that cannot be written.
void flush_stdout();

struct Cell {
  Cell(std::string content, Colour shade = Colour::Plain) : text(std::move(content)), colour(shade) {}
  Cell(const char* content) : Cell(std::string(content)) {}
  std::string text;
  Colour colour;
};
using Row = std::vector<Cell>;

// Left-aligned columns, two blanks apart, under `headings` if there are any.
std::string format_table(const std::vector<std::string>& headings, std::vector<Row> rows);

}  // namespace gpuq
