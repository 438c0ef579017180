#include "os/json.h"

#include <algorithm>

#include "os/error.h"

namespace gpuq::os {
namespace {

constexpr int max_json_depth = 32;

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

std::string bytes_to_characters(std::string_view bytes) {
  std::string text;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) text += static_cast<char>(0xC0 | byte >> 6);
    text += static_cast<char>(byte & (byte >= 0x80 ? 0xBF : 0x7F));
  }
  return text;
}

// The parser has checked that `text` is UTF-8.
std::string characters_to_bytes(std::string_view text) {
  std::string bytes;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const unsigned char lead = text[at];
    if (lead > 0xC3) fail("a string holds a character that stands for no byte");
    bytes += static_cast<char>(lead < 0x80 ? lead : lead << 6 | (text[++at] & 0x3F));
  }
  return bytes;
}

// Done before parsing, which would spend a hundred bytes on each bracket.
void check_shape(std::string_view text, std::size_t max_values) {
  std::size_t values = 0;
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (letter == '"') in_string = !in_string;
    if (in_string) continue;
    if (letter == '[' || letter == '{') ++depth;
    if (letter == ']' || letter == '}') --depth;
    if (depth > max_json_depth) fail("JSON is nested more than {} deep", max_json_depth);
    if ((letter == ',' || letter == '[' || letter == '{') && ++values > max_values)
      fail("the message holds more than the limit of {} values", max_values);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
void convert_strings(Json& value, std::string (*convert)(std::string_view)) {
  if (auto* text = value.get_ptr<std::string*>(); text != nullptr && !is_ascii(*text)) *text = convert(*text);
  if (!value.is_structured()) return;
  for (auto& child : value) convert_strings(child, convert);

  auto* object = value.get_ptr<Json::object_t*>();
  if (object == nullptr || std::ranges::all_of(*object, is_ascii, &Json::object_t::value_type::first)) return;
  Json::object_t renamed;
  for (auto& [key, child] : *object) renamed.emplace(convert(key), std::move(child));
  *object = std::move(renamed);
}

}  // namespace

std::string encode(Json value) {
  convert_strings(value, bytes_to_characters);
  return value.dump();
}

Json decode(std::string_view line, std::size_t max_values) {
  check_shape(line, max_values);
  auto value = Json::parse(line, nullptr, false);
  if (value.is_discarded()) fail("the text is not JSON");
  convert_strings(value, characters_to_bytes);
  return value;
}

}  // namespace gpuq::os
