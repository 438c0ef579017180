#pragma once

// Amber's input file (mdin), which is Fortran namelists amid free text, and the files on its command line.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "os/file.h"
#include "syntax/text.h"

namespace gpuq::md::amber {

struct Setting {
  std::string name{};   // In lower case.
  std::string value{};  // As written, quotes and all. Of a list, the first.
  int line = 0;
  std::size_t offset = 0;  // Of the value, in the file.
};

// Names are asked for in lower case. As in Fortran, the last setting of a name counts.
struct Namelist {
  std::string name{};  // "cntrl".
  std::string source{};
  int line = 0;
  std::size_t opening_end = 0;  // The offset just past its name.
  std::vector<Setting> settings{};

  // Null, or nothing, if it is not set. A value that is not such a number fails, naming the line.
  const Setting* find(std::string_view setting) const;
  std::optional<std::int64_t> whole(std::string_view setting) const;
  std::optional<double> real(std::string_view setting) const;
  std::optional<std::string> text(std::string_view setting) const;  // Without quotes.
};

// Those that are whole, in any of Amber's input files.
std::vector<Namelist> namelists_in(std::string_view text, std::string_view source);

// Names in lower case, and values as they are to be written.
using Changes = std::vector<std::pair<std::string, std::string>>;

class Input {
 public:
  // Fails, naming `source` and the line, unless the text has a whole &cntrl namelist.
  Input(std::string text, std::string_view source);

  const Namelist& control() const;
  std::span<const Namelist> namelists() const { return namelists_; }
  const std::string& text() const { return text_; }

  // The file that a line such as "DUMPAVE=dist.dat" names, after the namelists. The keyword is in lower case.
  std::optional<std::string> redirection(std::string_view keyword) const;

  // The text with these settings of &cntrl changed or added, and every other byte kept.
  std::string with(const Changes& changes) const;

 private:
  std::string text_;
  std::vector<Namelist> namelists_;
};

Input read_mdin(const Path& file);

// The text of the file that DISANG names.
std::string read_restraints(const Path& file);

// The file that this command reads or writes for a flag such as "-r", whether or not it has the flag.
std::string file_for(const Words& command, std::string_view flag);

// The command with another file for the flag, which is added if it is missing.
Words with_file(Words command, std::string_view flag, const std::string& file);

}  // namespace gpuq::md::amber
