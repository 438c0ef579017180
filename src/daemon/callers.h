#pragma once

#include <map>
#include <optional>
#include <string>

#include "config/instance.h"
#include "config/settings.h"
#include "daemon/access.h"
#include "os/poller.h"
#include "syntax/text.h"

namespace gpuq::daemon {

// Puts names to user ids. A name service can take for ever, so another process asks it, and only that user's
// calls wait for the answer.
class Callers {
 public:
  Callers(const Instance& instance, const Settings& settings);

  // Nothing while the caller has to wait. `watch` wakes the loop when that is over.
  std::optional<Caller> identify(const os::Peer& peer);

  void watch(os::Poller& poller);

 private:
  struct User {
    Words names{};  // Its own, and then its groups' after "@".
    os::Instant stale_at{};
    os::Fd answer{};  // While the name service is being asked.
    std::string received{};
    std::optional<os::Instant> awaited_until{};
  };

  static void ask_about(uid_t uid, User& user);
  static void read_answer(User& user);

  bool is_shared_;
  const Settings& settings_;
  std::string own_name_ = os::user_name();
  std::map<uid_t, User> users_;
};

}  // namespace gpuq::daemon
