#pragma once

// One line of a log, and the ways of picking it apart. What a line does not hold is empty or absent.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "job/md_log.h"

namespace gpuq::md {

inline constexpr std::int64_t max_steps = 1'000'000'000'000'000;

using Markers = std::initializer_list<std::string_view>;

struct Line {
  std::string_view text{};  // Never empty, and with no blanks at either end.
  std::string_view file{};
  std::int64_t number = 0;  // From 1; 0 once a part of the file has been skipped.

  bool starts(std::string_view marker) const { return text.starts_with(marker); }
  bool has(std::string_view marker) const { return text.find(marker) != std::string_view::npos; }
  bool starts_any(Markers markers) const;
  bool has_any(Markers markers) const;

  // Trimmed, and by the first place where the marker stands.
  std::string_view after(std::string_view marker) const;
  std::string_view word_before(std::string_view marker) const;

  Quote quote() const;
};

// Words are parted by blanks, and counted from 0.
std::string_view word_at(std::string_view text, std::size_t index);
std::size_t count_words(std::string_view text);

// Trimmed; all of the text if the marker is not in it.
std::string_view up_to(std::string_view text, std::string_view marker);

// The number at the start of the text. One that is negative or past all reason is damage, and counts as none.
std::optional<double> real_in(std::string_view text);
std::optional<std::int64_t> whole_in(std::string_view text);
std::optional<int> count_in(std::string_view text);

// Whether one of the words is "nan" or "inf", with any sign and in any case.
bool holds_nan(std::string_view text);

// As much as is worth keeping with a job.
std::string excerpt(std::string_view text);

}  // namespace gpuq::md
