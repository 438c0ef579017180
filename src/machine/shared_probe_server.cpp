#include <sys/socket.h>
#include <unistd.h>

#include "machine/shared_probe.h"
#include "machine/survey.h"
#include "os/error.h"
#include "os/poller.h"
#include "os/socket.h"

namespace gpuq {
namespace {

// Jobs take their samples at the same moments, so one look serves them all.
class RecentReadings {
 public:
  const std::string& line() {
    constexpr Milliseconds shelf_life{500};
    constexpr unsigned seconds_to_look = 120;
    if (os::SteadyClock::now() < stale_at_) return line_;
    alarm(seconds_to_look);
    line_ = encode_readings(survey_.snapshot());
    alarm(0);
    stale_at_ = os::SteadyClock::now() + shelf_life;
    return line_;
  }

 private:
  Survey survey_;
  std::string line_;
  os::Instant stale_at_;
};

bool is_listening(int socket) {
  int listens = 0;
  socklen_t size = sizeof listens;
  return getsockopt(socket, SOL_SOCKET, SO_ACCEPTCONN, &listens, &size) == 0 && listens != 0;
}

}  // namespace

int serve_shared_probe() {
  if (!is_listening(STDIN_FILENO)) fail("`gpuq probe --shared` is for a job's sampler to run");
  const os::Fd listener(STDIN_FILENO);
  RecentReadings readings;
  std::vector<os::Fd> askers;
  while (true) {
    while (auto asker = os::accept_from(listener)) askers.push_back(std::move(asker));
    if (askers.empty()) return 0;
    os::Poller poller;
    poller.on_readable(listener.get(), [] {});
    for (auto& asker : askers) {
      poller.on_readable(asker.get(), [&] {
        std::string question;
        if (!os::read_some(asker.get(), question)) return asker.close();
        const auto& answer = readings.line();
        if (os::send_some(asker, answer) != answer.size()) asker.close();
      });
    }
    poller.wait();
    std::erase_if(askers, [](const os::Fd& asker) { return !asker; });
  }
}

}  // namespace gpuq
