#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <optional>

#include "os/error.h"
#include "os/fd.h"

namespace gpuq::os {

// One byte that carries three descriptors.
class StreamsMessage {
 public:
  using Descriptors = std::array<int, 3>;

  void send(const Fd& socket, const Descriptors& descriptors) {
    auto* const part = CMSG_FIRSTHDR(&header_);
    part->cmsg_level = SOL_SOCKET;
    part->cmsg_type = SCM_RIGHTS;
    part->cmsg_len = CMSG_LEN(sizeof descriptors);
    std::memcpy(CMSG_DATA(part), descriptors.data(), sizeof descriptors);
    if (sendmsg(socket.get(), &header_, MSG_NOSIGNAL) < 0 && errno != EPIPE)
      fail_errno("cannot pass on the job's input and output");
  }

  std::optional<Descriptors> receive(const Fd& socket) {
    if (TEMP_FAILURE_RETRY(recvmsg(socket.get(), &header_, MSG_CMSG_CLOEXEC)) <= 0) return std::nullopt;
    Descriptors descriptors{};
    const auto* const part = CMSG_FIRSTHDR(&header_);
    if (part == nullptr || part->cmsg_len != CMSG_LEN(sizeof descriptors)) return std::nullopt;
    std::memcpy(descriptors.data(), CMSG_DATA(part), sizeof descriptors);
    return descriptors;
  }

 private:
  char byte_ = 0;
  iovec body_{&byte_, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Descriptors))> control_{};
  msghdr header_{nullptr, 0, &body_, 1, control_.data(), control_.size(), 0};
};

}  // namespace gpuq::os
