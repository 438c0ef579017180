#include "md/amber_input.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <ranges>

#include "md/command.h"
#include "os/error.h"
#include "syntax/pasted.h"

namespace gpuq::md::amber {
namespace {

constexpr std::size_t largest_mdin = std::size_t{4} << 20U;
constexpr std::size_t largest_restraints = std::size_t{64} << 20U;

// Walks through an input. Amber looks for a namelist only at the start of a line, so titles are free text.
class NamelistScanner {
 public:
  NamelistScanner(std::string_view text, std::string_view source) : text_(text), source_(source) {
    if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
  }

  std::vector<Namelist> all() {
    std::vector<Namelist> found;
    while (more()) {
      skip_any(" \t\r\n");
      if (at_any("&$")) {
        ++at_;
        Namelist list{.name = lower_case(word()), .source = source_, .line = line_, .opening_end = at_};
        const bool control = list.name == "cntrl";
        if (list.name.empty() || list.name == "end") continue;
        if (read_settings(list))
          found.push_back(std::move(list));
        else if (control)
          fail("{}, line {}: &cntrl has no end. Close it with a line that holds only /.", source_, list.line);
        else
          continue;
      }
      skip_line();
    }
    return found;
  }

 private:
  bool more() const { return at_ < text_.size(); }
  bool at_any(std::string_view marks) const {
    return more() && marks.find(text_[at_]) != std::string_view::npos;
  }

  void advance() {
    if (text_[at_++] == '\n') ++line_;
  }

  void skip_any(std::string_view marks) {
    while (at_any(marks)) advance();
  }

  void skip_line() { at_ = std::min(text_.find('\n', at_), text_.size()); }

  std::string_view word() {
    const auto start = at_;
    while (more() && !at_any(" \t\r\n,;=/!&$'\"")) ++at_;
    return text_.substr(start, at_ - start);
  }

  // A quote inside a string is doubled, and a string may run over lines.
  std::string_view quoted() {
    const auto start = at_;
    const char quote = text_[at_];
    while (more() && text_[at_] == quote) {
      advance();
      while (more() && text_[at_] != quote) advance();
      if (more()) advance();
    }
    return text_.substr(start, at_ - start);
  }

  // False if the file ends, or another namelist begins, before this one is closed.
  bool read_settings(Namelist& list) {
    std::string name;  // Which awaits its value.
    for (skip_any(" \t\r\n,;="); more(); skip_any(" \t\r\n,;=")) {
      if (at_any("/&$")) return read_end();
      if (at_any("!")) {
        skip_line();
        continue;
      }
      const auto offset = at_;
      const int line = line_;
      const auto token = at_any("'\"") ? quoted() : word();
      skip_any(" \t\r\n");
      if (at_any("="))
        name = lower_case(token);
      else if (!name.empty())
        list.settings.push_back({std::exchange(name, ""), std::string(token), line, offset});
    }
    return false;
  }

  bool read_end() {
    const auto mark = at_++;
    if (text_[mark] == '/') return true;
    const auto name = lower_case(word());
    if (name.empty() || name == "end") return true;
    at_ = mark;
    return false;
  }

