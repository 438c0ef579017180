#pragma once

// Cuts a job into equal parts, each of which runs one command at a time.

#include <optional>
#include <string>
#include <vector>

#include "machine/machine.h"
#include "step/site.h"

namespace gpuq::step {

struct Lane {
  Resources resources{};
  std::optional<LinkClass> link{};  // The weakest between its cards, if it has several and that is known.

  std::string host{};                  // In a job with several nodes.
  std::vector<std::string> carrier{};  // If that is not this one, the words that run a command on the lane.
};

// As many lanes of `cards` cards as the pool has, the best-linked first, each with an even share of whole
// cores near its cards. `machine` need not know the pool's cards.
std::vector<Lane> card_lanes(const Machine& machine, const Resources& pool, std::size_t cards);

// Makes `count` lanes of each, on the same cards and with its CPUs shared out: whole cores if there are
// enough, or else hardware threads. Lanes that follow each other have different cards.
std::vector<Lane> split_lanes(const Machine& machine, const std::vector<Lane>& lanes, std::size_t count);

// Lanes without cards: of `cpus` hardware threads, or else of one core.
std::vector<Lane> cpu_lanes(const Machine& machine, const Resources& pool, std::optional<std::size_t> cpus);

}  // namespace gpuq::step
