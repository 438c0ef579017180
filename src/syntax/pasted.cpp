#include "syntax/pasted.h"

#include <algorithm>
#include <array>

#include "os/error.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

struct Lookalike {
  std::string_view pasted;
  std::string_view meant;
};

constexpr auto lookalikes = std::to_array<Lookalike>({
    {"\u2010", "-"},
    {"\u2011", "-"},
    {"\u2012", "-"},
    {"\u2013", "-"},
    {"\u2014", "-"},
    {"\u2212", "-"},
    {"\u2018", "'"},
    {"\u2019", "'"},
    {"\u201C", "\""},
    {"\u201D", "\""},
    {"\u201E", "\""},
    {"\u00A0", " "},
    {"\u2002", " "},
    {"\u2003", " "},
    {"\u2009", " "},
    {"\u202F", " "},
    {"\u200B", ""},
    {"\uFEFF", ""},
});

}  // namespace

std::string unix_text(std::string_view text, std::string_view source) {
  if (text.find('\0') != std::string_view::npos) {
    fail("{} is not plain text: it is binary, or was saved as UTF-16. Save it as UTF-8.", source);
  }
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());

  std::string clean;
  clean.reserve(text.size());
  for (const char letter : text) {
    while (letter == '\n' && clean.ends_with('\r')) clean.pop_back();
    clean += letter;
  }
  // Among line feeds a lone CR is data, as in a progress bar; without them it is the line end.
  if (trim(clean).find('\n') == std::string_view::npos) std::ranges::replace(clean, '\r', '\n');
  return clean;
}

std::string plain_punctuation(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto at_front = [&](const Lookalike& entry) { return text.starts_with(entry.pasted); };
    const bool ascii = static_cast<unsigned char>(text[0]) < 0x80;
    const auto* found = ascii ? lookalikes.end() : std::ranges::find_if(lookalikes, at_front);
    const auto step = found != lookalikes.end() ? *found : Lookalike{text.substr(0, 1), text.substr(0, 1)};
    plain += step.meant;
    text.remove_prefix(step.pasted.size());
  }
  return plain;
}

}  // namespace gpuq
