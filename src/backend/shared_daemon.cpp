#include "backend/shared_daemon.h"

#include <thread>

#include "job/variables.h"
#include "os/error.h"
#include "os/poller.h"
#include "os/socket.h"
#include "syntax/terminal.h"

namespace gpuq {

os::Fd connect_to_daemon(const Instance& instance) {
  auto connection = os::connect_to(instance.socket());
  if (connection && instance.is_shared && os::peer_of(connection).uid != 0)
    fail("{} is a shared queue's socket, but it is not root that listens there", instance.socket().native());
  return connection;
}

os::Fd await_shared_daemon(const Instance& instance) {
  constexpr Seconds restart_patience{3};
  const auto news =
      fmt::format("the shared queue's daemon is not running. An administrator starts it with `{}`",
                  instance.is_private ? "gpuq daemon start" : "systemctl start gpuq");
  const auto deadline = os::SteadyClock::now() + restart_patience;
  bool has_told = false;
  while (std::filesystem::exists(instance.shared_mark())) {
    if (auto connection = connect_to_daemon(instance)) return connection;
    if (!has_told && os::SteadyClock::now() > deadline) {
      if (!os::variable(attempt_variable)) fail("{}; running jobs carry on meanwhile.", news);
      tell("gpuq", "notice", news + "; this command waits for that.");
      has_told = true;
    }
    std::this_thread::sleep_for(has_told ? Milliseconds(500) : Milliseconds(20));
  }
  fail("the shared queue in {} was removed", instance.state.native());
}

}  // namespace gpuq
