#pragma once

// A program's output as it arrives by way of a terminal, a mail or a web page.

#include <string>
#include <string_view>

#include "syntax/text.h"

namespace gpuq {

struct Listing {
  // Drops colour codes, mail quoting and the blanks around each line. Columns cannot be trusted anyway.
  Listing(std::string_view text, std::string name);

  // Fails with "SOURCE:LINE: COMPLAINT". `line` is a place in `lines`.
  [[noreturn]] void refuse(std::size_t line, std::string_view complaint) const;

  std::string source;
  Words lines;
};

// Split at runs of blanks.
Words words_in(std::string_view line);

}  // namespace gpuq
