#pragma once

#include <optional>
#include <string>

#include "config/instance.h"
#include "config/settings.h"

namespace gpuq::daemon {

// Keeps a daemon's settings in step with their file.
class SettingsWatch {
 public:
  SettingsWatch(const Instance& instance, Settings& settings) : instance_(instance), settings_(settings) {}

  // It compares the text, which is cheap and, unlike a time stamp, misses no edit. Only a new text is parsed.
  void refresh();

  // What is wrong with the file, while the last good settings hold. Empty if nothing is.
  const std::string& problem() const { return problem_; }

 private:
  void keep_copy(const std::string& text) const;

  const Instance& instance_;
  Settings& settings_;
  std::optional<std::string> seen_;
  std::string problem_;
};

}  // namespace gpuq::daemon
