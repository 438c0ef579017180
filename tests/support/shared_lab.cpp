#include "support/shared_lab.h"

#include <gtest/gtest.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/shared_folder.h"
#include "os/capture.h"
#include "os/spawn.h"
#include "support/expect.h"

namespace gpuq::test {
namespace {

constexpr const char* anns_account = "daemon";
constexpr const char* bobs_account = "bin";

// Other users may be unable to enter the build tree.
void lend_programs(const Path& folder) {
  make_public_folder(folder, 0755);
  const auto built = build_path("bin/gpuq");
  struct stat facts{};
  const bool is_public =
      stat(built.c_str(), &facts) == 0 && facts.st_uid == 0 && (facts.st_mode & 0777) == 0755;
  if (!is_public || link(built.c_str(), (folder / "gpuq").c_str()) != 0) {
    std::filesystem::copy_file(built, folder / "gpuq");
    chmod((folder / "gpuq").c_str(), 0755);
  }
  for (const char* command :
       {"bhist", "bhosts", "bjobs", "bkill", "bpeek", "bqueues", "bresume", "bstop", "bsub", "sacct",
        "salloc", "sbatch", "scancel", "scontrol", "sinfo", "squeue", "srun"})
    std::filesystem::create_symlink("gpuq", folder / command);
}

}  // namespace

LabUser::LabUser(const std::string& account, const Path& lab_folder)
    : name(account), folder(lab_folder / (account + "-home")) {
  const passwd* entry = getpwnam(account.c_str());
  if (entry == nullptr) fail("there is no account '{}'", account);
  uid = entry->pw_uid;
  gid = entry->pw_gid;
  os::make_private_folder(folder);
  if (chown(folder.c_str(), uid, gid) != 0) fail_errno("cannot give {} away", folder.native());
  environment = {{"PATH", (lab_folder / "bin").native() + ":/usr/bin:/bin"},
                 {"HOME", folder},
                 {"GPUQ_HOME", lab_folder / "home"},
                 {"GPUQ_MACHINE", "demo"}};
  // The last log_path counts, and this one is open to every user.
  for (const char* options : {"ASAN_OPTIONS", "UBSAN_OPTIONS"}) {
    environment[options] =
        fmt::format("{}:log_path={}/reports/report", os::variable(options).value_or(""), lab_folder.native());
  }
}

Run LabUser::shell(const std::string& line, std::string_view input) const {
  return run_to_end({.program = "setpriv",
                     .arguments = {"setpriv", fmt::format("--reuid={}", uid), fmt::format("--regid={}", gid),
                                   "--init-groups", "bash", "-c", line},
                     .environment = environment,
                     .folder = folder},
                    input);
}

Run LabUser::gpuq(Words words, std::string_view input) const {
  words.insert(words.begin(), "gpuq");
  return shell(shell_join(words), input);
}

std::string SharedLab::obstacle() {
  if (geteuid() != 0) return "only root can run jobs as other users";
  try {
    const TempFolder trial;
    chmod(trial.path().c_str(), 0755);
    check_only_root_can_change(trial.path());
    for (const std::string account : {anns_account, bobs_account}) {
      const auto [status, complaint] = os::capture(
          {"setpriv", "--reuid=" + account, "--regid=" + account, "--init-groups", "ls", trial.path()},
          Seconds(60));
      if (status != 0) return fmt::format("cannot work as user {}: {}", account, complaint);
    }
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

SharedLab::SharedLab(Daemon daemon)
    : root("root", top()), ann(anns_account, top()), bob(bobs_account, top()) {
  chmod(top().c_str(), 0755);
  lend_programs(top_ / "bin");
  make_public_folder(top_ / "reports", 01777);
  make_public_folder(home(), 0711);
  if (daemon == Daemon::Started) start_daemon();
}

SharedLab::~SharedLab() {
  if (std::filesystem::exists(home() / "gpuq.db")) {
    configure("");
    root.gpuq({"daemon", "start", "--shared"});
    for (const auto* user : {&ann, &bob, &root}) EXPECT_EQ(user->gpuq({"cancel", "--all", "--wait"}).err, "");
    EXPECT_EQ(root.gpuq({"daemon", "stop"}).err, "");
  }
  for (const auto& report : std::filesystem::directory_iterator(top_ / "reports"))
    ADD_FAILURE() << os::read_file(report);
  if (testing::Test::HasFailure()) std::cerr << os::try_read_file(home() / "daemon.log").value_or("");
}

void SharedLab::start_daemon() const {
  const auto started = root.gpuq({"daemon", "start", "--shared"});
  if (started.status != 0) fail("the shared daemon did not start: {}", started.err);
}

void SharedLab::configure(std::string_view toml) const {
  const auto draft = top_.write("gpuq.toml", toml);
  chmod(draft.c_str(), 0644);
  std::filesystem::rename(draft, home() / "gpuq.toml");
}

}  // namespace gpuq::test
