#include "os/passing.h"

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "os/error.h"

namespace gpuq::os {
namespace {

constexpr std::size_t most_descriptors_passed = 253;  // The kernel's SCM_MAX_FD.

struct Envelope {
  char byte = 0;
  iovec body{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(most_descriptors_passed * sizeof(int))> control{};
  msghdr header{nullptr, 0, &body, 1, control.data(), control.size(), 0};
};

}  // namespace

bool send_descriptors(const Fd& socket, const std::vector<int>& descriptors) {
  if (descriptors.size() > most_descriptors_passed) fail("cannot pass on {} descriptors", descriptors.size());
  const auto size = descriptors.size() * sizeof(int);
  Envelope envelope;
  auto* const part = CMSG_FIRSTHDR(&envelope.header);
  part->cmsg_level = SOL_SOCKET;
  part->cmsg_type = SCM_RIGHTS;
  part->cmsg_len = CMSG_LEN(size);
  std::memcpy(CMSG_DATA(part), descriptors.data(), size);
  envelope.header.msg_controllen = CMSG_SPACE(size);
  if (TEMP_FAILURE_RETRY(sendmsg(socket.get(), &envelope.header, MSG_NOSIGNAL)) >= 0) return true;
  if (errno != EPIPE && errno != ECONNRESET) fail_errno("cannot pass descriptors to another process");
  return false;
}

std::vector<Fd> receive_descriptors(const Fd& socket) {
  Envelope envelope;
  if (TEMP_FAILURE_RETRY(recvmsg(socket.get(), &envelope.header, MSG_CMSG_CLOEXEC)) <= 0) return {};
  const auto* const part = CMSG_FIRSTHDR(&envelope.header);
  if (part == nullptr || part->cmsg_type != SCM_RIGHTS) return {};
  std::vector<int> numbers((part->cmsg_len - CMSG_LEN(0)) / sizeof(int));
  std::memcpy(numbers.data(), CMSG_DATA(part), numbers.size() * sizeof(int));
  std::vector<Fd> descriptors(numbers.begin(), numbers.end());
  if ((envelope.header.msg_flags & MSG_CTRUNC) != 0) descriptors.clear();
  return descriptors;
}

}  // namespace gpuq::os
