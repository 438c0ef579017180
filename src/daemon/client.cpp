#include "daemon/client.h"

#include <utility>

#include "backend/job_stream.h"
#include "os/socket.h"
#include "syntax/amounts.h"

namespace gpuq::daemon {

Client::Client(os::Fd socket) : socket_(std::move(socket)), peer_(os::peer_of(socket_)) {}

void Client::answer(const protocol::Reply& reply) {
  reply_ = protocol::encode_reply(reply);
  call_.reset();
  write();
}

void Client::answer(std::unique_ptr<RecordSource> records) {
  records_ = std::move(records);
  answer(std::vector<JobRecord>{});
  // At once, so that a listing of one slice shows a single moment.
  if (socket_) write();
}

void Client::dismiss(const protocol::Refusal& why) {
  if (reply_.empty() && !records_) os::send_some(socket_, protocol::encode_reply(why));
  hang_up();
}

void Client::serve() {
  if (is_done()) return;
  try {
    if (reply_.empty() && !records_) {
      read();
    } else {
      write();
    }
  } catch (const std::exception& error) {
    dismiss({error.what()});
  }
}

void Client::watch(os::Poller& poller, std::function<void()> stirred) const {
  if (reply_.empty() && !records_) {
    poller.on_readable(socket_.get(), std::move(stirred));
  } else {
    poller.on_writable(socket_.get(), std::move(stirred));
  }
}

bool Client::is_listing() const {
  return records_ || (call_ && std::holds_alternative<protocol::List>(call_->body));
}

bool Client::is_waiting() const {
  return call_ && std::holds_alternative<protocol::Wait>(call_->body);
}

Bytes Client::size() const {
  return static_cast<Bytes>(received_.size() + call_size_ + reply_.size());
}

std::optional<os::Instant> Client::silent_since() const {
  return call_ ? std::nullopt : std::optional(last_heard_);
}

void Client::read() {
  // After its call, all that a client can do is to hang up.
  if (call_ || !os::read_some(socket_.get(), received_)) return hang_up();
  if (std::cmp_greater(received_.size(), protocol::max_call_size))
    fail("the message is larger than the limit of {}", format_size(protocol::max_call_size));
  if (!received_.ends_with('\n') || received_.size() < protocol::call_length(received_)) return;
  call_size_ = received_.size();
  call_ = protocol::decode_call(std::exchange(received_, {}));
  call_->peer = peer_;
}

void Client::write() {
  last_heard_ = os::SteadyClock::now();
  if (reply_.empty()) {
    try {
      if (!records_->write_slice(reply_)) records_.reset();
    } catch (const std::exception& error) {
      protocol::write_frame(reply_, protocol::Frame::Failure, error.what());
      records_.reset();
    }
  }
  const auto count = os::send_some(socket_, std::string_view(reply_).substr(sent_));
  sent_ += count.value_or(0);
  if (count && sent_ < reply_.size()) return;
  if (!count || !records_) return hang_up();
  reply_.clear();
  sent_ = 0;
}

void Client::hang_up() {
  socket_.close();
  call_.reset();
  records_.reset();
  call_size_ = 0;
  std::string().swap(received_);
  std::string().swap(reply_);
}

}  // namespace gpuq::daemon
