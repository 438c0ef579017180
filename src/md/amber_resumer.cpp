#include "md/amber_resumer.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "md/amber_course.h"
#include "md/command.h"
#include "md/job_claim.h"
#include "os/durable_file.h"
#include "os/error.h"

namespace gpuq::md::amber {
namespace {

namespace fs = std::filesystem;

bool sync_to_disk(const Path& path) {
  const os::Fd file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  return file && fsync(file.get()) == 0;
}

void discard(const Path& file) {
  if (std::error_code unknown; fs::is_regular_file(fs::symlink_status(file, unknown)))
    fs::remove(file, unknown);
}

// Prepares one start of the program. Several ranks may do so at once, and any of them may be killed, so each
// change to a file can be repeated, and the copy of the input, which makes a part exist, comes last.
class Starter {
 public:
  Starter(const Subject& subject, const Path& folder)
      : command_(subject.command),
        folder_(folder),
        input_(read_mdin(folder / file_for(command_, "-i"))),
        course_(plan_course(command_, input_, folder)),
        interval_(restart_interval(course_, input_, subject.build.gpu == true)) {}

  const Course& course() const { return course_; }

  StageStart begin() {
    digest_ = starting_digest(course_, input_, command_, folder_);
    const auto last = Part::latest(course_, folder_);
    if (last && is_claimed_by_another_job(folder_ / last->input())) {
      fail(
          "another job is running Amber with -r {} just now. "
          "Let it finish, or give this one files of its own.",
          printable(course_.restart));
    }
    if (last && last->heading()->digest == digest_) return go_on(*last);
    // One that saved nothing, as after a slip in its input, leaves nothing to protect.
    if (last && (last->number() > 1 || !last->checkpoints().empty())) {
      fail(
          "{} is of an earlier run with --continue, "
          "whose input, topology, starting coordinates or {} were others. "
          "Give each stage its own -r. To begin anew, move that run's files away, with {}.part*.mdin.",
          printable(course_.restart), uncut_variable, printable(course_.restart));
    }
    refuse_later_parts();
    const Part first(course_, folder_, 1);
    if (const auto old = first.checkpoints(); !old.empty() && !course_.whole)
      fail("{} is there already, and could be taken for this run's. Move it away.", printable(old[0].file));
    for (const auto& file : results_of(first)) {
      if (fs::is_regular_file(folder_ / file) && !has_flag(command_, {"-O"}))
        fail("{} is there already. Move it away, or give Amber -O to overwrite it.", printable(file));
    }
    if (!course_.whole) {
      notices_.push_back(
          fmt::format("Amber saves its state every {} steps. Later segments write {} and the like", interval_,
                      name_in_part(main_output(), 2)));
    }
    return start(first, {});
  }

  StageStart resume(const Course& before) {
    if (before.inputs != course_.inputs || before.whole != course_.whole) {
      fail(
          "{}, the topology or the restraints have changed since this run began, so going on would join two "
          "different simulations. Put them back as they were, and submit the job again.",
          printable(file_for(command_, "-i")));
    }
    const auto last = Part::latest(course_, folder_);
    if (!last) {
      fail(
          "{} is missing or damaged, so gpuq cannot tell how far Amber has come. "
          "Put it back, or move the run's files away to begin anew.",
          printable(Part(course_, folder_, 1).input()));
    }
    digest_ = last->heading()->digest;
    return go_on(*last);
  }

 private:
  std::string main_output() const { return course_.outputs.empty() ? course_.log : course_.outputs[0].file; }

  static Words results_of(const Part& part) {
    Words files{part.log(), part.restart()};
    for (const auto& series : part.outputs()) files.push_back(series.file);
    return files;
  }

  // They would be joined to this run. Files with Amber's own names are often shared by stages, and unread.
  void refuse_later_parts() const {
    Words files{Part(course_, folder_, 2).input()};
    for (const auto* flag : {"-o", "-x"}) {
      const auto file = flag_value(command_, {flag});
      if (file && name_in_part(*file, 2) != *file) files.push_back(name_in_part(*file, 2));
    }
    for (const auto& file : files) {
      if (fs::exists(folder_ / file))
        fail("{} is of an earlier run, and would be taken for a part of this one. Move all its parts away.",
             printable(file));
    }
  }

