#include "os/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "os/error.h"

namespace gpuq::os {

Fd open_file(const Path& path, int flags, mode_t mode) {
  Fd file(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode));
  if (!file) fail_errno("cannot open {}", path.native());
  return file;
}

std::string read_file(const Path& path, std::size_t limit) {
  const Fd file = open_file(path, O_RDONLY);
  if (std::filesystem::is_directory(path)) fail("cannot read {}: it is a folder", path.native());
  auto contents = read_all(file.get(), limit);
  if (contents.size() > limit) fail("{} is larger than the limit of {} bytes", path.native(), limit);
  return contents;
}

std::optional<std::string> try_read_file(const Path& path) {
  const Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  if (!file) return std::nullopt;
  return read_all(file.get());
}

void write_file(const Path& path, std::string_view contents, mode_t mode) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, mode).get(), contents);
}

Fd replace_file(const Path& path, std::string_view contents) {
  const Path draft = path.native() + ".new";
  // Whoever else can write in the folder may have left a FIFO under that name.
  Fd file = open_file(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NONBLOCK);
  write_all(file.get(), contents);
  if (rename(draft.c_str(), path.c_str()) != 0) fail_errno("cannot replace {}", path.native());
  return file;
}

void make_private_folder(const Path& path) {
  std::error_code reported_by_mkdir;
  std::filesystem::create_directories(path.parent_path(), reported_by_mkdir);
  if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) fail_errno("cannot create {}", path.native());
}

std::optional<Path> find_program(const std::string& name, std::string_view search_path, const Path& folder) {
  if (name.find('/') != std::string::npos) search_path = "";
  for (std::size_t start = 0; start <= search_path.size();) {
    const auto end = std::min(search_path.find(':', start), search_path.size());
    Path candidate = folder / search_path.substr(start, end - start) / name;
    if (access(candidate.c_str(), X_OK) == 0 && !std::filesystem::is_directory(candidate)) return candidate;
    start = end + 1;
  }
  return std::nullopt;
}

}  // namespace gpuq::os
