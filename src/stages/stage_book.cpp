#include "stages/stage_book.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "md/stamp.h"
#include "os/durable_file.h"
#include "os/error.h"
#include "os/json.h"
#include "os/plain_file.h"
#include "os/record_lock.h"

namespace gpuq::stages {

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent look-up.
GPUQ_JSON_MEMBERS(Tally, unjudged_run, progress, file_found, file_left, timeouts, interruptions, ended)
GPUQ_JSON_MEMBERS(StageNote, name, title, engine, stage.folder, stage.memo, stage.follows_own, steps,
                  complete, abandoned, was_resumed, first_visit, visit, host, process.pid, process.start_time)
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int book_format = 1;
constexpr std::size_t largest_page = 4 * mebibyte;
constexpr std::size_t longest_cause = 4096;

// A job that is cancelled between two runs has nobody to close its book.
constexpr std::chrono::years longest_pause{2};

void write_page(const Path& file, Json contents) {
  contents["format"] = book_format;
  os::write_durably(file, os::encode(std::move(contents)) + '\n');
}

template <typename Contents>
std::optional<Contents> read_page(const Path& file) {
  if (!md::is_there(file)) return std::nullopt;
  try {
    const auto contents = os::decode(os::read_plain_file(file, largest_page).value());
    if (contents.at("format") <= book_format) return contents.get<Contents>();
  } catch (const std::exception&) {
    fail("{}, in which gpuq noted how far the job had come, is damaged", file.native());
  }
  fail("{} was written by a newer gpuq. Run that one.", file.native());
}

// Opening the folder makes NFS forget that the file was not there.
std::optional<std::string> read_mark(const Path& file) {
  const os::Fd folder(open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return os::read_plain_file(file, longest_cause);
}

bool is_left_unlocked(const Path& file) {
  const os::Fd opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  auto lock = os::record_lock(F_WRLCK);
  return opened && fcntl(opened.get(), F_GETLK, &lock) == 0 && lock.l_type == F_UNLCK;
}

}  // namespace

void StageNote::catch_up() {
  const auto* resumer = md::resumer_of(engine);
  if (complete || resumer == nullptr) return;
  const auto saved = resumer->saved(stage);
  steps = std::max(steps, saved.steps);
  complete = saved.complete;
}

std::optional<Tally> StageBook::tally() const {
  return read_page<Tally>(folder_ / "tally");
}

std::optional<StageNote> StageBook::note(const std::string& name) const {
  return read_page<StageNote>(folder_ / "notes" / name);
}

std::vector<StageNote> StageBook::notes() const {
  std::vector<StageNote> all;
  for (const auto& file : std::filesystem::directory_iterator(folder_ / "notes")) {
    const auto name = file.path().filename().native();
    if (auto found = name.starts_with('.') ? std::nullopt : note(name)) all.push_back(std::move(*found));
  }
  return all;
}

void StageBook::save(const Tally& tally) const {
  for (const auto& each : {folder_.parent_path(), folder_, folder_ / "notes"}) os::make_private_folder(each);
  write_page(folder_ / "tally", tally);
}

void StageBook::save(const StageNote& note) const {
  write_page(folder_ / "notes" / note.name, note);
}

// Of this kind, unlike flock's, a lock does not pass to a child.
os::Fd StageBook::watch_over(const std::string& token) const {
  const auto file = folder_ / ("watch-" + token);
  auto watch = os::open_file(file, O_WRONLY | O_CREAT);
  auto lock = os::record_lock(F_WRLCK);
  if (fcntl(watch.get(), F_SETLK, &lock) != 0) unlink(file.c_str());  // The file system has no locks.
  return watch;
}

void StageBook::mark_stop(const std::string& token) const {
  os::write_durably(folder_ / ("stop-" + token), "");
}

bool StageBook::is_stopping(const std::string& token) const {
  return read_mark(folder_ / ("stop-" + token)) || is_left_unlocked(folder_ / ("watch-" + token));
}

void StageBook::mark_refusal(const std::string& token, std::string_view cause) const {
  os::write_durably(folder_ / ("refusal-" + token), cause.substr(0, longest_cause));
}

std::optional<std::string> StageBook::refusal(const std::string& token) const {
  return read_mark(folder_ / ("refusal-" + token));
}

void StageBook::mark_stray(std::string_view cause) const {
  os::write_durably(folder_ / "stray", cause.substr(0, longest_cause));
}

std::optional<std::string> StageBook::stray() const {
  return read_mark(folder_ / "stray");
}

void StageBook::clear_marks() const {
  for (const auto& file : std::filesystem::directory_iterator(folder_)) {
    const auto name = file.path().filename().native();
    if (name.starts_with("stop-") || name.starts_with("watch-") || name.starts_with("refusal-"))
      unlink(file.path().c_str());
  }
}

void StageBook::expire_others(Seconds keep) const {
  if (keep <= Seconds(0)) return;
  std::error_code gone;
  for (const auto& other : std::filesystem::directory_iterator(folder_.parent_path(), gone)) {
    const auto age = std::filesystem::file_time_type::clock::now() - other.last_write_time(gone);
    if (gone || age < keep) continue;
    try {
      if (age > keep + longest_pause || StageBook(other).tally().value_or(Tally{}).ended)
        remove_all(other, gone);
    } catch (const Error&) {
      continue;  // A damaged one waits for the longest pause.
    }
  }
}

}  // namespace gpuq::stages
