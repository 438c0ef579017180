#include "machine/shared_probe.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "machine/codec.h"
#include "os/json.h"
#include "os/poller.h"
#include "os/socket.h"
#include "os/spawn.h"

namespace gpuq {

// NOLINTNEXTLINE(misc-use-internal-linkage): found by argument-dependent look-up.
GPUQ_JSON_MEMBERS(CardReading, gpu, uuid, status)

std::string encode_readings(const Snapshot& snapshot) {
  std::vector<CardReading> cards;
  cards.reserve(snapshot.status.size());
  for (const auto& gpu : snapshot.machine.gpus)
    cards.push_back({gpu.index, gpu.uuid, snapshot.status.at(gpu.index)});
  return os::encode(cards) + '\n';
}

std::vector<CardReading> SharedProbe::read(bool needs, int interruption) {
  constexpr Seconds patience{5};
  if (asked_) await_answer(Milliseconds(0), interruption);  // One that came late is out of date.
  std::optional<std::vector<CardReading>> cards;
  if (!asked_ && ask(needs)) cards = await_answer(patience, interruption);
  if (!needs && !asked_) hang_up();
  return std::move(cards).value_or(std::vector<CardReading>{});
}

bool SharedProbe::ask(bool may_start) {
  const auto say = [&] { return connection_ && os::send_some(connection_, "\n").has_value(); };
  if (say()) return asked_ = true;
  connection_ = os::connect_to(socket_);
  if (!connection_ && may_start) start();
  return asked_ = say();
}

std::optional<std::vector<CardReading>> SharedProbe::await_answer(Milliseconds patience, int interruption) {
  const auto deadline = os::SteadyClock::now() + patience;
  for (bool heard = true; heard && connection_;) {
    heard = false;
    os::Poller poller;
    poller.wake_by(deadline);
    poller.on_readable(interruption, [] {});
    poller.on_readable(connection_.get(), [&] { heard = true; });
    poller.wait();
    if (heard && !os::read_some(connection_.get(), received_)) hang_up();
    if (received_.ends_with('\n')) {
      asked_ = false;
      return os::decode(std::exchange(received_, {})).get<std::vector<CardReading>>();
    }
  }
  return std::nullopt;
}

void SharedProbe::start() {
  constexpr int lock_fd = 3;
  const auto lock = os::open_file(socket_.native() + ".lock", O_RDWR | O_CREAT);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    connection_ = os::connect_to(socket_);  // Another job is starting one.
    return;
  }
  const auto listener = os::listen_at(socket_);
  connection_ = os::connect_to(socket_);
  os::spawn({.program = os::this_program,
             .arguments = {"gpuq", "probe", "--shared"},
             .descriptors = {
                 {STDIN_FILENO, listener.get()}, {STDERR_FILENO, STDERR_FILENO}, {lock_fd, lock.get()}}});
}

void SharedProbe::hang_up() {
  connection_.close();
  received_.clear();
  asked_ = false;
}

}  // namespace gpuq
