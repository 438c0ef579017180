#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "job/units.h"
#include "md/resumer.h"
#include "os/file.h"
#include "os/process.h"

namespace gpuq::stages {

// Counts a continued job's runs, from 1.
inline constexpr const char* segment_variable = "GPUQ_SEGMENT";

// Names the book, in a job whose stages gpuq follows.
inline constexpr const char* book_variable = "GPUQ_JOB_STAGES";

// What a stage's processes are, in their environment: the name of an MD program that will be resumed, or one
// of the two values below.
inline constexpr const char* stage_variable = "GPUQ_STAGE";
inline constexpr const char* whole_run_stage = "whole";  // An MD run that is not resumed: a minimisation.
inline constexpr const char* command_stage = "command";

struct StageNote {
  std::string name{};    // Of its file.
  std::string title{};   // For people: its state file, or its command.
  std::string engine{};  // Empty unless it is resumed.
  md::Stage stage{};
  std::int64_t steps = 0;  // The most that it has been seen to have saved.
  bool complete = false;
  bool abandoned = false;    // It ended by itself, unfinished, and the script went on.
  bool was_resumed = false;  // At its latest visit.

  // A visit is the token of a run of the job, and then what tells one start of a program in it from another.
  std::string first_visit{};
  std::string visit{};
  std::string host{};
  os::ProcessId process{};

  bool was_visited_in(const std::string& token) const { return visit.starts_with(token); }

  // Takes in what its files hold now.
  void catch_up();
};

// How the job has fared over its runs.
struct Tally {
  std::string unjudged_run{};  // The token of one that has begun. It stays if the node dies.
  std::int64_t progress = 0;
  // Stamps of the file of `--continue-file`: before the job, and after its last run.
  std::string file_found{};
  std::string file_left{};
  int timeouts = 0;  // Since it last made progress.
  int interruptions = 0;
  bool ended = false;
};

// The folder in which a continued job keeps what its runs must know of each other. It is the job's owner's,
// and all of the job's nodes see it. A stored format:
//
//   tally          written by the supervisor
//   notes/         one for each stage, written as it starts and, between runs, by the supervisor
//   stop-TOKEN     that run is being ended, so no stage may start
//   watch-TOKEN    locked for as long as that run's supervisor lives, on a machine of gpuq's own
//   refusal-TOKEN  why a stage of that run cannot go on
//   stray          why the job must not be run again
class StageBook {
 public:
  explicit StageBook(Path folder) : folder_(std::move(folder)) {}

  const Path& folder() const { return folder_; }

  // Nothing if there is none. A damaged file is an error.
  std::optional<Tally> tally() const;
  std::optional<StageNote> note(const std::string& name) const;
  std::vector<StageNote> notes() const;

  // On disk when these return.
  void save(const Tally& tally) const;
  void save(const StageNote& note) const;

  // A run counts as stopping once the caller, or this descriptor, has gone. Whatever killed a supervisor may
  // have killed a farm too, and the script's next stage would then take half a result for a whole one.
  [[nodiscard]] os::Fd watch_over(const std::string& token) const;

  void mark_stop(const std::string& token) const;
  bool is_stopping(const std::string& token) const;
  void mark_refusal(const std::string& token, std::string_view cause) const;
  std::optional<std::string> refusal(const std::string& token) const;
  void mark_stray(std::string_view cause) const;
  std::optional<std::string> stray() const;
  void clear_marks() const;  // Those of earlier runs.

  // Removes the books beside this one whose jobs ended longer ago than `keep`.
  void expire_others(Seconds keep) const;

 private:
  Path folder_;
};

}  // namespace gpuq::stages
