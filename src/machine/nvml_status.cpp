#include <fmt/core.h>

#include <algorithm>

#include "machine/compute_mode.h"
#include "machine/nvml_card.h"
#include "os/process.h"
#include "syntax/text.h"

namespace gpuq::nvml {
namespace {

using Processes = std::vector<GpuStatus::Process>;

// Browsers and desktops hold a compute context beside their graphics one. A simulation that also draws
// is told from them by its size.
constexpr Bytes display_client_limit = 512 * mebibyte;

template <typename Record>
Result list_into(Processes& processes, const Library& library, Function<Device, unsigned*, Record*> list,
                 Device device) {
  unsigned count = 32;
  Result result = insufficient_size;
  for (int attempt = 0; attempt < 4 && result == insufficient_size; ++attempt) {
    // The list can grow between calls, and some drivers write longer records than they declare.
    count *= 2;
    std::vector<Record> records(std::size_t{count} * 2);
    result = library.call(list, device, &count, records.data());
    records.resize(result == success ? count : 0);
    for (const auto& record : records) {
      auto& process = processes.emplace_back(GpuStatus::Process{.pid = static_cast<int>(record.pid)});
      if (record.memory != unknown_amount) process.memory = record.memory;
    }
  }
  return result;
}

Processes listed(const Library& library, const ProcessList& list, Device device) {
  Processes processes;
  if (list_into(processes, library, list.v2, device) == function_not_found) {
    list_into(processes, library, list.v1, device);
  }
  return processes;
}

bool has_pid(const Processes& processes, int pid) {
  return std::ranges::find(processes, pid, &GpuStatus::Process::pid) != processes.end();
}

Processes computing_on(const Library& library, Device device) {
  auto processes = listed(library, compute_processes, device);
  for (const auto& client : listed(library, mps_processes, device)) {
    if (!has_pid(processes, client.pid)) processes.push_back(client);
  }
  if (processes.empty()) return processes;

  const auto drawing = listed(library, graphics_processes, device);
  std::erase_if(processes, [&](const auto& process) {
    return has_pid(drawing, process.pid) && process.memory && *process.memory < display_client_limit;
  });
  for (auto& process : processes) {
    process.name = trim(os::read_process_file(process.pid, "comm"));
  }
  return processes;
}

std::string_view name_of_mode(int mode) {
  if (mode == mode_default) return "default";
  if (mode == mode_exclusive_process) return exclusive_process_mode;
  return mode == mode_prohibited ? "prohibited" : "";
}

void read_sensors(const Library& library, Device device, GpuStatus& status) {
  if (unsigned degrees = 0; library.call(get_temperature, device, die_sensor, &degrees) == success)
    status.temperature = degrees;
  if (unsigned milliwatts = 0; library.call(get_milliwatts, device, &milliwatts) == success)
    status.power = milliwatts / 1000.0;
  if (unsigned long long millijoules = 0; library.call(get_millijoules, device, &millijoules) == success)
    status.energy = static_cast<double>(millijoules) / 1000;
}

}  // namespace

Result read_status(const Library& library, Device device, GpuStatus& status) {
  Memory memory{};
  const Result result = library.call(get_memory, device, &memory);
  if (result == success) status.memory_used = memory.used;
  Utilization rates{};
  const Result rates_result = library.call(get_utilization, device, &rates);
  if (rates_result == success) status.utilisation = rates.gpu;
  for (const Result fault : {gpu_is_lost, reset_required}) {
    if (result == fault || rates_result == fault) return fault;
  }

  read_sensors(library, device, status);
  if (int mode = 0; library.call(get_persistence_mode, device, &mode) == success)
    status.persistence = mode != 0;
  if (int mode = 0; library.call(get_compute_mode, device, &mode) == success) {
    status.compute_mode = name_of_mode(mode);
    if (mode == mode_prohibited)
      status.problem = "is set to prohibit computing (`nvidia-smi -c DEFAULT` allows it)";
  }
  unsigned pending = 0;
  if (unsigned mig = 0; library.call(get_mig_mode, device, &mig, &pending) == success && mig != 0) {
    status.problem = "is in MIG mode, which gpuq cannot use (`nvidia-smi -mig 0` turns it off)";
  }
  status.processes = computing_on(library, device);
  return success;
}

}  // namespace gpuq::nvml
