#include "dialect/slurm/query/sorted_lines.h"

#include <algorithm>

namespace gpuq::slurm::query {

void SortedLines::begin_record(JobId record) {
  if (record <= highest_) fresh_from_[record] = lines_.size();
  record_ = record;
  highest_ = std::max(highest_, record);
}

void SortedLines::add(std::string sort_key, std::string text) {
  lines_.push_back({record_, std::move(sort_key), std::move(text)});
}

std::vector<std::string_view> SortedLines::in_order() const {
  std::vector<std::pair<std::string_view, std::size_t>> places;
  for (std::size_t at = 0; at < lines_.size(); ++at) {
    const auto fresh = fresh_from_.find(lines_[at].record);
    if (fresh == fresh_from_.end() || at >= fresh->second) places.emplace_back(lines_[at].key, at);
  }
  std::ranges::sort(places);
  std::vector<std::string_view> texts;
  texts.reserve(places.size());
  for (const auto& [key, at] : places) texts.emplace_back(lines_[at].text);
  return texts;
}

}  // namespace gpuq::slurm::query
