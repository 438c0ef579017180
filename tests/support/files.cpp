#include "support/files.h"

#include <cstdlib>

#include "os/environment.h"
#include "os/error.h"

namespace gpuq::test {

TempFolder::TempFolder() {
  std::string name = std::filesystem::temp_directory_path() / "gpuq-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_errno("cannot create {}", name);
  path_ = std::filesystem::canonical(name);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Path TempFolder::write(const Path& name, std::string_view contents) const {
  auto file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  os::write_file(file, contents, 0755);
  return file;
}

Path source_path(const Path& name) {
  return GPUQ_SOURCE_DIR / name;
}

Path build_path(const Path& name) {
  // Not compiled in, so that every build folder can take the tests' objects from one cache.
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / name;
}

std::optional<Path> outside_data(const Path& name) {
  auto folder = os::variable("GPUQ_TEST_DATA").value_or(source_path("../shared")) / name;
  std::error_code unreadable;
  if (!std::filesystem::exists(folder, unreadable)) return std::nullopt;
  return folder;
}

}  // namespace gpuq::test
