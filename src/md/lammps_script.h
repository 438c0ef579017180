#pragma once

// Rewrites a LAMMPS input, and what it includes, so that it times its longest run and stays in one folder.

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "md/trial_files.h"
#include "syntax/text.h"

namespace gpuq::md::lammps {

inline constexpr const char* first_trial_script = "gpuq-0.lmp";

struct ScriptLine {
  std::string text{};
  std::string place{};     // "in.melt, line 3"
  std::string refusal{};   // Why it must not be executed.
  bool is_stage = false;   // A run or a minimisation.
  double steps = 0;        // Of a run. Infinite if only LAMMPS can work them out.
  std::size_t script = 0;  // To which it belongs.
};

class TrialScript {
 public:
  // `variables` are those of -var. Fails, naming the line, at what is unsafe before the timed run.
  TrialScript(const std::string& file, const std::map<std::string, Words>& variables, TrialFiles& files);

  std::map<std::string, std::string> texts(std::chrono::milliseconds length) const;

  // Sentences on which run is timed.
  Words notes() const;

  // Whether any line holds this text.
  bool says(std::string_view phrase) const;

 private:
  std::size_t stages_before_timed() const;

  std::vector<ScriptLine> lines_;  // In the order in which they would first be executed.
  std::size_t timed_ = 0;
};

}  // namespace gpuq::md::lammps
