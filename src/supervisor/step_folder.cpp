#include "supervisor/step_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

#include "os/environment.h"
#include "os/error.h"

namespace gpuq {
namespace {

constexpr const char* step_folder_prefix = "gpuq-step-";

Path home_of_step_folders() {
  return access("/dev/shm", W_OK) == 0 ? "/dev/shm" : os::variable("TMPDIR").value_or("/tmp");
}

bool is_abandoned_step_folder(const Path& path) {
  if (!path.filename().native().starts_with(step_folder_prefix)) return false;
  const os::Fd folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat facts{};
  if (!folder || fstat(folder.get(), &facts) != 0 || facts.st_uid != geteuid()) return false;
  std::error_code ignored;
  const bool is_about_to_be_locked = facts.st_mtime >= time(nullptr) - 60 && is_empty(path, ignored);
  return !is_about_to_be_locked && flock(folder.get(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

StepFolder::StepFolder() {
  remove_abandoned_step_folders();
  const auto parent = home_of_step_folders();
  path_ = parent / (std::string(step_folder_prefix) + "XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) fail_errno("cannot make a folder in {}", parent.native());
  in_use_ = os::open_file(path_, O_RDONLY);
  flock(in_use_.get(), LOCK_EX);
}

StepFolder::~StepFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string StepFolder::part(const char* name) const {
  const auto folder = Path(path_) / name;
  os::make_private_folder(folder);
  return folder;
}

void remove_abandoned_step_folders() {
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(home_of_step_folders(), ignored); entry != end(entry);
       entry.increment(ignored)) {
    if (is_abandoned_step_folder(entry->path())) std::filesystem::remove_all(*entry, ignored);
  }
}

}  // namespace gpuq
