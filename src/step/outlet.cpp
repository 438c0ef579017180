#include "step/outlet.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <climits>

#include "os/error.h"

namespace gpuq::step {
namespace {

constexpr std::size_t read_size = 65536;

bool takes_a_piece(int fd) {
  pollfd asked{fd, POLLOUT, 0};
  return poll(&asked, 1, 0) > 0;
}

}  // namespace

// The descriptor may be shared with a shell, and so cannot be made non-blocking. But a pipe that is ready
// takes PIPE_BUF bytes at once, and keeps them together, so pieces end at a line's end where they can.
void Outlet::add(std::string_view text) {
  while (fd_ && !text.empty()) {
    auto piece = text.substr(0, PIPE_BUF);
    if (const auto end = piece.rfind('\n'); piece.size() < text.size() && end != std::string_view::npos)
      piece = piece.substr(0, end + 1);
    pieces_.emplace_back(piece);
    backlog_ += piece.size();
    text.remove_prefix(piece.size());
  }
  write_ready();
}

void Outlet::watch(os::Poller& poller) {
  if (!pieces_.empty()) poller.on_writable(fd_.get(), [this] { write_ready(); });
}

void Outlet::finish() {
  finishing_ = true;
  write_ready();
}

bool Outlet::wants_more() const {
  return backlog_ < read_size;
}

void Outlet::write_ready() {
  while (!pieces_.empty() && takes_a_piece(fd_.get())) {
    auto& piece = pieces_.front();
    auto done = write(fd_.get(), piece.data(), piece.size());
    if (done < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (done < 0 && errno == EPIPE) {
      *this = Outlet({});
      return;
    }
    if (done < 0) {
      loss_ = std::generic_category().message(errno);
      done = std::ssize(piece);
    }
    backlog_ -= done;
    if (piece.erase(0, done).empty()) pieces_.pop_front();
  }
  if (finishing_ && pieces_.empty()) fd_.close();
}

os::Fd duplicate(int fd, int lowest_number) {
  os::Fd copy(fcntl(fd, F_DUPFD_CLOEXEC, lowest_number));
  if (!copy) fail_errno("cannot copy a file descriptor");
  return copy;
}

std::optional<std::string> read_available(int fd) {
  std::array<char, read_size> buffer;
  const auto count = read(fd, buffer.data(), buffer.size());
  if (count > 0) return std::string(buffer.data(), count);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return "";
  return std::nullopt;
}

}  // namespace gpuq::step
