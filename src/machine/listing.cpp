#include "machine/listing.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "os/error.h"
#include "syntax/pasted.h"

namespace gpuq {
namespace {

// The length of a code such as ESC[4m at the front, or 0. Copying often loses the ESC, or makes it visible.
std::size_t colour_code_length(std::string_view text) {
  for (const std::string_view opening : {"\x1b[", "^[[", "\u241B[", "\uFFFD[", "["}) {
    if (!text.starts_with(opening)) continue;
    const auto end = text.find_first_not_of("0123456789;", opening.size());
    if (end != std::string_view::npos && (text[end] == 'm' || text[end] == 'K')) return end + 1;
  }
  return 0;
}

std::string without_colour(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto length = colour_code_length(text);
    if (length == 0) plain += text[0];
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return plain;
}

}  // namespace

Listing::Listing(std::string_view text, std::string name) : source(std::move(name)) {
  constexpr std::ptrdiff_t most_lines = 100'000;
  if (std::ranges::count(text, '\n') > most_lines)
    fail("{} has more than the limit of {} lines for a description", source, most_lines);
  const auto plain = without_colour(plain_punctuation(text));
  for (auto line : split(plain, '\n')) {
    line.remove_prefix(std::min(line.find_first_not_of("> \t"), line.size()));
    lines.emplace_back(trim(line));
  }
}

void Listing::refuse(std::size_t line, std::string_view complaint) const {
  fail("{}:{}: {}", source, line + 1, complaint);
}

Words words_in(std::string_view line) {
  std::istringstream stream{std::string(line)};
  return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace gpuq
