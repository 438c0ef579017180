#include "supervisor/orders.h"

#include "job/codec.h"
#include "os/json.h"

namespace gpuq {

// NOLINTNEXTLINE(misc-use-internal-linkage): found by argument-dependent look-up.
GPUQ_JSON_MEMBERS(Orders, attempt_folder, job, payload, visible_devices, scratch_roots, bind, kill_wait,
                  inherit, leases)

std::string encode_orders(const Orders& orders) {
  return os::encode(orders);
}

Orders decode_orders(std::string_view text) {
  return os::decode(text).get<Orders>();
}

}  // namespace gpuq
