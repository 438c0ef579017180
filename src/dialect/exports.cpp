#include "dialect/exports.h"

#include <algorithm>
#include <array>

#include "dialect/modules.h"
#include "os/error.h"

namespace gpuq {
namespace {

bool is_always_exported(std::string_view name) {
  constexpr auto names = std::to_array<std::string_view>(
      {"HOME", "PATH", "USER", "LOGNAME", "SHELL", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "CUDA_DEVICE_ORDER"});
  return std::ranges::count(names, name) > 0 || name.starts_with("SLURM_") || name.starts_with("GPUQ_") ||
         sets_up_modules(name);
}

}  // namespace

os::Environment always_exported(const os::Environment& all) {
  auto kept = all;
  std::erase_if(kept, [](const auto& variable) { return !is_always_exported(variable.first); });
  return kept;
}

Words export_items(std::string_view list, std::string_view option) {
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
  if (quote != 0) fail("a quotation mark ({}) in {} is never closed", quote, option);
  return items;
}

}  // namespace gpuq
