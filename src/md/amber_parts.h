#pragma once

// A continued run of Amber on disk. Each start of the program is a part, with outputs of its own and a copy
// of the input whose first line says at which step it begins.
//
// Amber rewrites its restart file in place, the time first, so nothing shows that one is half written. A
// part therefore runs with a negative `ntwr`, which also leaves each restart in a new, numbered file. After
// the first part, -r is a link to the user's restart file, so that these numbers do not collide.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "md/amber_files.h"
#include "md/resumer.h"

namespace gpuq::md::amber {

// What stays the same through all the parts. The files have the user's names, which are the first part's.
struct Course {
  std::string inputs{};  // A digest.
  std::string restart{};
  std::string log{};
  std::vector<Series> outputs{};
  System system{};
  std::int64_t steps = 0;
  std::int64_t stride = 1;      // It is cut only at multiples of this, so that frames stay evenly spaced.
  bool whole = false;           // It is never cut, but begun again.
  bool keeps_restarts = false;  // The user asked for numbered ones.
};

void remember(const Course& course, Stage& stage);
Course course_of(const Stage& stage);

struct Heading {
  std::int64_t first_step = 0;
  std::string digest{};  // Of the inputs and the starting coordinates.
};

// Amber repeats it in mdout, so a log tells of its place in the whole run.
std::string heading_line(const Heading& heading);
std::optional<Heading> heading_in(std::string_view line);

// "md.part0002.nc" for "md.nc". The first part has the name as it is.
std::string name_in_part(const std::string& file, int part);

// A numbered restart file.
struct Checkpoint {
  std::int64_t step = 0;  // Of the whole run.
  std::string file{};
};

// The files of one part, as they are when each question is asked.
class Part {
 public:
  Part(const Course& course, Path folder, int number);

  // The last to have begun. Nothing if none has.
  static std::optional<Part> latest(const Course& course, const Path& folder);

  int number() const { return number_; }
  const std::optional<Heading>& heading() const { return heading_; }
  std::int64_t first_step() const { return heading_ ? heading_->first_step : 0; }
  std::string input() const;
  std::string log() const { return name_in_part(course_->log, number_); }
  std::string restart() const { return name_in_part(course_->restart, number_); }
  std::vector<Series> outputs() const;

  Checkpoint checkpoint_at(std::int64_t step) const;

  // All that are there, sound or not, the latest first.
  std::vector<Checkpoint> checkpoints() const;

  // The latest `most` that are sound and that every output has caught up with.
  std::vector<Checkpoint> usable_checkpoints(std::size_t most) const;

  // The furthest that its outputs show it to have come.
  std::int64_t step_reached() const;

  bool is_complete() const;

 private:
  // It has been moved, or is now another stage's.
  bool has_lost_its_log() const;

  const Course* course_;
  Path folder_;
  int number_;
  std::optional<Heading> heading_;
};

}  // namespace gpuq::md::amber
