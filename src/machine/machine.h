#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/units.h"

namespace gpuq {

inline constexpr int max_machine_gpus = 64;
inline constexpr int max_machine_cpus = 8192;

struct Core {
  std::vector<int> cpus{};  // Its hardware threads, by the operating system's numbers, ascending.
  int socket = 0;
  int numa_node = 0;

  bool operator==(const Core&) const = default;
};

struct Gpu {
  int index = 0;               // Its place in Machine::gpus, which is also the number that nvidia-smi shows.
  int cuda_index = 0;          // Its number under CUDA_DEVICE_ORDER=PCI_BUS_ID.
  std::optional<int> minor{};  // The N of /dev/nvidiaN.
  std::string uuid{};          // Unique and never empty: a described card that has none is "SIM-<index>".
  std::string bus_id{};        // As sysfs writes it, "0000:3b:00.0"; empty if unknown.
  std::string model{};         // "Tesla K20m"; empty if unknown.
  std::string architecture{};  // In lower case, "kepler"; empty if unknown.
  std::optional<Bytes> memory{};
  std::optional<int> socket{};
  std::vector<int> near_cpus{};  // Ascending; empty if unknown.

  bool operator==(const Gpu&) const = default;
};

// The PCIe route between two cards, nearest first. The comments are nvidia-smi's names.
enum class PciPath {
  Switch,       // PIX
  Switches,     // PXB
  HostBridge,   // PHB
  NumaNode,     // NODE
  CrossSocket,  // SYS: between NUMA nodes, which may yet share a socket.
  Unknown,
};

// "PIX", "PXB", "PHB", "NODE" or "SYS"; empty if unknown.
std::string_view name_of(PciPath path);

// What placement distinguishes, best first. A job waits for a better class, never for a better link within
// one.
enum class LinkClass { NvLink, P2p, SameSocket, Far };

// "NVLink", "P2P", "same socket" or "far".
std::string_view name_of(LinkClass link);

struct Link {
  PciPath path = PciPath::Unknown;
  int nvlinks = 0;   // At least 1 if NVLink joins the cards, directly or through switches.
  bool p2p = false;  // Whether they can read and write each other's memory. True with NVLink.
  bool same_socket = false;

  bool operator==(const Link&) const = default;
};

LinkClass class_of(const Link& link);

struct Machine {
  std::string source{};       // "demo" or the description's absolute path; empty for this machine, probed.
  std::vector<Core> cores{};  // Never empty.
  Bytes memory = 0;
  std::vector<Gpu> gpus{};
  std::vector<std::vector<Link>> links{};  // Square and symmetric, by GPU index.
  std::string driver_problem{};            // Why the probe found no GPUs, if it found none.
  std::vector<std::string> notes{};        // What the source could not show, and what was assumed instead.

  bool simulated() const { return !source.empty(); }
  bool operator==(const Machine&) const = default;
};

// Those with a core or a card, ascending.
std::vector<int> sockets_of(const Machine& machine);

// Ascending.
std::vector<int> cpus_of_socket(const Machine& machine, int socket);

// "node2:3". It stands in for a UUID on a cluster, whose scheduler tells none.
std::string card_place(std::string_view host, int index);

// What a table calls a card: its number, or on a cluster its place.
std::string card_name(std::string_view uuid, int index);

// What a real card is doing. A reading that the driver does not give is absent, never zero.
struct GpuStatus {
  struct Process {
    int pid = 0;
    std::string name{};  // Empty if the pid means nothing here, as in a container.
    std::optional<Bytes> memory{};
  };

  std::string problem{};       // Why no job can use it: lost, MIG mode, compute prohibited. Usually empty.
  std::string compute_mode{};  // "default", "exclusive-process" or "prohibited"; empty if unknown.
  std::optional<int> utilisation{};  // Per cent.
  std::optional<Bytes> memory_used{};
  std::vector<Process> processes{};  // Those that compute on it. A display's clients are left out.
  std::optional<int> temperature{};  // Degrees Celsius.
  std::optional<double> power{};     // Watts.
  std::optional<double> energy{};    // Joules since the driver was loaded.
  std::optional<bool> persistence{};
};

struct Snapshot {
  Machine machine{};
  std::vector<GpuStatus> status{};  // By GPU index.
  std::string driver_version{};     // "550.54.14"; empty if unknown.
  std::string cuda_version{};       // The newest that the driver can run: "12.4"; empty if unknown.
};

}  // namespace gpuq
