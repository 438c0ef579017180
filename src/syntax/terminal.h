#pragma once

// Writing for people. Users' text is made printable here, and colour goes only to a terminal.

#include <string>
#include <string_view>
#include <vector>

namespace gpuq {

enum class Colour { Plain, Bold, Dim, Green, Yellow, Red };

// Whether standard output shows that colour: it is a terminal, and NO_COLOR is not set.
bool is_painted(Colour colour);

// Printable text for standard output, coloured if it can be.
std::string paint(std::string_view text, Colour colour);

// Writes "PROGRAM: LABEL: TEXT" to standard error. The text may have several lines.
void tell(std::string_view program, std::string_view label, std::string_view text);
void tell_all(std::string_view program, std::string_view label, const std::vector<std::string>& texts);

// Sends on what has been printed to standard output. Fails if that cannot be written.
void flush_stdout();

// For long text, which fmt::print would first copy. Fails likewise.
void write_stdout(std::string_view text);

}  // namespace gpuq
