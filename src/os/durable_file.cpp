#include "os/durable_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "os/error.h"
#include "os/random.h"

namespace gpuq::os {

void write_durably(const Path& file, std::string_view contents, mode_t mode) {
  const auto draft = file.parent_path() / ('.' + random_token());
  const auto written = open_file(draft, O_WRONLY | O_CREAT | O_EXCL, mode);
  try {
    write_all(written.get(), contents);
    if (fsync(written.get()) != 0 || rename(draft.c_str(), file.c_str()) != 0)
      fail_errno("cannot write {}", file.native());
  } catch (const Error&) {
    unlink(draft.c_str());
    throw;
  }
  // Not every file system can sync a folder.
  const Fd folder(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (folder) fsync(folder.get());
}

}  // namespace gpuq::os
