#include "config/settings.h"

#include <algorithm>

#include "config/cluster_settings.h"
#include "config/fences.h"
#include "config/settings_in_force.h"
#include "config/sharing_settings.h"
#include "machine/machine.h"
#include "os/environment.h"
#include "syntax/amounts.h"
#include "syntax/card_share.h"
#include "syntax/text.h"
#include "syntax/toml.h"

namespace gpuq {
namespace {

Path folder_setting(const TomlValue& value) {
  auto text = value.text();
  if (const auto home = os::variable("HOME"); home && text.starts_with("~/")) text.replace(0, 1, *home);
  const auto folder = Path(text).lexically_normal();
  if (!folder.is_absolute()) value.refuse(fmt::format("'{}' must start with / or ~/", text));
  return folder.has_filename() ? folder : folder.parent_path();
}

std::vector<Path> folders_setting(const TomlValue& list) {
  std::vector<Path> folders;
  for (const auto& item : list.items()) {
    auto folder = folder_setting(item);
    if (std::ranges::count(folders, folder) > 0)
      item.refuse(fmt::format("{} is listed twice", folder.native()));
    folders.push_back(std::move(folder));
  }
  return folders;
}

QueueRules queue_setting(const std::string& name, const TomlValue& table) {
  if (!is_plain_name(name, "-_.")) table.refuse("a name may hold only letters, digits, '-', '_' and '.'");
  table.allow_only({"default", "gpus", "limits", "max_gpus", "priority", "time_limit", "user_limits"});
  QueueRules queue{name};
  read_sharing(table, queue);
  if (const auto value = table.find("default")) queue.is_default = value->boolean();
  if (const auto value = table.find("max_gpus")) queue.max_gpus = value->integer(0, max_machine_gpus);
  if (const auto value = table.find("time_limit")) queue.time_limit = value->parsed_by(parse_duration);
  if (queue.time_limit == Seconds(0)) queue.time_limit.reset();
  if (const auto cards = table.find("gpus")) {
    if (!cards->is_list())
      cards->refuse("expected a list of cards, such as [0, 1]; max_gpus limits how many a job may have");
    queue.gpus.emplace();
    for (const auto& card : cards->items()) queue.gpus->push_back(card.integer(0, max_machine_gpus - 1));
  }
  return queue;
}

std::vector<QueueRules> queues_setting(const TomlValue& tables) {
  std::vector<QueueRules> queues;
  for (const auto& [name, table] : tables.entries()) queues.push_back(queue_setting(name, table));
  const auto defaults = std::ranges::count(queues, true, &QueueRules::is_default);
  if (defaults > 1) tables.refuse("only one can be the default");
  if (defaults == 0 && !queues.empty()) queues.front().is_default = true;
  return queues;
}

std::vector<std::string> resource_names_setting(const TomlValue& list) {
  std::vector<std::string> names;
  for (const auto& item : list.items()) {
    const auto& name = names.emplace_back(lower_case(item.text()));
    if (!is_plain_name(name, "_")) item.refuse("a resource's name may hold only letters, digits and '_'");
  }
  return names;
}

Bytes parse_memory_unit(std::string_view text) {
  for (Bytes unit = 1024; const std::string name : {"k", "m", "g", "t"}) {
    if (lower_case(text) == name || lower_case(text) == name + 'b') return unit;
    unit *= 1024;
  }
  fail("expected KB, MB, GB or TB");
}

LsfSettings lsf_setting(const TomlValue& table) {
  table.allow_only({"features", "gpu_resources", "memory_per_slot", "memory_unit", "run_limit_grace"});
  LsfSettings lsf;
  if (const auto value = table.find("features")) lsf.features = resource_names_setting(*value);
  if (const auto value = table.find("gpu_resources")) lsf.gpu_resources = resource_names_setting(*value);
  if (const auto value = table.find("memory_per_slot")) lsf.memory_per_slot = value->boolean();
  if (const auto value = table.find("memory_unit")) lsf.memory_unit = value->parsed_by(parse_memory_unit);
  if (const auto value = table.find("run_limit_grace"))
    lsf.run_limit_grace = value->parsed_by(parse_duration);
  return lsf;
}

Words admins_setting(const TomlValue& list) {
  Words names;
  for (const auto& item : list.items()) {
    if (names.emplace_back(item.text()).find_first_not_of('@') == std::string::npos)
      item.refuse("expected a user's name, or a group's after @");
  }
  return names;
}

Words command_setting(const TomlValue& list) {
  Words command;
  for (const auto& word : list.items()) command.push_back(word.text());
  return command;
}

Words fences_setting(const TomlValue& list) {
  Words names;
  for (const auto& item : list.items()) {
    const auto& name = names.emplace_back(lower_case(item.text()));
    if (name != core_fence && name != memory_fence && name != gpu_fence)
      item.refuse(fmt::format(R"(expected "{}", "{}" or "{}")", core_fence, memory_fence, gpu_fence));
  }
  return names;
}

std::optional<Seconds> duration_unless_zero(const TomlValue& value) {
  const auto duration = value.parsed_by(parse_duration);
  return duration > Seconds(0) ? std::optional(duration) : std::nullopt;
}

IdleRules idle_setting(const TomlValue& table) {
  table.allow_only({"below", "cancel_after", "warn_after"});
  IdleRules idle;
  if (const auto value = table.find("below")) idle.below = value->integer(1, 100);
  if (const auto value = table.find("warn_after")) idle.warn_after = duration_unless_zero(*value);
  if (const auto value = table.find("cancel_after")) {
    idle.cancel_after = duration_unless_zero(*value);
    if (idle.cancel_after && idle.cancel_after < idle.warn_after)
      value->refuse(fmt::format("it would come before the warning at {}; set warn_after too",
                                format_duration(*idle.warn_after)));
  }
  return idle;
}

ReserveRules reserve_setting(const TomlValue& table) {
  table.allow_only({"cores", "memory"});
  ReserveRules reserve;
  if (const auto value = table.find("cores")) reserve.cores = value->integer(0, max_machine_cpus);
  if (const auto value = table.find("memory"))
    reserve.memory =
        value->parsed_by([](std::string_view text) { return text == "0" ? 0 : parse_size(text); });
  return reserve;
}

Seconds parse_sample_interval(std::string_view text) {
  const auto interval = parse_duration(text);
  if (interval < Seconds(1) || interval > std::chrono::minutes(10)) fail("expected a time from 1s to 10m");
  return interval;
}

void read_cluster(const TomlValue& table, Settings& settings) {
  if (const auto value = table.find("backend")) settings.backend = backend_setting(*value);
  if (const auto slurm = table.find("slurm")) {
    settings.slurm = slurm_setting(*slurm);
    if (const auto value = slurm->find("folder")) settings.slurm.folder = folder_setting(*value);
  }
}

void read_monitoring(const TomlValue& table, Settings& settings) {
  if (const auto value = table.find("history_keep")) settings.history_keep = value->parsed_by(parse_duration);
  if (const auto value = table.find("record_keep")) settings.record_keep = value->parsed_by(parse_duration);
  if (const auto value = table.find("idle")) settings.idle = idle_setting(*value);
  if (const auto value = table.find("mail_command")) settings.mail_command = command_setting(*value);
  if (const auto value = table.find("notify_command")) settings.notify_command = command_setting(*value);
  if (const auto value = table.find("sample_interval"))
    settings.sample_interval = value->parsed_by(parse_sample_interval);
}

}  // namespace

Settings read_settings(const Path& file) {
  return parse_settings(settings_text(file), file);
}

Settings parse_settings(std::string_view text, const Path& file) {
  Settings settings;
  if (text.empty()) return settings;
  const auto table = TomlValue::parse(text, file.native());
  table.allow_only({"admins",          "backend",      "bind",         "fair_share",
                    "fences",          "history_keep", "idle",         "kill_wait",
                    "lease_folder",    "links_wait",   "lsf",          "mail_command",
                    "notify_command",  "partitions",   "record_keep",  "reserve",
                    "sample_interval", "scratch",      "scratch_keep", "shards_per_gpu",
                    "slurm",           "user_limits",  "users"});
  if (const auto value = table.find("admins")) settings.admins = admins_setting(*value);
  if (const auto value = table.find("bind")) settings.bind = value->boolean();
  if (const auto value = table.find("fences")) settings.fences = fences_setting(*value);
  if (const auto value = table.find("kill_wait")) settings.kill_wait = value->parsed_by(parse_duration);
  if (const auto value = table.find("lease_folder")) settings.lease_folder = folder_setting(*value);
  if (const auto value = table.find("links_wait")) settings.links_wait = value->parsed_by(parse_duration);
  if (const auto value = table.find("reserve")) settings.reserve = reserve_setting(*value);
  if (const auto value = table.find("scratch")) settings.scratch = folders_setting(*value);
  if (const auto value = table.find("scratch_keep")) settings.scratch_keep = value->parsed_by(parse_duration);
  if (const auto value = table.find("shards_per_gpu"))
    settings.shards_per_gpu = value->integer(1, most_sharers);
  if (const auto value = table.find("partitions")) settings.queues = queues_setting(*value);
  if (const auto value = table.find("lsf")) settings.lsf = lsf_setting(*value);
  read_cluster(table, settings);
  read_monitoring(table, settings);
  read_sharing(table, settings);
  return settings;
}

}  // namespace gpuq
