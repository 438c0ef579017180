#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "md/log_scanner.h"

namespace gpuq::md {

// A file that a job may write, read as it grows. It is not held open, which on NFS would keep the job from
// removing its folder. Anything but a regular file counts as absent.
class FollowedFile {
 public:
  enum class Change { None, Grew, Replaced };

  // What it held before `since` is another job's, until it is written to.
  FollowedFile(std::string path, Time since);

  // Takes that much of its start for another job's.
  void pass_over(Bytes size);

  // Reads what is new. Of more than a few megabytes, only both ends.
  Change catch_up();

  // Of its present contents.
  std::vector<ScannedRun> runs() const { return scanner_.runs(); }
  Time modified() const { return modified_.value_or(Time()); }
  Bytes size() const { return offset_; }

 private:
  void read(int fd, Bytes from, Bytes to);

  std::string path_;
  Time since_;
  LogScanner scanner_;
  std::optional<Time> modified_;
  Bytes last_size_ = 0;
  ino_t inode_ = 0;
  Bytes offset_ = 0;
  // A hash of the bytes before the offset. If they change, the file was written anew, or in part, as by a
  // restart of GROMACS.
  std::size_t last_bytes_ = 0;
};

// As the kernel stamps files, which can be a few milliseconds behind the true time.
Time file_clock();

}  // namespace gpuq::md
