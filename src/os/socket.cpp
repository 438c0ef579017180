#include "os/socket.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>

#include "os/error.h"

namespace gpuq::os {
namespace {

Fd new_socket(int flags) {
  Fd made(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0));
  if (!made) fail_errno("cannot make a socket");
  return made;
}

bool is_abstract(const Path& path) {
  return path.native().starts_with('@');
}

// An address holds 107 bytes, so a longer path's folder is named through a descriptor. Gives errno, or 0.
int with_address(const Fd& socket, const Path& path, int (*call)(int, const sockaddr*, socklen_t)) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  Fd folder;
  if (is_abstract(path)) {
    path.native().copy(&address.sun_path[1], sizeof address.sun_path - 1, 1);
  } else if (path.is_absolute() && path.native().size() < sizeof address.sun_path) {
    path.native().copy(address.sun_path, sizeof address.sun_path);
  } else {
    folder = Fd(open(path.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
    if (!folder) return errno;
    fmt::format_to_n(address.sun_path, sizeof address.sun_path - 1, "/proc/self/fd/{}/{}", folder.get(),
                     path.filename().native());
  }
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  return TEMP_FAILURE_RETRY(call(socket.get(), generic, sizeof address)) == 0 ? 0 : errno;
}

bool peer_is_trusted(const Fd& connection) {
  const auto uid = peer_of(connection).uid;
  return uid == geteuid() || uid == 0;
}

}  // namespace

std::pair<Fd, Fd> socket_pair(int type) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, type | SOCK_CLOEXEC, 0, ends.data()) != 0) fail_errno("cannot make a socket");
  return {Fd(ends[0]), Fd(ends[1])};
}

Peer peer_of(const Fd& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return {};
  return {peer.uid, peer.gid, peer.pid};
}

Fd listen_at(const Path& path, Audience audience) {
  Fd listener = new_socket(SOCK_NONBLOCK);
  if (!is_abstract(path)) unlink(path.c_str());
  // Not chmod afterwards: a caller in between would be turned away.
  const auto mask = audience == Audience::Everyone ? std::optional(umask(0111)) : std::nullopt;
  errno = with_address(listener, path, bind);
  if (mask) umask(*mask);
  if (errno != 0 || listen(listener.get(), SOMAXCONN) != 0) fail_errno("cannot listen at {}", path.native());
  return listener;
}

Fd accept_anyone(const Fd& listener) {
  return Fd(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
}

Fd accept_from(const Fd& listener) {
  while (true) {
    Fd connection = accept_anyone(listener);
    if (!connection || peer_is_trusted(connection)) return connection;
  }
}

Fd connect_to(const Path& path) {
  Fd connection = new_socket(0);
  errno = with_address(connection, path, connect);
  if (errno == ENOENT || errno == ENOTDIR || errno == ECONNREFUSED) return {};
  if (errno != 0) fail_errno("cannot connect to {}", path.native());
  if (!peer_is_trusted(connection))
    fail("{} belongs to another user's gpuq; each user needs their own", path.native());
  return connection;
}

Fd connect_to_user(const Path& path, uid_t user) {
  Fd connection = new_socket(SOCK_NONBLOCK);
  if (with_address(connection, path, connect) != 0 || peer_of(connection).uid != user) connection.close();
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
