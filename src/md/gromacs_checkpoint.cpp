#include "md/gromacs_checkpoint.h"

#include <fstream>

namespace gpuq::md::gromacs {
namespace {

constexpr std::uint32_t opening_mark = 171817;
constexpr std::uint32_t closing_mark = 171819;
constexpr std::uint32_t oldest_checkpoint_version = 12;

// XDR has big-endian words of four bytes, and pads a string to whole words.
std::uint32_t take_xdr_word(std::istream& in) {
  std::uint32_t word = 0;
  for (int byte = 0; byte < 4; ++byte) word = word << 8U | static_cast<std::uint8_t>(in.get());
  return word;
}

void skip_xdr_words(std::istream& in, std::streamoff count) {
  in.seekg(4 * count, std::ios::cur);
}

void skip_xdr_string(std::istream& in) {
  skip_xdr_words(in, (std::streamoff{take_xdr_word(in)} + 3) / 4);
}

}  // namespace

std::optional<std::int64_t> step_of_checkpoint(const Path& file) {
  std::error_code unreadable;
  if (!is_regular_file(file, unreadable)) return std::nullopt;
  std::ifstream in(file, std::ios::binary);
  if (take_xdr_word(in) != opening_mark) return std::nullopt;
  for (int about_the_build = 0; about_the_build < 6; ++about_the_build) skip_xdr_string(in);
  const auto version = take_xdr_word(in);
  if (version >= 13) skip_xdr_words(in, 1);   // The precision.
  skip_xdr_string(in);                        // The host.
  skip_xdr_words(in, version >= 14 ? 7 : 6);  // Counts of atoms and groups, the integrator and the part.
  const std::uint64_t high = take_xdr_word(in);
  const auto step = static_cast<std::int64_t>(high << 32U | take_xdr_word(in));
  in.seekg(-4, std::ios::end);
  const bool is_whole = take_xdr_word(in) == closing_mark && in.good();
  return is_whole && version >= oldest_checkpoint_version && step >= 0 ? std::optional(step) : std::nullopt;
}

}  // namespace gpuq::md::gromacs
