#include "os/random.h"

#include <unistd.h>

#include <cstdint>

#include "os/error.h"

namespace gpuq::os {

std::string random_token() {
  std::uint64_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) fail_errno("cannot get random bytes");
  return fmt::format("{:016x}", bits);
}

}  // namespace gpuq::os
