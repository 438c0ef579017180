#pragma once

// What an engine provides for trials. Each has a file, NAME_trial.cpp, and a row in rehearsal.cpp.

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "job/md_log.h"
#include "md/command.h"
#include "md/trial.h"
#include "md/trial_files.h"

namespace gpuq::md {

// Holds the program's standard output and errors.
inline constexpr const char* trial_screen = "gpuq-screen.log";

struct Staging {
  Words command{};
  std::map<std::string, std::string> files{};  // Rewritten inputs, by name.
};

// One user's input, as its engine has understood it.
class Rehearsal {
 public:
  explicit Rehearsal(const Path& folder) : files_(folder) {}
  virtual ~Rehearsal() = default;

  virtual Variants variants(const Subject& subject, const Seat& seat) const = 0;

  // Turns a variant's command into one that names only files of the trial's folder.
  virtual Staging stage(const Words& command, std::chrono::milliseconds length) const = 0;

  const TrialFiles& files() const { return files_; }

 protected:
  // Call it after taking the inputs, since an output may have the name of one.
  void note_outputs(Words command, Flags flags);

  TrialFiles files_;
};

struct Reading {
  TrialResult result{};
  double seconds = 0;          // For how long it has been timed, if the program has to be stopped.
  bool with_start_up = false;  // Then only what is gained after the first reading counts.
  std::string last_words{};    // Of its log, for a failure that leaves the screen blank.
};

struct TrialMethod {
  std::string_view engine;  // As in Engine::name.

  // Also fills in the atoms and the notes, and takes from the command what is to be varied.
  std::shared_ptr<const Rehearsal> (*study)(Benchmark& benchmark);

  // At any moment, so files may be missing or half written.
  Reading (*read)(const Path& folder);

  bool stops_itself;
};

extern const TrialMethod amber_trial;
extern const TrialMethod gromacs_trial;
extern const TrialMethod lammps_trial;
extern const TrialMethod namd_trial;

// Null if that engine cannot be tuned.
const TrialMethod* trial_method(std::string_view engine);

// The rest is for the engines.

// Removes each of these flags with the words up to the next flag, and gives what it removed.
Words take_flags(Words& command, Flags flags);

Words joined(Words first, const Words& second);

// Tells the user that trials go without these words, if there are any.
void note_replaced(Benchmark& benchmark, const Words& words);

// Fails if a word after the program's name could lead out of the trial's folder.
void refuse_paths(const Words& command);

// The first megabytes and the last. Empty if the file is missing.
std::string read_trial_file(const Path& file);

// The last run in the text, or a blank one.
RunLog last_run_in(std::string_view text);

// What the logs say of cards, atoms and failure. The first to know a fact is believed.
TrialResult facts_of(const std::vector<RunLog>& logs);

}  // namespace gpuq::md
