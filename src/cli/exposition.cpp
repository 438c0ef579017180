#include "cli/exposition.h"

#include <fmt/format.h>

#include "syntax/text.h"

namespace gpuq::cli {
namespace {

std::string quoted_label(std::string_view value) {
  std::string quoted = "\"";
  for (const char letter : printable(value)) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += letter;
  }
  return quoted + '"';
}

}  // namespace

void Exposition::add(std::string_view name, std::string_view help, const Labels& labels,
                     std::optional<double> value) {
  if (!value) return;
  const auto full_name = prefix_ + std::string(name);
  auto& lines = metrics_[full_name];
  if (lines.empty())
    lines = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", full_name, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  Words pairs;
  for (const auto& [label, text] : labels) pairs.push_back(fmt::format("{}={}", label, quoted_label(text)));
  lines += fmt::format("{}{} {}\n", full_name,
                       pairs.empty() ? "" : fmt::format("{{{}}}", fmt::join(pairs, ",")), *value);
}

std::string Exposition::text() const {
  std::string page;
  for (const auto& [name, lines] : metrics_) page += lines;
  return page;
}

}  // namespace gpuq::cli
