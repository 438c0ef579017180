#include "supervisor/orders.h"

#include "job/codec.h"
#include "job/packed.h"
#include "job/packing.h"

namespace gpuq {

// The members of Orders that have packed forms of their own, in those forms.
struct PackedJob {  // NOLINT(misc-use-internal-linkage): its packing is looked up beside it.
  std::string job{};
  std::string payload{};
};

// NOLINTBEGIN(misc-use-internal-linkage,misc-use-anonymous-namespace): found by argument-dependent look-up.
GPUQ_STORED_MEMBERS(IdleRules, below, warn_after, cancel_after)
GPUQ_STORED_MEMBERS(SamplingOrders, history_file, probe_socket, interval, history_keep, idle, mail_command,
                    notify_command)
GPUQ_STORED_MEMBERS(FenceSites, members, cores, memory, gpus)
GPUQ_STORED_MEMBERS(FenceOrders, sites, closed_minors)
GPUQ_STORED_MEMBERS(Orders, attempt_folder, visible_devices, scratch_roots, bind, fences, kill_wait, sampling,
                    inherit, control_folder, owner_folder, stages_folder)
GPUQ_PACKED_MEMBERS(PackedJob, job, payload)
// NOLINTEND(misc-use-internal-linkage,misc-use-anonymous-namespace)

std::string encode_orders(const Orders& orders) {
  Json json = orders;
  json["job"] = orders.job;
  json["payload"] = orders.payload;
  return os::encode(std::move(json));
}

Orders decode_orders(std::string_view text) {
  const auto json = os::decode(text);
  auto orders = json.get<Orders>();
  orders.job = json.value("job", JobRecord{});
  orders.payload = json.value("payload", Payload{});
  return orders;
}

std::string pack_orders(const Orders& orders, std::string packed_payload) {
  return packing::pack_struct(orders) +
         packing::pack_struct(PackedJob{pack(orders.job), std::move(packed_payload)});
}

Orders unpack_orders(std::string_view bytes) {
  Orders orders;
  orders.sampling.idle.warn_after.reset();  // Its default is not the empty one that packing leaves out.
  PackedJob packed;
  packing::unpack_struct(bytes, orders);
  packing::unpack_struct(bytes, packed);
  unpack(packed.job, orders.job);
  unpack(packed.payload, orders.payload);
  return orders;
}

}  // namespace gpuq
