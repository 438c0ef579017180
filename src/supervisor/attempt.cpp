#include "supervisor/attempt.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "job/codec.h"
#include "os/json.h"
#include "os/plain_file.h"
#include "syntax/amounts.h"

namespace gpuq {

// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent look-up.
namespace os {
GPUQ_JSON_MEMBERS(ProcessId, pid, start_time)
}
GPUQ_JSON_MEMBERS(ScratchFolder, path, inode, birth_time)
GPUQ_JSON_MEMBERS(StartMark, boot_id, leader, cgroups, scratch, job, allocation, visible_devices)
GPUQ_JSON_MEMBERS(StepMark, record, launcher)
GPUQ_JSON_MEMBERS(AttemptResult, outcome, obstacle, kept_scratch, notices, steps, summary)
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int attempt_format = 1;

// A farm may run any number of steps, and the daemon and the supervisor read all that are kept.
constexpr int most_ended_steps_kept = 1000;
constexpr int most_step_files_read = 10'000;
constexpr std::size_t most_bytes_of_steps = 2 * mebibyte;
constexpr std::size_t most_bytes_of_summary = mebibyte / 32;

std::string encode_attempt_file(Json contents) {
  contents["format"] = attempt_format;
  return os::encode(std::move(contents)) + '\n';
}

// Nothing if the file is damaged.
template <typename Contents>
std::optional<Contents> decode_attempt_file(const std::string& text, const Path& file) {
  try {
    const auto contents = os::decode(text);
    if (contents.at("format") <= attempt_format) return contents.get<Contents>();
  } catch (const Json::exception&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
  fail("{} was written by a newer gpuq. Run that one.", file.native());
}

// One that cannot be read just now is an error, lest a true result be lost.
template <typename Contents>
std::optional<Contents> read_attempt_file(const Path& file) {
  return decode_attempt_file<Contents>(os::read_file(file), file);
}

// One that the job could have replaced. It never fails or waits, and takes what it has read off `budget`.
template <typename Contents>
std::optional<Contents> read_jobs_own_file(const Path& file, std::size_t& budget) {
  try {
    const auto text = os::read_plain_file(file, budget);
    if (!text) return std::nullopt;
    budget -= text->size();
    return decode_attempt_file<Contents>(*text, file);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace

void Attempt::mark_started(const StartMark& mark) const {
  // Not synced: after a reboot, a job that the store shows as running counts as started anyway.
  const auto file = os::open_file(folder_ / "started", O_WRONLY | O_CREAT | O_EXCL);
  try {
    os::write_all(file.get(), encode_attempt_file(mark));
  } catch (const Error&) {
    unlink((folder_ / "started").c_str());  // On a full disk the job has not started, and should not fail.
    throw;
  }
}

bool Attempt::has_started() const {
  return std::filesystem::exists(folder_ / "started");
}

std::optional<StartMark> Attempt::start_mark() const {
  if (!has_started()) return std::nullopt;
  return read_attempt_file<StartMark>(folder_ / "started").value_or(StartMark{});
}

void Attempt::save_step(const StepMark& step) const {
  os::make_private_folder(steps_folder());
  os::replace_file(steps_folder() / std::to_string(step.record.number), encode_attempt_file(step));
  const int old = step.record.number - most_ended_steps_kept;
  if (old >= 0 && this->step(old).value_or(StepMark{}).record.outcome)
    unlink((steps_folder() / std::to_string(old)).c_str());
}

std::optional<StepMark> Attempt::step(int number) const {
  auto budget = most_bytes_of_steps;
  return read_jobs_own_file<StepMark>(steps_folder() / std::to_string(number), budget);
}

std::vector<StepMark> Attempt::steps() const {
  std::vector<StepMark> marks;
  auto budget = most_bytes_of_steps;
  std::error_code has_no_more;
  std::filesystem::directory_iterator file(steps_folder(), has_no_more);
  for (int seen = 0; file != end(file) && seen < most_step_files_read; ++seen, file.increment(has_no_more)) {
    if (!to_integer(file->path().filename().native())) continue;
    if (auto mark = read_jobs_own_file<StepMark>(*file, budget)) marks.push_back(std::move(*mark));
  }
  std::ranges::sort(marks, {}, [](const StepMark& mark) { return mark.record.number; });
  return marks;
}

void Attempt::save_summary(const JobSummary& summary) const {
  os::replace_file(folder_ / "summary", encode_attempt_file(summary));
}

std::optional<JobSummary> Attempt::summary() const {
  auto budget = most_bytes_of_summary;
  return read_jobs_own_file<JobSummary>(folder_ / "summary", budget);
}

void Attempt::write_result(const AttemptResult& result, bool sync) const {
  const auto file = os::replace_file(folder_ / "result", encode_attempt_file(result));
  if (sync && (fsync(file.get()) != 0 || fsync(os::open_file(folder_, O_RDONLY).get()) != 0)) {
    fail_errno("cannot sync {}", folder_.native());
  }
}

std::optional<AttemptResult> Attempt::result() const {
  if (!std::filesystem::exists(folder_ / "result")) return std::nullopt;
  return read_attempt_file<AttemptResult>(folder_ / "result");
}

}  // namespace gpuq
