#pragma once

// Turns the bytes of a log, or of a job's output, into the runs in it. Its memory is bounded whatever it is
// fed.

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "md/log_format.h"

namespace gpuq::md {

// Of a file or a job with more, the latest are kept.
inline constexpr std::size_t max_runs = 64;

// The rest of a longer line is passed over.
inline constexpr std::size_t max_line_length = 4096;

struct ScannedRun {
  int serial = 0;  // Its place in the file, from 0.
  RunLog log{};
  std::optional<Time> began{};
  bool moved = false;
};

class LogScanner {
 public:
  explicit LogScanner(std::string file) : file_(std::move(file)) {}

  // Lines may end in LF, CRLF or CR, and be split anywhere. One with no end is not read, since a number in it
  // may be cut short.
  void feed(std::string_view bytes);

  // The next bytes are from further on in the file: from the start of a line, or from anywhere.
  void lose_count() { line_number_ = 0; }
  void skip();

  std::vector<ScannedRun> runs() const;

  // At the end of the file. A last line with no end counts if it ends the run, less any number at its end.
  std::vector<ScannedRun> final_runs() &&;

 private:
  void end_line(std::string_view text);
  void read(const Line& line);
  void begin_run(const LogFormat& format);
  void end_run();
  ScannedRun present_run() const;

  std::string file_;
  std::string partial_;
  bool after_cr_ = false;
  bool torn_ = false;  // The start of the present line was skipped.
  std::int64_t line_number_ = 1;

  // The lines before the first run, which may turn out to be the start of one without a banner.
  std::vector<std::pair<std::int64_t, std::string>> preamble_;
  const LogFormat* format_ = nullptr;
  std::unique_ptr<RunReader> reader_;
  int runs_begun_ = 0;
  std::deque<ScannedRun> ended_;
};

// The runs in a whole file, which may be a pipe. Fails, saying why, if there is none.
std::vector<RunLog> read_log(const Path& path);

}  // namespace gpuq::md
