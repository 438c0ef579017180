#include "md/log_scanner.h"

#include <fcntl.h>

#include <algorithm>
#include <utility>

#include "os/error.h"

namespace gpuq::md {
namespace {

// Fails on the kinds of file that people hold logs in, but that are not text as a program wrote it.
void refuse_packed(std::string_view start, const Path& path) {
  using namespace std::string_view_literals;
  for (const auto& [magic, tool] : {std::pair{"\x1f\x8b"sv, "zcat"},
                                    {"BZh9"sv, "bzcat"},
                                    {"\xfd\x37zXZ"sv, "xzcat"},
                                    {"\x28\xb5\x2f\xfd"sv, "zstdcat"}}) {
    if (!start.starts_with(magic)) continue;
    fail("{} is compressed; try `{} {} | gpuq report /dev/stdin`", path.string(), tool,
         shell_quote(path.string()));
  }
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
    fail("{} is in UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`", path.string());
  }
}

}  // namespace

void LogScanner::feed(std::string_view bytes) {
  auto feed_at = bytes.find('\n');
  auto return_at = bytes.find('\r');
  std::size_t at = 0;
  for (auto end = std::min(feed_at, return_at); end < bytes.size(); end = std::min(feed_at, return_at)) {
    const bool is_return = end == return_at;
    const auto rest = bytes.substr(at, std::min(end - at, max_line_length - partial_.size()));
    if (!after_cr_ || is_return || end > at) {
      end_line(partial_.empty() ? rest : partial_.append(rest));
      partial_.clear();
    }
    // As editors count: a bare CR only redraws a line of progress.
    if (!is_return && line_number_ > 0) ++line_number_;
    after_cr_ = is_return;
    at = end + 1;
    (is_return ? return_at : feed_at) = bytes.find(bytes[end], at);
  }
  if (at == bytes.size()) return;
  partial_ += bytes.substr(at, max_line_length - partial_.size());
  after_cr_ = false;
}

void LogScanner::skip() {
  partial_.clear();
  after_cr_ = false;
  torn_ = true;
  lose_count();
}

void LogScanner::end_line(std::string_view text) {
  if (std::exchange(torn_, false)) return;
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  // A crash can leave a stretch of zeros in a file, before what a restart appended.
  while (text.starts_with('\0')) text.remove_prefix(1);
  text = trim(text);
  if (!text.empty()) read({.text = text, .file = file_, .number = line_number_});
}

void LogScanner::read(const Line& line) {
  for (const auto* format : log_formats()) {
    const auto opening = format->opening(line);
    if (opening == Opening::None) continue;
    if (opening == Opening::Other) {
      end_run();
    } else if (format != format_ || (opening == Opening::Banner && !reader_->in_heading(line))) {
      if (opening == Opening::Banner) preamble_.clear();
      begin_run(*format);
    }
    break;
  }
  constexpr std::size_t longest_preamble = 500;
  if (reader_) {
    reader_->read(line);
  } else if (runs_begun_ == 0 && preamble_.size() < longest_preamble) {
    preamble_.emplace_back(line.number, excerpt(line.text));
  }
}

void LogScanner::begin_run(const LogFormat& format) {
  auto sequel = format_ == &format ? reader_->sequel() : nullptr;
  end_run();
  format_ = &format;
  reader_ = sequel ? std::move(sequel) : format.reader();
  ++runs_begun_;
  for (const auto& [number, text] : std::exchange(preamble_, {})) {
    reader_->read({.text = text, .file = file_, .number = number});
  }
}

void LogScanner::end_run() {
  if (!reader_) return;
  ended_.push_back(present_run());
  if (ended_.size() >= max_runs) ended_.pop_front();
  reader_.reset();
  format_ = nullptr;
}

ScannedRun LogScanner::present_run() const {
  ScannedRun run{.serial = runs_begun_ - 1,
                 .log = reader_->result(),
                 .began = reader_->began(),
                 .moved = reader_->has_moved()};
  run.log.engine = format_->engine;
  run.log.file = file_;
  return run;
}

std::vector<ScannedRun> LogScanner::runs() const {
  std::vector<ScannedRun> runs(ended_.begin(), ended_.end());
  if (reader_) runs.push_back(present_run());
  return runs;
}

std::vector<ScannedRun> LogScanner::final_runs() && {
  auto before = runs();
  end_line(std::string_view(partial_).substr(0, partial_.find_last_not_of("0123456789.e+-") + 1));
  auto after = runs();
  const auto is_over = [](const auto& all) {
    return !all.empty() && all.back().log.ending != Ending::Incomplete;
  };
  return is_over(after) && !is_over(before) ? std::move(after) : std::move(before);
}

std::vector<RunLog> read_log(const Path& path) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) fail("{} is a folder; name a log in it", path.string());
  const auto file = os::open_file(path, O_RDONLY);
  constexpr Bytes longest_search = 64 * mebibyte;
  LogScanner scanner(path);
  Bytes size = 0;
  bool found = false;
  for (std::string bytes; os::read_some(file.get(), bytes); bytes.clear()) {
    if (size == 0) refuse_packed(bytes, path);
    scanner.feed(bytes);
    size += std::ssize(bytes);
    // A trajectory named by mistake is not read to its end.
    if (size < longest_search || found) continue;
    found = !scanner.runs().empty();
    if (!found) break;
  }
  if (size == 0)
    fail("{} is empty. A program that has just started may not have written its log yet.", path.string());

  std::vector<RunLog> logs;
  for (auto& run : std::move(scanner).final_runs()) logs.push_back(std::move(run.log));
  if (logs.empty()) {
    fail(
        "{} is not a log of Amber, GROMACS, LAMMPS, NAMD or OpenMM{}. "
        "Name a file such as mdout, md.log or log.lammps, or a job's output.",
        path.string(), size >= longest_search ? ", by its first 64 MiB" : "");
  }
  return logs;
}

}  // namespace gpuq::md
