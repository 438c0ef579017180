#pragma once

// Unix stream sockets, at paths of any length. Both ends accept only a peer with their own user id.

#include <optional>
#include <string_view>

#include "os/file.h"
#include "os/peer.h"

namespace gpuq::os {

// Replaces whatever is at the path. The listener does not block.
Fd listen_at(const Path& path);

// Empty if nobody is waiting. The connection does not block.
Fd accept_from(const Fd& listener);

// Empty if nobody listens there.
Fd connect_to(const Path& path);

Peer peer_of(const Fd& connection);

// How many bytes were taken, which on a blocking socket is all; nothing if the peer has gone.
std::optional<std::size_t> send_some(const Fd& socket, std::string_view text);

}  // namespace gpuq::os
