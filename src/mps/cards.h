#pragma once

// What MPS makes of cards.

#include <optional>
#include <string>

#include "machine/machine.h"
#include "syntax/text.h"

namespace gpuq::mps {

// The processes that one card serves at once, from Volta on.
inline constexpr int most_clients = 48;

int most_clients_of(const Gpu& gpu);

// A daemon numbers its cards from 0 for its clients. Those numbers would lead a client that misses the daemon
// to other jobs' cards, so this gives names for CUDA_VISIBLE_DEVICES that mean the same with it and without:
// `devices` if they count from 0 already, and otherwise the UUIDs. Nothing if one of those is needed and
// empty.
std::optional<Words> stable_names(const Words& devices, const Words& uuids);

// Why processes cannot take turns on these cards without MPS. Empty if they can.
std::string obstacle_to_turns(const Snapshot& snapshot, const Words& uuids);

}  // namespace gpuq::mps
