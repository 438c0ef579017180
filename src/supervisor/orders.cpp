#include "supervisor/orders.h"

#include "job/codec.h"
#include "os/json.h"

namespace gpuq {

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent look-up.
GPUQ_JSON_MEMBERS(IdleRules, below, warn_after, cancel_after)
GPUQ_JSON_MEMBERS(SamplingOrders, history_file, probe_socket, interval, history_keep, idle, mail_command,
                  notify_command)
GPUQ_JSON_MEMBERS(FenceSites, members, cores, memory, gpus)
GPUQ_JSON_MEMBERS(FenceOrders, sites, closed_minors)
GPUQ_JSON_MEMBERS(Orders, attempt_folder, job, payload, visible_devices, scratch_roots, bind, fences,
                  kill_wait, sampling, inherit, leases, control_folder, owner_folder, stages_folder)
// NOLINTEND(misc-use-internal-linkage)

std::string encode_orders(const Orders& orders) {
  return os::encode(orders);
}

Orders decode_orders(std::string_view text) {
  return os::decode(text).get<Orders>();
}

}  // namespace gpuq
