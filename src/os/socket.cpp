#include "os/socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "os/error.h"

namespace gpuq::os {
namespace {

Fd new_socket(int flags) {
  Fd made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  if (!made) fail_errno("cannot make a socket");
  return made;
}

// An address holds 107 bytes, so the folder is named through a descriptor. Gives errno, or 0.
int with_address(const Fd& socket, const Path& path, int (*call)(int, const sockaddr*, socklen_t)) {
  const Fd folder(open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder) return errno;
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", folder.get(),
                   path.filename().native());
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  return TEMP_FAILURE_RETRY(call(socket.get(), generic, sizeof address)) == 0 ? 0 : errno;
}

bool peer_is_us(const Fd& connection) {
  return peer_of(connection).uid == geteuid();
}

}  // namespace

Peer peer_of(const Fd& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return {};
  return {peer.uid, peer.gid, peer.pid};
}

Fd listen_at(const Path& path) {
  Fd listener = new_socket(SOCK_NONBLOCK);
  unlink(path.c_str());
  errno = with_address(listener, path, bind);
  if (errno != 0 || listen(listener.get(), SOMAXCONN) != 0) fail_errno("cannot listen at {}", path.native());
  return listener;
}

Fd accept_from(const Fd& listener) {
  while (true) {
    Fd connection(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!connection || peer_is_us(connection)) return connection;
  }
}

Fd connect_to(const Path& path) {
  Fd connection = new_socket(0);
  errno = with_address(connection, path, connect);
  if (errno == ENOENT || errno == ENOTDIR || errno == ECONNREFUSED) return {};
  if (errno != 0) fail_errno("cannot connect to {}", path.native());
  if (!peer_is_us(connection))
    fail("{} belongs to another user's gpuq; each user needs their own", path.native());
  return connection;
}

std::optional<std::size_t> send_some(const Fd& socket, std::string_view text) {
  std::size_t sent = 0;
  while (sent < text.size()) {
    const auto count = TEMP_FAILURE_RETRY(send(socket.get(), &text[sent], text.size() - sent, MSG_NOSIGNAL));
    if (count < 0) return errno == EAGAIN ? std::optional(sent) : std::nullopt;
    sent += count;
  }
  return sent;
}

}  // namespace gpuq::os
