#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "job/units.h"
#include "os/error.h"

namespace gpuq {

// How well a job's GPUs must be linked to each other.
enum class Links {
  Best,  // The best class that the machine has for that many; settles for less after `links_wait`.
  P2p,   // Peer-to-peer between every two, however long that takes.
  Any,   // The best of what is free, without waiting.
};

std::string_view name_of(Links links);
std::optional<Links> links_named(std::string_view name);

// A shared card is counted in parts, so many that every fraction down to a sixteenth is exact.
inline constexpr int parts_of_a_card = 720'720;

// What a job asks of one machine.
struct Request {
  int gpus = 0;
  std::string gpu_type{};             // A model or an architecture; empty for any.
  std::optional<Bytes> gpu_memory{};  // The least that each card must have.
  Links links = Links::Best;
  std::optional<int> cpus{};                // Hardware threads.
  std::optional<Bytes> memory{};            // Reserved for the whole job.
  bool whole_machine = false;               // Every core, and if it names no GPUs, every card too.
  std::optional<std::vector<int>> cards{};  // Its queue's, if that has only some. Set on admission.
  int card_parts = 0;  // Of its one card, which other such jobs may join. Zero for whole cards of its own.

  bool operator==(const Request&) const = default;
};

// Why a request can never run here. Each dialect names its own option for the part at fault.
struct Misfit {
  enum class Part { Gpus, GpuType, GpuMemory, Links, Cpus, Memory, TimeLimit, Queue, Dependency, Limit };

  Part part = Part::Gpus;
  std::string cause{};  // "the job asks for 8 GPUs, but this machine has 4"
  std::string
      fits{};  // A value for that part that the machine can meet: "4", "k20m", "5G", "2h". May be empty.
};

class MisfitError : public Error {
 public:
  explicit MisfitError(Misfit why) : Error(why.cause), misfit(std::move(why)) {}
  Misfit misfit;
};

}  // namespace gpuq
