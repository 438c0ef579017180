#pragma once

// FNV-1a, which is the same on every machine and in every release. Stored state depends on that.

#include <cstdint>
#include <string_view>

namespace gpuq::os {

template <typename Word, Word Basis, Word Prime>
class Fnv1a {
 public:
  constexpr Fnv1a& add(std::string_view bytes) {
    for (const unsigned char byte : bytes) value_ = (value_ ^ byte) * Prime;
    return *this;
  }

  constexpr Word value() const { return value_; }

 private:
  Word value_ = Basis;
};

using Digest32 = Fnv1a<std::uint32_t, 0x811c'9dc5, 0x0100'0193>;
using Digest64 = Fnv1a<std::uint64_t, 0xcbf2'9ce4'8422'2325, 0x0100'0000'01b3>;

}  // namespace gpuq::os
