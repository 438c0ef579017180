#include "md/stamp.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "job/units.h"

namespace gpuq::md {

bool is_there(const Path& file) {
  std::error_code unreadable;
  return exists(file, unreadable);
}

std::string stamp_of(const Path& file) {
  std::error_code is_no_file;
  const auto size = static_cast<Bytes>(file_size(file, is_no_file));
  if (is_no_file) return "";
  const auto part = std::min(size, 4 * mebibyte);
  std::string ends(2 * part, '\0');
  std::ifstream in(file, std::ios::binary);
  in.read(ends.data(), part).seekg(size - part).read(ends.data() + part, part);
  return fmt::format("{}:{}", size, digest_of(ends));
}

// FNV-1a.
std::string digest_of(std::string_view bytes) {
  std::uint64_t digest = 0xcbf29ce484222325;
  for (const unsigned char byte : bytes) digest = (digest ^ byte) * 0x100000001b3;
  return fmt::format("{:016x}", digest);
}

}  // namespace gpuq::md
