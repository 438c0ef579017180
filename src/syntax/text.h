#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace gpuq {

using Words = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string capitalised(std::string text);

bool is_among(std::string_view word, std::initializer_list<std::string_view> words);

// An ASCII letter or digit, or one of `punctuation`.
bool is_alnum_or(std::string_view punctuation, char letter);

// Not empty, and made of nothing but those.
bool is_plain_name(std::string_view name, std::string_view punctuation);

// Keeps empty parts, but gives none for empty text.
std::vector<std::string_view> split(std::string_view text, char separator);

constexpr bool is_plain_ascii(char letter) {
  return letter >= ' ' && letter <= '~';
}

// Writes control characters and bytes that are not UTF-8 as \xNN, so that text cannot drive a terminal.
std::string printable(std::string_view text);

// The word as a POSIX shell must be given it.
std::string shell_quote(std::string_view word);
std::string shell_join(const Words& words);

// "1 GPU", "2 GPUs".
std::string count_of(std::size_t count, std::string_view noun);

// " Did you mean 'x'?" if one of `known` is close to `word`; otherwise empty.
std::string did_you_mean(std::string_view word, const Words& known);

}  // namespace gpuq
