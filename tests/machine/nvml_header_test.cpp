// Compares gpuq's declarations with NVIDIA's header, where CMake found one (NVML_INCLUDE_DIR).

#include <gtest/gtest.h>

#if __has_include(<nvml.h>)
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

#include <cstddef>
#include <type_traits>

#include "machine/nvml_api.h"

namespace gpuq::nvml {
namespace {

template <typename Ours, typename Theirs>
constexpr bool same_shape() {
  if constexpr (std::is_same_v<Ours, Device> || std::is_same_v<Theirs, nvmlDevice_t>) {
    return std::is_same_v<Ours, Device> && std::is_same_v<Theirs, nvmlDevice_t>;
  } else {
    return std::is_pointer_v<Ours> == std::is_pointer_v<Theirs> &&
           sizeof(std::remove_pointer_t<Ours>) == sizeof(std::remove_pointer_t<Theirs>);
  }
}

template <typename... Ours, typename... Theirs>
constexpr bool same_parameters(Function<Ours...> /*ours*/, nvmlReturn_t (* /*theirs*/)(Theirs...)) {
  return (same_shape<Ours, Theirs>() && ...);
}

#define EXPECT_DECLARES(ours, theirs)   \
  EXPECT_STREQ((ours).symbol, #theirs); \
  EXPECT_TRUE(same_parameters(ours, static_cast<decltype(&(theirs))>(nullptr))) << #theirs

TEST(NvmlHeader, FunctionsAgree) {
  EXPECT_DECLARES(init, nvmlInit_v2);
  EXPECT_DECLARES(shutdown, nvmlShutdown);
  EXPECT_DECLARES(get_count, nvmlDeviceGetCount_v2);
  EXPECT_DECLARES(get_handle, nvmlDeviceGetHandleByIndex_v2);
  EXPECT_DECLARES(get_uuid, nvmlDeviceGetUUID);
  EXPECT_DECLARES(get_name, nvmlDeviceGetName);
  EXPECT_DECLARES(get_minor, nvmlDeviceGetMinorNumber);
  EXPECT_DECLARES(get_pci_info, nvmlDeviceGetPciInfo_v3);
  EXPECT_DECLARES(get_capability, nvmlDeviceGetCudaComputeCapability);
  EXPECT_DECLARES(get_memory, nvmlDeviceGetMemoryInfo);
  EXPECT_DECLARES(get_utilization, nvmlDeviceGetUtilizationRates);
  EXPECT_DECLARES(get_driver_version, nvmlSystemGetDriverVersion);
  EXPECT_DECLARES(get_cuda_version, nvmlSystemGetCudaDriverVersion);
  EXPECT_DECLARES(get_temperature, nvmlDeviceGetTemperature);
  EXPECT_DECLARES(get_milliwatts, nvmlDeviceGetPowerUsage);
  EXPECT_DECLARES(get_millijoules, nvmlDeviceGetTotalEnergyConsumption);
  EXPECT_DECLARES(get_persistence_mode, nvmlDeviceGetPersistenceMode);
  EXPECT_DECLARES(get_compute_mode, nvmlDeviceGetComputeMode);
  EXPECT_DECLARES(get_mig_mode, nvmlDeviceGetMigMode);
  EXPECT_DECLARES(compute_processes.v2, nvmlDeviceGetComputeRunningProcesses_v2);
  EXPECT_DECLARES(compute_processes.v1, nvmlDeviceGetComputeRunningProcesses);
  EXPECT_DECLARES(mps_processes.v2, nvmlDeviceGetMPSComputeRunningProcesses_v2);
  EXPECT_DECLARES(mps_processes.v1, nvmlDeviceGetMPSComputeRunningProcesses);
  EXPECT_DECLARES(graphics_processes.v2, nvmlDeviceGetGraphicsRunningProcesses_v2);
  EXPECT_DECLARES(graphics_processes.v1, nvmlDeviceGetGraphicsRunningProcesses);
  EXPECT_DECLARES(get_ancestor, nvmlDeviceGetTopologyCommonAncestor);
  EXPECT_DECLARES(get_p2p_status, nvmlDeviceGetP2PStatus);
  EXPECT_DECLARES(get_nvlink_state, nvmlDeviceGetNvLinkState);
  EXPECT_DECLARES(get_nvlink_remote, nvmlDeviceGetNvLinkRemotePciInfo_v2);
  EXPECT_DECLARES(get_nvlink_remote_type, nvmlDeviceGetNvLinkRemoteDeviceType);
}

TEST(NvmlHeader, LayoutsAgree) {
  EXPECT_EQ(offsetof(PciInfo, domain), offsetof(nvmlPciInfo_t, domain));
  EXPECT_EQ(offsetof(PciInfo, bus), offsetof(nvmlPciInfo_t, bus));
  EXPECT_EQ(offsetof(PciInfo, device), offsetof(nvmlPciInfo_t, device));
  EXPECT_EQ(offsetof(Memory, total), offsetof(nvmlMemory_t, total));
  EXPECT_EQ(offsetof(Memory, used), offsetof(nvmlMemory_t, used));
  EXPECT_EQ(offsetof(Utilization, gpu), offsetof(nvmlUtilization_t, gpu));
  EXPECT_EQ(offsetof(ProcessV1, memory), offsetof(nvmlProcessInfo_v1_t, usedGpuMemory));
  EXPECT_EQ(offsetof(ProcessV2, memory), offsetof(nvmlProcessInfo_v2_t, usedGpuMemory));
}

TEST(NvmlHeader, ConstantsAgree) {
  EXPECT_EQ(success, NVML_SUCCESS);
  EXPECT_EQ(not_supported, NVML_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(no_permission, NVML_ERROR_NO_PERMISSION);
  EXPECT_EQ(insufficient_size, NVML_ERROR_INSUFFICIENT_SIZE);
  EXPECT_EQ(driver_not_loaded, NVML_ERROR_DRIVER_NOT_LOADED);
  EXPECT_EQ(function_not_found, NVML_ERROR_FUNCTION_NOT_FOUND);
  EXPECT_EQ(gpu_is_lost, NVML_ERROR_GPU_IS_LOST);
  EXPECT_EQ(reset_required, NVML_ERROR_RESET_REQUIRED);
  EXPECT_EQ(version_mismatch, NVML_ERROR_LIB_RM_VERSION_MISMATCH);
  EXPECT_EQ(mode_default, NVML_COMPUTEMODE_DEFAULT);
  EXPECT_EQ(mode_prohibited, NVML_COMPUTEMODE_PROHIBITED);
  EXPECT_EQ(mode_exclusive_process, NVML_COMPUTEMODE_EXCLUSIVE_PROCESS);
  EXPECT_EQ(ancestor_switch, NVML_TOPOLOGY_SINGLE);
  EXPECT_EQ(ancestor_switches, NVML_TOPOLOGY_MULTIPLE);
  EXPECT_EQ(ancestor_host_bridge, NVML_TOPOLOGY_HOSTBRIDGE);
  EXPECT_EQ(ancestor_node, NVML_TOPOLOGY_NODE);
  EXPECT_EQ(die_sensor, NVML_TEMPERATURE_GPU);
  EXPECT_EQ(p2p_read, NVML_P2P_CAPS_INDEX_READ);
  EXPECT_EQ(p2p_write, NVML_P2P_CAPS_INDEX_WRITE);
  EXPECT_EQ(p2p_ok, NVML_P2P_STATUS_OK);
  EXPECT_EQ(remote_is_switch, NVML_NVLINK_DEVICE_TYPE_SWITCH);
  EXPECT_GE(max_nvlinks, NVML_NVLINK_MAX_LINKS);
  EXPECT_GE(text_size, NVML_DEVICE_UUID_V2_BUFFER_SIZE);
  EXPECT_GE(text_size, NVML_DEVICE_NAME_V2_BUFFER_SIZE);
}

}  // namespace
}  // namespace gpuq::nvml
#else
TEST(NvmlHeader, Agrees) {
  GTEST_SKIP() << "nvml.h was not found; configure with -DNVML_INCLUDE_DIR=FOLDER";
}
#endif
