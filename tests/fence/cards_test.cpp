// The fence around a job's cards. The device files are real ones with no driver behind them, so opening one
// gives ENXIO if it is allowed, and EPERM if it is not.

#include <fcntl.h>

#include "fence/fenced_lab.h"
#include "report/devices.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

// Of the fake cards 0 to 3, the minors are 2, 3, 0, 1, and CUDA's numbers are 1, 2, 3, 0.
constexpr const char* list_open_nodes = R"(#!/bin/sh
for name in 0 1 2 3 ctl; do
  case $(cat "$FAKE_NVML.nvidia$name" 2>&1) in
    *"No such device or address") printf '%s ' $name ;;
    *"Operation not permitted") ;;
    *) printf 'unexpected ' ;;
  esac
done
echo "as [$CUDA_VISIBLE_DEVICES]"
)";

// By the version 1 controller that is to be used, if any.
class CardFence : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (std::filesystem::exists("/dev/nvidiactl")) GTEST_SKIP() << "this would open real cards";
    const os::Fd node(open((lab.environment["FAKE_NVML"] + ".nvidia0").c_str(), O_RDONLY | O_CLOEXEC));
    if (errno != ENXIO || !may_filter_devices(TestCgroup(GetParam())))
      GTEST_SKIP() << "this needs root, that hierarchy, and a temporary folder that may hold devices";
    if (lab.shell("unshare -m true").status != 0) GTEST_SKIP() << "this needs a mount namespace";
    lab.folder.write("nodes", list_open_nodes);
    lab.start_daemon(R"(fences = ["gpus"])", os::own_cgroup(is_v1 ? "" : "devices"));
  }

  std::string run(Words options, const std::string& line) const {
    const auto job = lab.submit(std::move(options), "exec >out; " + line);
    EXPECT_EQ(lab.wait(job), 0);
    return lab.read("out");
  }

  // Leaves the job to come the cards 2 and 3.
  void occupy_first_pair() {
    gpus.add_process(0, 1);
    gpus.add_process(1, 1);
  }

  const bool is_v1 = *GetParam() != '\0';
  FencedLab lab;
  FakeGpus gpus{lab};
};

TEST_P(CardFence, AJobThatExportsAnotherCardsNumberCannotOpenIt) {
  occupy_first_pair();
  gpus.add_process(3, 1);
  EXPECT_EQ(run({"-g1"}, "echo $GPUQ_GPUS; ./nodes; export CUDA_VISIBLE_DEVICES=1; ./nodes"),
            "2\n0 ctl as [0]\n0 ctl as [1]\n");
  EXPECT_EQ(run({}, "./nodes; head -c3 /dev/zero | wc -c"), "ctl as []\n3\n");
  EXPECT_EQ(lab.shell("./nodes").out, "0 1 2 3 ctl as []\n");
  EXPECT_THAT(lab.diagnosis("fence-gpus"), AllOf(HasSubstr("\"ok\""), HasSubstr(is_v1 ? "v1" : "v2")));
}

TEST_P(CardFence, EveryTaskCanOpenAllOfTheJobsCardsAndKnowsItsOwn) {
  occupy_first_pair();
  lab.folder.write("job.sh", fmt::format(R"(#!/bin/sh
#SBATCH --gres=gpu:2 -n2
exec >out
echo $SLURM_JOB_GPUS $GPU_DEVICE_ORDINAL $({0})
srun -l --gpus-per-task=1 sh -c 'echo $GPUQ_GPUS $GPU_DEVICE_ORDINAL $(./nodes) $({0})' | sort
echo 'echo $GPUQ_GPUS $({0}) >>farmed' | gpuq farm -g2 - >/dev/null 2>&1
CUDA_VISIBLE_DEVICES=0 gpuq launch {0} 2>/dev/null
)",
                                         build_path("cuda-witness").native()));
  if (const auto run = lab.gpuq({"sbatch", "--wait", "job.sh"}); run.status != 0) {
    ASSERT_THAT(run.err, HasSubstr("this machine has 1"));
    GTEST_SKIP() << "this needs two CPUs";
  }
  EXPECT_EQ(lab.read("out"),
            fmt::format("2,3 1,0 {0} {1}\n0: 2 1 0 1 ctl as [1] {0}\n1: 3 0 0 1 ctl as [0] {1}\n{1}\n",
                        gpus.uuid(2), gpus.uuid(3)));
  EXPECT_EQ(lab.read("farmed"), fmt::format("2,3 {} {}\n", gpus.uuid(2), gpus.uuid(3)));
}

TEST_P(CardFence, ALostCardShiftsNoNumberAndStaysClosed) {
  for (const int card : {0, 2, 3}) gpus.lose(card);
  EXPECT_EQ(run({"-g1"}, "./nodes"), "3 ctl as [0]\n");
}

TEST_P(CardFence, TheSharedProbeStaysOutside) {
  occupy_first_pair();
  gpus.add_process(3, 1);
  gpus.add("load 2 64");
  const auto job = lab.start({"-g1"});
  // From inside the fence, that card would be the driver's 0.
  EXPECT_TRUE(eventually([&] { return lab.field(job, "gpu_utilisation_percent").starts_with("64"); }));
  for (const auto& group : lab.cgroups_of(job)) {
    for (const pid_t pid : os::cgroup_members(group))
      EXPECT_THAT(os::try_read_file(fmt::format("/proc/{}/comm", pid)).value_or(""), Not(HasSubstr("gpuq")));
  }
}

INSTANTIATE_TEST_SUITE_P(Fences, CardFence, testing::Values("", "devices"),
                         [](const auto& each) { return *each.param != '\0' ? "V1" : "V2"; });

TEST(CardNumbers, AReportReadsThemAsTheJobSawThem) {
  const Machine machine{.gpus = {{0, 1}, {1, 2}, {2, 3}, {3, 0}}};
  const Allocation given{.gpus = {2, 3}, .fenced_numbers = {1, 0}};
  const auto cards_used = [&](std::optional<std::string> visible, std::vector<int> devices) {
    md::Run run{.processes = 1, .visible_devices = std::move(visible)};
    run.log.devices = std::move(devices);
    return report::cards_used_by(run, given, machine);
  };
  EXPECT_THAT(cards_used("1,0", {0, 1}), ElementsAre(2, 3));
  EXPECT_THAT(cards_used("0", {0}), ElementsAre(3));
  EXPECT_THAT(cards_used(std::nullopt, {1}), ElementsAre(2));
  EXPECT_THAT(cards_used("2", {0}), IsEmpty());
}

}  // namespace
}  // namespace gpuq::test
