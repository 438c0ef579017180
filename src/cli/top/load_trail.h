#pragma once

#include <deque>
#include <optional>
#include <string>

#include "report/period.h"

namespace gpuq::cli {

// A card's load over the last few minutes.
class LoadTrail {
 public:
  static constexpr std::chrono::minutes span{5};

  // Oldest first.
  void add(report::Period period, std::optional<double> percent);

  // A character for each part of the span: a bar as high as its mean load, or a blank if that is not known.
  std::string draw(Time now, int width, bool unicode) const;

 private:
  struct Reading {
    report::Period period;
    double percent;
  };

  std::deque<Reading> readings_;
};

}  // namespace gpuq::cli
