#pragma once

#include <string>
#include <string_view>

#include "syntax/text.h"

namespace gpuq {

// Printable lines of at most `width` bytes, broken at blanks. A longer word has a line to itself.
Words wrapped(std::string_view text, std::size_t width);

}  // namespace gpuq
