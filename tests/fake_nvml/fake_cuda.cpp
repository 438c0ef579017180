// A stand-in for libcuda.so.1, on the cards of fake_nvml.cpp. Its one kernel squares numbers on the CPU.
// It joins the stand-in for MPS in tests/mps, if CUDA_MPS_PIPE_DIRECTORY leads to one.
// These facts make it misbehave, to show that gpu-check notices.

/*
  cuda unordered  CUDA_DEVICE_ORDER has no effect.
  cuda unmasked   An empty CUDA_VISIBLE_DEVICES shows every card.
  cuda unfenced   Cards whose device files are denied are there all the same.
  cuda unlisted   Contexts do not show in NVML.
*/

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "facts.h"

namespace {

using namespace gpuq::fake;

constexpr int no_device = 100;
std::array<unsigned, 1024> card_memory;
std::string current_card;
std::string daemons_mask;  // Empty without MPS.

bool misbehaves(const char* how) {
  return !facts({"cuda", how}).empty();
}

void add_fact(const std::string& fact) {
  std::ofstream(variable("FAKE_NVML", ""), std::ios::app) << fact + '\n';
}

std::vector<Fact> masked(const std::vector<Fact>& cards, const std::string& mask) {
  if (mask == "all" || (mask.empty() && misbehaves("unmasked"))) return cards;
  std::vector<Fact> visible;
  std::istringstream entries(mask);
  for (std::string entry; std::getline(entries, entry, ',');) {
    for (std::size_t at = 0; at < cards.size(); ++at) {
      if (entry == std::to_string(at) || entry == cards[at].at(1)) visible.push_back(cards[at]);
    }
  }
  return visible;
}

// Each is INDEX UUID MINOR BUS.
std::vector<Fact> visible_cards() {
  auto cards = misbehaves("unfenced") ? facts({"card"}) : open_cards();
  std::ranges::reverse(cards);
  if (variable("CUDA_DEVICE_ORDER", "") == "PCI_BUS_ID" && !misbehaves("unordered")) {
    std::ranges::sort(cards, {}, [](const Fact& card) { return std::stoi(card.at(3)); });
  }
  if (!daemons_mask.empty()) cards = masked(cards, daemons_mask);
  return masked(cards, variable("CUDA_VISIBLE_DEVICES", "all"));
}

// The connection lasts as long as the process. One that fails leaves it without MPS.
void join_mps() {
  const auto folder = variable("CUDA_MPS_PIPE_DIRECTORY", "");
  if (folder.empty() || !daemons_mask.empty()) return;
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  (folder + "/control").copy(address.sun_path, sizeof address.sun_path - 1);
  const int line = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (connect(line, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) return;
  const auto hello = "client " + std::to_string(getpid());
  send(line, hello.data(), hello.size(), MSG_NOSIGNAL);
  std::array<char, 4096> answer{};
  if (recv(line, answer.data(), answer.size() - 1, 0) > 0) daemons_mask = answer.data();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned /*flags*/) {
  join_mps();
  return visible_cards().empty() ? no_device : 0;
}

int cuDeviceGetCount(int* count) {
  *count = static_cast<int>(visible_cards().size());
  return 0;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return 0;
}

int cuDeviceGetUuid(unsigned char* uuid, int device) {
  auto digits = visible_cards().at(device).at(1).substr(std::strlen("GPU"));
  std::erase(digits, '-');
  for (std::size_t at = 0; at < digits.size(); at += 2)
    *uuid++ = std::stoi(digits.substr(at, 2), nullptr, 16);
  return 0;
}

int cuDevicePrimaryCtxRetain(void** /*context*/, int device) {
  current_card = visible_cards().at(device).at(0);
  if (!misbehaves("unlisted"))
    add_fact("context " + current_card + " " + std::to_string(getpid()) + " 1000000000");
  return 0;
}

int cuCtxSetCurrent(void* /*context*/) {
  return 0;
}

int cuModuleLoadData(void** /*module*/, const void* /*image*/) {
  return 0;
}

int cuModuleGetFunction(void** /*function*/, void* /*module*/, const char* /*name*/) {
  return 0;
}

int cuMemAlloc_v2(unsigned long long* /*address*/, std::size_t /*size*/) {
  return 0;
}

int cuLaunchKernel(void* /*function*/, unsigned grid_x, unsigned /*grid_y*/, unsigned /*grid_z*/,
                   unsigned block_x, unsigned /*block_y*/, unsigned /*block_z*/, unsigned /*shared*/,
                   void* /*stream*/, void** /*parameters*/, void** /*extra*/) {
  for (unsigned number = 0; number < block_x; ++number) card_memory.at(number) = number * number;
  if (grid_x == 1) return 0;
  const auto pid = std::to_string(getpid());
  if (facts({"working", current_card, pid}).empty()) add_fact("working " + current_card + " " + pid);
  usleep(50'000);
  return 0;
}

int cuMemcpyDtoH_v2(void* host, unsigned long long /*address*/, std::size_t size) {
  std::memcpy(host, card_memory.data(), size);
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