  std::string_view text_;
  std::string source_;
  std::size_t at_ = 0;
  int line_ = 1;
};

template <typename Number>
std::optional<Number> fortran_number(const Namelist& list, std::string_view name, std::string_view kind) {
  const auto* setting = list.find(name);
  if (setting == nullptr) return std::nullopt;
  auto digits = lower_case(setting->value);
  if (digits.starts_with('+')) digits.erase(0, 1);
  std::ranges::replace(digits, 'd', 'e');
  Number number{};
  const auto* end = digits.data() + digits.size();
  const auto read = std::from_chars(digits.data(), end, number);
  if (read.ec != std::errc{} || read.ptr != end || !std::isfinite(static_cast<double>(number)))
    fail("{}, line {}: {} must be {}, not {}.", list.source, setting->line, name, kind,
         printable(setting->value));
  return number;
}

// A flag that names a file.
struct FileFlag {
  std::string_view flag;
  std::string_view otherwise;  // What Amber calls the file without the flag.
  bool written;
};

constexpr auto file_flag_table = std::to_array<FileFlag>({
    {"-i", "mdin", false},
    {"-p", "prmtop", false},
    {"-c", "inpcrd", false},
    {"-ref", "refc", false},
    {"-o", "mdout", true},
    {"-r", "restrt", true},
    {"-x", "mdcrd", true},
    {"-v", "mdvel", true},
    {"-frc", "mdfrc", true},
    {"-e", "mden", true},
    {"-inf", "mdinfo", true},
    {"-l", "logfile", true},  // pmemd only.
});

}  // namespace

const Setting* Namelist::find(std::string_view setting) const {
  const auto found = std::ranges::find(settings.rbegin(), settings.rend(), setting, &Setting::name);
  return found == settings.rend() ? nullptr : &*found;
}

std::optional<std::int64_t> Namelist::whole(std::string_view setting) const {
  return fortran_number<std::int64_t>(*this, setting, "a whole number");
}

std::optional<double> Namelist::real(std::string_view setting) const {
  return fortran_number<double>(*this, setting, "a number");
}

std::optional<std::string> Namelist::text(std::string_view setting) const {
  const auto* found = find(setting);
  if (found == nullptr) return std::nullopt;
  const std::string_view value = found->value;
  const bool in_quotes = value.size() >= 2 && (value.front() == '\'' || value.front() == '"');
  return std::string(in_quotes ? trim(value.substr(1, value.size() - 2)) : value);
}

std::vector<Namelist> namelists_in(std::string_view text, std::string_view source) {
  return NamelistScanner(text, printable(source)).all();
}

Input::Input(std::string text, std::string_view source) : text_(std::move(text)) {
  unix_text(text_, source);  // For its message about binary and UTF-16 files.
  namelists_ = namelists_in(text_, source);
  if (std::ranges::count(namelists_, "cntrl", &Namelist::name) == 0)
    fail("{} has no line that starts with &cntrl. Give Amber's input file after -i.", printable(source));
}

// Amber reads the first.
const Namelist& Input::control() const {
  return *std::ranges::find(namelists_, "cntrl", &Namelist::name);
}

std::optional<std::string> Input::redirection(std::string_view keyword) const {
  for (const auto line : split(std::string_view(text_).substr(control().opening_end), '\n')) {
    const auto equals = line.find('=');
    if (equals != std::string_view::npos && lower_case(trim(line.substr(0, equals))) == keyword)
      return std::string(trim(line.substr(equals + 1)));
  }
  return std::nullopt;
}

std::string Input::with(const Changes& changes) const {
  const auto& list = control();
  std::map<std::string, std::string> values;
  for (const auto& [name, value] : changes) values[name] = value;

  // From the back, so that the offsets before each change stay true.
  auto text = text_;
  for (const auto& setting : std::views::reverse(list.settings)) {
    if (const auto value = values.find(setting.name); value != values.end())
      text.replace(setting.offset, setting.value.size(), value->second);
  }
  const auto* line_end = text_.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::string added;
  for (const auto& [name, value] : values) {
    if (list.find(name) == nullptr) added += fmt::format("{}  {}={},", line_end, name, value);
  }
  // A comma may follow the namelist's name, and two in a row would be an empty value.
  const auto next = text.find_first_not_of(" \t\r\n", list.opening_end);
  if (!added.empty() && text[next] == ',') added.pop_back();
  return text.insert(list.opening_end, added);
}

std::string read_restraints(const Path& file) {
  return os::read_file(file, largest_restraints);
}

Input read_mdin(const Path& file) {
  return {os::read_file(file, largest_mdin), file.native()};
}

std::string file_for(const Words& command, std::string_view flag) {
  if (auto named = flag_value(command, {flag})) return *std::move(named);
  const auto* known = std::ranges::find(file_flag_table, flag, &FileFlag::flag);
  if (known == file_flag_table.end()) return "";
  const auto suffix = known->written ? flag_value(command, {"-suffix"}) : std::nullopt;
  if (!suffix) return std::string(known->otherwise);
  return fmt::format("{}{}{}", known->otherwise, suffix->starts_with('.') ? "" : ".", *suffix);
}

Words with_file(Words command, std::string_view flag, const std::string& file) {
  bool found = false;
  for (std::size_t at = 1; at + 1 < command.size(); ++at) {
    if (command[at] != flag) continue;
    command[++at] = file;
    found = true;
  }
  if (!found) command.insert(command.end(), {std::string(flag), file});
  return command;
}

}  // namespace gpuq::md::amber
