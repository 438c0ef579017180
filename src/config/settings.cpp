#include "config/settings.h"

#include <algorithm>

#include "os/environment.h"
#include "syntax/amounts.h"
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

}  // namespace

Settings read_settings(const Path& file) {
  Settings settings;
  if (!std::filesystem::exists(file)) return settings;
  const auto table = TomlValue::parse(os::read_file(file, max_toml_size), file.native());
  table.allow_only({"bind", "kill_wait", "lease_folder", "links_wait", "scratch", "scratch_keep"});
  if (const auto value = table.find("bind")) settings.bind = value->boolean();
  if (const auto value = table.find("kill_wait")) settings.kill_wait = value->parsed_by(parse_duration);
  if (const auto value = table.find("lease_folder")) settings.lease_folder = folder_setting(*value);
  if (const auto value = table.find("links_wait")) settings.links_wait = value->parsed_by(parse_duration);
  if (const auto value = table.find("scratch")) settings.scratch = folders_setting(*value);
  if (const auto value = table.find("scratch_keep")) settings.scratch_keep = value->parsed_by(parse_duration);
  return settings;
}

}  // namespace gpuq
