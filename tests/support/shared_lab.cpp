#include "support/shared_lab.h"

#include <gtest/gtest.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/shared_folder.h"
#include "os/capture.h"
#include "os/json.h"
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

std::string contents_of(const os::Fd& file) {
  lseek(file.get(), 0, SEEK_SET);
  return os::read_all(file.get());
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
  const auto in = os::memory_file(input);
  const auto out = os::memory_file("");
  const auto err = os::memory_file("");
  const int status = os::wait_for(
      os::spawn({.program = "setpriv",
                 .arguments = {"setpriv", fmt::format("--reuid={}", uid), fmt::format("--regid={}", gid),
                               "--init-groups", "bash", "-c", line},
                 .descriptors = {{0, in.get()}, {1, out.get()}, {2, err.get()}},
                 .environment = environment,
                 .folder = folder}));
  return {status, contents_of(out), contents_of(err)};
}

Run LabUser::gpuq(Words words, std::string_view input) const {
  words.insert(words.begin(), "gpuq");
  return shell(shell_join(words), input);
}

std::string LabUser::submit(Words options, const std::string& line) const {
  options.insert(options.begin(), "submit");
  options.insert(options.end(), {"--", "bash", "-c", line});
  const auto submitted = gpuq(options);
  if (submitted.status != 0) fail("submit failed: {}", submitted.err);
  return std::string(trim(submitted.out));
}

std::string LabUser::submit_gated(Words options, const std::string& before, const std::string& after) const {
  return submit(std::move(options), before + R"(
    echo $PPID >supervisor-$GPUQ_JOB_ID; echo $$ >leader-$GPUQ_JOB_ID
    while [ -e leader-$GPUQ_JOB_ID ] && [ ! -e go-$GPUQ_JOB_ID ]; do sleep 0.05; done
  )" + after);
}

std::string LabUser::start(Words options, const std::string& before, const std::string& after) const {
  auto job = submit_gated(std::move(options), before, after);
  await_gate(job);
  return job;
}

void LabUser::await_gate(const std::string& job) const {
  if (!eventually([&] { return read("leader-" + job).ends_with('\n'); }))
    fail("job {} never reached its gate: {}", job, gpuq({"show", job}).out);
}

void LabUser::let_go(const std::string& job) const {
  os::write_file(folder / ("go-" + job), "");
}

std::string LabUser::read(const Path& file) const {
  return os::try_read_file(folder / file).value_or("");
}

std::string LabUser::json(Words command, const std::string& pointer) const {
  command.emplace_back("--json");
  const auto answer = gpuq(command);
  if (answer.out.empty()) fail("{} failed: {}", command[0], answer.err);
  const auto value = Json::parse(answer.out).at(Json::json_pointer(pointer));
  return value.is_string() ? value.get<std::string>() : value.dump();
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
