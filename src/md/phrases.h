#pragma once

// Picking facts out of what programs say of themselves, and out of their inputs.

#include <initializer_list>
#include <string_view>
#include <vector>

namespace gpuq::md {

bool mentions(std::string_view text, std::initializer_list<std::string_view> any_of);

// Split at blanks, line ends and quotes.
std::vector<std::string_view> words_in(std::string_view text);

// What follows `label` on the first line that has it, trimmed. Empty if none has.
std::string_view rest_of_line(std::string_view text, std::string_view label);

// In a file of "NAME VALUE" or "NAME = VALUE" lines, the last value of that name.
std::string_view setting_in(std::string_view text, std::string_view name);

}  // namespace gpuq::md
