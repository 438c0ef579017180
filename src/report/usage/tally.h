#pragma once

#include <cstdint>
#include <optional>

namespace gpuq::report {

// What runs held, and what they made of it. A figure that none of them gave is absent.
struct Tally {
  std::int64_t runs = 0;
  double gpu_hours = 0;
  double cpu_hours = 0;  // Of the hardware threads that they reserved.

  double sampled_hours = 0;        // The GPU-hours whose utilisation is known,
  double busy_hours = 0;           // and the same times that utilisation.
  double metered_hours = 0;        // The GPU-hours whose energy is known.
  std::optional<double> energy{};  // Joules.
  std::optional<double> simulated_ns{};

  Tally& operator+=(const Tally& more);

  // Per cent, of the hours for which it is known.
  std::optional<double> utilisation() const;
};

}  // namespace gpuq::report
