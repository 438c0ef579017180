#include "os/fd.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>

#include "os/error.h"

namespace gpuq::os {

Fd& Fd::operator=(Fd&& other) noexcept {
  if (this != &other) {
    close();
    fd_ = other.release();
  }
  return *this;
}

void Fd::close() {
  if (fd_ >= 0) ::close(release());
}

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_errno("cannot make a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

Fd memory_file(std::string_view contents, const std::string& name) {
  Fd file(memfd_create(name.c_str(), MFD_CLOEXEC));
  if (!file) fail_errno("cannot make a file in memory");
  write_all(file.get(), contents);
  lseek(file.get(), 0, SEEK_SET);
  return file;
}

bool read_some(int fd, std::string& text) {
  std::array<char, 16384> buffer;
  const auto count = TEMP_FAILURE_RETRY(read(fd, buffer.data(), buffer.size()));
  // ESRCH is how a file under /proc says that its process has ended.
  if (count < 0 && errno != ECONNRESET && errno != ESRCH) fail_errno("cannot read");
  if (count > 0) text.append(buffer.data(), count);
  return count > 0;
}

std::string read_all(int fd, std::size_t limit) {
  std::string text;
  while (text.size() <= limit && read_some(fd, text)) {
  }
  return text;
}

void write_all(int fd, std::string_view text) {
  while (!text.empty()) {
    const auto count = TEMP_FAILURE_RETRY(write(fd, text.data(), text.size()));
    if (count < 0) fail_errno("cannot write");
    text.remove_prefix(count);
  }
}

}  // namespace gpuq::os
