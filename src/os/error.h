#pragma once

#include <fmt/core.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace gpuq {

// A failure whose message is fit to show: it gives the cause and, where there is one, the fix.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(fmt::format(message, std::forward<Args>(args)...));
}

// Fails with the message, a colon and the meaning of errno.
template <typename... Args>
[[noreturn]] void fail_errno(fmt::format_string<Args...> message, Args&&... args) {
  const auto cause = std::generic_category().message(errno);
  fail("{}: {}", fmt::format(message, std::forward<Args>(args)...), cause);
}

}  // namespace gpuq
