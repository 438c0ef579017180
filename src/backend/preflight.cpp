#include "backend/preflight.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "job/record.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/spawn.h"
#include "syntax/amounts.h"
#include "syntax/interpreter.h"
#include "syntax/text.h"

namespace gpuq {
namespace {

void check_size(std::string_view what, std::size_t size, Bytes limit, std::string_view fix) {
  if (std::cmp_greater(size, limit))
    fail("{} is larger than the limit of {}; {}", what, format_size(limit), fix);
}

void check_sizes(const Submission& submission) {
  const auto& spec = submission.spec;
  const auto& payload = submission.payload;
  check_size("the script", payload.script.size(), max_script_size, "keep data in files of its own");
  check_size("the job's name", spec.name.size(), max_label_size, "shorten it");
  check_size("the queue's name", spec.queue.size(), max_label_size, "shorten it");
  for (const auto& [name, text] : spec.labels)
    check_size("the job's " + name, text.size(), max_label_size, "shorten it");
  std::size_t total = 0;
  for (const auto& words : {payload.arguments, os::assignments(payload.environment)}) {
    for (const auto& word : words) total += word.size() + 1;
  }
  check_size("the environment, with the arguments,", total, max_environment_size,
             "unset what the job does not need");
}

void check_job_folder(const Path& folder) {
  if (access((folder / ".").c_str(), X_OK) != 0) fail_errno("the job cannot run in {}", folder.native());
}

void check_mail_address(const std::string& address) {
  if (address.starts_with('-') || printable(address) != address || address.size() > max_label_size) {
    fail("'{}' is not a mail address", address);
  }
}

void check_output_file(const OutputFile& file, const Submission& submission) {
  // Job 0 stands in for the job, whose number is not yet known.
  JobRecord job{.host = os::host_name(), .spec = submission.spec};
  if (submission.array) job.array = {.tasks = *submission.array};
  const Path path = output_path(file, job);
  std::error_code missing;
  const bool gets_its_folder =
      file.make_folder || (!job.spec.own_folder.empty() && !file.pattern.starts_with('/'));
  if (gets_its_folder && (!job.spec.own_folder.empty() || !exists(path.parent_path(), missing))) return;
  if (std::filesystem::is_directory(path, missing)) {
    fail("the output file {} is a folder; name a file in it", path.native());
  }
  if (std::filesystem::equivalent(path, submission.spec.command, missing)) {
    fail("the output would overwrite the script {}; choose another file", path.native());
  }
  if (access(path.c_str(), W_OK) == 0) return;
  if (errno != ENOENT) {
    fail("cannot write the output file {}: {}. Choose another.", path.native(),
         std::generic_category().message(errno));
  }
  const auto folder = path.parent_path();
  if (!std::filesystem::exists(folder, missing)) {
    if (file.pattern.starts_with("~") || file.pattern.find('$') != std::string::npos) {
      fail("~ and $ are not expanded in the output file's name, {}; write the path in full", path.native());
    }
    fail("the output folder {} does not exist; create it, or choose another", folder.native());
  }
  // Permissions do not tell of quotas, or of what a file server thinks of root. Trying does.
  std::string trial = folder / ".gpuq-XXXXXX";
  if (!os::Fd(mkostemp(trial.data(), O_CLOEXEC))) {
    fail("cannot write output in {}: {}. Choose another folder.", folder.native(),
         std::generic_category().message(errno));
  }
  unlink(trial.c_str());
}

// A script that runs in place is not cleaned up as a copied one is.
void check_line_ends(const Path& program) {
  const os::Fd file(open(program.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 256> head{};
  if (read(file.get(), head.data(), head.size() - 1) <= 0) return;
  const std::string_view text = head.data();
  const bool has_mark = text.starts_with("\xEF\xBB\xBF#!");
  if (has_mark || (text.starts_with("#!") && text.substr(0, text.find('\n')).ends_with('\r'))) {
    fail("{0} cannot run, because it was saved with {1}; run `dos2unix` on it", program.native(),
         has_mark ? "a byte-order mark" : "CRLF line ends");
  }
}

std::optional<Path> program_in_job(const std::string& name, const Submission& submission) {
  const auto& environment = submission.payload.environment;
  const auto path = environment.find("PATH");
  return os::find_program(name, path == environment.end() ? "/bin:/usr/bin" : path->second,
                          submission.spec.folder);
}

void check_program(const Submission& submission) {
  const auto& payload = submission.payload;
  if (payload.script.empty()) return check_program_named(payload.arguments.at(0), submission);
  const auto interpreter = interpreter_of(payload.script);
  if (payload.script.starts_with("#!") && interpreter.back().starts_with('#')) {
    fail("the script's #! line goes on with '#', as if its line breaks were lost in pasting; put them back");
  }
  const auto found = program_in_job(interpreter.at(0), submission);
  if (!found)
    fail("the script's #! line names '{}', which is not a program here; correct it", interpreter[0]);
  check_line_ends(*found);
}

}  // namespace

void check_program_named(const std::string& program, const Submission& submission) {
  if (const auto found = program_in_job(program, submission)) return check_line_ends(*found);
  const Path folder = submission.spec.folder;
  std::error_code missing;
  if (std::filesystem::is_regular_file(folder / program, missing)) {
    const bool executable = os::find_program(program, "", folder).has_value();
    if (executable) fail("'{0}' is not on PATH; write ./{0}", program);
    if (access((folder / program).c_str(), R_OK) != 0) fail_errno("cannot read '{}'", program);
    fail("'{}' is not executable; run `chmod +x` on it", program);
  }
  fail("there is no script or program '{}'; check its name and PATH, or load its module first", program);
}

void preflight(const Submission& submission) {
  const auto& spec = submission.spec;
  check_sizes(submission);
  check_job_folder(spec.folder);
  check_output_file(spec.output, submission);
  if (spec.errors) check_output_file(*spec.errors, submission);
  if (spec.mail) check_mail_address(spec.mail->address);
  check_program(submission);
}

}  // namespace gpuq
