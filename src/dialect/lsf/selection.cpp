#include "dialect/lsf/selection.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "dialect/lsf/site.h"
#include "syntax/amounts.h"

namespace gpuq::lsf {
namespace {

// As in C, a truth is a number. Absent if it is not known.
using Number = std::optional<double>;

Number truth(bool holds) {
  return holds ? 1 : 0;
}

bool is_true(Number number) {
  return number && *number != 0;
}

Number both(Number one, Number other) {
  if (one == 0 || other == 0) return truth(false);
  return one && other ? truth(true) : Number();
}

Number either(Number one, Number other) {
  if (is_true(one) || is_true(other)) return truth(true);
  return one && other ? truth(false) : Number();
}

template <typename Operation>
Number if_known(Number one, Number other) {
  return one && other ? Number(Operation()(*one, *other)) : Number();
}

struct Operator {
  std::string_view symbol;
  int rank;  // The higher binds more tightly.
  Number (*apply)(Number, Number);
};

// Longer symbols come before those that they begin with.
constexpr auto operators = std::to_array<Operator>({
    {"||", 1, either},
    {"&&", 2, both},
    {"==", 3, if_known<std::equal_to<>>},
    {"=", 3, if_known<std::equal_to<>>},
    {"!=", 3, if_known<std::not_equal_to<>>},
    {"<=", 4, if_known<std::less_equal<>>},
    {">=", 4, if_known<std::greater_equal<>>},
    {"<", 4, if_known<std::less<>>},
    {">", 4, if_known<std::greater<>>},
    {"+", 5, if_known<std::plus<>>},
    {"-", 5, if_known<std::minus<>>},
    {"*", 6, if_known<std::multiplies<>>},
    {"/", 6, if_known<std::divides<>>},
});

bool begins_with_digit(std::string_view text) {
  return !text.empty() &&
         (std::isdigit(static_cast<unsigned char>(text.front())) != 0 || text.front() == '.');
}

class SelectionJudge {
 public:
  SelectionJudge(Scanner& scanner, const HostFacts& host, const LsfSettings& site)
      : scanner_(scanner), host_(host), site_(site) {}

  Verdict judge() {
    if (const auto result = expression(1, 0)) verdict_.holds = is_true(result);
    return verdict_;
  }

 private:
  const Operator* next_operator() const {
    const auto* found =
        std::ranges::find_if(operators, [&](const Operator& row) { return scanner_.sees(row.symbol); });
    return found != operators.end() ? found : nullptr;
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
  Number expression(int least_rank, int depth) {
    auto value = operand(depth);
    for (const auto* next = next_operator(); next != nullptr && next->rank >= least_rank;
         next = next_operator()) {
      scanner_.take(next->symbol);
      value = next->apply(value, expression(next->rank + 1, depth));
    }
    return value;
  }

  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
  Number operand(int depth) {
    const auto start = scanner_.place();
    if (scanner_.take("!")) return if_known<std::equal_to<>>(operand(scanner_.deeper(depth)), 0);
    if (scanner_.take("-")) return if_known<std::minus<>>(0, operand(scanner_.deeper(depth)));
    if (scanner_.take("(")) {
      const auto value = expression(1, scanner_.deeper(depth));
      scanner_.close(start);
      return value;
    }
    return begins_with_digit(scanner_.rest()) ? literal() : named();
  }

  // Sizes are compared in the site's unit.
  double in_units(Bytes size) const {
    return static_cast<double>(size) / static_cast<double>(site_.memory_unit.value_or(mebibyte));
  }

  Number literal() {
    const auto word = scanner_.take_word("()[]{}|&=!<>+-*/,:");
    double number = 0;
    const auto* end = word.text.data() + word.text.size();
    if (std::from_chars(word.text.data(), end, number).ptr == end) return number;
    return in_units(scanner_.read(word, parse_size));
  }

  Number named() {
    const auto name = scanner_.take_name();
    if (name.text.empty()) scanner_.miss("a resource's name or a number");
    if (name.text == "rusage" || name.text == "span" || name.text == "select" || name.text == "affinity")
      scanner_.refuse(name.place, fmt::format("{0} is a section of its own, written {0}[...]", name.text));
    verdict_.is_about_gpus |= is_gpu_name(name.text, site_);
    if (const auto opened = scanner_.place(); scanner_.take("(")) return call(name.text, opened);

    const auto* next = next_operator();
    if (next == nullptr || next->rank < 3) return feature(name.text);
    if (const auto value = amount(name.text)) return value;
    return next->rank == 3 ? text_comparison(name.text, next->symbol) : unknown(name.text);
  }

  Number call(const std::string& function, std::size_t opened) {
    const auto resource = scanner_.take_name().text;
    if (resource.empty()) scanner_.miss("a resource's name");
    scanner_.close(opened);
    if (function != "defined") return unknown(function + "()");
    return amount(resource) ? truth(true) : feature(resource);
  }

  // Free amounts count as the whole: a job waits for what it reserves.
  Number amount(const std::string& name) const {
    if (name == "mem" || name == "maxmem") return in_units(host_.memory);
    if (name == "ncpus" || name == "slots" || name == "maxslots") return host_.cpus;
    return is_gpu_name(name, site_) ? Number(host_.gpus) : Number();
  }

  // Until the site has listed its features, a missing one says nothing.
  Number feature(const std::string& name) {
    if (std::ranges::count(site_.features, name) > 0) return truth(true);
    return site_.features.empty() || amount(name) ? unknown(name) : truth(false);
  }

  Number text_comparison(const std::string& name, std::string_view symbol) {
    scanner_.take(symbol);
    const auto word = lower_case(scanner_.take_word("()[]{}|&=!<>,:").text);
    if (word.empty()) scanner_.miss("a value");
    const bool is_this_host = name == "hname" && word.substr(0, word.find('.')) == lower_case(host_.name);
    const bool is_any = (name == "type" || name == "model") && (word == "any" || word == "local");
    if (is_this_host || is_any) return truth(symbol != "!=");
    if (name != "hname") return unknown(name);
    // A script that asks for one of a cluster's hosts still runs here, as it does with -m.
    return symbol == "!=" ? truth(true) : unknown(word);
  }

  Number unknown(const std::string& name) {
    verdict_.unknown_names.insert(name);
    return {};
  }

  Scanner& scanner_;
  const HostFacts& host_;
  const LsfSettings& site_;
  Verdict verdict_;
};

}  // namespace

Verdict judge_selection(Scanner& scanner, const HostFacts& host, const LsfSettings& site) {
  return SelectionJudge(scanner, host, site).judge();
}

}  // namespace gpuq::lsf
