#include "md/job_claim.h"

#include <fcntl.h>

#include <cstdint>

#include "job/variables.h"
#include "os/digest.h"
#include "os/environment.h"

namespace gpuq::md {
namespace {

// Each job locks a byte of its own.
off_t byte_of_this_job() {
  constexpr std::uint64_t bytes = 1'000'000'000;
  const auto digest = os::Digest64().add(os::variable(job_token_variable).value_or(""));
  return static_cast<off_t>(1 + digest.value() % bytes);
}

// A length of zero reaches to the end.
struct flock lock_on_bytes(short type, off_t start, off_t length) {
  struct flock lock{};
  lock.l_type = type;
  lock.l_whence = SEEK_SET;
  lock.l_start = start;
  lock.l_len = length;
  return lock;
}

}  // namespace

void claim_for_this_job(const Path& file) {
  auto lock = lock_on_bytes(F_RDLCK, byte_of_this_job(), 1);
  // It stays open, for the program to inherit.
  fcntl(open(file.c_str(), O_RDONLY), F_OFD_SETLK, &lock);  // NOLINT(android-cloexec-open)
}

bool is_claimed_by_another_job(const Path& file) {
  const os::Fd opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const auto is_held = [&](struct flock lock) {
    return fcntl(opened.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  };
  const auto own = byte_of_this_job();
  return is_held(lock_on_bytes(F_WRLCK, 0, own)) || is_held(lock_on_bytes(F_WRLCK, own + 1, 0));
}

}  // namespace gpuq::md
