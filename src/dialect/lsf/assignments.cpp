#include "dialect/lsf/assignments.h"

#include "syntax/amounts.h"

namespace gpuq::lsf {

Assignment take_assignment(Scanner& scanner, std::string_view stops) {
  const auto name = scanner.take_name();
  if (name.text.empty()) scanner.miss("NAME=VALUE");
  scanner.expect("=");
  const auto value = scanner.take_word(stops);
  if (value.text.empty()) scanner.refuse(value.place, name.text + " has no value");
  return {name, value};
}

std::optional<bool> take_scope(Token& value, const Scanner& scanner) {
  const auto slash = value.text.find('/');
  if (slash == std::string::npos) return std::nullopt;
  const Token scope{lower_case(value.text.substr(slash + 1)), value.place + slash + 1};
  scanner.check_known(scope, {"task", "host", "job"}, "a scope");
  value.text.resize(slash);
  return scope.text == "task";
}

Usage<int> read_gpu_count(Token value, bool per_slot_unless_said, const Scanner& scanner) {
  const bool per_slot = take_scope(value, scanner).value_or(per_slot_unless_said);
  if (const auto point = value.text.find('.'); point != std::string::npos) {
    if (value.text.find_first_not_of('0', point + 1) != std::string::npos)
      scanner.refuse(value.place, "a job gets whole GPUs, so give a whole number");
    value.text.resize(point);
  }
  return {scanner.read(value, [](std::string_view text) { return parse_count(text, 0); }), per_slot};
}

}  // namespace gpuq::lsf
