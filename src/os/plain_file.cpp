#include "os/plain_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <utility>

namespace gpuq::os {

std::optional<std::string> read_plain_file(const Path& path, std::size_t limit) {
  const Fd file(open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  struct stat facts{};
  if (!file || fstat(file.get(), &facts) != 0 || !S_ISREG(facts.st_mode) ||
      std::cmp_greater(facts.st_size, limit))
    return std::nullopt;
  auto contents = read_all(file.get(), limit);
  return contents.size() <= limit ? std::optional(std::move(contents)) : std::nullopt;
}

void write_new_file(const Path& path, std::string_view contents, mode_t mode) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_EXCL, mode).get(), contents);
}

}  // namespace gpuq::os
