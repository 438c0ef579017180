#include "config/settings.h"

#include <algorithm>

#include "config/settings_in_force.h"
#include "fuzz/target.h"
#include "os/error.h"

namespace gpuq::fuzz {
namespace {

void settings_file(std::string_view text) {
  const auto settings = parse_settings(text, "gpuq.toml");
  require(settings.queues.empty() || std::ranges::count(settings.queues, true, &QueueRules::is_default) == 1,
          "exactly one queue is the default");
  require(settings.shards_per_gpu > 0 && settings.sample_interval > Seconds(0), "no divisor is zero");
  require_success("line ends make no difference", [&] {
    require(parse_settings(from_windows(text), "gpuq.toml").queues == settings.queues,
            "the queues are the same");
  });
}

// The example has every setting, as a comment.
Words example_in_force() {
  const auto example = os::read_file(GPUQ_SOURCE_DIR "/examples/gpuq.toml");
  std::string seed = "toml\n";
  for (const auto line : split(example, '\n')) {
    if (line.starts_with('#') && !line.starts_with("# ")) seed += fmt::format("{}\n", line.substr(1));
  }
  return {seed};
}

}  // namespace

Target settings_target() {
  return {"settings", {{"toml", settings_file}}, example_in_force};
}

}  // namespace gpuq::fuzz
