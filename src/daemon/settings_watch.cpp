#include "daemon/settings_watch.h"

#include <fmt/format.h>

#include <thread>
#include <utility>

#include "config/settings_in_force.h"
#include "config/shared_folder.h"
#include "daemon/log.h"

namespace gpuq::daemon {
namespace {

constexpr Milliseconds pause_between_reads{10};
constexpr int most_reads = 100;

// An editor empties the file, or moves it away, and then writes it in pieces. A turn that took that for the
// settings would start jobs past every limit. So a new text counts once it is read twice, and none at all
// once that has lasted a second.
std::string once_saved(const Path& file, std::string text) {
  for (int reads = 0; reads < most_reads; ++reads) {
    std::this_thread::sleep_for(pause_between_reads);
    const auto last = std::exchange(text, settings_text(file));
    if (text == last && !text.empty()) break;
  }
  return text;
}

}  // namespace

void SettingsWatch::refresh() {
  auto before = std::exchange(seen_, std::nullopt);
  try {
    auto text = settings_text(instance_.settings_file);
    if (before && text != before) text = once_saved(instance_.settings_file, std::move(text));
    if (instance_.is_shared && text != before) check_only_root_can_change(instance_.settings_file);
    seen_ = std::move(text);
    if (seen_ == before) return;
    settings_ = parse_settings(*seen_, instance_.settings_file);
    problem_.clear();
    if (before) log("took up the changed settings");
    keep_copy(*seen_);
  } catch (const std::exception& error) {
    auto problem = fmt::format("the last good settings stay in force, because of {}", error.what());
    if (problem != problem_) log(problem);
    problem_ = std::move(problem);
  }
}

void SettingsWatch::keep_copy(const std::string& text) const {
  const auto copy = last_good_settings(instance_);
  if (os::try_read_file(copy) == text) return;
  try {
    os::replace_file(copy, text);
    // A shared queue's commands read it too, if they may read the original.
    using std::filesystem::perms;
    const auto original = std::filesystem::status(instance_.settings_file);
    if (!exists(original) || (original.permissions() & perms::others_read) != perms::none)
      permissions(copy, perms::group_read | perms::others_read, std::filesystem::perm_options::add);
  } catch (const std::exception& error) {
    log(fmt::format("no copy of the settings is kept: {}", error.what()));
  }
}

}  // namespace gpuq::daemon
