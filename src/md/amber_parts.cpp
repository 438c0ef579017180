#include "md/amber_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "md/log_line.h"
#include "md/stamp.h"
#include "os/error.h"
#include "os/json.h"
#include "syntax/amounts.h"

namespace gpuq::md::amber {

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds them by their arguments' namespace.
GPUQ_JSON_MEMBERS(System, atoms, periodic, partly_frozen)
GPUQ_JSON_MEMBERS(Series, file, interval, heading_lines, frame_lines, from_step_zero)
GPUQ_JSON_MEMBERS(Course, inputs, restart, log, outputs, system, steps, stride, whole, keeps_restarts)
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr std::string_view heading_start = "gpuq continuation 1: from step ";

}  // namespace

void remember(const Course& course, Stage& stage) {
  stage.memo["course"] = os::encode(course);
}

Course course_of(const Stage& stage) {
  const auto found = stage.memo.find("course");
  if (found == stage.memo.end()) fail("gpuq's record of this Amber run is damaged. Submit the job again.");
  return os::decode(found->second).get<Course>();
}

std::string heading_line(const Heading& heading) {
  return fmt::format("{}{}, inputs {}", heading_start, heading.first_step, heading.digest);
}

std::optional<Heading> heading_in(std::string_view line) {
  if (!line.starts_with(heading_start)) return std::nullopt;
  const auto step = whole_in(line.substr(heading_start.size()));
  if (!step) return std::nullopt;
  return Heading{*step, std::string(Line{.text = line}.after("inputs"))};
}

std::string name_in_part(const std::string& file, int part) {
  if (part == 1 || file == "stdout" || file.starts_with("/dev/")) return file;
  const Path path(file);
  return path.parent_path() /
         fmt::format("{}.part{:04}{}", path.stem().native(), part, path.extension().native());
}

Part::Part(const Course& course, Path folder, int number)
    : course_(&course), folder_(std::move(folder)), number_(number) {
  constexpr int line_length = 80;
  heading_ = heading_in(up_to(piece_of(folder_ / input(), 0, line_length), "\n"));
}

std::optional<Part> Part::latest(const Course& course, const Path& folder) {
  std::optional<Part> last;
  for (Part part(course, folder, 1); part.heading(); part = Part(course, folder, part.number() + 1))
    last = part;
  return last;
}

std::string Part::input() const {
  return fmt::format("{}.part{:04}.mdin", course_->restart, number_);
}

std::vector<Series> Part::outputs() const {
  auto outputs = course_->outputs;
  for (auto& series : outputs) series.file = name_in_part(series.file, number_);
  return outputs;
}

Checkpoint Part::checkpoint_at(std::int64_t step) const {
  return {step, fmt::format("{}_{}", restart(), step - first_step())};
}

std::vector<Checkpoint> Part::checkpoints() const {
  const auto main = folder_ / restart();
  const auto prefix = main.filename().native() + '_';
  std::vector<Checkpoint> found;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(main.parent_path(), unreadable)) {
    const auto name = entry.path().filename().native();
    const auto steps = name.starts_with(prefix) ? to_integer(name.substr(prefix.size())) : std::nullopt;
    if (steps > 0 && steps <= course_->steps - first_step() && name == prefix + std::to_string(*steps))
      found.push_back(checkpoint_at(first_step() + *steps));
  }
  std::ranges::sort(found, std::greater(), &Checkpoint::step);
  return found;
}

// Amber writes a step's restart before its frames, and holds text back in a buffer.
std::vector<Checkpoint> Part::usable_checkpoints(std::size_t most) const {
  auto covered = course_->steps;
  for (const auto& series : outputs())
    covered = std::min(covered, first_step() + (frames_in(folder_, series) + 1) * series.interval - 1);
  std::vector<Checkpoint> usable;
  for (auto& each : checkpoints()) {
    if (usable.size() == most) break;
    const bool in_step = each.step % course_->stride == 0 || each.step == course_->steps;
    if (in_step && each.step <= covered && !damage_in_restart(folder_ / each.file, course_->system))
      usable.push_back(std::move(each));
  }
  return usable;
}

std::int64_t Part::step_reached() const {
  auto steps = end_of_mdout(folder_ / log()).step;
  for (const auto& series : outputs())
    steps = std::max(steps, (frames_in(folder_, series) - (series.from_step_zero ? 1 : 0)) * series.interval);
  return first_step() + steps;
}

bool Part::has_lost_its_log() const {
  if (log() == "stdout" || !heading_) return false;
  if (!is_there(folder_ / log())) return true;
  constexpr std::int64_t longest_preamble = 65'536;
  const auto start = piece_of(folder_ / log(), 0, longest_preamble);
  const auto echo = start.find(heading_start);
  if (echo == std::string::npos || start.find('\n', echo) == std::string::npos) return false;
  return start.find(heading_line(*heading_)) == std::string::npos;
}

// Once Amber has ended, the script may move or compress its outputs, and a later stage may write over them.
bool Part::is_complete() const {
  if (end_of_mdout(folder_ / log()).finished) return true;
  if (course_->whole || !std::filesystem::exists(folder_ / checkpoint_at(course_->steps).file)) return false;
  if (has_lost_its_log())
    return !damage_in_restart(folder_ / checkpoint_at(course_->steps).file, course_->system);
  const auto usable = usable_checkpoints(1);
  return !usable.empty() && usable.front().step == course_->steps;
}

}  // namespace gpuq::md::amber
