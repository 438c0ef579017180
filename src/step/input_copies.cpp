#include "step/input_copies.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "step/outlet.h"

namespace gpuq::step {
namespace {

// Usually rank 0 alone reads its input, and must not be held up by the ranks that never will.
constexpr std::size_t most_unread_input = 64 * mebibyte;
// A rank that is so far behind holds up the others for as long as it keeps reading.
constexpr Seconds longest_stall{5};

std::size_t memory_of(const std::string& chunk) {
  return sizeof(std::string) + chunk.size();
}

}  // namespace

os::Fd InputCopies::add(int rank) {
  auto pipe = os::make_pipe();
  fcntl(pipe.write.get(), F_SETFL, O_NONBLOCK);
  copies_.push_back({.pipe = std::move(pipe.write), .rank = rank});
  return std::move(pipe.read);
}

void InputCopies::watch(os::Poller& poller) {
  std::erase_if(copies_, [&](const Copy& copy) { return !copy.pipe || (ended_ && is_caught_up(copy)); });
  forget_what_all_have();
  if (std::ranges::any_of(copies_, [&](const Copy& copy) { return is_caught_up(copy); })) {
    if (memory_held_ < most_unread_input)
      poller.on_readable(STDIN_FILENO, [this] { read_chunk(); });
    else
      close_stalled(poller);
  }
  for (auto& copy : copies_) {
    if (copy.pipe && !is_caught_up(copy)) poller.on_writable(copy.pipe.get(), [this, &copy] { feed(copy); });
  }
}

void InputCopies::forget_what_all_have() {
  while (!chunks_.empty() && std::ranges::count(copies_, first_chunk_, &Copy::chunk) == 0) {
    memory_held_ -= memory_of(chunks_.front());
    chunks_.pop_front();
    ++first_chunk_;
  }
}

void InputCopies::read_chunk() {
  auto text = read_available(STDIN_FILENO);
  ended_ = !text;
  if (text && !text->empty()) memory_held_ += memory_of(chunks_.emplace_back(std::move(*text)));
}

void InputCopies::feed(Copy& copy) const {
  const auto rest = std::string_view(chunks_.at(copy.chunk - first_chunk_)).substr(copy.offset);
  const auto done = write(copy.pipe.get(), rest.data(), rest.size());
  if (done < 0) {
    if (errno != EAGAIN && errno != EINTR) copy.pipe.close();  // Its reader has gone.
    return;
  }
  copy.last_fed = os::SteadyClock::now();
  copy.offset += done;
  if (done == std::ssize(rest)) {
    ++copy.chunk;
    copy.offset = 0;
  }
}

void InputCopies::close_stalled(os::Poller& poller) {
  std::vector<int> ranks;
  for (auto& copy : copies_) {
    if (copy.chunk != first_chunk_) continue;
    poller.wake_by(copy.last_fed + longest_stall);
    if (os::SteadyClock::now() < copy.last_fed + longest_stall) continue;
    copy.pipe.close();
    ranks.push_back(copy.rank);
  }
  if (!ranks.empty()) voice_.input_cut(ranks);
}

}  // namespace gpuq::step
