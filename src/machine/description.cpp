#include "machine/description.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "machine/architecture.h"
#include "machine/assemble.h"
#include "machine/formats.h"
#include "os/error.h"
#include "os/file.h"
#include "syntax/amounts.h"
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

// Enough that the cards, not a guess, decide how many jobs run.
constexpr int assumed_cores_per_gpu = 8;
constexpr Bytes assumed_memory_per_gpu = 64 * gibibyte;

bool is_toml_assignment(std::string_view line) {
  const auto key = trim(line.substr(0, line.find('=')));
  return key.size() < line.size() && !key.empty() && std::isalpha(static_cast<unsigned char>(key[0])) != 0;
}

Machine read_any_format(const std::string& text, const std::string& source) {
  if (const auto xml = text.find("<topology"); xml != std::string::npos) {
    return read_hwloc_xml(text.substr(xml), source);
  }
  const Listing listing(text, source);
  if (has_smi_matrix(listing)) return read_smi_matrix(listing);
  if (has_lspci_tree(listing)) return read_lspci_tree(listing);
  if (source.ends_with(".toml") || std::ranges::any_of(listing.lines, is_toml_assignment)) {
    return read_machine_toml(text, source);
  }
  fail(
      "{} does not describe a machine. It should be gpuq's TOML, "
      "or the whole output of `lstopo --of xml`, `nvidia-smi topo -m` or `lspci -tv`.",
      source);
}

void assume_missing_host(Machine& machine) {
  const int cards = std::max(1, static_cast<int>(machine.gpus.size()));
  if (machine.cores.empty()) {
    add_cores(machine, 1, cards * assumed_cores_per_gpu, 1);
    machine.notes.push_back(
        fmt::format("The file shows no CPUs, so {} cores are assumed.", machine.cores.size()));
  }
  if (machine.memory <= 0) {
    machine.memory = cards * assumed_memory_per_gpu;
    machine.notes.push_back(
        fmt::format("The file shows no main memory, so {} is assumed.", format_size(machine.memory)));
  }
}

Machine completed(Machine machine, const std::string& source) {
  machine.source = source;
  assume_missing_host(machine);
  std::set<std::string> uuids;
  for (int index = 0; auto& gpu : machine.gpus) {
    gpu.index = gpu.cuda_index = index++;
    // People blank out UUIDs before they post a description.
    if (gpu.uuid.empty() || !uuids.insert(gpu.uuid).second) gpu.uuid = fmt::format("SIM-{}", gpu.index);
    if (gpu.architecture.empty()) gpu.architecture = architecture_of_model(gpu.model);
  }
  return machine;
}

}  // namespace

Machine read_description(const std::string& source) {
  if (source == "demo") return completed(read_machine_toml(demo_description, source), source);
  const auto text = unix_text(os::read_file(source, max_description_size), source);
  return completed(read_any_format(text, source), std::filesystem::absolute(source).lexically_normal());
}

}  // namespace gpuq
