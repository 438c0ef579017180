#include "fuzz/seeds.h"

#include <glob.h>

#include <algorithm>

#include "os/error.h"

namespace gpuq::fuzz {
namespace {

std::string unescaped(std::string text) {
  for (auto at = text.find("\\x"); at != std::string::npos; at = text.find("\\x", at + 1))
    text.replace(at, 4, 1, static_cast<char>(std::stoi(text.substr(at + 2, 2), nullptr, 16)));
  return text;
}

Words contents_of_files(const Path& pattern) {
  glob_t found{};
  if (glob(pattern.c_str(), 0, nullptr, &found) != 0) fail("no file matches {}", pattern.native());
  Words contents;
  for (const char* file : std::span(found.gl_pathv, found.gl_pathc)) contents.push_back(os::read_file(file));
  globfree(&found);
  return contents;
}

std::vector<std::string> inputs_in(std::string_view folder, const Target& target) {
  const Path tree = GPUQ_SOURCE_DIR;
  const auto text = os::try_read_file(tree / fmt::format("tests/fuzz/{}/{}.txt", folder, target.name));
  const auto all = '\n' + text.value_or("");
  constexpr std::string_view opening = "\n== ";
  std::vector<std::string> inputs;
  for (auto at = all.find(opening); at != std::string::npos;) {
    const auto start = at + opening.size();
    at = all.find(opening, start);
    auto body = std::string_view(all).substr(start, std::min(at, all.size() - 1) - start);
    const auto heading = split(take_line(body), ' ');
    const auto input = fmt::format("{}\n{}", heading.at(0), unescaped(std::string(body)));
    if (heading.size() == 1) {
      inputs.push_back(input);
      continue;
    }
    for (const auto& file : contents_of_files(tree / heading[1]))
      inputs.push_back(fmt::format("{}{}{}", input, body.empty() ? "" : "\n", file));
  }
  return inputs;
}

}  // namespace

std::vector<std::string> seeds_of(const Target& target) {
  auto seeds = inputs_in("seeds", target);
  if (target.make_seeds != nullptr) std::ranges::move(target.make_seeds(), std::back_inserter(seeds));
  return seeds;
}

std::vector<std::string> finds_of(const Target& target) {
  return inputs_in("finds", target);
}

}  // namespace gpuq::fuzz
