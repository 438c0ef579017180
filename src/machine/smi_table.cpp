#include "machine/smi_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "machine/machine.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

// A row of 64 GPUs, as many network cards and a long list of CPUs is well within this.
constexpr std::size_t max_smi_line = 65536;

Words upper_words(std::string_view line) {
  return words_in(upper_case(line.substr(0, max_smi_line)));
}

bool is_numbered(std::string_view word, std::string_view prefix) {
  return word.size() > prefix.size() && word.starts_with(prefix) &&
         word.find_first_not_of("0123456789", prefix.size()) == std::string_view::npos;
}

bool is_cell(std::string_view word) {
  return is_among(word, {"X", "PIX", "PXB", "PHB", "NODE", "SYS", "SOC"}) || is_numbered(word, "NV") ||
         is_p2p_status(word);
}

// Whether the line is the rest of a row that a mail or a narrow terminal wrapped.
bool continues_row(const Words& words) {
  if (words.empty()) return false;
  return std::ranges::all_of(words, [](const auto& word) {
    return is_cell(word) || word == "N/A" || word.find_first_not_of("0123456789,-") == std::string::npos;
  });
}

class SmiScanner {
 public:
  SmiScanner(const Listing& listing, std::size_t& line) : listing_(listing), line_(line) {}

  SmiTable table() {
    SmiTable table{.line = line_};
    const auto heading = take([](const Words& words) { return words.empty() || words[0] != "GPU0"; });
    std::size_t count = 0;
    while (count < heading.size() && heading[count] == fmt::format("GPU{}", count)) ++count;
    if (count > max_machine_gpus) {
      listing_.refuse(table.line, fmt::format("a machine can have at most {} GPUs", max_machine_gpus));
    }
    table.affinity_columns = std::ranges::count(heading, "AFFINITY") + std::ranges::count(heading, "ID");
    while (table.rows.size() < count) table.rows.push_back(row(table.rows.size(), count));
    if (at_row(count)) listing_.refuse(line_, fmt::format("the heading has no column for GPU{}", count));
    return table;
  }

 private:
  // The words of this line, and of each following one that belongs with it.
  Words take(bool (*belongs)(const Words&)) {
    auto words = upper_words(listing_.lines[line_]);
    while (++line_ < listing_.lines.size()) {
      const auto more = upper_words(listing_.lines[line_]);
      if (!belongs(more)) break;
      words.insert(words.end(), more.begin(), more.end());
    }
    return words;
  }

  bool at_row(std::size_t gpu) {
    while (line_ < listing_.lines.size() && listing_.lines[line_].empty()) ++line_;
    if (line_ == listing_.lines.size()) return false;
    const auto words = upper_words(listing_.lines[line_]);
    return !words.empty() && words[0] == fmt::format("GPU{}", gpu);
  }

  SmiTable::Row row(std::size_t gpu, std::size_t count) {
    if (!at_row(gpu)) {
      listing_.refuse(std::min(line_, listing_.lines.size() - 1),
                      fmt::format("the row of GPU{} is missing; paste the whole table", gpu));
    }
    SmiTable::Row row{.line = line_};
    const auto words = take(continues_row);
    const auto links_end = std::find_if_not(words.begin() + 1, words.end(), is_cell);
    row.cells.assign(words.begin() + 1, links_end);
    row.affinities.assign(links_end, words.end());
    if (row.cells.size() < count) {
      const auto found =
          links_end == words.end() ? "the end of the row" : fmt::format("'{:.20}'", *links_end);
      listing_.refuse(row.line,
                      fmt::format("expected the link to GPU{}, such as PIX, SYS or NV4, but found {}",
                                  row.cells.size(), found));
    }
    row.cells.resize(count);
    if (row.cells[gpu] != "X") {
      listing_.refuse(row.line, fmt::format("GPU{} has no X in its own column, so a cell is missing", gpu));
    }
    return row;
  }

  const Listing& listing_;
  std::size_t& line_;
};

}  // namespace

bool is_smi_heading(std::string_view line) {
  if (lower_case(line.substr(0, 4)) != "gpu0") return false;
  const auto words = upper_words(line);
  if (words[0] != "GPU0" || words.size() == 1 || is_cell(words[1])) return false;
  return words[1] == "GPU1" || std::ranges::count(words, "AFFINITY") > 0;
}

bool is_p2p_status(std::string_view cell) {
  return is_among(cell, {"OK", "CNS", "GNS", "TNS", "NS", "DR", "U"});
}

std::vector<SmiTable> smi_tables(const Listing& listing) {
  std::vector<SmiTable> tables;
  for (std::size_t line = 0; line < listing.lines.size();) {
    if (is_smi_heading(listing.lines[line])) {
      tables.push_back(SmiScanner(listing, line).table());
    } else {
      ++line;
    }
  }
  return tables;
}

}  // namespace gpuq
