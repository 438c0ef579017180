#pragma once

#include <optional>

#include "job/units.h"

namespace gpuq::sample {

// A mean over the time for which the value was known.
class Mean {
 public:
  void add(std::optional<double> value, Milliseconds span) {
    if (!value) return;
    sum_ += *value * static_cast<double>(span.count());
    known_for_ += span;
  }

  void add(const Mean& other) {
    sum_ += other.sum_;
    known_for_ += other.known_for_;
  }

  Milliseconds known_for() const { return known_for_; }

  std::optional<double> value() const {
    if (known_for_ == Milliseconds(0)) return std::nullopt;
    return sum_ / static_cast<double>(known_for_.count());
  }

 private:
  double sum_ = 0;
  Milliseconds known_for_{};
};

}  // namespace gpuq::sample
