#include "sample/history_files.h"

#include <sys/stat.h>

#include <algorithm>
#include <functional>

namespace gpuq::sample {
namespace {

// False if there is none left to drop.
bool halve_detail(JobHistory& history) {
  bool dropped = !history.runs.empty();
  history.runs.erase(history.runs.begin(), history.runs.end() - std::ssize(history.runs) / 2);
  for (auto& process : history.processes) {
    dropped |= !process.threads.empty();
    std::ranges::sort(process.threads, std::greater(), &ThreadActivity::cpu_time);
    process.threads.resize(process.threads.size() / 2);
  }
  return dropped;
}

bool is_older_than(const Path& file, Seconds age) {
  struct stat facts{};
  return stat(file.c_str(), &facts) != 0 || current_time() - Time(Seconds(facts.st_mtime)) > age;
}

}  // namespace

void save_history(const Path& file, JobHistory history) {
  auto text = encode_history(history);
  while (text.size() >= history_size_limit && halve_detail(history)) text = encode_history(history);
  mkdir(file.parent_path().c_str(), 0700);  // Not its parents: a state folder that was removed stays so.
  os::replace_file(file, text);
}

void expire_histories(const Path& folder, Seconds keep) {
  const auto stamp = folder / "last-expiry";
  if (!std::filesystem::exists(folder) || !is_older_than(stamp, std::chrono::days(1))) return;
  os::write_file(stamp, "\n");
  std::error_code removed_by_another;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (is_older_than(entry, keep)) std::filesystem::remove(entry, removed_by_another);
  }
}

}  // namespace gpuq::sample
