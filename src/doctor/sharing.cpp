#include "doctor/sharing.h"

#include <sys/stat.h>

#include "backend/service.h"
#include "config/settings.h"
#include "config/shared_folder.h"
#include "os/error.h"

namespace gpuq::doctor {

Checks check_sharing(const Instance& instance, bool daemon_runs) {
  Checks checks;
  const auto add = [&](Verdict verdict, std::string text, const std::string& roots_command) {
    checks.push_back({"shared", verdict, std::move(text), fmt::format("As root, run `{}`.", roots_command)});
  };
  if (!daemon_runs)
    add(Verdict::Problem, "The shared queue's daemon is not running, so no job can start.",
        "gpuq daemon start");
  if (!instance.is_private && !service_is_enabled(instance))
    add(Verdict::Advice, "No systemd unit starts the shared queue after a reboot.",
        "gpuq daemon enable --shared");

  const auto& settings = instance.settings_file;
  check_only_root_can_change(settings);
  if (struct stat facts{}; stat(settings.c_str(), &facts) == 0 && (facts.st_mode & S_IROTH) == 0) {
    add(Verdict::Problem, fmt::format("Users cannot read {}, which their commands need.", settings.native()),
        "chmod 644 " + settings.native());
    return checks;
  }
  for (const auto& folder : read_settings(settings).scratch) {
    if (std::filesystem::exists(folder) && !is_open_to_all(folder)) {
      add(Verdict::Problem, fmt::format("Users cannot make scratch folders in {}.", folder.native()),
          "chmod 1777 " + folder.native());
    }
  }
  if (checks.empty())
    checks.push_back({"shared", Verdict::Fine, "All users share one queue, and each job runs as its owner."});
  return checks;
}

}  // namespace gpuq::doctor
