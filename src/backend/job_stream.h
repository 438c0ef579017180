#pragma once

// The records of a listing, which follow the line of its reply. The daemon writes them a slice at a time, as
// the caller takes them, so neither a long listing nor a slow reader costs it much memory or holds it up.
// Each frame is a letter, a length of four bytes, and that many bytes.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backend/backend.h"

namespace gpuq::protocol {

enum class Frame : char {
  Estimate = 'n',  // About how many records will come, in decimal.
  Record = 'r',    // Packed. If a job comes twice, the later record holds.
  Failure = '!',   // Why the listing ends here.
  End = '.',
};

// The frame holds `text` and then `more`.
void write_frame(std::string& out, Frame kind, std::string_view text = {}, std::string_view more = {});

// In the order of their numbers; nothing if the daemon went away first. `received` is what has been read
// already.
std::optional<std::vector<JobRecord>> read_job_stream(int connection, std::string received);

// As they come. False if the daemon went away first.
bool visit_job_stream(int connection, std::string received, const JobVisitor& visit);

}  // namespace gpuq::protocol
