#pragma once

// Per-job scratch folders. gpuq removes a folder only on proof that it is the one that gpuq made: while the
// job runs, its inode and time of birth; afterwards, a note inside that holds the job's token.

#include <cstdint>
#include <string>
#include <vector>

#include "job/record.h"

namespace gpuq {

struct ScratchFolder {
  std::string path{};
  std::uint64_t inode = 0;
  std::int64_t birth_time = 0;  // In nanoseconds; 0 where the file system keeps none.
};

// Makes ROOT/ID. If that name is taken, it is left alone: the job gets another, and a notice.
ScratchFolder make_scratch(const std::string& root, const JobRecord& job, std::vector<std::string>& notices);

// Removes the empty folders, puts the note into the others, and gives the paths of those.
std::vector<std::string> close_scratch(const std::vector<ScratchFolder>& folders, const JobRecord& job);

// Starts removing those of a finished job's folders that still hold its note, and does not wait for that.
void discard_scratch(const JobRecord& job);

}  // namespace gpuq
