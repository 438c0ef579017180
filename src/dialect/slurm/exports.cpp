#include "dialect/slurm/exports.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "dialect/modules.h"
#include "os/error.h"
#include "os/file.h"
#include "syntax/amounts.h"

namespace gpuq::slurm {
namespace {

// What a login would set, what Slurm always passes on, and what lets the job reach the queue it runs in.
bool is_always_exported(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"HOME", "PATH", "USER", "LOGNAME", "SHELL", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "CUDA_DEVICE_ORDER"});
  return std::ranges::count(names, name) > 0 || name.starts_with("SLURM_") || name.starts_with("GPUQ_") ||
         sets_up_modules(name);
}

// Commas part the items, except between quotes, which Slurm leaves in the value.
Words export_items(std::string_view list) {
  Words items(1);
  char quote = 0;
  for (const char letter : list) {
    if (letter == ',' && quote == 0) {
      items.emplace_back();
      continue;
    }
    const bool opens = quote == 0 && (letter == '"' || letter == '\'') && items.back().ends_with('=');
    if (opens || letter == quote) quote = opens ? letter : '\0';
    items.back() += letter;
  }
  if (quote != 0) fail("a quotation mark ({}) in --export is never closed", quote);
  return items;
}

Words export_file_items(const std::string& name) {
  const auto path = to_integer(name) ? "/dev/fd/" + name : name;
  if (access(path.c_str(), R_OK) != 0) fail_errno("Could not open user environment file {}", name);
  const auto text = os::read_all(os::open_file(path, O_RDONLY).get(), max_environment_size);
  if (std::cmp_greater(text.size(), max_environment_size))
    fail("{} is larger than the limit of {} for an environment", name, format_size(max_environment_size));
  Words items;
  for (const auto item : split(text, '\0')) {
    if (!item.empty() && item.find('=') == std::string_view::npos)
      fail("{} holds '{}', which is not NAME=VALUE", name, item.substr(0, 40));
    items.emplace_back(item);
  }
  return items;
}

}  // namespace

os::Environment exported_environment(const Job& job, const os::Environment& all) {
  if (!job.exports && !job.export_file) return all;
  os::Environment kept;
  std::ranges::copy_if(all, std::inserter(kept, kept.end()),
                       [](const auto& variable) { return is_always_exported(variable.first); });
  auto items = job.export_file ? export_file_items(*job.export_file) : Words();
  std::ranges::move(export_items(job.exports.value_or("")), std::back_inserter(items));
  for (const auto& item : items) {
    const auto equals = item.find('=');
    if (lower_case(item) == "all") {
      kept.insert(all.begin(), all.end());
    } else if (item.starts_with("CUDA_VISIBLE_DEVICES=")) {
      fail(
          "CUDA_VISIBLE_DEVICES cannot be exported, since gpuq sets it to the job's cards; use --gres=gpu:N");
    } else if (equals != std::string::npos) {
      kept[item.substr(0, equals)] = item.substr(equals + 1);
    } else if (const auto found = all.find(item); found != all.end()) {
      kept.insert(*found);
    }
  }
  return kept;
}

}  // namespace gpuq::slurm
