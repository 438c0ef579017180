#include "dialect/script.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "job/spec.h"
#include "os/file.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"

namespace gpuq {
namespace {

std::string script_label(const std::string& path) {
  return path.empty() ? "the script" : path;
}

bool is_binary(std::string_view head) {
  const bool utf16 = head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF");
  return !utf16 && head.find('\0') != std::string_view::npos;
}

bool is_shell_script(const Script& script) {
  if (!script.text.starts_with("#!")) {
    const auto extension = Path(script.path).extension();
    return extension == ".sh" || (extension.empty() && access(script.path.c_str(), X_OK) == 0);
  }
  constexpr std::array<std::string_view, 7> shells{"sh", "bash", "dash", "zsh", "ksh", "csh", "tcsh"};
  const auto first_line = script.text.substr(2, script.text.find('\n') - 2);
  return std::ranges::any_of(split(first_line, ' '), [&](std::string_view word) {
    const auto name = trim(word.substr(word.rfind('/') + 1));
    return std::ranges::count(shells, name) > 0;
  });
}

void check_script_size(const std::string& path, std::string_view text) {
  if (text.size() <= max_script_size) return;
  fail("{} is larger than the limit of {} for a script; keep data in files of its own", script_label(path),
       format_size(max_script_size));
}

// In a command a no-break space may be meant. On the #! line, or on a line that looks blank, it is not.
std::string without_stray_spaces(const std::string& text) {
  if (text.find("\u00A0") == std::string::npos) return text;
  std::string clean;
  std::size_t copied = 0;
  for (const auto& [number, line] : own_lines(text)) {
    const auto plain = plain_punctuation(line);
    if (!trim(plain).empty() && (number > 1 || !plain.starts_with("#!"))) continue;
    const std::size_t start = line.data() - text.data();
    clean.append(text, copied, start - copied).append(plain);
    copied = start + line.size();
  }
  return clean.append(text, copied);
}

Script cleaned_script(std::string path, std::string_view text) {
  auto clean = without_stray_spaces(unix_text(text, script_label(path)));
  const bool repaired = clean != text;
  return {std::move(path), std::move(clean), repaired};
}

}  // namespace

std::string Script::place(std::size_t line) const {
  return path.empty() ? fmt::format("line {}", line) : fmt::format("{}, line {}", path, line);
}

Script make_script(std::string path, std::string_view text) {
  check_script_size(path, text);
  return cleaned_script(std::move(path), text);
}

Script read_script(const std::string& path) {
  if (std::filesystem::is_directory(path)) fail("{} is a folder, not a script", path);
  return make_script(path, os::read_all(os::open_file(path, O_RDONLY).get(), max_script_size));
}

Script read_script_from_stdin() {
  return make_script("", os::read_all(STDIN_FILENO, max_script_size));
}

std::optional<Script> script_named(const std::string& word) {
  std::error_code no_such_file;
  const auto status = std::filesystem::status(word, no_such_file);
  if (is_fifo(status)) return read_script(word);
  if (!is_regular_file(status) || access(word.c_str(), R_OK) != 0) return std::nullopt;

  const auto file = os::open_file(word, O_RDONLY);
  auto text = os::read_all(file.get(), 0);
  if (is_binary(text)) return std::nullopt;
  text += os::read_all(file.get(), max_script_size);
  auto script = cleaned_script(word, text);
  if (!is_shell_script(script) && !has_directives(script)) return std::nullopt;
  check_script_size(word, text);
  return script;
}

void check_directive_count(const Script& script, std::string_view marker, std::size_t count) {
  if (count <= max_directives) return;
  fail("{} has more than the limit of {} #{} lines", script_label(script.path), max_directives, marker);
}

std::vector<Directive> find_directives(const Script& script, std::string_view marker) {
  std::vector<Directive> directives;
  if (strcasestr(script.text.c_str(), std::string(marker).c_str()) == nullptr) return directives;
  for (const auto& [number, text] : own_lines(script.text)) {
    if (const auto options = after_marker(text, marker))
      directives.push_back({number, std::string(*options)});
    check_directive_count(script, marker, directives.size());
  }
  return directives;
}

bool has_directives(const Script& script) {
  return std::ranges::any_of(std::array{"SBATCH", "BSUB", "GPUQ"},
                             [&](const char* marker) { return !find_directives(script, marker).empty(); });
}

}  // namespace gpuq
