#include "md/followed_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

namespace gpuq::md {
namespace {

constexpr Bytes followed_end_size = 2 * mebibyte;
constexpr Bytes remembered_size = Bytes{64} * 1024;

Time time_of(const timespec& stamp) {
  return Time(Seconds(stamp.tv_sec) + Milliseconds(stamp.tv_nsec / 1'000'000));
}

std::string bytes_between(int fd, Bytes from, Bytes to) {
  std::string bytes(static_cast<std::size_t>(to - from), '\0');
  bytes.resize(std::max<ssize_t>(pread(fd, bytes.data(), bytes.size(), from), 0));
  return bytes;
}

std::size_t hash_before(int fd, Bytes offset) {
  return std::hash<std::string>()(bytes_between(fd, std::max<Bytes>(offset - remembered_size, 0), offset));
}

}  // namespace

FollowedFile::FollowedFile(std::string path, Time since)
    : path_(std::move(path)), since_(since), scanner_(path_) {}

void FollowedFile::pass_over(Bytes size) {
  struct stat status{};
  if (size == 0 || stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
  const os::Fd file(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  inode_ = status.st_ino;
  offset_ = last_size_ = size;
  modified_ = time_of(status.st_mtim);
  last_bytes_ = hash_before(file.get(), offset_);
  scanner_.lose_count();
}

FollowedFile::Change FollowedFile::catch_up() {
  struct stat status{};
  if (stat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return Change::None;
  const auto modified = time_of(status.st_mtim);
  // A change counts whatever its time, since a file server's clock may be behind.
  const bool changed = modified_ ? modified != modified_ || status.st_size != last_size_ : modified >= since_;
  modified_ = modified;
  last_size_ = status.st_size;
  if (!changed) return Change::None;
  const os::Fd file(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file) return Change::None;

  const bool replaced = offset_ > 0 && (status.st_ino != inode_ || status.st_size < offset_ ||
                                        hash_before(file.get(), offset_) != last_bytes_);
  if (replaced) {
    scanner_ = LogScanner(path_);
    offset_ = 0;
  }
  inode_ = status.st_ino;
  if (status.st_size - offset_ > 2 * followed_end_size) {
    read(file.get(), offset_, offset_ + followed_end_size);
    scanner_.skip();
    offset_ = status.st_size - followed_end_size;
  }
  read(file.get(), offset_, status.st_size);
  last_bytes_ = hash_before(file.get(), offset_);
  return replaced ? Change::Replaced : Change::Grew;
}

void FollowedFile::read(int fd, Bytes from, Bytes to) {
  constexpr Bytes piece = Bytes{64} * 1024;
  for (offset_ = from; offset_ < to;) {
    const auto bytes = bytes_between(fd, offset_, std::min(offset_ + piece, to));
    if (bytes.empty()) return;
    scanner_.feed(bytes);
    offset_ += std::ssize(bytes);
  }
}

Time file_clock() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return time_of(now);
}

}  // namespace gpuq::md
