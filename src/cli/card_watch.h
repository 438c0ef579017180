#pragma once

// Which cards are free, for tools that must work whether or not a gpuq daemon runs. A card is taken from the
// moment it is allocated or leased, however idle it looks.

#include <optional>
#include <vector>

#include "config/instance.h"
#include "config/settings.h"
#include "machine/probe.h"

namespace gpuq::cli {

struct CardStanding {
  Gpu gpu{};
  GpuStatus status{};
  std::string obstacle{};  // Why it is not free, in words that follow "GPU 2 ". Empty if it is.
  bool leased_by_launcher = false;
};

class CardWatch {
 public:
  CardWatch();

  const Settings& settings() const { return settings_; }
  const std::optional<std::string>& description() const { return instance_.machine; }

  // Fails, with the reason, if the machine has no card or its driver does not answer in time.
  std::vector<CardStanding> look(Milliseconds patience);

 private:
  Snapshot snapshot(Milliseconds patience);

  Instance instance_;
  Settings settings_;
  std::optional<Probe> probe_;  // Kept only while the driver hangs, so that probes do not pile up.
};

}  // namespace gpuq::cli