  StageStart go_on(const Part& last) {
    if (last.is_complete()) return {};
    if (course_.whole) {
      notices_.emplace_back("this stage of Amber runs in one piece and was cut off, so it begins again");
      return start(last, {});
    }
    const Part next(course_, folder_, last.number() + 1);
    if (fs::exists(folder_ / next.input()) || fs::exists(folder_ / next.log())) {
      fail("{} is missing or damaged, or {} is another run's. Put the first back, or move the second away.",
           printable(next.input()), printable(next.log()));
    }
    const auto usable = last.usable_checkpoints(1);
    if (usable.empty()) return start(last, own_start_of(last));
    const auto& from = usable.front();
    note_damage_after(last, from);
    sync_to_disk(folder_ / from.file);
    for (const auto& series : last.outputs())
      cut_to_frames(folder_, series, (from.step - last.first_step()) / series.interval);
    return start(next, from);
  }

  void note_damage_after(const Part& part, const Checkpoint& used) {
    const auto newest = part.checkpoints().front();
    auto damage = damage_in_restart(folder_ / newest.file, course_.system);
    if (!damage && has_lost_frames(part, newest)) damage = "an output has lost frames from before it";
    if (damage)
      notices_.push_back(fmt::format("{} is passed over for {}: {}", newest.file, used.file, *damage));
  }

  // More than Amber can have held back in a buffer.
  bool has_lost_frames(const Part& part, const Checkpoint& newest) const {
    constexpr std::int64_t most_lines_held = 2000;
    return std::ranges::any_of(part.outputs(), [&](const Series& series) {
      const auto due = (newest.step - 1 - part.first_step()) / series.interval;
      return due - frames_in(folder_, series) > 1 + most_lines_held / series.frame_lines;
    });
  }

  // A part that was ended before it could save anything is run again. One that has lost what it saved is not.
  Checkpoint own_start_of(const Part& part) const {
    const auto saved = part.checkpoints();
    const auto written_every =
        std::abs(read_mdin(folder_ / part.input()).control().whole("ntwr").value_or(1));
    const auto first = part.checkpoint_at(part.first_step() + std::lcm(written_every, course_.stride));
    const auto damage = damage_in_restart(folder_ / first.file, course_.system);
    const bool went_past =
        part.step_reached() >= first.step || (!saved.empty() && saved[0].step > first.step);
    const auto is_missing = [&](const Series& series) { return !fs::exists(folder_ / series.file); };
    if (went_past && (damage || std::ranges::any_of(part.outputs(), is_missing))) refuse_lost(part, saved);
    if (!saved.empty() && has_lost_frames(part, saved[0])) refuse_lost(part, saved);
    if (part.number() == 1) return {};
    auto from = Part(course_, folder_, part.number() - 1).checkpoint_at(part.first_step());
    if (const auto harm = damage_in_restart(folder_ / from.file, course_.system))
      refuse(fmt::format("{} cannot be used: {}", from.file, *harm));
    return from;
  }

  [[noreturn]] void refuse_lost(const Part& part, const std::vector<Checkpoint>& saved) const {
    if (saved.empty()) {
      refuse(fmt::format("it came to step {}, but its restart files, {}_STEP, are missing",
                         part.step_reached(), part.restart()));
    }
    if (const auto damage = damage_in_restart(folder_ / saved[0].file, course_.system))
      refuse(fmt::format("{} cannot be used: {}", saved[0].file, *damage));
    for (const auto& series : part.outputs()) {
      if (frames_in(folder_, series) < (saved[0].step - part.first_step()) / series.interval)
        refuse(fmt::format("{} is missing, or lacks frames from before {}", series.file, saved[0].file));
    }
    refuse(fmt::format("no restart file beside {} is at a step with a frame", saved[0].file));
  }

  [[noreturn]] static void refuse(const std::string& cause) {
    fail(
        "Amber cannot go on: {}. Nothing has been changed. "
        "Put the file back from a copy and submit the job again, or move the run's files away to begin anew.",
        printable(cause));
  }

