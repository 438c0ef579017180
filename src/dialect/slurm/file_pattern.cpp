#include "dialect/slurm/file_pattern.h"

#include <fmt/core.h>

#include <algorithm>

#include "job/pattern.h"
#include "os/environment.h"
#include "syntax/amounts.h"

namespace gpuq::slurm {
namespace {

constexpr std::int64_t widest_padding = 10;

std::optional<std::string> replacement_for(char letter, std::int64_t width, const FileOwner& owner) {
  const auto gap = [&](std::string_view name) {
    return width > 0 ? fmt::format("{{{}:0{}}}", name, width) : fmt::format("{{{}}}", name);
  };
  const auto number = [&](int value) {
    return fmt::format("{:0{}}", value, std::max<std::int64_t>(width, 1));
  };
  switch (letter) {
    case 'j': return gap("id");
    case 'J': return owner.step ? fmt::format("{}.{}", gap("id"), *owner.step) : gap("id");
    case 'A': return gap("array_id");
    case 'a': return owner.in_array ? gap("task") : "4294967294";  // Slurm's "no array index".
    case 'n': return number(0);
    case 't': return number(owner.task);
    case 's': return owner.step ? number(*owner.step) : "batch";
    case 'x': return "{name}";
    case 'N': return "{host}";
    case 'u': return literal_pattern(os::user_name());
    case '%': return "%";
    default: return std::nullopt;
  }
}

}  // namespace

std::string file_pattern(std::string_view name, const FileOwner& owner) {
  auto text = literal_pattern(name);
  // A backslash anywhere is dropped, and turns all patterns off.
  if (std::erase(text, '\\') > 0) return text;

  std::string pattern;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto letter = text[at] == '%' ? text.find_first_not_of("0123456789", at + 1) : std::string::npos;
    if (letter != std::string::npos) {
      const auto digits = text.substr(at + 1, letter - at - 1);
      const auto width = digits.empty() ? 0 : to_integer(digits).value_or(widest_padding);
      if (const auto replacement = replacement_for(text[letter], std::min(width, widest_padding), owner)) {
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
