#pragma once

// The files of a trial. Its folder is flat and holds no link, so a program that is given no absolute path and
// no `..` cannot write outside it.

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "job/units.h"
#include "os/digest.h"
#include "os/file.h"

namespace gpuq::md {

// Begins the names of the files that gpuq adds, which are the ones kept after the trial.
inline constexpr std::string_view own_trial_file = "gpuq-";

// In place of a missing input that only a branch names. If the branch is taken, the program says so.
inline constexpr const char* absent_trial_file = "gpuq-absent";

inline constexpr Bytes most_trial_input = Bytes{4} << 30U;

// Of a script with all that it includes. Its variables may come to as many bytes again.
inline constexpr std::size_t largest_trial_script = std::size_t{8} << 20U;
inline constexpr std::size_t most_trial_lines = 200'000;

// Each fails past its limit. Without one, a few lines that double a variable would take all memory.
void count_expansion(std::size_t& total, std::string_view value);
void check_command_size(std::string_view command);

// Whether a file of this name might lie outside the folder from which it is opened.
bool leaves_folder(std::string_view name);

// Names are as the user wrote them, and count from `folder`.
class TrialFiles {
 public:
  explicit TrialFiles(Path folder) : folder_(std::move(folder)) {}

  // For a program that changes to another folder.
  void count_from(Path base) { base_ = std::move(base); }
  Path path_of(std::string_view name) const { return folder_ / base_ / name; }
  bool has(std::string_view name) const;

  // Each gives the name to use in the trial, which is the same if it is a plain one. What the run has written
  // by then is not copied. Fails if an input is missing, or makes the inputs too large.
  std::string input(std::string_view name);
  std::string output(std::string_view name);
  bool is_output(std::string_view name) const { return outputs_.contains(name); }

  // The text of an input that is to be rewritten, with Unix line ends.
  std::string script(std::string_view name);

  // For what else decides the run, such as a variable's value.
  void add_to_fingerprint(std::string_view text) { digest_.add(text); }
  std::string fingerprint() const;

  // From the folder that was first given. Scripts count as read.
  std::vector<Path> read() const { return {read_.begin(), read_.end()}; }
  std::vector<Path> written() const { return {written_.begin(), written_.end()}; }

  void copy_to(const Path& folder) const;

 private:
  using Names = std::map<std::string, std::string, std::less<>>;

  Path to_read(std::string_view name);
  std::string name_in_trial(std::string_view name) const;

  Path folder_;
  Path base_;
  std::set<Path> read_;
  std::set<Path> written_;
  Names inputs_;
  Names outputs_;
  Bytes size_ = 0;
  std::size_t script_size_ = 0;
  std::size_t script_lines_ = 0;
  os::Digest64 digest_;
};

}  // namespace gpuq::md
