#include "config/sharing_settings.h"

#include <limits>

#include "syntax/amounts.h"

namespace gpuq {
namespace {

constexpr int most_points = 1'000'000;

std::optional<int> parse_limit(std::string_view text) {
  if (lower_case(trim(text)) == "unlimited") return std::nullopt;
  const auto count = to_integer(text);
  if (!count || *count < 0 || *count > std::numeric_limits<int>::max())
    fail("expected a whole number from 0 up, or \"unlimited\"");
  return static_cast<int>(*count);
}

// What the table does not mention stays as it is in `limits`.
Limits limits_setting(const TomlValue& table, Limits limits) {
  table.allow_only({"cores", "gpus", "running_jobs", "waiting_jobs"});
  if (const auto value = table.find("cores")) limits.cores = value->parsed_by(parse_limit);
  if (const auto value = table.find("gpus")) limits.gpus = value->parsed_by(parse_limit);
  if (const auto value = table.find("running_jobs")) limits.running_jobs = value->parsed_by(parse_limit);
  if (const auto value = table.find("waiting_jobs")) limits.waiting_jobs = value->parsed_by(parse_limit);
  return limits;
}

FairShare fair_share_setting(const TomlValue& table) {
  table.allow_only({"half_life", "weight"});
  FairShare rules;
  if (const auto value = table.find("weight")) rules.weight = value->integer(0, most_points);
  if (const auto value = table.find("half_life")) {
    rules.half_life = value->parsed_by(parse_duration);
    if (rules.half_life == Seconds(0)) value->refuse("it cannot be 0; `weight = 0` turns fair share off");
  }
  return rules;
}

}  // namespace

void read_sharing(const TomlValue& table, Settings& settings) {
  if (const auto value = table.find("fair_share")) settings.fair_share = fair_share_setting(*value);
  if (const auto value = table.find("user_limits"))
    settings.user_limits = limits_setting(*value, settings.user_limits);
  if (const auto users = table.find("users")) {
    for (const auto& [name, own] : users->entries())
      settings.users[name] = limits_setting(own, settings.user_limits);
  }
}

void read_sharing(const TomlValue& table, QueueRules& queue) {
  if (const auto value = table.find("priority")) queue.priority = value->integer(-most_points, most_points);
  if (const auto value = table.find("limits")) queue.limits = limits_setting(*value, {});
  if (const auto value = table.find("user_limits")) queue.user_limits = limits_setting(*value, {});
}

}  // namespace gpuq
