#include "syntax/host_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"

namespace gpuq {
namespace {

constexpr std::size_t most_hosts = 65'536;
constexpr std::size_t longest_host = 255;

void check_host_count(std::size_t count) {
  if (count > most_hosts) fail("a host list may name at most {} hosts", most_hosts);
}

// "01-03,7", as it stands in brackets.
Words expand_numbers(std::string_view ranges) {
  Words numbers;
  for (const auto range : split(ranges, ',')) {
    const auto low = range.substr(0, range.find('-'));
    const auto first = to_integer(low);
    const auto last = low == range ? first : to_integer(range.substr(low.size() + 1));
    if (!first || !last || *last < *first || low.size() > longest_host)
      fail("Invalid hostlist: '{}' is not a number or a rising range", range);
    check_host_count(numbers.size() + static_cast<std::size_t>(*last - *first) + 1);
    for (std::int64_t step = 0; step <= *last - *first; ++step)
      numbers.push_back(fmt::format("{:0{}}", *first + step, low.size()));
  }
  if (numbers.empty()) fail("Invalid hostlist: there is nothing between the brackets");
  return numbers;
}

Words expand_item(std::string_view item) {
  Words hosts{""};
  while (!item.empty()) {
    const bool is_range = item.starts_with('[');
    const auto end = item.find(is_range ? ']' : '[');
    if (is_range && end == std::string_view::npos)
      fail("Invalid hostlist: '{}' has no closing bracket", item);
    const auto endings =
        is_range ? expand_numbers(item.substr(1, end - 1)) : Words{std::string(item.substr(0, end))};
    item.remove_prefix(is_range ? end + 1 : endings[0].size());
    check_host_count(hosts.size() * endings.size());
    if (hosts[0].size() + endings[0].size() > longest_host)
      fail("Invalid hostlist: a name is longer than {} characters", longest_host);
    Words longer;
    for (const auto& host : hosts) {
      for (const auto& ending : endings) longer.push_back(host + ending);
    }
    hosts = std::move(longer);
  }
  return hosts;
}

struct Host {
  std::string stem;
  std::optional<std::int64_t> number;
  std::string digits;

  auto operator<=>(const Host&) const = default;
};

Host split_host(const std::string& name) {
  const auto stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const auto digits = name.substr(stem.size());
  const auto number = to_integer(digits);
  return number ? Host{stem, number, digits} : Host{name, {}, ""};
}

bool follows(const Host& host, const Host& last) {
  return *host.number - 1 == *last.number &&
         host.digits == fmt::format("{:0{}}", *host.number, last.digits.size());
}

// Of hosts with one stem.
std::string compress_group(std::span<const Host> hosts) {
  if (hosts.size() == 1) return hosts[0].stem + hosts[0].digits;
  Words ranges;
  for (std::size_t first = 0, last = 0; first < hosts.size(); first = ++last) {
    while (last + 1 < hosts.size() && follows(hosts[last + 1], hosts[last])) ++last;
    ranges.push_back(hosts[first].digits + (last > first ? '-' + hosts[last].digits : ""));
  }
  return fmt::format("{}[{}]", hosts[0].stem, fmt::join(ranges, ","));
}

}  // namespace

Words comma_list(std::string_view text) {
  Words items;
  bool in_brackets = false;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ',' && !in_brackets)) {
      const auto item = trim(text.substr(start, at - start));
      if (!item.empty()) items.emplace_back(item);
      start = at + 1;
    } else if (text[at] == '[' || text[at] == ']') {
      in_brackets = text[at] == '[';
    }
  }
  return items;
}

Words expand_hosts(std::string_view list) {
  auto plain = plain_punctuation(list);
  std::ranges::replace_if(plain, [](char letter) { return trim({&letter, 1}).empty(); }, ',');
  Words hosts;
  for (const auto& item : comma_list(plain)) {
    std::ranges::move(expand_item(item), std::back_inserter(hosts));
    check_host_count(hosts.size());
  }
  return hosts;
}

std::string compress_hosts(const Words& hosts, bool sort) {
  std::vector<Host> parts(hosts.size());
  std::ranges::transform(hosts, parts.begin(), split_host);
  if (sort) std::ranges::sort(parts);
  Words groups;
  for (auto first = parts.begin(); first != parts.end();) {
    const auto end = std::find_if(first + 1, parts.end(), [&](const Host& host) {
      return !first->number || !host.number || host.stem != first->stem;
    });
    groups.push_back(compress_group({first, end}));
    first = end;
  }
  return fmt::to_string(fmt::join(groups, ","));
}

std::vector<int> counts_by_host(std::string_view list) {
  std::vector<int> counts;
  for (const auto item : split(list, ',')) {
    const auto bracket = item.find("(x");
    const auto repeats = bracket == std::string_view::npos ? "1" : item.substr(bracket + 2);
    counts.insert(counts.end(), parse_count(repeats.substr(0, repeats.find(')')), 1),
                  parse_count(item.substr(0, bracket), 0));
    check_host_count(counts.size());
  }
  return counts;
}

}  // namespace gpuq
