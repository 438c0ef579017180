#pragma once

// Who may see and do what. In a personal queue the only caller is its administrator.

#include <string>
#include <string_view>

#include "backend/backend.h"
#include "os/peer.h"

namespace gpuq::daemon {

struct Caller : os::Peer {
  std::string name{};
  bool is_administrator = false;
};

// `deed` follows "only an administrator can ".
void require_administrator(const Caller& caller, std::string_view deed);

// Of its owner and of administrators. They may also signal it.
bool may_see_all_of(const Caller& caller, const JobRecord& job);

bool may(const Caller& caller, JobAction action, const JobRecord& job);
bool may(const Caller& caller, const Amendment& amendment, const JobRecord& job);

// After an action: notes whether the job is now one that its owner may not let go on.
void note_hold(const Caller& caller, JobAction action, JobRecord& job);

// Leaves what every user may know of the job.
void withhold(JobRecord& job);

}  // namespace gpuq::daemon
