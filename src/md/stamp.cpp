#include "md/stamp.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "job/units.h"
#include "os/digest.h"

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

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", os::Digest64().add(bytes).value());
}

}  // namespace gpuq::md
