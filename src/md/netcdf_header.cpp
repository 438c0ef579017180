#include "md/netcdf_header.h"

#include <array>
#include <vector>

#include "os/error.h"

namespace gpuq::md::netcdf {
namespace {

constexpr std::int64_t largest_figure = std::int64_t{1} << 48;
constexpr std::int64_t double_type = 6;

std::int64_t padded(std::int64_t size) {
  return (size + 3) / 4 * 4;
}

std::int64_t size_of_type(std::int64_t type) {
  constexpr std::array sizes{1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
  if (type < 1 || type > std::ssize(sizes)) fail("an unknown type");
  return sizes.at(type - 1);
}

class HeaderReader {
 public:
  explicit HeaderReader(std::string_view start)
      : rest_(start.substr(count_offset)), offset_size_(start[3] == 1 ? 4 : 8) {
    header_.count_size = start[3] == 5 ? 8 : 4;
  }

  Header read() {
    header_.records = count();
    for (auto left = list_length(); left > 0; --left) {
      name();
      dimensions_.push_back(count());
    }
    skip_attributes();
    for (auto left = list_length(); left > 0; --left) read_variable();
    return header_;
  }

 private:
  std::string_view take(std::int64_t size) {
    if (padded(size) > std::ssize(rest_)) fail("cut short");
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(padded(size));
    return taken;
  }

  std::int64_t number(int size) {
    const auto value = from_big_endian(take(size));
    if (value > largest_figure) fail("past all reason");
    return static_cast<std::int64_t>(value);
  }

  std::int64_t count() { return number(header_.count_size); }
  std::string_view name() { return take(count()); }

  std::int64_t list_length() {
    take(4);  // The tag, which the order of the lists makes redundant.
    return count();
  }

  void skip_attributes() {
    for (auto left = list_length(); left > 0; --left) {
      name();
      const auto each = size_of_type(number(4));
      take(each * count());
    }
  }

  void read_variable() {
    auto& variable = header_.variables[std::string(name())];
    bool has_records = false;
    std::int64_t values = 1;
    for (auto left = count(); left > 0; --left) {
      const auto dimension = count();
      if (dimension >= std::ssize(dimensions_)) fail("an unknown dimension");
      const auto length = dimensions_[dimension];
      if (length > largest_figure / values) fail("past all reason");
      has_records = has_records || length == 0;
      if (length > 0) values *= length;
    }
    skip_attributes();
    const auto type = number(4);
    count();  // Its size, which overflows for a large variable.
    variable = {type == double_type, number(offset_size_), values * size_of_type(type)};
    if (!has_records) return;
    if (header_.record_size == 0) header_.records_offset = variable.offset;
    header_.record_size += padded(variable.size);
    if (header_.record_size > largest_figure) fail("past all reason");
  }

  std::string_view rest_;
  int offset_size_;
  std::vector<std::int64_t> dimensions_;
  Header header_;
};

}  // namespace

bool is_classic(std::string_view start) {
  return start.starts_with("CDF\1") || start.starts_with("CDF\2") || start.starts_with("CDF\5");
}

std::optional<Header> header_in(std::string_view start) {
  if (!is_classic(start)) return std::nullopt;
  try {
    return HeaderReader(start).read();
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::uint64_t from_big_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8U | static_cast<unsigned char>(byte);
  return number;
}

std::string to_big_endian(std::uint64_t number, int size) {
  std::string bytes(size, '\0');
  for (auto byte = bytes.rbegin(); byte != bytes.rend(); ++byte, number >>= 8U)
    *byte = static_cast<char>(number & 0xFFU);
  return bytes;
}

}  // namespace gpuq::md::netcdf
