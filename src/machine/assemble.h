#pragma once

// What the probe and the readers of descriptions share in putting a Machine together.

#include <functional>
#include <string>
#include <vector>

#include "machine/machine.h"

namespace gpuq {

// Adds alike sockets, numbered as Linux does: the first thread of every core, then the second.
void add_cores(Machine& machine, int sockets, int cores_per_socket, int threads_per_core);

// Puts the card on a socket, near all of that socket's CPUs.
void seat(Gpu& gpu, int socket, const Machine& machine);

// Fills `links`, asking about each pair once, lower index first.
void link_gpus(Machine& machine, const std::function<Link(int, int)>& link_between);

// For a source that shows routes but not whether P2P works on them. Adds a note if there is room for doubt.
void assume_p2p(Machine& machine);

std::string format_bus_id(unsigned domain, unsigned bus, unsigned device, unsigned function);

// Whether the first bus id comes before the second in PCI order.
bool bus_id_less(const std::string& first, const std::string& second);

// The bridges above a card, from the host bridge down, each by a number of its own.
using PciRoute = std::vector<std::size_t>;

// Nothing if the cards are under different host bridges.
std::optional<PciPath> path_between(const PciRoute& first, const PciRoute& second);

}  // namespace gpuq
