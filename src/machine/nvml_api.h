#pragma once

// The part of NVIDIA's management library that gpuq calls, declared here so that building needs no CUDA
// toolkit. A test compares it with nvml.h.

#include <array>

namespace gpuq::nvml {

// The library's enumerations are ints, and new values keep appearing.
using Result = int;
inline constexpr Result success = 0;
inline constexpr Result not_supported = 3;
inline constexpr Result no_permission = 4;
inline constexpr Result insufficient_size = 7;
inline constexpr Result driver_not_loaded = 9;
inline constexpr Result function_not_found = 13;
inline constexpr Result gpu_is_lost = 15;
inline constexpr Result reset_required = 16;
inline constexpr Result version_mismatch = 18;

inline constexpr int mode_default = 0;
inline constexpr int mode_prohibited = 2;
inline constexpr int mode_exclusive_process = 3;

inline constexpr int ancestor_switch = 10;
inline constexpr int ancestor_switches = 20;
inline constexpr int ancestor_host_bridge = 30;
inline constexpr int ancestor_node = 40;

inline constexpr int die_sensor = 0;

inline constexpr int p2p_read = 0;
inline constexpr int p2p_write = 1;
inline constexpr int p2p_ok = 0;

inline constexpr int remote_is_switch = 2;
inline constexpr unsigned max_nvlinks = 36;
inline constexpr unsigned text_size = 96;
inline constexpr unsigned long long unknown_amount = ~0ULL;

using Device = struct OpaqueDevice*;

struct PciInfo {
  std::array<char, 16> legacy_bus_id;
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned device_id;
  unsigned subsystem_id;
  std::array<char, 32> bus_id;
};

struct Memory {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

struct ProcessV1 {
  unsigned pid;
  unsigned long long memory;
};

struct ProcessV2 {
  unsigned pid;
  unsigned long long memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

// A function by its exact symbol. The plain names in nvml.h are macros, and plain symbols have older layouts.
template <typename... Parameters>
struct Function {
  const char* symbol;
};

inline constexpr Function<> init{"nvmlInit_v2"};
inline constexpr Function<> shutdown{"nvmlShutdown"};
inline constexpr Function<char*, unsigned> get_driver_version{"nvmlSystemGetDriverVersion"};
inline constexpr Function<int*> get_cuda_version{"nvmlSystemGetCudaDriverVersion"};
inline constexpr Function<unsigned*> get_count{"nvmlDeviceGetCount_v2"};
inline constexpr Function<unsigned, Device*> get_handle{"nvmlDeviceGetHandleByIndex_v2"};

inline constexpr Function<Device, char*, unsigned> get_uuid{"nvmlDeviceGetUUID"};
inline constexpr Function<Device, char*, unsigned> get_name{"nvmlDeviceGetName"};
inline constexpr Function<Device, unsigned*> get_minor{"nvmlDeviceGetMinorNumber"};
inline constexpr Function<Device, PciInfo*> get_pci_info{"nvmlDeviceGetPciInfo_v3"};
inline constexpr Function<Device, int*, int*> get_capability{"nvmlDeviceGetCudaComputeCapability"};

inline constexpr Function<Device, Memory*> get_memory{"nvmlDeviceGetMemoryInfo"};
inline constexpr Function<Device, Utilization*> get_utilization{"nvmlDeviceGetUtilizationRates"};
inline constexpr Function<Device, int, unsigned*> get_temperature{"nvmlDeviceGetTemperature"};
inline constexpr Function<Device, unsigned*> get_milliwatts{"nvmlDeviceGetPowerUsage"};
inline constexpr Function<Device, unsigned long long*> get_millijoules{"nvmlDeviceGetTotalEnergyConsumption"};
inline constexpr Function<Device, int*> get_persistence_mode{"nvmlDeviceGetPersistenceMode"};
inline constexpr Function<Device, int*> get_compute_mode{"nvmlDeviceGetComputeMode"};
inline constexpr Function<Device, unsigned*, unsigned*> get_mig_mode{"nvmlDeviceGetMigMode"};

struct ProcessList {
  Function<Device, unsigned*, ProcessV2*> v2;
  Function<Device, unsigned*, ProcessV1*> v1;
};
inline constexpr ProcessList compute_processes{{"nvmlDeviceGetComputeRunningProcesses_v2"},
                                               {"nvmlDeviceGetComputeRunningProcesses"}};
inline constexpr ProcessList mps_processes{{"nvmlDeviceGetMPSComputeRunningProcesses_v2"},
                                           {"nvmlDeviceGetMPSComputeRunningProcesses"}};
inline constexpr ProcessList graphics_processes{{"nvmlDeviceGetGraphicsRunningProcesses_v2"},
                                                {"nvmlDeviceGetGraphicsRunningProcesses"}};

inline constexpr Function<Device, Device, int*> get_ancestor{"nvmlDeviceGetTopologyCommonAncestor"};
inline constexpr Function<Device, Device, int, int*> get_p2p_status{"nvmlDeviceGetP2PStatus"};
inline constexpr Function<Device, unsigned, int*> get_nvlink_state{"nvmlDeviceGetNvLinkState"};
inline constexpr Function<Device, unsigned, PciInfo*> get_nvlink_remote{
    "nvmlDeviceGetNvLinkRemotePciInfo_v2"};
inline constexpr Function<Device, unsigned, int*> get_nvlink_remote_type{
    "nvmlDeviceGetNvLinkRemoteDeviceType"};

}  // namespace gpuq::nvml
