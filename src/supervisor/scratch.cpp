#include "supervisor/scratch.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job/segments.h"
#include "os/error.h"
#include "os/file.h"
#include "supervisor/owner.h"
#include "syntax/terminal.h"

namespace gpuq {
namespace {

constexpr const char* scratch_note_name = ".gpuq-scratch";

// Empty unless the path is a folder itself, not a link to one.
ScratchFolder identify_folder(const std::string& path) {
  struct statx facts{};
  const bool found =
      statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_TYPE | STATX_INO | STATX_BTIME, &facts) == 0;
  if (!found || !S_ISDIR(facts.stx_mode)) return {};
  return {path, facts.stx_ino, facts.stx_btime.tv_sec * 1'000'000'000 + facts.stx_btime.tv_nsec};
}

bool holds_note(const std::string& path, const JobRecord& job) {
  const auto expected = first_token(job) + '\n';
  std::string found(expected.size(), '\0');
  const os::Fd note(open((Path(path) / scratch_note_name).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  return !identify_folder(path).path.empty() && read(note.get(), found.data(), found.size()) > 0 &&
         found == expected;
}

void leave_note(const Path& folder, const JobRecord& job) {
  try {
    // The job may have copied in an earlier job's folder, note and all.
    os::replace_file(folder / scratch_note_name,
                     fmt::format("{}\nThis was the scratch folder of gpuq job {}, and gpuq will remove it.\n"
                                 "To keep it for good, delete this file.\n",
                                 first_token(job), label_of(job)));
  } catch (const Error& error) {
    tell("gpuq", "warning",
         fmt::format("job {}: its scratch folder will be kept for good: {}", label_of(job), error.what()));
  }
}

}  // namespace

ScratchFolder make_scratch(const std::string& root, const JobRecord& job, std::vector<std::string>& notices) {
  // What the last run left there may be the checkpoint that this one needs.
  for (const auto& kept : job.scratch) {
    if (Path(kept).parent_path() != root || !holds_note(kept, job)) continue;
    unlink((Path(kept) / scratch_note_name).c_str());
    return identify_folder(kept);
  }
  const std::string usual = Path(root) / fmt::format("{}", job.id);
  if (mkdir(usual.c_str(), 0700) == 0) return identify_folder(usual);

  const auto other = fmt::format("{}.{}", usual, job.token.substr(0, 6));
  if (errno != EEXIST || mkdir(other.c_str(), 0700) != 0)
    fail_errno("cannot create the scratch folder {}", usual);
  notices.push_back(
      fmt::format("{} was already there and is left alone; this job's scratch folder is {}", usual, other));
  return identify_folder(other);
}

std::vector<std::string> close_scratch(const std::vector<ScratchFolder>& folders, const JobRecord& job) {
  std::vector<std::string> kept;
  for (const auto& folder : folders) {
    const auto now = identify_folder(folder.path);
    const bool ours = !now.path.empty() && now.inode == folder.inode && now.birth_time == folder.birth_time;
    if (!ours || rmdir(folder.path.c_str()) == 0) continue;
    leave_note(folder.path, job);
    kept.push_back(folder.path);
  }
  return kept;
}

void discard_scratch(const JobRecord& job) {
  for (const auto& path : job.scratch) {
    if (const os::ActingAs owner(bare_account(job)); !holds_note(path, job)) continue;
    spawn_as_owner(job, {.program = "/bin/rm",
                         .arguments = {"rm", "-rf", "--one-file-system", "--", path},
                         .descriptors = {{STDERR_FILENO, STDERR_FILENO}}});
  }
}

}  // namespace gpuq
