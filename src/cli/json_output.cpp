#include "cli/json_output.h"

#include <fmt/core.h>

#include "syntax/timestamp.h"

namespace gpuq::cli {

void print_json(const Json& value) {
  // ASCII only, so that a job's name cannot send control characters to a terminal this way either.
  fmt::print("{}\n", value.dump(2, ' ', true, Json::error_handler_t::replace));
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json seconds_or_null(std::optional<Milliseconds> duration) {
  return duration ? Json(std::chrono::duration<double>(*duration).count()) : Json();
}

Json timestamp_or_null(std::optional<Time> time) {
  return time ? Json(format_timestamp(*time)) : Json();
}

}  // namespace gpuq::cli
