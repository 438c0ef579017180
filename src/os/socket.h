#pragma once

// Unix stream sockets, at paths of any length. A path that starts with "@" is an abstract name, which is no
// file. Unless a function says otherwise, both ends accept only root and peers with their own user id.

#include <optional>
#include <string_view>
#include <utility>

#include "os/file.h"
#include "os/peer.h"

namespace gpuq::os {

enum class Audience { OwnUser, Everyone };

// Replaces whatever is at the path. The listener does not block.
Fd listen_at(const Path& path, Audience audience = Audience::OwnUser);

// Empty if nobody is waiting. The connection does not block.
Fd accept_from(const Fd& listener);
Fd accept_anyone(const Fd& listener);

// Empty if nobody listens there.
Fd connect_to(const Path& path);

// Never waits, and neither does the connection. Empty unless it is that user who listens.
Fd connect_to_user(const Path& path, uid_t user);

// Two ends joined to each other. `type` is as socket(2) takes it, with any flags.
std::pair<Fd, Fd> socket_pair(int type);

Peer peer_of(const Fd& connection);

// How many bytes were taken, which on a blocking socket is all; nothing if the peer has gone.
std::optional<std::size_t> send_some(const Fd& socket, std::string_view text);

}  // namespace gpuq::os
