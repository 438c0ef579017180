#include "store/seal.h"

#include <bit>
#include <cstdint>
#include <cstring>
#include <protozero/pbf_reader.hpp>

namespace gpuq {
namespace {

using Checksum = std::uint64_t;

constexpr char seal_tag = (15 << 3) | 1;  // Field 15, of eight bytes. No member has so low a number.
constexpr std::size_t seal_size = 1 + sizeof(Checksum);

// A word at a time, since a listing checks every record. Each step can be undone, so one changed word shows.
Checksum checksum_of(std::string_view bytes) {
  Checksum sum = bytes.size();
  const auto add = [&](std::size_t count) {
    Checksum word = 0;
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&word), count));
    sum = (std::rotl(sum, 29) ^ word) * 0x9e37'79b9'7f4a'7c15;
  };
  while (bytes.size() >= sizeof sum) add(sizeof sum);
  add(bytes.size());
  return sum;
}

bool is_well_formed(std::string_view packed) {
  try {
    for (protozero::pbf_reader members(packed.data(), packed.size()); members.next();) members.skip();
    return true;
  } catch (const protozero::exception&) {
    return false;
  }
}

}  // namespace

std::string sealed(std::string_view packed) {
  const auto sum = checksum_of(packed);
  std::string stored(1, seal_tag);
  stored.reserve(seal_size + packed.size());
  stored.append(reinterpret_cast<const char*>(&sum), sizeof sum).append(packed);
  return stored;
}

std::optional<std::string_view> unsealed(std::string_view stored) {
  if (stored.size() < seal_size || stored[0] != seal_tag)
    return is_well_formed(stored) ? std::optional(stored) : std::nullopt;
  Checksum sum = 0;
  std::memcpy(&sum, &stored[1], sizeof sum);
  stored.remove_prefix(seal_size);
  return checksum_of(stored) == sum ? std::optional(stored) : std::nullopt;
}

}  // namespace gpuq
