#pragma once

// What a command and the daemon say to each other. A connection carries one call and one reply, each a line
// of JSON. A submission follows its line packed, and a listing's records follow theirs as in
// backend/job_stream.h. A call is repeated if its reply is lost, unless it requeues or signals.

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "backend/backend.h"
#include "config/fences.h"
#include "os/peer.h"

namespace gpuq::protocol {

// The largest script and environment fit, even if JSON spends six bytes on each of theirs.
inline constexpr Bytes max_call_size = 40 * mebibyte;
inline constexpr std::size_t max_call_values = 250'000;  // Each costs the daemon far more than its bytes.

struct Refusal {
  std::string message{};
  std::optional<Misfit> misfit{};
  bool denied = false;  // It reaches the caller as a PermissionError.
  bool busy = false;    // The caller's other commands have their fill of the daemon, so it may try again.
};

// The daemon was told to stop, so a command that was waiting should not start another.
struct Stopping {};

struct DaemonStatus {
  int pid = 0;
  std::string version{};
  Time started{};
  std::string machine{};  // As in Machine::source.
  std::size_t running_jobs = 0;
  std::size_t waiting_jobs = 0;  // With the held ones.
  std::vector<std::string> problems{};
  FenceStatuses fences{};
};

struct Submit {
  using Result = Receipt;
  std::string request_id{};  // Random. The daemon answers a repeat with the job that it made the first time.
  Submission submission{};
};

struct Act {
  using Result = std::vector<Unaffected>;
  JobAction action{};
  std::vector<JobRef> jobs{};
};

struct Signal {
  using Result = std::vector<Unaffected>;
  JobSignal signal{};
  std::vector<JobRef> jobs{};
};

struct Amend {
  using Result = std::vector<Unaffected>;
  Amendment amendment{};
  std::vector<JobRef> jobs{};
};

struct List {
  using Result = std::vector<JobRecord>;
  JobQuery query{};
};

struct Wait {
  using Result = JobRecord;
  JobRef job{};
};

// As it is stored, which spares the daemon decoding it. Empty if there is none.
struct StoredHistory {
  std::string text{};
};

struct Recall {
  using Result = StoredHistory;
  JobId record{};
  std::string token{};
};

struct Inspect {
  using Result = MachineUse;
};

struct ListShares {
  using Result = Shares;
};

struct Done {};

struct SetDrain {
  using Result = Done;
  DrainOrder order{};
};

struct Reload {
  using Result = Done;
};

// These two keep their form in every version, so that any gpuq can stop any daemon.
struct Status {
  using Result = DaemonStatus;
};
struct Stop {
  using Result = DaemonStatus;
};

struct Call {
  std::variant<Submit, Act, Signal, Amend, List, Wait, Recall, Inspect, ListShares, SetDrain, Reload, Status,
               Stop>
      body;
  std::optional<std::string> machine{};  // The caller's GPUQ_MACHINE.
  os::Peer peer{};                       // Never sent: the daemon has it from the kernel.
};

using Reply = std::variant<Refusal, Stopping, Receipt, std::vector<Unaffected>, std::vector<JobRecord>,
                           JobRecord, StoredHistory, MachineUse, Shares, Done, DaemonStatus>;

std::string encode_call(const Call& call);
std::string encode_reply(const Reply& reply);

// The length of the call that `received` begins with, which must hold its first line. A call ends in a line
// feed.
std::size_t call_length(std::string_view received);
Call decode_call(std::string_view received);
Reply decode_reply(std::string_view line);

}  // namespace gpuq::protocol
