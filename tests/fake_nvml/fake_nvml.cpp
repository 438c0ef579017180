// A stand-in for libnvidia-ml.so.1, which answers from these facts.

/*
  card INDEX UUID MINOR BUS             A GeForce RTX 3090 in PCI domain fa4e. 2n and 2n+1 share a switch.
  p2p FROM TO                           In one direction.
  nvlink FROM TO                        One link, in one direction. TO may be "switch".
  compute|graphics|mps INDEX PID BYTES  A process in one of the driver's lists.
  context INDEX PID BYTES               A compute process, for as long as it lives.
  working INDEX PID                     The utilisation is 97, for as long as the process lives.
  load INDEX PERCENT                    Its utilisation. Otherwise 97 with a compute process, and 0 without.
  sensors INDEX DEGREES WATTS           Otherwise it has none.
  energy INDEX JOULES                   Its energy counter. Otherwise it has none.
  persistent INDEX                      Persistence mode is on.
  mode INDEX NUMBER                     The compute mode.
  mig INDEX                             MIG mode is on.
  error INDEX CODE                      Every call on that card fails.
  init CODE                             Starting fails.
  driver CODE                           Starting and counting fail.
  hang                                  Starting and counting do not return.
  crash                                 Starting and counting kill the process.
*/

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>
#include <vector>

#include "facts.h"
#include "machine/nvml_api.h"

