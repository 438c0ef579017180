#include "md/job_claim.h"

#include <fcntl.h>

#include <cstdint>

#include "job/variables.h"
#include "os/digest.h"
#include "os/environment.h"
#include "os/record_lock.h"

namespace gpuq::md {
namespace {

// Each job locks a byte of its own.
off_t byte_of_this_job() {
  constexpr std::uint64_t bytes = 1'000'000'000;
  const auto digest = os::Digest64().add(os::variable(job_token_variable).value_or(""));
  return static_cast<off_t>(1 + digest.value() % bytes);
}

}  // namespace

void claim_for_this_job(const Path& file) {
  auto lock = os::record_lock(F_RDLCK, byte_of_this_job(), 1);
  // It stays open, for the program to inherit.
  fcntl(open(file.c_str(), O_RDONLY), F_OFD_SETLK, &lock);  // NOLINT(android-cloexec-open)
}

bool is_claimed_by_another_job(const Path& file) {
  const os::Fd opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const auto is_held = [&](struct flock lock) {
    return fcntl(opened.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  };
  const auto own = byte_of_this_job();
  return is_held(os::record_lock(F_WRLCK, 0, own)) || is_held(os::record_lock(F_WRLCK, own + 1, 0));
}

}  // namespace gpuq::md
