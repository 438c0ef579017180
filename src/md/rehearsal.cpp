#include "md/rehearsal.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "md/log_scanner.h"
#include "os/error.h"

namespace gpuq::md {
namespace {

constexpr std::array trial_methods{&amber_trial, &gromacs_trial, &lammps_trial, &namd_trial};

// Unlike "-1".
bool looks_like_flag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

}  // namespace

const TrialMethod* trial_method(std::string_view engine) {
  const auto* found = std::ranges::find(trial_methods, engine, &TrialMethod::engine);
  return found == trial_methods.end() ? nullptr : *found;
}

Words take_flags(Words& command, Flags flags) {
  Words kept;
  Words taken;
  bool taking = false;
  for (auto& word : command) {
    if (looks_like_flag(word)) taking = is_among(word, flags);
    (taking ? taken : kept).push_back(std::move(word));
  }
  command = std::move(kept);
  return taken;
}

void Rehearsal::note_outputs(Words command, Flags flags) {
  for (const auto& word : take_flags(command, flags)) {
    if (!looks_like_flag(word)) files_.output(word);
  }
}

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void note_replaced(Benchmark& benchmark, const Words& words) {
  if (words.empty()) return;
  benchmark.notes.push_back(
      fmt::format("`{}` is left out, since that is chosen for each trial.", printable(shell_join(words))));
}

void refuse_paths(const Words& command) {
  for (std::size_t at = 1; at < command.size(); ++at) {
    if (!leaves_folder(command[at])) continue;
    fail("cannot tell whether `{} {}` would write to that file. Leave it out for tuning.",
         printable(command[at - 1]), printable(command[at]));
  }
}

std::string read_trial_file(const Path& file) {
  constexpr off_t part = 2 << 20;
  const os::Fd fd(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!fd) return "";
  auto text = os::read_all(fd.get(), part);
  const auto size = lseek(fd.get(), 0, SEEK_END);
  lseek(fd.get(), std::max(static_cast<off_t>(text.size()), size - part), SEEK_SET);
  return text + os::read_all(fd.get(), 2 * part);
}

RunLog last_run_in(std::string_view text) {
  LogScanner scanner("");
  scanner.feed(text);
  const auto runs = scanner.runs();
  return runs.empty() ? RunLog{} : runs.back().log;
}

TrialResult facts_of(const std::vector<RunLog>& logs) {
  TrialResult result;
  for (const auto& log : logs) {
    if (!result.gpus_used) result.gpus_used = log.gpus_used;
    if (!result.atoms) result.atoms = log.atoms;
    if (result.failure.empty() && log.ending == Ending::Failed && log.ending_quote)
      result.failure = log.ending_quote->text;
  }
  return result;
}

}  // namespace gpuq::md
