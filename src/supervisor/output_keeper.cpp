#include "supervisor/output_keeper.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <sstream>
#include <tuple>

#include "os/passing.h"
#include "os/plain_file.h"
#include "os/socket.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

// Holds a line for each of the two streams: its file's inode, and that file's size when the job began.
Path stream_marks(const Attempt& attempt) {
  return attempt.folder() / "streams";
}

const OutputFile& file_of_stream(const JobRecord& job, int stream) {
  return stream == STDERR_FILENO && job.spec.errors ? *job.spec.errors : job.spec.output;
}

// Empty unless `path` leads to the plain file that the stream began with.
os::Fd open_at_mark(const Path& path, const Attempt& attempt, int stream) {
  std::istringstream marks(os::read_plain_file(stream_marks(attempt), PIPE_BUF).value_or(""));
  ino_t inode = 0;
  off_t size = 0;
  for (int line = STDOUT_FILENO; line <= stream; ++line) marks >> inode >> size;
  struct stat facts{};
  if (!marks || stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_ino != inode)
    return {};
  os::Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  lseek(file.get(), size <= facts.st_size ? size : 0, SEEK_SET);
  return file;
}

// NFS renames an open file in place of deleting it.
bool is_deleted(const Path& descriptor, const struct stat& facts) {
  std::error_code unreadable;
  return facts.st_nlink == 0 || read_symlink(descriptor, unreadable).filename().native().starts_with(".nfs");
}

void restore_stream(const os::Fd& kept, int stream, const Attempt& attempt, const JobRecord& job) {
  const Path descriptor = fmt::format("/proc/self/fd/{}", kept.get());
  struct stat facts{};
  if (fstat(kept.get(), &facts) != 0 || !is_deleted(descriptor, facts)) return;
  const auto written = open_at_mark(descriptor, attempt, stream);
  if (!written) return;
  const auto file = os::open_file(output_path(file_of_stream(job, stream), job),
                                  O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK, facts.st_mode & 0666);
  // Only as far as it went just now: another job may be writing to it still.
  for (std::string part;
       lseek(written.get(), 0, SEEK_CUR) < facts.st_size && os::read_some(written.get(), part); part.clear())
    os::write_all(file.get(), part);
}

}  // namespace

OutputKeeper::OutputKeeper(Attempt attempt, const Payload& payload) : attempt_(std::move(attempt)) {
  if (payload.closing_report.passages.empty()) return;
  std::tie(sender_, keeper_) = os::socket_pair(SOCK_DGRAM | SOCK_NONBLOCK);
}

void OutputKeeper::keep_streams() const {
  std::string marks;
  bool has_earlier_output = false;
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat facts{};
    fstat(stream, &facts);
    marks += fmt::format("{} {}\n", facts.st_ino, facts.st_size);
    has_earlier_output |= facts.st_size > 0;
  }
  try {
    if (sender_ || has_earlier_output) os::write_file(stream_marks(attempt_), marks);
    if (sender_) os::send_descriptors(sender_, {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO});
  } catch (const Error& error) {
    tell("gpuq", "warning",
         fmt::format("if the job deletes its output files, they are lost: {}", error.what()));
  }
}

void OutputKeeper::restore(const JobRecord& job) const {
  if (!keeper_) return;
  const auto kept = os::receive_descriptors(keeper_);
  if (kept.size() != 3) return;
  const auto path = [&](int stream) { return output_path(file_of_stream(job, stream), job); };
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (stream == STDERR_FILENO && path(stream) == path(STDOUT_FILENO)) break;
    try {
      restore_stream(kept.at(stream), stream, attempt_, job);
    } catch (const Error& error) {
      tell("gpuq", "warning",
           fmt::format("job {}'s deleted output is lost: {}", label_of(job), error.what()));
    }
  }
}

os::Fd open_kept_stream(const Attempt& attempt, const JobRecord& job, bool of_errors) {
  const int stream = of_errors ? STDERR_FILENO : STDOUT_FILENO;
  if (auto file = open_at_mark(output_path(file_of_stream(job, stream), job), attempt, stream)) return file;
  const auto mark = attempt.start_mark();
  return mark ? open_at_mark(fmt::format("/proc/{}/fd/{}", mark->leader.pid, stream), attempt, stream)
              : os::Fd();
}

}  // namespace gpuq
