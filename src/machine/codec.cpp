#include "machine/codec.h"

#include "os/json.h"

namespace gpuq {

GPUQ_JSON_MEMBERS(Core, cpus, socket, numa_node)
GPUQ_JSON_MEMBERS(Gpu, index, cuda_index, minor, uuid, bus_id, model, architecture, memory, socket, near_cpus)
GPUQ_JSON_MEMBERS(Link, path, nvlinks, p2p, same_socket)
GPUQ_JSON_MEMBERS(Machine, source, cores, memory, gpus, links, driver_problem, notes)
GPUQ_JSON_MEMBERS(GpuStatus::Process, pid, name, memory)
GPUQ_JSON_MEMBERS(GpuStatus, problem, compute_mode, utilisation, memory_used, processes, temperature, power,
                  energy, persistence)
GPUQ_JSON_MEMBERS(Snapshot, machine, status, driver_version, cuda_version)

}  // namespace gpuq
