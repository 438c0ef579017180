#include "machine/survey.h"

#include <algorithm>

#include "machine/assemble.h"
#include "machine/unreadable.h"
#include "os/error.h"

namespace gpuq {
namespace {

std::string driver_problem_of(nvml::Result result, const nvml::Library& library) {
  switch (result) {
    case nvml::driver_not_loaded:
      return "NVIDIA's driver is not loaded; load it with `sudo modprobe nvidia`, or reboot";
    case nvml::version_mismatch:
      return "NVIDIA's library does not match the loaded driver, as happens after an upgrade; reboot";
    case nvml::no_permission:
      return "this user may not talk to NVIDIA's driver; check the permissions of /dev/nvidiactl";
    default:
      return fmt::format("NVIDIA's driver fails ({}); see what `nvidia-smi` says",
                         library.meaning_of(result));
  }
}

std::string card_problem_of(nvml::Result result, const nvml::Library& library) {
  switch (result) {
    case nvml::gpu_is_lost: return "is lost (it fell off the bus)";
    case nvml::reset_required: return "needs a reset (`nvidia-smi --gpu-reset`)";
    case nvml::no_permission: return "is closed to this user (by its device file or a cgroup)";
    default: return fmt::format("cannot be read ({})", library.meaning_of(result));
  }
}

// CUDA counts in PCI order, passing over the cards that it cannot open. Those get the last numbers.
void number_for_cuda(std::vector<Gpu>& gpus, const std::vector<bool>& reachable) {
  auto order = gpus;
  std::ranges::sort(order, [&](const Gpu& first, const Gpu& second) {
    if (reachable[first.index] != reachable[second.index]) return reachable[first.index];
    return bus_id_less(first.bus_id, second.bus_id);
  });
  for (int number = 0; const auto& gpu : order) gpus[gpu.index].cuda_index = number++;
}

void read_versions(const nvml::Library& library, Snapshot& snapshot) {
  std::array<char, nvml::text_size> text{};
  if (library.call(nvml::get_driver_version, text.data(), nvml::text_size - 1) == nvml::success)
    snapshot.driver_version = text.data();
  if (int version = 0; library.call(nvml::get_cuda_version, &version) == nvml::success)
    snapshot.cuda_version = fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace

Survey::Survey() : host_(Topology(Topology::Devices::Skip).without_gpus()) {}

Snapshot Survey::snapshot() {
  try {
    return look_at_cards();
  } catch (const Error& error) {
    if (std::exchange(started_, false)) library_->call(nvml::shutdown);
    cards_.clear();
    Snapshot snapshot{.machine = host_};
    snapshot.machine.driver_problem = error.what();
    return snapshot;
  }
}

int Survey::count_cards() {
  if (!library_) library_.emplace();
  nvml::Result result = started_ ? nvml::success : library_->call(nvml::init);
  started_ = result == nvml::success;
  unsigned count = 0;
  if (started_) result = library_->call(nvml::get_count, &count);
  if (result != nvml::success) throw Error(driver_problem_of(result, *library_));
  if (count == 0) fail("NVIDIA's driver finds no card; see what `nvidia-smi` says");
  if (count > max_machine_gpus)
    fail("there are {} GPUs, and gpuq can use at most {}", count, max_machine_gpus);
  return static_cast<int>(count);
}

Snapshot Survey::look_at_cards() {
  const int count = count_cards();
  if (std::ssize(cards_) != count) {
    cards_.assign(count, {});
    links_.clear();
  }

  Snapshot snapshot{.machine = host_, .status = std::vector<GpuStatus>(count)};
  read_versions(*library_, snapshot);
  auto& machine = snapshot.machine;
  std::vector<bool> reachable;
  for (int index = 0; index < count; ++index) {
    auto result = meet_card(index);
    if (result == nvml::success)
      result = read_status(*library_, cards_[index].device, snapshot.status[index]);
    if (result != nvml::success) snapshot.status[index] = {.problem = card_problem_of(result, *library_)};
    reachable.push_back(result == nvml::success);

    auto& gpu = machine.gpus.emplace_back(cards_[index].gpu);
    gpu.index = index;
    if (gpu.uuid.empty()) gpu.uuid = fmt::format("{}{}", unreadable_uuid, index);
  }
  number_for_cuda(machine.gpus, reachable);

  if (links_.empty()) {
    link_gpus(machine,
              [&](int first, int second) { return read_link(*library_, cards_[first], cards_[second]); });
    links_ = machine.links;
  }
  machine.links = links_;
  return snapshot;
}

nvml::Result Survey::meet_card(int index) {
  auto& card = cards_[index];
  if (card.device != nullptr) return nvml::success;
  const auto result = identify(*library_, index, card);
  if (result != nvml::success) return result;
  if (!pci_) pci_.emplace(Topology::Devices::Read);
  pci_->locate(card.gpu);
  links_.clear();
  return result;
}

}  // namespace gpuq
