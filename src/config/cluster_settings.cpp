#include "config/cluster_settings.h"

#include <fcntl.h>

#include <algorithm>

#include "syntax/amounts.h"
#include "syntax/text.h"
#include "syntax/toml.h"

namespace gpuq {
namespace {

bool is_queue_name(std::string_view name) {
  return is_plain_name(name, "-_.");
}

std::map<std::string, std::string> partitions_for_queues(const TomlValue& table) {
  std::map<std::string, std::string> partitions;
  for (const auto& [queue, value] : table.entries()) {
    const auto& partition = partitions[queue] = trim(value.text());
    if (!is_queue_name(queue) || !is_queue_name(partition))
      value.refuse("a queue's or a partition's name may hold only letters, digits, '-', '_' and '.'");
  }
  return partitions;
}

Words sbatch_options_setting(const TomlValue& list) {
  Words options;
  for (const auto& item : list.items()) {
    const auto& option = options.emplace_back(trim(item.text()));
    const auto name = option.substr(0, option.find('='));
    if (!name.starts_with("--") || name.size() == 2 || name.find(' ') != std::string::npos)
      item.refuse("write each of sbatch's options as one word, such as \"--account=chemistry\"");
  }
  return options;
}

}  // namespace

std::optional<BackendKind> backend_named(std::string_view name) {
  const auto plain = lower_case(trim(name));
  if (plain == "local") return BackendKind::Local;
  return plain == "slurm" ? std::optional(BackendKind::Slurm) : std::nullopt;
}

BackendKind backend_setting(const TomlValue& value) {
  const auto named = backend_named(value.text());
  if (!named) value.refuse(R"(expected "local" or "slurm")");
  return *named;
}

SlurmSettings slurm_setting(const TomlValue& table) {
  table.allow_only({"folder", "options", "queues", "timeout"});
  SlurmSettings slurm;
  if (const auto value = table.find("options")) slurm.options = sbatch_options_setting(*value);
  if (const auto value = table.find("queues")) slurm.queues = partitions_for_queues(*value);
  if (const auto value = table.find("timeout")) {
    slurm.timeout = value->parsed_by(parse_duration);
    if (slurm.timeout < Seconds(1)) value->refuse("expected a time of at least 1s");
  }
  return slurm;
}

std::optional<BackendKind> read_backend_setting(const Path& file) {
  const os::Fd opened(open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  const auto text = opened ? os::read_all(opened.get(), max_toml_size).substr(0, max_toml_size) : "";
  if (lower_case(text).find("backend") == std::string::npos) return std::nullopt;
  std::optional<TomlValue> value;
  try {
    value = TomlValue::parse(text, file.native()).find("backend");
  } catch (const Error&) {
    // A local queue would go on with its last good settings, and so run a cluster's jobs on the login node.
    const auto chooses_slurm = [](std::string_view line) {
      const auto setting = lower_case(line.substr(0, line.find('#')));
      return setting.find("backend") != std::string::npos && setting.find("slurm") != std::string::npos;
    };
    if (std::ranges::any_of(split(text, '\n'), chooses_slurm)) throw;
  }
  return value ? std::optional(backend_setting(*value)) : std::nullopt;
}

}  // namespace gpuq
