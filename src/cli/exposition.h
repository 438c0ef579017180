#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpuq::cli {

// A page in Prometheus's text format, which wants all the lines of one metric together.
class Exposition {
 public:
  using Labels = std::vector<std::pair<std::string_view, std::string>>;  // The values may hold anything.

  explicit Exposition(std::string prefix) : prefix_(std::move(prefix)) {}

  // A name that ends in "_total" is a counter's, and any other a gauge's. An unknown value adds nothing.
  void add(std::string_view name, std::string_view help, const Labels& labels, std::optional<double> value);

  std::string text() const;

 private:
  std::string prefix_;
  std::map<std::string, std::string> metrics_;
};

}  // namespace gpuq::cli
