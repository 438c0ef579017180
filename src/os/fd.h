#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace gpuq::os {

// Owns a file descriptor. Everything in this folder opens descriptors close-on-exec.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept;
  ~Fd() { close(); }

  explicit operator bool() const { return fd_ >= 0; }
  int get() const { return fd_; }
  int release() { return std::exchange(fd_, -1); }
  void close();

 private:
  int fd_ = -1;
};

struct Pipe {
  Fd read;
  Fd write;
};
Pipe make_pipe();

// A nameless file in memory that holds `contents`, positioned at its start.
Fd memory_file(std::string_view contents, const std::string& name = "gpuq");

// Appends what one read(2) gives. False at the end of the input, or if the other side has gone.
bool read_some(int fd, std::string& text);

// Reads to the end of the input, but stops soon after `limit` bytes: compare the size to tell which.
std::string read_all(int fd, std::size_t limit = std::string::npos);

void write_all(int fd, std::string_view text);

}  // namespace gpuq::os
