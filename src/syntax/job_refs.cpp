#include "syntax/job_refs.h"

#include <algorithm>

#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

Indices::Run parse_index_run(std::string_view text) {
  const auto range = text.substr(0, text.find(':'));
  const auto dash = range.find('-');
  const auto first = to_integer(range.substr(0, dash));
  const auto last = dash == std::string_view::npos ? first : to_integer(range.substr(dash + 1));
  const auto step = range == text ? 1 : to_integer(text.substr(range.size() + 1));
  if (!first || !last || !step || *last < *first || *step < 1) {
    fail("'{}' is not a task number or a rising range, such as 0-15 or 1-7:2", text);
  }
  if (*last > max_task_index) fail("task {} is above the limit of {}", *last, max_task_index);
  return {static_cast<int>(*first), static_cast<int>(*last),
          static_cast<int>(std::min<std::int64_t>(*step, *last + 1))};
}

}  // namespace

Indices parse_indices(std::string_view text) {
  if (text.empty()) fail("no task is named; write a range such as 0-15");
  // One long range, as most are, need not be spelt out.
  if (text.find(',') == std::string_view::npos) {
    const auto [first, last, step] = parse_index_run(trim(text));
    if (last - first >= 2 * step) return {{{first, last - (last - first) % step, step}}};
  }
  std::vector<int> numbers;
  for (const auto part : split(text, ',')) {
    const auto more = Indices{{parse_index_run(trim(part))}}.numbers();
    numbers.insert(numbers.end(), more.begin(), more.end());
    if (numbers.size() > std::size_t{2} * max_task_index)
      fail("the ranges name the same tasks many times over");
  }
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  return Indices::of(numbers);
}

JobRef parse_job_ref(std::string_view text) {
  const auto mark = text.find('_');
  if (mark == std::string_view::npos) return parse_job_id(text);
  const auto id = parse_job_id(text.substr(0, mark));
  auto tasks = text.substr(mark + 1);
  if (tasks == "*") return id;
  if (tasks.starts_with('[') && tasks.ends_with(']')) tasks = tasks.substr(1, tasks.find_first_of("%]") - 1);
  return {id, parse_indices(tasks)};
}

}  // namespace gpuq
