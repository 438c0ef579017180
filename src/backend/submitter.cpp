#include "backend/submitter.h"

#include <sys/stat.h>

#include <filesystem>

#include "job/variables.h"
#include "mps/control.h"
#include "os/environment.h"
#include "os/error.h"
#include "os/limits.h"
#include "syntax/text.h"

namespace gpuq {

Submission blank_submission() {
  Submission submission;
  std::error_code error;
  submission.spec.folder = std::filesystem::current_path(error);
  if (error) fail("the current folder no longer exists; change to one that does");

  auto& payload = submission.payload;
  payload.environment = os::current_environment();
  const auto set_by_gpuq = os::variable(job_variables_variable).value_or("");
  for (const auto name : split(set_by_gpuq, ' ')) payload.environment.erase(std::string(name));
  payload.environment.erase(mps::pipe_variable);  // That daemon need not have the job's cards.

  payload.umask = umask(0);
  umask(payload.umask);
  payload.soft_limits = os::soft_limits();
  return submission;
}

}  // namespace gpuq
