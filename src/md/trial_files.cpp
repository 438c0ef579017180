#include "md/trial_files.h"

#include <fcntl.h>

#include <algorithm>

#include "os/error.h"
#include "syntax/amounts.h"
#include "syntax/pasted.h"
#include "syntax/text.h"

namespace gpuq::md {
namespace {

// With LAMMPS's wildcards.
bool suits_any_input_language(char letter) {
  return is_alnum_or("._-+*%", letter);
}

}  // namespace

void count_expansion(std::size_t& total, std::string_view value) {
  total += value.size();
  if (total > largest_trial_script)
    fail("the variables expand to more than the limit of {}", format_size(largest_trial_script));
}

void check_command_size(std::string_view command) {
  if (std::ssize(command) > mebibyte) fail("it is longer than the limit of {}", format_size(mebibyte));
}

bool leaves_folder(std::string_view name) {
  return name.starts_with('/') || name.starts_with('~') || std::ranges::count(split(name, '/'), "..") > 0;
}

bool TrialFiles::has(std::string_view name) const {
  std::error_code unreadable;
  return is_regular_file(path_of(name), unreadable);
}

Path TrialFiles::to_read(std::string_view name) {
  if (!has(name)) fail("there is no input file {}", printable(path_of(name).native()));
  read_.insert(base_ / name);
  return path_of(name);
}

// The end of a name stays, since it may choose the file's format.
std::string TrialFiles::name_in_trial(std::string_view name) const {
  if (!name.empty() && !leaves_folder(name) && !name.starts_with(own_trial_file) && !name.starts_with('-') &&
      std::ranges::all_of(name, suits_any_input_language))
    return std::string(name);
  constexpr std::size_t longest = 40;  // Amber cuts lines at 80 columns.
  auto end = Path(name).filename().native();
  std::erase_if(end, [](char letter) { return !suits_any_input_language(letter); });
  return fmt::format("_{}_{}", inputs_.size() + outputs_.size(),
                     end.substr(end.size() - std::min(end.size(), longest)));
}

std::string TrialFiles::input(std::string_view name) {
  for (const auto* known : {&outputs_, &inputs_}) {
    if (const auto found = known->find(name); found != known->end()) return found->second;
  }
  const auto path = to_read(name);
  size_ += static_cast<Bytes>(file_size(path));
  if (size_ > most_trial_input) {
    fail("with {}, the inputs come to {}, and a trial copies at most {}", printable(name), format_size(size_),
         format_size(most_trial_input));
  }
  const auto file = os::open_file(path, O_RDONLY);
  for (std::string part; os::read_some(file.get(), part); part.clear()) add_to_fingerprint(part);
  return inputs_.emplace(name, name_in_trial(name)).first->second;
}

std::string TrialFiles::output(std::string_view name) {
  written_.insert(base_ / name);
  return outputs_.emplace(name, name_in_trial(name)).first->second;
}

std::string TrialFiles::script(std::string_view name) {
  const auto path = to_read(name);
  const auto check_totals = [&] {
    if (script_size_ <= largest_trial_script && script_lines_ <= most_trial_lines) return;
    fail("with {}, the scripts pass the limit of {} or {} lines", printable(name),
         format_size(largest_trial_script), most_trial_lines);
  };
  script_size_ += file_size(path);
  check_totals();
  auto text = unix_text(os::read_file(path, largest_trial_script), printable(name));
  script_lines_ += std::ranges::count(text, '\n');
  check_totals();
  add_to_fingerprint(text);
  return text;
}

std::string TrialFiles::fingerprint() const {
  return fmt::format("{:016x}", digest_.value());
}

void TrialFiles::copy_to(const Path& folder) const {
  for (const auto& [name, copy] : inputs_) {
    std::error_code error;
    std::filesystem::copy_file(path_of(name), folder / copy, error);
    if (error) fail("cannot copy {} to {}: {}", printable(name), folder.native(), error.message());
  }
}

}  // namespace gpuq::md
