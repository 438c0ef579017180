#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpuq {

using Words = std::vector<std::string>;

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);

// Keeps empty parts, but gives none for empty text.
std::vector<std::string_view> split(std::string_view text, char separator);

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
