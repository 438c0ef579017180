#include "stages/verdict.h"

#include <algorithm>

#include "md/stamp.h"
#include "os/environment.h"
#include "os/error.h"

namespace gpuq::stages {
namespace {

// Empty where gpuq knows the programs.
Path own_state_file(const JobRecord& job) {
  const auto& pattern = job.spec.continuation->checkpoint;
  return pattern.empty() ? Path() : Path(output_path({pattern}, job));
}

Tally tally_in(const StageBook& book) {
  const auto tally = book.tally();
  if (!tally) fail("{}, in which gpuq noted how far the job had come, is gone", book.folder().native());
  return *tally;
}

void check_own_state_file(const Path& file, const Tally& tally) {
  const auto stamp = md::stamp_of(file);
  const auto refuse = [&](const char* flaw) {
    fail("its checkpoint {} {}, and starting again would replace its results", file.native(), flaw);
  };
  if (stamp.empty()) refuse("is missing");
  if (stamp.starts_with("0:")) refuse("is empty");
  if (stamp == tally.file_found) refuse("is still the one that was there before the job");
}

// A script that makes a new folder each time would otherwise begin again for ever, and seem to make progress.
void check_for_return(const std::vector<StageNote>& notes, const std::string& token) {
  const StageNote* awaited = nullptr;
  bool began_another = false;
  for (const auto& note : notes) {
    if (note.engine.empty()) continue;
    if (note.first_visit.starts_with(token)) {
      began_another = true;
    } else if (note.was_visited_in(token)) {
      if (note.was_resumed) return;
    } else if (!note.complete && !note.abandoned) {
      awaited = &note;
    }
  }
  if (awaited != nullptr && began_another) {
    fail("it began a new run instead of going back to that of {}. It must work in the same folder each time.",
         awaited->title);
  }
}

bool take_in_progress(const StageBook& book, const JobRecord& job, Tally& tally) {
  if (const auto file = own_state_file(job); !file.empty()) {
    check_own_state_file(file, tally);
    const auto stamp = md::stamp_of(file);
    return std::exchange(tally.file_left, stamp) != stamp;
  }
  if (const auto stray = book.stray()) throw Error(*stray);
  auto notes = book.notes();
  std::int64_t progress = 0;
  for (auto& note : notes) {
    if (!note.complete) {
      note.catch_up();
      book.save(note);
    }
    progress += note.steps + (note.complete ? 1 : 0);
  }
  check_for_return(notes, tally.unjudged_run);
  return std::exchange(tally.progress, progress) < progress;
}

void judge_tally(const StageBook& book, const JobRecord& job, JobState state, Tally& tally) {
  if (take_in_progress(book, job, tally)) {
    tally.timeouts = tally.interruptions = 0;
  } else if (state == JobState::TimedOut && ++tally.timeouts >= most_fruitless_timeouts) {
    fail(
        "it has saved no progress within its time limit {} times. "
        "Give it more time, or a longer --continue-lead.",
        tally.timeouts);
  } else if (state == JobState::Interrupted && ++tally.interruptions >= most_fruitless_interruptions) {
    fail("it has been interrupted {} times without saving any progress", tally.interruptions);
  }
  tally.unjudged_run.clear();
}

}  // namespace

void open_run(const StageBook& book, const JobRecord& job) {
  const auto file = own_state_file(job);
  auto tally = job.earlier_runs.empty() ? Tally{.file_found = md::stamp_of(file)} : tally_in(book);
  if (!job.earlier_runs.empty()) {
    // A node that dies leaves no heir.
    if (!tally.unjudged_run.empty() && tally.unjudged_run != job.token)
      judge_tally(book, job, JobState::Interrupted, tally);
    if (const auto stray = book.stray()) throw Error(*stray);
    if (!file.empty()) check_own_state_file(file, tally);
    book.clear_marks();
  }
  tally.unjudged_run = job.token;
  tally.ended = false;
  book.save(tally);
}

void note_stages_left(const StageBook& book, const JobRecord& job) {
  for (auto& note : book.notes()) {
    if (note.complete || note.engine.empty() || !note.was_visited_in(job.token)) continue;
    if (note.host != os::host_name() || os::is_alive(note.process)) continue;
    note.catch_up();
    note.abandoned = !note.complete;
    book.save(note);
  }
}

void judge_run(const StageBook& book, const JobRecord& job, JobState state) {
  auto tally = tally_in(book);
  judge_tally(book, job, state, tally);
  book.save(tally);
}

std::optional<std::string> run_left_behind(const StageBook& book, const JobRecord& job) {
  for (auto& note : book.notes()) {
    if (note.engine.empty() || note.abandoned || note.was_visited_in(job.token)) continue;
    note.catch_up();
    if (!note.complete) return note.title;
  }
  return std::nullopt;
}

void close_book(const StageBook& book) {
  auto tally = book.tally();
  if (!tally) return;
  tally->unjudged_run.clear();
  tally->timeouts = tally->interruptions = 0;
  tally->ended = true;
  book.save(*tally);
}

}  // namespace gpuq::stages
