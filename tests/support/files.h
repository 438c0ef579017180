#pragma once

#include <optional>
#include <string_view>

#include "os/file.h"

namespace gpuq::test {

// A fresh folder that is removed with all it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder();

  const Path& path() const { return path_; }
  Path operator/(const Path& name) const { return path_ / name; }

  // Writes an executable file, making its folders, and gives its path.
  Path write(const Path& name, std::string_view contents) const;

 private:
  Path path_;
};

// A path in the source tree.
Path source_path(const Path& name);

// A path in the build tree.
Path build_path(const Path& name);

// A folder of other people's data, under $GPUQ_TEST_DATA or else in `shared` beside the source tree.
// A test that needs one skips where it is absent.
std::optional<Path> outside_data(const Path& name);

}  // namespace gpuq::test
