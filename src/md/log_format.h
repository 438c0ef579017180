#pragma once

// How each MD program's log is read. Each has a file, NAME_log.cpp, and a row in log_format.cpp.

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "job/units.h"
#include "md/log_line.h"
#include "os/file.h"
#include "syntax/text.h"

namespace gpuq::md {

// Takes the lines of one run, in a log or as the program writes them to the screen, in bounded memory.
class RunReader {
 public:
  virtual ~RunReader() = default;

  virtual void read(const Line& line) = 0;

  // As far as the lines so far tell.
  virtual RunLog result() const = 0;

  // Whether a banner of this program is still part of this run's heading.
  virtual bool in_heading(const Line& /*banner*/) const { return false; }

  // The reader for a run that is appended to this one and does not repeat its settings; usually null.
  virtual std::unique_ptr<RunReader> sequel() const { return nullptr; }

  // Whether the run goes on in another file.
  virtual bool has_moved() const { return false; }

  // By the log's own clock, if it has one.
  virtual std::optional<Time> began() const { return std::nullopt; }

 protected:
  RunLog log_{};
};

// From the program's working folder. Either is empty if there is no such file.
struct LogNames {
  std::string log{};
  std::string status{};  // A short file that is rewritten with the run's progress.
};

enum class Opening {
  None,
  Banner,    // A run begins here.
  Fragment,  // Only this program writes such a line, so a run began earlier.
  Other,     // Another of the program's tools begins here.
};

struct LogFormat {
  std::string_view engine;  // As in Engine::name.
  Opening (*opening)(const Line& line);
  std::unique_ptr<RunReader> (*reader)();
  LogNames (*names)(const Words& command);
};

extern const LogFormat amber_log;
extern const LogFormat gromacs_log;
extern const LogFormat lammps_log;
extern const LogFormat namd_log;
extern const LogFormat openmm_log;

std::span<const LogFormat* const> log_formats();

// Both are empty for a program without a format.
LogNames log_names(std::string_view engine, const Words& command);

// For readers. Of several with one tag, or several failures, the first stands.
void add_symptom(RunLog& log, const char* tag, Quote quote, std::string cause, std::string fix = "");
void set_failed(RunLog& log, Quote quote);

// Counts it among the GPUs used.
void add_device(RunLog& log, std::optional<int> device, const Line& line);

}  // namespace gpuq::md
