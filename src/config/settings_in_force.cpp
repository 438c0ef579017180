#include "config/settings_in_force.h"

#include "syntax/toml.h"

namespace gpuq {

std::string settings_text(const Path& file) {
  return std::filesystem::exists(file) ? os::read_file(file, max_toml_size) : "";
}

Path last_good_settings(const Instance& instance) {
  return instance.state / "last-good.toml";
}

Settings settings_in_force(const Instance& instance) {
  try {
    return read_settings(instance.settings_file);
  } catch (const std::exception&) {
    const auto copy = os::try_read_file(last_good_settings(instance));
    if (!copy) throw;
    return parse_settings(*copy, last_good_settings(instance));
  }
}

}  // namespace gpuq
