#include "daemon/clients.h"

#include <malloc.h>
#include <unistd.h>

#include <algorithm>

#include "os/socket.h"
#include "syntax/amounts.h"

namespace gpuq::daemon {

void Client::answer(const protocol::Reply& reply) {
  reply_ = protocol::encode_reply(reply);
  call_.reset();
  write();
}

void Client::watch(os::Poller& poller) {
  if (reply_.empty()) {
    poller.on_readable(socket_.get(), [this] { read(); });
  } else {
    poller.on_writable(socket_.get(), [this] { write(); });
  }
}

void Client::read() {
  // After its call, all that a client can do is to hang up.
  if (call_ || !os::read_some(socket_.get(), received_)) {
    call_.reset();
    socket_.close();
    return;
  }
  try {
    if (std::cmp_greater(received_.size(), protocol::max_call_size)) {
      fail("the message is larger than the limit of {}", format_size(protocol::max_call_size));
    }
    if (received_.ends_with('\n')) call_ = protocol::decode_call(std::exchange(received_, {}));
    if (call_) call_->peer = os::peer_of(socket_);
  } catch (const std::exception& error) {
    answer(protocol::Refusal{error.what()});
  }
}

void Client::write() {
  const auto count = os::send_some(socket_, std::string_view(reply_).substr(sent_));
  sent_ += count.value_or(0);
  if (!count || sent_ == reply_.size()) socket_.close();
}

Clients::Clients(const Path& socket, os::Audience audience)
    : listener_(os::listen_at(socket, audience)), audience_(audience) {}

void Clients::watch(os::Poller& poller) {
  const bool was_large = std::ranges::any_of(
      clients_, [](const Client& client) { return client.is_done() && client.was_large(); });
  clients_.remove_if([](const Client& client) { return client.is_done(); });
  if (was_large) malloc_trim(0);  // Or one listing of a long queue would set the daemon's size for good.
  for (auto& client : clients_) client.watch(poller);
  // Further callers wait in the socket's backlog, which leaves descriptors for the jobs.
  if (std::cmp_greater(clients_.size(), sysconf(_SC_OPEN_MAX) / 2)) return;
  poller.on_readable(listener_.get(), [this] {
    auto socket =
        audience_ == os::Audience::Everyone ? os::accept_anyone(listener_) : os::accept_from(listener_);
    if (socket) clients_.emplace_back(std::move(socket));
  });
}

}  // namespace gpuq::daemon
