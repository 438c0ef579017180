#pragma once

#include <string>
#include <string_view>

#include "job/units.h"
#include "os/poller.h"

namespace gpuq::tune {

// Standard error, while benchmarks run. Nothing here fails, since the terminal may have gone.
class Progress {
 public:
  Progress();

  // A line that stays, after the time so far.
  void record(std::string_view text) const;

  // On a terminal, a line that the next one replaces. A log gets nothing.
  void show(std::string_view text, Milliseconds left) const;
  void clear() const;

 private:
  os::Instant began_ = os::SteadyClock::now();
  bool is_terminal_;
};

}  // namespace gpuq::tune
