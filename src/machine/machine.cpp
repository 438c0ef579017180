#include "machine/machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "job/names.h"

namespace gpuq {

std::string_view name_of(PciPath path) {
  constexpr Names<PciPath, 6> names{"PIX", "PXB", "PHB", "NODE", "SYS", ""};
  return names.of(path);
}

std::string_view name_of(LinkClass link) {
  constexpr Names<LinkClass, 4> names{"NVLink", "P2P", "same socket", "far"};
  return names.of(link);
}

LinkClass class_of(const Link& link) {
  if (link.nvlinks > 0) return LinkClass::NvLink;
  if (link.p2p) return LinkClass::P2p;
  return link.same_socket ? LinkClass::SameSocket : LinkClass::Far;
}

std::vector<int> sockets_of(const Machine& machine) {
  std::set<int> sockets;
  for (const auto& core : machine.cores) sockets.insert(core.socket);
  for (const auto& gpu : machine.gpus) {
    if (gpu.socket) sockets.insert(*gpu.socket);
  }
  return {sockets.begin(), sockets.end()};
}

std::vector<int> cpus_of_socket(const Machine& machine, int socket) {
  std::vector<int> cpus;
  for (const auto& core : machine.cores) {
    if (core.socket == socket) cpus.insert(cpus.end(), core.cpus.begin(), core.cpus.end());
  }
  std::ranges::sort(cpus);
  return cpus;
}

std::string card_place(std::string_view host, int index) {
  return fmt::format("{}:{}", host, index);
}

std::string card_name(std::string_view uuid, int index) {
  return uuid.find(':') == std::string_view::npos ? std::to_string(index) : std::string(uuid);
}

}  // namespace gpuq