namespace {

using namespace gpuq::nvml;
using namespace gpuq::fake;

constexpr Result uninitialised = 1;
constexpr Result invalid_argument = 2;
bool started = false;

int number_or_zero(const Fact& start) {
  const auto found = facts(start);
  return found.empty() ? 0 : std::stoi(found.back().at(0));
}

std::string index_of(Device device) {
  return std::to_string(reinterpret_cast<std::uintptr_t>(device) - 1);
}

Fact card_of(Device device) {
  return facts({"card", index_of(device)}).at(0);
}

PciInfo pci_of(const Fact& card) {
  PciInfo pci{};
  pci.domain = 0xfa4e;
  pci.bus = std::stoi(card.at(2));
  return pci;
}

Result driver_result() {
  while (!facts({"hang"}).empty()) usleep(10'000);
  if (!facts({"crash"}).empty()) raise(SIGKILL);
  return number_or_zero({"driver"});
}

// Carries out a call on a card that is in working order.
template <typename Action>
Result on_card(Device device, Action action) {
  const Result result = started ? number_or_zero({"error", index_of(device)}) : uninitialised;
  if (result == success) action();
  return result;
}

Result list_processes(const std::string& kind, Device device, unsigned* count, ProcessV2* records) {
  auto found = facts({kind, index_of(device)});
  for (const auto& context : facts({"context", index_of(device)})) {
    if (kind == "compute" && kill(std::stoi(context.at(0)), 0) == 0) found.push_back(context);
  }
  if (std::exchange(*count, found.size()) < found.size()) return insufficient_size;
  return on_card(device, [&] {
    for (const auto& fact : found)
      *records++ = {static_cast<unsigned>(std::stoi(fact.at(0))), std::stoull(fact.at(1)), 0, 0};
  });
}

// The far end of a link; empty past the last.
std::string remote_of(Device device, unsigned link) {
  const auto links = facts({"nvlink", index_of(device)});
  return link < links.size() ? links[link].at(0) : "";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

Result nvmlInit_v2() {
  // The CUDA toolkit's stub does this too.
  std::puts("This is a fake NVML.");
  std::fflush(stdout);
  const Result result = std::max(driver_result(), number_or_zero({"init"}));
  started = result == success;
  return result;
}

Result nvmlShutdown() {
  started = false;
  return success;
}

const char* nvmlErrorString(Result /*result*/) {
  return "Fake Error";
}

Result nvmlSystemGetDriverVersion(char* text, unsigned size) {
  std::snprintf(text, size, "550.54.14");
  return success;
}

Result nvmlSystemGetCudaDriverVersion(int* version) {
  *version = 12040;
  return success;
}

Result nvmlDeviceGetCount_v2(unsigned* count) {
  const Result result = started ? driver_result() : uninitialised;
  *count = open_cards().size();
  return result;
}

Result nvmlDeviceGetHandleByIndex_v2(unsigned index, Device* device) {
  const auto cards = open_cards();
  if (index >= cards.size()) return invalid_argument;
  auto* handle =
      reinterpret_cast<Device>(std::stoul(cards[index].at(0)) + 1);  // NOLINT(performance-no-int-to-ptr)
  return on_card(handle, [&] { *device = handle; });
}

Result nvmlDeviceGetUUID(Device device, char* text, unsigned size) {
  return on_card(device, [&] { std::snprintf(text, size, "%s", card_of(device).at(0).c_str()); });
}

Result nvmlDeviceGetName(Device device, char* text, unsigned size) {
  return on_card(device, [&] { std::snprintf(text, size, "NVIDIA GeForce RTX 3090"); });
}

Result nvmlDeviceGetMinorNumber(Device device, unsigned* minor) {
  return on_card(device, [&] { *minor = std::stoi(card_of(device).at(1)); });
}

Result nvmlDeviceGetPciInfo_v3(Device device, PciInfo* pci) {
  return on_card(device, [&] { *pci = pci_of(card_of(device)); });
}

Result nvmlDeviceGetCudaComputeCapability(Device device, int* major, int* minor) {
  return on_card(device, [&] {
    *major = 8;
    *minor = 6;
  });
}

Result nvmlDeviceGetMemoryInfo(Device device, Memory* memory) {
  return on_card(device, [&] {
    *memory = {.total = 24ULL << 30, .free = 0, .used = 0};
    for (const auto& fact : facts({"compute", index_of(device)})) {
      if (const auto size = std::stoull(fact.at(1)); size != unknown_amount) memory->used += size;
    }
    memory->free = memory->total - memory->used;
  });
}

Result nvmlDeviceGetUtilizationRates(Device device, Utilization* rates) {
  if (!facts({"mig", index_of(device)}).empty()) return not_supported;
  return on_card(device, [&] {
    *rates = {facts({"compute", index_of(device)}).empty() ? 0U : 97U, 0};
    for (const auto& fact : facts({"working", index_of(device)})) {
      if (kill(std::stoi(fact.at(0)), 0) == 0) rates->gpu = 97;
    }
    for (const auto& fact : facts({"load", index_of(device)})) rates->gpu = std::stoi(fact.at(0));
  });
}

Result nvmlDeviceGetTemperature(Device device, int /*sensor*/, unsigned* degrees) {
  const auto sensors = facts({"sensors", index_of(device)});
  return sensors.empty() ? not_supported
                         : on_card(device, [&] { *degrees = std::stoi(sensors.back().at(0)); });
}

Result nvmlDeviceGetPowerUsage(Device device, unsigned* milliwatts) {
  const auto sensors = facts({"sensors", index_of(device)});
  if (sensors.empty()) return not_supported;
  return on_card(device, [&] { *milliwatts = 1000 * std::stoi(sensors.back().at(1)); });
}

Result nvmlDeviceGetTotalEnergyConsumption(Device device, unsigned long long* millijoules) {
  const auto counter = facts({"energy", index_of(device)});
  if (counter.empty()) return not_supported;
  return on_card(device, [&] { *millijoules = 1000 * std::stoull(counter.back().at(0)); });
}

Result nvmlDeviceGetPersistenceMode(Device device, int* mode) {
  return on_card(device, [&] { *mode = facts({"persistent", index_of(device)}).empty() ? 0 : 1; });
}

Result nvmlDeviceGetComputeMode(Device device, int* mode) {
  return on_card(device, [&] { *mode = number_or_zero({"mode", index_of(device)}); });
}

Result nvmlDeviceGetMigMode(Device device, unsigned* current, unsigned* pending) {
  if (facts({"mig", index_of(device)}).empty()) return not_supported;
  return on_card(device, [&] { *current = *pending = 1; });
}

Result nvmlDeviceGetComputeRunningProcesses_v2(Device device, unsigned* count, ProcessV2* records) {
  return list_processes("compute", device, count, records);
}

Result nvmlDeviceGetGraphicsRunningProcesses_v2(Device device, unsigned* count, ProcessV2* records) {
  return list_processes("graphics", device, count, records);
}

// Only in its first version, as in an old driver.
Result nvmlDeviceGetMPSComputeRunningProcesses(Device device, unsigned* count, ProcessV1* records) {
  std::vector<ProcessV2> full(*count);
  const Result result = list_processes("mps", device, count, full.data());
  for (unsigned at = 0; result == success && at < *count; ++at) records[at] = {full[at].pid, full[at].memory};
  return result;
}

Result nvmlDeviceGetTopologyCommonAncestor(Device first, Device second, int* level) {
  return on_card(
      first, [&] { *level = std::stoi(index_of(first)) / 2 == std::stoi(index_of(second)) / 2 ? 10 : 50; });
}

Result nvmlDeviceGetP2PStatus(Device from, Device to, int /*access*/, int* status) {
  return on_card(from, [&] { *status = facts({"p2p", index_of(from), index_of(to)}).empty() ? 3 : 0; });
}

Result nvmlDeviceGetNvLinkState(Device device, unsigned link, int* active) {
  if (remote_of(device, link).empty()) return invalid_argument;
  return on_card(device, [&] { *active = 1; });
}

Result nvmlDeviceGetNvLinkRemoteDeviceType(Device device, unsigned link, int* type) {
  return on_card(device, [&] { *type = remote_of(device, link) == "switch" ? 2 : 0; });
}

Result nvmlDeviceGetNvLinkRemotePciInfo_v2(Device device, unsigned link, PciInfo* pci) {
  const auto remote = facts({"card", remote_of(device, link)});
  return remote.empty() ? not_supported : on_card(device, [&] { *pci = pci_of(remote[0]); });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
