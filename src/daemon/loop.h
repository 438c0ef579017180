#pragma once

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "daemon/clients.h"
#include "daemon/retention.h"
#include "daemon/state.h"
#include "daemon/tenancy.h"
#include "os/signals.h"

namespace gpuq::daemon {

// The daemon. Each turn gathers what has happened, decides, commits once, and only then acts and replies.
class Loop {
 public:
  // Listening by the time this returns.
  explicit Loop(const Instance& instance);

  // Until it is told to stop. Jobs run on.
  void run();

 private:
  // What a turn has decided, and may do once that is on disk.
  struct Decisions {
    std::vector<std::pair<Client*, protocol::Reply>> replies;
    std::vector<Launch> launches;
  };

  bool sleep();
  Decisions decide();
  std::optional<Decisions> try_to_decide();
  void record_results();
  void expire_scratch();
  void send_mails();
  void answer_questions();
  void pause(std::string cause);
  bool is_paused() const;

  os::SignalQueue signals_;
  Tenancy tenancy_;
  State state_;
  Clients clients_;
  Retention retention_;
  std::string logged_pause_;
  std::set<JobId> never_began_;
  std::optional<Time> next_scratch_expiry_ = Time{};
};

}  // namespace gpuq::daemon
