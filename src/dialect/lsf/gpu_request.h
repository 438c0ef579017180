#pragma once

// The string of -gpu.

#include <optional>
#include <string>
#include <string_view>

#include "dialect/lsf/assignments.h"
#include "dialect/lsf/site.h"

namespace gpuq::lsf {

// What the cards must be like.
struct GpuWishes {
  std::optional<std::string> model{};
  std::optional<Bytes> memory{};
  std::optional<Links> links{};
};

struct GpuRequest {
  Usage<int> count{1};
  GpuWishes wishes{};
  bool mps = false;
  bool insists_on_own_cards = false;  // Which it has anyway, unless gpuq's own options ask for a fraction.
};

GpuRequest read_gpu_request(std::string_view text, Reading reading);

// Reads gmodel, gmem, glink or nvlink, which rusage[] takes too. False for any other name.
bool read_gpu_wish(const Assignment& item, GpuWishes& wishes, const Scanner& scanner,
                   const LsfSettings& site);

}  // namespace gpuq::lsf
