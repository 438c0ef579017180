#pragma once

// What the pages are made of, other than plots. A part with nothing to show is empty.

#include <string>
#include <vector>

#include "report/html/markup.h"
#include "report/report.h"
#include "report/wording.h"

namespace gpuq::html {

struct Heading {
  std::string subject;
  std::string headline;
};

std::string document(const Heading& heading, const Markup& body, Time made);

Markup section(std::string_view title, const Markup& content);
Markup tiles(const std::vector<report::Fact>& facts);
Markup table(const report::Table& cells);
Markup findings(const std::vector<report::Finding>& found);
Markup asides(const std::vector<std::string>& notes);

// With an ellipsis, where a name would otherwise crowd out the figures.
std::string shortened(std::string_view text, std::size_t columns);

}  // namespace gpuq::html
