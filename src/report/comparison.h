#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.h"
#include "report/wording.h"

namespace gpuq::report {

struct Comparison {
  std::vector<Report> reports{};     // In the order given.
  std::vector<std::string> names{};  // Their subjects, without the folders that all the logs share.
  std::vector<std::optional<double>> relative_speed{};  // Of each, against the first that has a speed.
  std::optional<std::size_t> fastest{};
  std::optional<std::size_t> thriftiest{};  // The most ns per GPU-hour.
  std::vector<std::string> conclusions{};   // Sentences, to be shown first.
  std::vector<std::string> notes{};         // Why the runs may not be comparable.
};

Comparison compare(std::vector<Report> reports);

Table comparison_table(const Comparison& comparison);

}  // namespace gpuq::report
