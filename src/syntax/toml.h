#pragma once

// Reads TOML that people wrote. Every failure names the file, the line and the key.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/error.h"
#include "syntax/text.h"

namespace gpuq {

inline constexpr std::size_t max_toml_size = 65536;

// A table, a list or a single value. It keeps its document alive.
class TomlValue {
 public:
  // The top table. `source` names the text in messages.
  static TomlValue parse(std::string_view text, std::string_view source);

  // Of a table. Keys match in any letter case, and with '-' for '_'.
  void allow_only(const Words& keys) const;
  std::optional<TomlValue> find(std::string_view key) const;
  std::vector<std::pair<std::string, TomlValue>> entries() const;  // In the file's order, keys as written.

  // Of a list. Any other value counts as a list of one.
  std::vector<TomlValue> items() const;

  bool is_list() const;
  bool boolean() const;
  int integer(int least, int most) const;
  std::string text() const;

  // Gives a string, or a number's digits, to a parser such as parse_size, and adds the place to its failure.
  template <typename Parser>
  auto parsed_by(Parser parser) const {
    const auto written = text_or_digits();
    try {
      return parser(written);
    } catch (const Error& error) {
      refuse(error.what());
    }
  }

  // Fails with "FILE:LINE: KEY: COMPLAINT".
  [[noreturn]] void refuse(std::string_view complaint) const;

 private:
  struct Node;
  explicit TomlValue(Node node);
  std::string text_or_digits() const;

  std::shared_ptr<const Node> node_;
};

}  // namespace gpuq
