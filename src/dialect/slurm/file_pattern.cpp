#include "dialect/slurm/file_pattern.h"

#include <fmt/core.h>

#include <algorithm>

#include "job/pattern.h"
#include "os/environment.h"
#include "syntax/amounts.h"

namespace gpuq::slurm {
namespace {

constexpr std::int64_t widest_padding = 10;

std::optional<std::string> replacement_for(char letter, std::int64_t width) {
  switch (letter) {
    case 'j':
    case 'J':
    case 'A': return width > 0 ? fmt::format("{{id:0{}}}", width) : "{id}";
    case 'a': return "4294967294";  // Slurm's "no array index".
    case 'n':
    case 't': return std::string(std::max<std::int64_t>(width, 1), '0');
    case 's': return "batch";
    case 'x': return "{name}";
    case 'N': return "{host}";
    case 'u': return literal_pattern(os::user_name());
    case '%': return "%";
    default: return std::nullopt;
  }
}

}  // namespace

std::string file_pattern(std::string_view name) {
  auto text = literal_pattern(name);
  // A backslash anywhere is dropped, and turns all patterns off.
  if (std::erase(text, '\\') > 0) return text;

  std::string pattern;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto letter = text[at] == '%' ? text.find_first_not_of("0123456789", at + 1) : std::string::npos;
    if (letter != std::string::npos) {
      const auto digits = text.substr(at + 1, letter - at - 1);
      const auto width = digits.empty() ? 0 : to_integer(digits).value_or(widest_padding);
      if (const auto replacement = replacement_for(text[letter], std::min(width, widest_padding))) {
        pattern += *replacement;
        at = letter;
        continue;
      }
    }
    pattern += text[at];
  }
  return pattern;
}

}  // namespace gpuq::slurm
