#include "machine/description.h"

#include <fmt/core.h>

#include "machine/architecture.h"
#include "machine/formats.h"
#include "os/file.h"
#include "syntax/pasted.h"

namespace gpuq {
namespace {

constexpr std::size_t max_description_size = 4 * mebibyte;

constexpr std::string_view demo_description = R"(
sockets = 2
cores_per_socket = 8
threads_per_core = 2
memory = "128G"
p2p = [[0, 1], [2, 3]]
gpus = [
  { count = 2, model = "Tesla K20m", memory = "5G", socket = 0 },
  { count = 2, model = "Tesla K20m", memory = "5G", socket = 1 },
]
)";

Machine completed(Machine machine, const std::string& source) {
  machine.source = source;
  for (int index = 0; auto& gpu : machine.gpus) {
    gpu.index = gpu.cuda_index = index++;
    if (gpu.uuid.empty()) gpu.uuid = fmt::format("SIM-{}", gpu.index);
    if (gpu.architecture.empty()) gpu.architecture = architecture_of_model(gpu.model);
  }
  return machine;
}

}  // namespace

Machine read_description(const std::string& source) {
  if (source == "demo") return completed(read_machine_toml(demo_description, source), source);
  const auto text = unix_text(os::read_file(source, max_description_size), source);
  return completed(read_machine_toml(text, source), std::filesystem::absolute(source).lexically_normal());
}

}  // namespace gpuq
