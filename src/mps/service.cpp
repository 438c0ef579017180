#include "mps/service.h"

#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "mps/control.h"
#include "mps/keeper.h"
#include "os/error.h"
#include "os/poller.h"
#include "os/random.h"
#include "os/socket.h"

namespace gpuq::mps {
namespace {

// Beyond the keeper's own patience, for its questions to a daemon or a driver that hangs.
constexpr Seconds keepers_margin{120};
constexpr Milliseconds look_interval{5};

// What a keeper that was killed has left is known by its environment. Clients are not told of the logs.
void end_what_logs_to(const Path& logs) {
  for (bool found = true; found;) {
    found = false;
    for (const auto& process : os::all_processes()) {
      if (!os::started_with_variable(process.id.pid, log_variable, logs.native())) continue;
      found = true;
      os::send_signal(process.id, SIGKILL);
      // A process loses its environment before it closes the card, which can take the driver seconds.
      while (os::is_alive(process.id)) std::this_thread::sleep_for(look_interval);
    }
  }
}

}  // namespace

Service::Service(os::Spawn keeper, const std::function<pid_t(const os::Spawn&)>& start)
    : folder_(std::string(folder_prefix) + os::random_token()) {
  auto [ours, far_end] = os::socket_pair(SOCK_STREAM);
  line_ = std::move(ours);
  keeper.arguments.push_back(folder_);
  keeper.descriptors[STDIN_FILENO] = keeper.descriptors[STDOUT_FILENO] = far_end.get();
  if (!keeper.environment) keeper.environment = os::current_environment();
  (*keeper.environment)[log_variable] = log_folder_in(folder_);
  if (const auto process = os::find_process(start(keeper))) keeper_ = process->id;
}

Service::~Service() {
  shutdown(line_.get(), SHUT_WR);  // Unlike closing, this counts for every process that has the descriptor.
  os::send_signal(keeper_, SIGCONT);
  const auto deadline = os::SteadyClock::now() + quit_patience + keepers_margin;
  while (os::is_alive(keeper_) && os::SteadyClock::now() < deadline)
    std::this_thread::sleep_for(look_interval);
  end_what_logs_to(log_folder_in(folder_));
  std::error_code left_to_the_system;
  if (state_ == State::Ready) std::filesystem::remove_all(folder_, left_to_the_system);
}

Service::State Service::state() {
  listen(state_ ? Seconds(0) : start_patience + keepers_margin);
  if (!state_) {
    state_ = State::Absent;
    cause_ = "gpuq's keeper of the MPS daemon gave no answer";
  }
  return *state_;
}

void Service::listen(Seconds patience) {
  const auto deadline = os::SteadyClock::now() + patience;
  for (bool open = true; open && heard_.find('\n') == std::string::npos;) {
    os::Poller poller;
    poller.wake_by(deadline);
    poller.on_readable(line_.get(), [&] { open = os::read_some(line_.get(), heard_); });
    if (poller.wait() == 0 && poller.is_overdue()) break;
  }
  const auto end = heard_.find('\n');
  if (end == std::string::npos) return;
  const auto line = heard_.substr(0, end);
  heard_.erase(0, end + 1);
  if (line == ready_line) {
    state_ = State::Ready;
  } else {
    state_ = line.starts_with(refused_line) ? State::Refused : State::Absent;
    cause_ = line.substr(line.find(' ') + 1);
  }
}

Path Service::pipe_folder() const {
  return pipe_folder_in(folder_);
}

}  // namespace gpuq::mps