  StageStart start(const Part& part, const Checkpoint& from) {
    // What is left of an earlier try would pass for this one's progress.
    if (!course_.whole) {
      for (const auto& old : part.checkpoints()) discard(folder_ / old.file);
    }
    for (const auto& file : results_of(part)) {
      if (file != part.restart() && file != "stdout") discard(folder_ / file);
    }
    auto command = with_file(command_, "-i", part.input());
    if (!has_flag(command, {"-O"})) command.insert(command.begin() + 1, "-O");
    if (part.number() > 1) {
      link_restart(part);
      command = with_file(with_file(command, "-c", from.file), "-r", part.restart());
      command = with_file(command, "-o", part.log());
      for (const auto* flag : {"-x", "-v", "-frc", "-e"}) {
        const auto file = file_for(command_, flag);
        if (std::ranges::count(course_.outputs, file, &Series::file) > 0)
          command = with_file(command, flag, name_in_part(file, part.number()));
      }
      notices_.push_back(fmt::format("Amber goes on from step {} of {}, and writes {}", from.step,
                                     course_.steps, name_in_part(main_output(), part.number())));
    }
    const auto text = input_of_part(course_, input_, part.number(), {from.step, digest_}, interval_);
    os::write_durably(folder_ / part.input(), text, 0666);
    claim_for_this_job(folder_ / part.input());
    return {std::move(command), std::move(notices_), course_.whole};
  }

  void link_restart(const Part& part) const {
    const auto link = folder_ / part.restart();
    const auto target = Path(course_.restart).filename();
    std::error_code error;
    fs::create_symlink(target, link, error);
    if (std::error_code unknown; fs::read_symlink(link, unknown) != target)
      fail("cannot make {} a link to {}: {}", link.native(), target.native(), error.message());
  }

  Words command_;
  Path folder_;
  Input input_;
  Course course_;
  std::int64_t interval_;
  std::string digest_;
  Words notices_;
};

StageStart begin_amber(const Subject& subject, Stage& stage) {
  Starter starter(subject, stage.folder);
  remember(starter.course(), stage);
  return starter.begin();
}

StageStart resume_amber(const Subject& subject, Stage& stage) {
  Starter starter(subject, stage.folder);
  auto start = starter.resume(course_of(stage));
  remember(starter.course(), stage);
  return start;
}

SavedState saved_by_amber(const Stage& stage) try {
  const auto course = course_of(stage);
  const auto last = Part::latest(course, stage.folder);
  if (!last) return {};
  if (last->is_complete()) return {course.steps, true};
  if (course.whole) return {};
  const auto usable = last->usable_checkpoints(1);
  return {usable.empty() ? last->first_step() : usable.front().step};
} catch (const std::exception&) {
  return {};
}

// That of the last sound restart but one, which is on disk by now with its frames. Zero if that failed.
std::int64_t secure_step(const Part& part, const Path& folder) {
  const auto usable = part.usable_checkpoints(2);
  for (const auto& each : usable) {
    if (!sync_to_disk(folder / each.file)) return 0;
  }
  for (const auto& series : part.outputs()) sync_to_disk(folder / series.file);
  return usable.size() == 2 ? usable.back().step : part.first_step();
}

void tidy_after_amber(const Stage& stage) {
  const auto course = course_of(stage);
  const auto last = Part::latest(course, stage.folder);
  if (!last || course.whole || course.keeps_restarts) return;
  auto saved = last->checkpoints();
  // What an earlier part wrote after the step at which it was cut is no part of the run.
  for (int number = last->number() - 1; number >= 1; --number) {
    const auto elders = Part(course, stage.folder, number).checkpoints();
    if (elders.empty()) break;
    for (const auto& each : elders)
      each.step > last->first_step() ? discard(stage.folder / each.file) : saved.push_back(each);
  }
  const bool complete = last->is_complete();
  if (!complete && saved.size() <= 2) return;
  const auto keep_from = complete ? course.steps : secure_step(*last, stage.folder);
  for (const auto& each : saved) {
    if (each.step < keep_from) discard(stage.folder / each.file);
  }
}

Path latest_amber_log(const Stage& stage) {
  const auto course = course_of(stage);
  const auto last = Part::latest(course, stage.folder);
  return stage.folder / (last ? last->log() : course.log);
}

}  // namespace

Resumer resumer() {
  return {
      .engine = "amber",
      .state_file = [](const Words& command, const Path& folder) { return folder / file_for(command, "-r"); },
      .begin = begin_amber,
      .resume = resume_amber,
      .saved = saved_by_amber,
      .tidy = tidy_after_amber,
      .log = latest_amber_log};
}

}  // namespace gpuq::md::amber
