#include "syntax/paragraph.h"

namespace gpuq {

Words wrapped(std::string_view text, std::size_t width) {
  Words lines;
  const auto safe = printable(text);
  for (const auto word : split(safe, ' ')) {
    if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
      lines.emplace_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  return lines;
}

}  // namespace gpuq
