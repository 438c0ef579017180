#include <algorithm>

#include "support/expect.h"
#include "support/files.h"
#include "syntax/text.h"

namespace gpuq::test {
namespace {

// In the order of the table in docs/architecture.md.
Words documented_layers() {
  Words layers;
  const auto page = os::read_file(source_path("docs/architecture.md"));
  for (const auto line : split(page, '\n')) {
    const std::string_view start = "| `src/";
    if (line.starts_with(start)) layers.emplace_back(split(line.substr(start.size()), '/')[0]);
  }
  return layers;
}

TEST(Layers, AFolderIncludesOnlyFromThoseAboveIt) {
  const auto layers = documented_layers();
  const auto rank = [&](std::string_view path) {
    return std::ranges::find(layers, split(path, '/')[0]) - layers.begin();
  };
  for (const auto& entry : std::filesystem::recursive_directory_iterator(source_path("src"))) {
    if (!entry.is_regular_file()) continue;
    const std::string file = entry.path().lexically_relative(source_path("src"));
    ASSERT_LT(rank(file), std::ssize(layers)) << file << " is in no documented folder";
    const auto text = os::read_file(entry);
    for (const auto line : split(text, '\n')) {
      if (!line.starts_with("#include \"")) continue;
      EXPECT_LE(rank(split(line, '"')[1]), rank(file)) << file << ": " << line;
    }
  }
}

}  // namespace
}  // namespace gpuq::test
