#pragma once

// Where things lie in a file of NetCDF's classic formats (CDF-1, 2 and 5), which Amber writes.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace gpuq::md::netcdf {

struct Variable {
  bool doubles = false;
  std::int64_t offset = 0;
  std::int64_t size = 0;  // In bytes; if it grows by records, of one.
};

struct Header {
  std::int64_t records = 0;
  std::int64_t records_offset = 0;
  std::int64_t record_size = 0;  // Zero if no variable has records.
  int count_size = 4;            // The count of records has this many bytes, from `count_offset`.
  std::map<std::string, Variable, std::less<>> variables{};
};

inline constexpr int count_offset = 4;

bool is_classic(std::string_view start);

// From the start of a file. Nothing if the header is cut short or makes no sense.
std::optional<Header> header_in(std::string_view start);

// Every number in such a file has its highest byte first.
std::uint64_t from_big_endian(std::string_view bytes);
std::string to_big_endian(std::uint64_t number, int size);

}  // namespace gpuq::md::netcdf
