#pragma once

// Structs in Protocol Buffers' wire format. This header is heavy: include it from source files only.
//
// A member's field number is a hash of its name, so that, as with JSON, members may be added in any place: an
// unknown one is passed over, and an absent one keeps its default. Numbers, times and enumerations are
// varints. A list or a map is a message of its own, and a member that is an empty one, or an empty string, is
// left out, so it must be empty by default. So is a zero that is the default, which must then stay so.

#include <chrono>
#include <concepts>
#include <cstdint>
#include <map>
#include <optional>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "os/digest.h"
#include "os/error.h"
#include "os/json.h"

namespace gpuq::packing {

using Field = protozero::pbf_tag_type;
using WireType = protozero::pbf_wire_type;

inline constexpr std::size_t usual_size = 500;
inline constexpr Field element_field = 1;  // In a map, keys and values take turns.

// Its digest, brought above the reserved numbers and within three bytes.
consteval Field field_named(std::string_view name) {
  return 20'000 + os::Digest32().add(name).value() % 242'000;
}

// An element may take two bytes in a message and hundreds in memory.
struct Allowance {
  std::size_t most_elements = 0;
  std::size_t elements = 0;
};

struct Reader : protozero::pbf_reader {
  Allowance* allowance = nullptr;

  bool next_element() {
    if (!next()) return false;
    if (++allowance->elements > allowance->most_elements)
      fail("the message holds more than the limit of {} values", allowance->most_elements);
    return true;
  }
};

template <typename Value, template <typename...> typename Template>
inline constexpr bool is_a = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <typename Value>
concept Whole = std::integral<Value> || std::is_enum_v<Value>;

// NOLINTBEGIN(misc-no-recursion): no stored type holds itself.

class Writer {
 public:
  explicit Writer(std::string& bytes) : bytes_(bytes), message_(bytes) {}

  template <typename Value>
  void member(Field field, const Value& value, const Value& by_default = {}) {
    if constexpr (is_a<Value, std::optional>) {
      if (value) write(field, *value);
    } else if constexpr (Whole<Value> || is_a<Value, std::chrono::duration>) {
      if (value != Value{} || by_default != Value{}) write(field, value);
    } else if constexpr (std::ranges::range<Value>) {
      if (!value.empty()) write(field, value);
    } else {
      write(field, value);
    }
  }

 private:
  Writer(Writer& outer, Field field) : bytes_(outer.bytes_), message_(outer.message_, field) {}

  template <typename Value>
  void write(Field field, const Value& value) {
    if constexpr (Whole<Value>) {
      message_.add_sint64(field, static_cast<std::int64_t>(value));
    } else if constexpr (std::same_as<Value, double>) {
      message_.add_double(field, value);
    } else if constexpr (std::same_as<Value, std::string>) {
      message_.add_bytes(field, value);
    } else if constexpr (is_a<Value, std::chrono::duration>) {
      write(field, value.count());
    } else if constexpr (is_a<Value, std::chrono::time_point>) {
      write(field, value.time_since_epoch());
    } else {
      const auto before = bytes_.size();
      Writer(*this, field).contents(value);
      if (bytes_.size() == before) message_.add_bytes(field, "");  // The library drops an empty message.
    }
  }

  template <typename Value>
  void contents(const Value& value) {
    if constexpr (is_a<Value, std::map>) {
      for (const auto& [key, mapped] : value) {
        write(element_field, key);
        write(element_field, mapped);
      }
    } else if constexpr (is_a<Value, std::vector>) {
      for (const auto& element : value) write(element_field, element);
    } else {
      pack_members(*this, value);
    }
  }

  std::string& bytes_;
  protozero::pbf_writer message_;
};

inline Reader& expecting(WireType type, Reader& in) {
  if (in.wire_type() != type) throw protozero::unknown_pbf_wire_type_exception();
  return in;
}

// The field at which `in` stands.
template <typename Value>
void read(Reader& in, Value& value) {
  if constexpr (is_a<Value, std::optional>) {
    read(in, value.emplace());
  } else if constexpr (Whole<Value>) {
    value = static_cast<Value>(expecting(WireType::varint, in).get_sint64());
    if constexpr (std::is_enum_v<Value> && requires { name_of(value); })
      name_of(value);  // It throws if there is none.
  } else if constexpr (std::same_as<Value, double>) {
    value = expecting(WireType::fixed64, in).get_double();
  } else if constexpr (is_a<Value, std::chrono::duration>) {
    value = Value(expecting(WireType::varint, in).get_sint64());
  } else if constexpr (is_a<Value, std::chrono::time_point>) {
    value = Value(typename Value::duration(expecting(WireType::varint, in).get_sint64()));
  } else if constexpr (std::same_as<Value, std::string>) {
    const auto bytes = expecting(WireType::length_delimited, in).get_view();
    value.assign(bytes.data(), bytes.size());
  } else {
    Reader inner{expecting(WireType::length_delimited, in).get_message(), in.allowance};
    if constexpr (is_a<Value, std::map>) {
      while (inner.next_element()) {
        typename Value::key_type key;
        read(inner, key);
        if (!inner.next()) throw protozero::end_of_buffer_exception();
        read(inner, value.try_emplace(value.end(), std::move(key))->second);
      }
    } else if constexpr (is_a<Value, std::vector>) {
      while (inner.next_element()) read(inner, value.emplace_back());
    } else {
      unpack_members(inner, value);
      if constexpr (requires { check_decoded(value); }) check_decoded(value);
    }
  }
}

// NOLINTEND(misc-no-recursion)

template <typename Struct>
std::string pack_struct(const Struct& value) {
  std::string bytes;
  bytes.reserve(usual_size);
  Writer out(bytes);
  pack_members(out, value);
  return bytes;
}

template <typename Value>
std::string pack_member(Field field, const Value& value) {
  std::string bytes;
  bytes.reserve(usual_size);
  Writer(bytes).member(field, value);
  return bytes;
}

template <typename Struct>
void unpack_struct(std::string_view bytes, Struct& value, std::size_t most_elements = SIZE_MAX) {
  try {
    Allowance allowance{most_elements};
    unpack_members(Reader{{bytes.data(), bytes.size()}, &allowance}, value);
  } catch (const std::out_of_range&) {
    fail("a job's record is damaged (a state or a kind that has no name)");
  } catch (const protozero::exception& error) {
    fail("a job's record is damaged ({})", error.what());
  }
}

}  // namespace gpuq::packing

// Two names with one hash would be two cases with one label, which does not compile.
// The functions are static, since lookup by argument does not see into an anonymous namespace.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GPUQ_PACKED_MEMBERS(Type, ...)                                             \
  static void pack_members(packing::Writer& out, const Type& value) {              \
    static const Type blank{};                                                     \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUQ_PACK_MEMBER, __VA_ARGS__))       \
  }                                                                                \
  static void unpack_members(packing::Reader in, Type& value) {                    \
    while (in.next()) {                                                            \
      switch (in.tag()) {                                                          \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(GPUQ_UNPACK_MEMBER, __VA_ARGS__)) \
        default: in.skip();                                                        \
      }                                                                            \
    }                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define GPUQ_PACK_MEMBER(name) out.member(packing::field_named(#name), value.name, blank.name);
#define GPUQ_UNPACK_MEMBER(name) \
  case packing::field_named(#name): packing::read(in, value.name); break;

// For what is both written as JSON and stored.
#define GPUQ_STORED_MEMBERS(Type, ...) \
  GPUQ_JSON_MEMBERS(Type, __VA_ARGS__) \
  GPUQ_PACKED_MEMBERS(Type, __VA_ARGS__)
