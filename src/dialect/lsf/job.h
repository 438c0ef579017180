#pragma once

#include <optional>
#include <string>

#include "job/request.h"

namespace gpuq::lsf {

template <typename Amount>
struct Usage {
  Amount amount{};
  bool per_slot = false;
};

// What -R says.
struct Requirements {
  std::optional<Usage<int>> gpus{};
  std::optional<Usage<Bytes>> memory{};
  std::optional<int> slots_per_host{};
};

// What -gpu says.
struct GpuRequest {
  Usage<int> count{1};
  std::optional<std::string> model{};
  std::optional<Bytes> memory{};
  std::optional<Links> links{};
};

struct File {
  std::string name{};
  bool append = true;
};

// A job in LSF's terms, as the options of one source left it.
struct Job {
  std::optional<std::string> name{};
  std::optional<std::string> queue{};
  std::optional<std::string> project{};
  std::optional<std::string> folder{};
  std::optional<File> output{};
  std::optional<File> errors{};
  std::optional<int> slots{};
  std::optional<int> hosts{};
  std::optional<Seconds> time{};
  std::optional<Bytes> memory_limit{};
  std::optional<Requirements> requirements{};
  std::optional<GpuRequest> gpu{};
  bool hold = false;
  bool wait = false;
  bool help = false;
  bool version = false;
};

}  // namespace gpuq::lsf
