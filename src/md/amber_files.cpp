#include "md/amber_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>

#include "md/log_line.h"
#include "md/netcdf_header.h"
#include "md/phrases.h"
#include "os/error.h"
#include "syntax/text.h"

namespace gpuq::md::amber {
namespace {

constexpr std::int64_t end_piece = 65'536;
constexpr const char* cut_short = "it is cut short";

std::int64_t size_or_zero(const Path& file) {
  std::error_code missing;
  const auto size = std::filesystem::file_size(file, missing);
  return missing ? 0 : static_cast<std::int64_t>(size);
}

// A new NetCDF file has its full size at once, and holds zeros or huge fill values until it is written.
bool holds_sound_numbers(std::string_view bytes, std::size_t most_zeros) {
  std::size_t zeros = 0;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(double)) {
    const auto number = std::bit_cast<double>(netcdf::from_big_endian(bytes.substr(at, sizeof(double))));
    zeros = number == 0 ? zeros + 1 : 0;
    if (!std::isfinite(number) || std::abs(number) > 1e30 || zeros > most_zeros) return false;
  }
  return true;
}

std::optional<std::string> damage_in_netcdf(std::string_view bytes, const System& system) {
  const auto header = netcdf::header_in(bytes);
  if (!header) return "its header is damaged";
  // Extra points have no velocities. A water can have two, and a ligand a row of them. The box is written
  // last, so where there is one, it shows an unwritten end.
  constexpr std::size_t two_atoms = 6;
  const std::size_t at_rest = system.periodic ? 16 * two_atoms : two_atoms;
  struct Needed {
    std::string_view name;
    std::int64_t values;
    std::size_t most_zeros;
  };
  const std::int64_t box_values = system.periodic ? 3 : 0;
  for (const auto& needed : {Needed{"coordinates", 3 * system.atoms, two_atoms},
                             {"velocities", 3 * system.atoms, system.partly_frozen ? SIZE_MAX : at_rest},
                             {"cell_lengths", box_values, 0},
                             {"cell_angles", box_values, 0}}) {
    if (needed.values == 0) continue;
    const auto found = header->variables.find(needed.name);
    if (found == header->variables.end()) return fmt::format("it has no {}", needed.name);
    const auto& variable = found->second;
    if (!variable.doubles || variable.size != needed.values * std::int64_t{sizeof(double)})
      return "it is of another system";
    if (variable.offset + variable.size > std::ssize(bytes)) return cut_short;
    if (!holds_sound_numbers(bytes.substr(variable.offset, variable.size), needed.most_zeros))
      return fmt::format("its {} are unwritten or not numbers", needed.name);
  }
  return std::nullopt;
}

// A title, the atoms and the time, then coordinates, velocities and the box, six numbers to a line.
std::optional<std::string> damage_in_text(std::string_view text, const System& system) {
  const auto lines = 2 + 2 * ((system.atoms + 1) / 2) + (system.periodic ? 1 : 0);
  if (std::ranges::count(text, '\n') < lines) return cut_short;
  text.remove_prefix(text.find('\n') + 1);
  if (whole_in(trim(text)) != system.atoms) return "it is of another system";
  text.remove_prefix(text.find('\n') + 1);
  if (text.find_first_not_of("0123456789-. \n") != std::string_view::npos)
    return "it holds asterisks or other text in place of numbers";
  return std::nullopt;
}

// Every frame of a file is of one size, so the first tells where all of them lie.
struct FrameLayout {
  std::int64_t offset = 0;
  std::int64_t size = 0;  // Zero until there is a frame.
  std::optional<netcdf::Header> header{};
};

FrameLayout layout_of(const Path& file, const Series& series) {
  const auto start = piece_of(file, 0, end_piece);
  if (netcdf::is_classic(start)) {
    const auto header = netcdf::header_in(start);
    return header ? FrameLayout{header->records_offset, header->record_size, header} : FrameLayout{};
  }
  std::ifstream text(file, std::ios::binary);
  const auto size_of_lines = [&](std::int64_t lines) {
    constexpr std::streamsize longest_line = 1 << 20;
    std::int64_t size = 0;
    for (; lines > 0 && text.good(); --lines) size += text.ignore(longest_line, '\n').gcount();
    return size;
  };
  const auto rows = split(start, '\n');
  const bool doubled = series.from_step_zero && rows.size() > 2 && word_at(rows[1], 0) == "0";
  const FrameLayout layout{size_of_lines(series.heading_lines + (doubled ? 1 : 0)),
                           size_of_lines(series.frame_lines)};
  return text.good() ? layout : FrameLayout{};
}

}  // namespace

std::string piece_of(const Path& file, std::int64_t offset, std::int64_t size) {
  const auto whole = size_or_zero(file);
  if (offset < 0) offset = std::max<std::int64_t>(whole + offset, 0);
  std::string bytes(std::clamp<std::int64_t>(whole - offset, 0, size), '\0');
  if (bytes.empty()) return bytes;
  std::ifstream stream(file, std::ios::binary);
  bytes.resize(stream.seekg(offset).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::optional<std::int64_t> atoms_in_topology(std::string_view text) {
  const auto flag = text.find("%FLAG POINTERS");
  if (flag == std::string_view::npos) return std::nullopt;
  constexpr std::size_t field_width = 8;
  for (const auto line : split(text.substr(flag, end_piece), '\n')) {
    if (!line.starts_with('%')) return whole_in(trim(line.substr(0, field_width)));
  }
  return std::nullopt;
}

std::optional<std::string> damage_in_restart(const Path& file, const System& system) {
  constexpr std::int64_t most_for_an_atom = 128;
  if (std::error_code unknown; !std::filesystem::exists(file, unknown)) return "it is missing";
  const auto bytes = piece_of(file, 0, end_piece + most_for_an_atom * system.atoms);
  return netcdf::is_classic(bytes) ? damage_in_netcdf(bytes, system) : damage_in_text(bytes, system);
}

std::int64_t frames_in(const Path& folder, const Series& series) {
  const auto file = folder / series.file;
  const auto layout = layout_of(file, series);
  if (layout.size == 0) return 0;
  const auto room = std::max<std::int64_t>(size_or_zero(file) - layout.offset, 0) / layout.size;
  return layout.header ? std::min(room, layout.header->records) : room;
}

void cut_to_frames(const Path& folder, const Series& series, std::int64_t frames) {
  const auto path = folder / series.file;
  const auto layout = layout_of(path, series);
  if (layout.size == 0) return;
  const auto file = os::open_file(path, O_WRONLY);
  if (layout.header) {
    const auto count = netcdf::to_big_endian(frames, layout.header->count_size);
    if (pwrite(file.get(), count.data(), count.size(), netcdf::count_offset) != std::ssize(count))
      fail_errno("cannot shorten {}", path.native());
  }
  if (ftruncate(file.get(), layout.offset + frames * layout.size) != 0 || fsync(file.get()) != 0)
    fail_errno("cannot shorten {}", path.native());
}

LogEnd end_of_mdout(const Path& file) {
  const auto tail = piece_of(file, -end_piece, end_piece);
  LogEnd end{.finished = mentions(tail, {"Total wall time:", "Run   done at"}) &&
                         !mentions(tail, {"Wall clock limit reached"})};
  if (const auto row = tail.rfind(" NSTEP ="); row != std::string::npos)
    end.step = whole_in(rest_of_line(std::string_view(tail).substr(row), "=")).value_or(0);
  return end;
}

}  // namespace gpuq::md::amber
