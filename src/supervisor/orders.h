#pragma once

#include <string>
#include <vector>

#include "job/idle_rules.h"
#include "job/record.h"
#include "supervisor/fence_orders.h"

namespace gpuq {

struct SamplingOrders {
  std::string history_file{};
  std::string probe_socket{};  // Empty where there is no real card.
  Seconds interval{};
  Seconds history_keep{};
  IdleRules idle{};
  std::vector<std::string> mail_command{};  // As in the settings.
  std::vector<std::string> notify_command{};
};

// What the daemon gives a new supervisor. A cluster job's are kept in its folder, so the members' names are a
// stored format.
struct Orders {
  std::string attempt_folder{};  // As the job knows it. In a shared queue it is the owner's, and untrusted.
  JobRecord job{};
  Payload payload{};
  std::string visible_devices{};  // The value of CUDA_VISIBLE_DEVICES.
  std::vector<std::string> scratch_roots{};
  std::string stages_folder{};  // A continued job's, the same in all of its runs.
  bool bind = true;
  FenceOrders fences{};
  Seconds kill_wait{};
  SamplingOrders sampling{};
  bool under_slurm = false;   // A real Slurm confines the job, and starts its MPI ranks. Never encoded.
  bool inherit = false;       // The job's first supervisor is gone: start nothing, and clear up after it.
  std::vector<int> leases{};  // The supervisor's descriptors for them. Never encoded.

  // In a shared queue: root's side of the attempt, and the owner's part of the state folder.
  std::string control_folder{};
  std::string owner_folder{};
};

// As JSON, for a cluster job's folder.
std::string encode_orders(const Orders& orders);
Orders decode_orders(std::string_view text);

// Quicker, for the way from the daemon to a supervisor, which is the same build. The daemon has no use for
// the payload, so it passes on what the store holds, which takes the place of the orders' own.
std::string pack_orders(const Orders& orders, std::string packed_payload);
Orders unpack_orders(std::string_view bytes);

}  // namespace gpuq
