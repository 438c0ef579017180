// Which back end a command takes, and which sbatch. A script stands in for a Slurm that must not be needed.

#include "lsf_site/lsf_user.h"

namespace gpuq::test {
namespace {

class BackendChoice : public testing::Test {
 protected:
  void SetUp() override {
    lab.folder.write("slurm/sinfo", "#!/bin/sh\necho \"Slurm's sinfo $*\" >&2; exit 7\n");
    lab.environment["SLURM_CONF"] = lab.folder.write("slurm.conf", "ClusterName=test\n");
    // After gpuq's own links, and before a Slurm that this computer may have.
    lab.environment["PATH"] = fmt::format("{}:{}:{}", build_path("libexec/gpuq").native(),
                                          (lab.folder / "slurm").native(), lab.environment["PATH"]);
  }

  bool reaches_slurm(const std::string& setting) const {
    return lab.shell(setting + " sinfo --version").status == 7;
  }

  LsfUser lab;
};

TEST_F(BackendChoice, TheVariableBeatsTheSettingWhichBeatsTheHost) {
  EXPECT_TRUE(reaches_slurm("env -u GPUQ_HOME -u GPUQ_MACHINE"));
  EXPECT_FALSE(reaches_slurm("env -u GPUQ_HOME -u GPUQ_MACHINE GPUQ_BACKEND=local"));
  EXPECT_FALSE(reaches_slurm("env -u GPUQ_MACHINE"));
  EXPECT_FALSE(reaches_slurm("env -u GPUQ_HOME"));
  EXPECT_TRUE(reaches_slurm("GPUQ_BACKEND=Slurm"));

  lab.configure(
      "\xEF\xBB\xBF"
      "backend = 'SLURM'\r\nscrach = 1\r\n");
  EXPECT_TRUE(reaches_slurm(""));
  EXPECT_FALSE(reaches_slurm("GPUQ_BACKEND=local"));
}

TEST_F(BackendChoice, AFailingSlurmNeverSendsAJobToThisMachine) {
  lab.configure("backend = 'slurm'");
  EXPECT_THAT(lab.complaint("bsub touch ran"), HasSubstr("Slurm's sinfo failed"));
  for (const auto* verb : {"daemon start", "daemon enable", "daemon reload", "shares"})
    EXPECT_THAT(lab.shell(std::string("gpuq ") + verb).err, HasSubstr("cluster")) << verb;
  EXPECT_FALSE(exists(lab.home() / "gpuq.db"));
}

TEST_F(BackendChoice, AScriptThatLeadsBackToGpuqIsNotCalledForEver) {
  lab.environment["GPUQ_BACKEND"] = "slurm";
  for (const auto* call : {"exec gpuq sinfo \"$@\"", "gpuq sinfo \"$@\" || exit 1"}) {
    lab.folder.write("slurm/sinfo", fmt::format("#!/bin/sh\n{}\n", call));
    EXPECT_THAT(lab.shell("sinfo").err, HasSubstr("leads back to gpuq"));
    EXPECT_THAT(lab.complaint("bhosts"), HasSubstr("leads back to gpuq"));
  }
}

TEST_F(BackendChoice, BadSettingsAreNamedWithTheirLines) {
  for (const auto& [toml, cause] : std::vector<std::pair<std::string, std::string>>{
           {"backend = 'pbs'", R"(gpuq.toml:1: backend: expected "local" or "slurm")"},
           {"backend = 'slurm'\n[slurm", "gpuq.toml:2"},
           {"backend = 'slurm'\n[slurm]\ntimeout = '0s'", "gpuq.toml:3"},
           {"backend = 'slurm'\n[slurm]\nfolder = 'here'", "must start with /"},
           {"backend = 'slurm'\n[slurm]\noptions = ['-A chem']", "as one word"},
           {"backend = 'slurm'\n[slurm.queues]\ngpu = 'a b'", "only letters"}}) {
    lab.configure(toml);
    EXPECT_THAT(lab.complaint("bjobs"), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace gpuq::test
