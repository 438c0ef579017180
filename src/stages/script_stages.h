#pragma once

// Finding the stages of a shell script, so that one with a bare `gmx mdrun` can be continued as it is
// written.

#include <string>
#include <string_view>
#include <vector>

#include "syntax/text.h"

namespace gpuq::stages {

struct ScriptStage {
  enum class Kind {
    Staged,       // It goes through gpuq already.
    Run,          // An MD run that gpuq can continue.
    Preparation,  // A GROMACS tool that must not be run twice.
    Hidden,       // Such a run, behind a command that gpuq cannot see through.
    Foreign,      // An MD program that gpuq cannot continue.
  };

  Kind kind = Kind::Run;
  std::size_t offset = 0;  // Of its first word that is neither a keyword nor an assignment.
  std::size_t line = 0;
  std::string program{};
  Words words{};  // From the program on, with redirections and without quotes.
};

// Comments, here-documents, quoted text and command substitutions hold none.
std::vector<ScriptStage> stages_in(std::string_view script);

// The script with `gpuq stage` in front of each run and preparation. Its lines keep their numbers.
std::string with_stages_marked(std::string_view script);

// The same for a command, which may be `bash -c SCRIPT`.
std::vector<ScriptStage> stages_in(const Words& command);
Words with_stages_marked(Words command);

bool is_shell(std::string_view program);
bool is_shell_script(std::string_view script);

}  // namespace gpuq::stages
