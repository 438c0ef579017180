#include "node/console_step.h"

#include <algorithm>
#include <thread>

#include "os/poller.h"
#include "os/socket.h"

namespace gpuq::node {

bool ConsoleStep::take_over(Orders& orders) {
  std::error_code not_yet;
  for (const auto& tether : std::filesystem::directory_iterator(folder_, not_yet)) {
    const auto connection = os::connect_to(tether);
    if (!connection) continue;
    const auto client = os::find_process(os::peer_of(connection).pid);
    if (const auto parent = client ? os::find_process(client->parent) : std::nullopt) carrier_ = parent->id;
    std::ranges::replace(orders.payload.arguments, orders.job.spec.tether, tether.path().native());
    return true;
  }
  return false;
}

void ConsoleStep::await_departure() const {
  const auto deadline = os::SteadyClock::now() + Seconds(10);
  while (carrier_ && os::is_alive(*carrier_) && os::SteadyClock::now() < deadline)
    std::this_thread::sleep_for(Milliseconds(20));
}

}  // namespace gpuq::node
