#pragma once

// JSON for sockets and stored state. This header is heavy: include it from source files only.

#include <chrono>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace gpuq {
using Json = nlohmann::json;
}

namespace gpuq::os {

// One line of JSON. Names, paths and variables need not be UTF-8, as JSON demands, so each byte of a
// string travels as the character with the same number.
std::string encode(Json value);

// The reverse. Fails on anything that is not JSON, is nested more than 32 deep, or has too many values.
Json decode(std::string_view line, std::size_t max_values = SIZE_MAX);

}  // namespace gpuq::os

// Defines to_json and from_json from a list of members. A member that the text lacks keeps its default,
// so that a new one can be added without a new format version.
#define GPUQ_JSON_MEMBERS(Type, ...)                                                       \
  void to_json(Json& json, const Type& value) {                                            \
    json = Json::object();                                                                 \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUQ_JSON_WRITE_MEMBER, __VA_ARGS__))         \
  }                                                                                        \
  void from_json(const Json& json, Type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUQ_JSON_READ_MEMBER, __VA_ARGS__))          \
  }
#define GPUQ_JSON_WRITE_MEMBER(member) json[#member] = value.member;
#define GPUQ_JSON_READ_MEMBER(member) \
  if (const auto found = json.find(#member); found != json.end()) found->get_to(value.member);

// Left alone, the library would cast 1.5 or 1e30 to an integer, and the second cast is undefined.
template <typename T>
struct nlohmann::adl_serializer<T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>> {
  template <typename AnyJson>
  static void to_json(AnyJson& out, T value) {
    nlohmann::to_json(out, value);
  }
  template <typename AnyJson>
  static void from_json(const AnyJson& in, T& value) {
    if (in.is_number_float()) throw json::type_error::create(302, "a number must be whole", &in);
    nlohmann::from_json(in, value);
  }
};

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
  static void from_json(const json& in, std::optional<T>& value) {
    value = in.is_null() ? std::nullopt : std::optional(in.get<T>());
  }
};

template <typename Rep, typename Period>
struct nlohmann::adl_serializer<std::chrono::duration<Rep, Period>> {
  using Duration = std::chrono::duration<Rep, Period>;
  static void to_json(json& out, Duration value) { out = value.count(); }
  static void from_json(const json& in, Duration& value) { value = Duration(in.get<Rep>()); }
};

template <typename Duration>
struct nlohmann::adl_serializer<std::chrono::sys_time<Duration>> {
  using Time = std::chrono::sys_time<Duration>;
  static void to_json(json& out, Time value) { out = value.time_since_epoch(); }
  static void from_json(const json& in, Time& value) { value = Time(in.get<Duration>()); }
};
