#include "step/tether.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "job/variables.h"
#include "os/passing.h"
#include "os/random.h"
#include "os/socket.h"
#include "os/spawn.h"
#include "step/child.h"
#include "step/shell.h"
#include "step/user_signals.h"
#include "supervisor/attempt.h"
#include "supervisor/instructions.h"
#include "syntax/terminal.h"

namespace gpuq::step {
namespace {

// Those of clients that were killed. A new one may be about to listen.
void remove_dead_tethers(const Path& folder) {
  const auto long_ago = std::filesystem::file_time_type::clock::now() - std::chrono::minutes(1);
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.last_write_time(gone) < long_ago && !os::connect_to(entry)) unlink(entry.path().c_str());
  }
}

// Straight to the supervisor, since there may be no daemon. Its SIGTERM shows that it has taken note.
void have_job_cancelled(const UserSignals& signals) {
  const auto control = os::connect_to(Attempt(os::variable(attempt_variable).value_or("")).control_socket());
  if (!control) return;
  os::send_some(control, cancel_instruction);
  for (bool noted = false; !noted;) {
    os::Poller poller;
    poller.on_readable(control.get(), [&] { noted = true; });
    poller.on_readable(signals.fd(), [&] { noted = signals.next().has_value(); });
    poller.wait();
  }
}

pid_t start_on_streams(const Words& command, std::vector<os::Fd> streams, bool terminal) {
  return start_child({.command = command,
                      .environment = os::current_environment(),
                      .streams = {std::move(streams[0]), std::move(streams[1]), std::move(streams[2])},
                      .terminal = terminal},
                     [&](std::string_view cause) {
                       tell("gpuq", "error", fmt::format("cannot run {}: {}", command.at(0), cause));
                     });
}

}  // namespace

Tether::Tether(const Path& folder) : path_(folder / os::random_token()) {
  if (folder.empty()) {
    path_ = std::string(abstract_tether_prefix) + path_.native();
  } else {
    os::make_private_folder(folder.parent_path());
    os::make_private_folder(folder);
    remove_dead_tethers(folder);
  }
  listener_ = os::listen_at(path_);
}

Tether::~Tether() {
  if (path_.has_parent_path()) unlink(path_.c_str());
}

void Tether::watch(os::Poller& poller) {
  std::erase_if(silent_, [](const os::Fd& connection) { return !connection; });
  for (auto& connection : silent_) {
    poller.on_readable(connection.get(), [this, &connection] {
      if (std::string hello; os::read_some(connection.get(), hello) && !std::exchange(called_, true))
        std::swap(job_, connection);
      connection.close();
    });
  }
  if (job_) poller.on_readable(job_.get(), [this] { job_.close(); });
  poller.on_readable(listener_.get(), [this] {
    while (auto connection = os::accept_from(listener_)) silent_.push_back(std::move(connection));
  });
}

void Tether::lend(const std::array<int, 3>& streams) const {
  if (job_) os::send_descriptors(job_, {streams.begin(), streams.end()});
}

void Tether::pass_on(int signal) const {
  os::send_some(job_, std::string(1, static_cast<char>(signal)));
}

int attach(const Path& tether, const Words& command, bool terminal) {
  const UserSignals signals;
  auto client = os::connect_to(tether);
  os::send_some(client, "!");
  auto streams = os::receive_descriptors(client);
  if (streams.size() != 3) {
    have_job_cancelled(signals);
    return 1;
  }

  const pid_t child = start_on_streams(command, std::move(streams), terminal);
  bool signalled = false;
  int status = 0;
  do {
    os::Poller poller;
    if ((signalled || !client) && is_bare_shell(command)) dismiss_shell(child, poller);
    poller.on_readable(signals.fd(), [&] {
      while (const auto signal = signals.next()) signalled |= signal->number == SIGTERM;
    });
    if (client)
      poller.on_readable(client.get(), [&] {
        std::string sent;
        if (!os::read_some(client.get(), sent)) client.close();
        for (const char signal : sent) kill(-child, signal);
        if (!client && !signalled) have_job_cancelled(signals);
      });
    poller.wait();
  } while (waitpid(child, &status, WNOHANG) == 0);
  return os::shell_status(status);
}

}  // namespace gpuq::step
