#include "machine/probe.h"

#include <sched.h>
#include <unistd.h>

#include "support/expect.h"
#include "support/fake_gpus.h"

namespace gpuq::test {
namespace {

using testing::Field;

class Probing : public testing::Test {
 protected:
  Probe& probe() {
    if (!running) running.emplace(build_path("bin/gpuq"), lab.environment);
    return *running;
  }
  Snapshot look() { return probe().ask_and_wait(Seconds(60)); }

  // The probe is this process's only living child.
  static bool probe_is_running() {
    const auto children = os::read_file(fmt::format("/proc/self/task/{}/children", gettid()));
    return std::ranges::any_of(split(trim(children), ' '), [](auto pid) {
      return os::read_file(fmt::format("/proc/{}/stat", pid)).find(") Z") == std::string::npos;
    });
  }

  Lab lab;
  FakeGpus gpus{lab};
  std::optional<Probe> running;
};

TEST_F(Probing, KeepsTheThreeNumberingsApart) {
  const auto machine = look().machine;
  EXPECT_FALSE(machine.simulated());
  EXPECT_EQ(machine.driver_problem, "");
  ASSERT_EQ(machine.gpus.size(), 4);
  EXPECT_EQ(machine.gpus[1], (Gpu{.index = 1,
                                  .cuda_index = 2,
                                  .minor = 3,
                                  .uuid = gpus.uuid(1),
                                  .bus_id = "fa4e:12:00.0",
                                  .model = "NVIDIA GeForce RTX 3090",
                                  .architecture = "ampere",
                                  .memory = 24 * gibibyte}));
  for (const auto& gpu : machine.gpus) EXPECT_EQ(gpu.cuda_index, gpus.cuda_index(gpu.index));
}

TEST_F(Probing, ReadsLinks) {
  for (const auto* fact : {"p2p 0 2", "nvlink 1 2", "nvlink 1 2", "nvlink 2 1", "nvlink 2 1",
                           "nvlink 0 switch", "nvlink 3 switch"}) {
    gpus.add(fact);
  }
  const auto links = look().machine.links;
  EXPECT_EQ(links[1][0], (Link{.path = PciPath::Switch, .p2p = true, .same_socket = true}));
  EXPECT_EQ(links[0][2], Link{.path = PciPath::CrossSocket}) << "P2P in one direction is not enough";
  EXPECT_EQ(links[2][1], (Link{.path = PciPath::CrossSocket, .nvlinks = 2, .p2p = true}));
  EXPECT_EQ(links[0][3].nvlinks, 1);
  EXPECT_EQ(links[1][3].nvlinks, 0);
}

TEST_F(Probing, FindsTheSocketOfACard) {
  lab.environment["HWLOC_XMLFILE"] = source_path("tests/machine/data/two-sockets.xml");
  const auto machine = look().machine;
  EXPECT_EQ(machine.gpus[0].socket, 0);
  EXPECT_EQ(machine.gpus[2].socket, 1);
  EXPECT_THAT(machine.gpus[2].near_cpus, ElementsAre(1, 3));
  EXPECT_TRUE(machine.links[0][3].same_socket) << "SYS can join two NUMA nodes of one socket";
}

TEST_F(Probing, SeesCpusOutsideTheCallersAffinity) {
  const auto everything = look().machine.cores;
  cpu_set_t before;
  cpu_set_t one{};
  ASSERT_EQ(sched_getaffinity(0, sizeof before, &before), 0);
  CPU_SET(sched_getcpu(), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  running.reset();
  EXPECT_EQ(look().machine.cores, everything);
  sched_setaffinity(0, sizeof before, &before);
}

TEST_F(Probing, EachAnswerHasTheCurrentProcesses) {
  EXPECT_THAT(look().status[2].processes, IsEmpty());
  gpus.add_process(2, getpid(), 3 * gibibyte);
  const auto status = look().status[2];
  ASSERT_EQ(status.processes.size(), 1);
  EXPECT_EQ(status.processes[0].name, "machine_test");
  EXPECT_EQ(status.processes[0].memory, 3 * gibibyte);
  EXPECT_EQ(status.memory_used, 3 * gibibyte);
  EXPECT_EQ(status.utilisation, 97);
  gpus.clear();
  EXPECT_THAT(look().status[2].processes, IsEmpty());
}

TEST_F(Probing, ADisplaysClientsDoNotCount) {
  for (const auto* fact :
       {"graphics 0 10 1000", "graphics 0 11 1000", "compute 0 11 1000", "graphics 0 12 1000",
        "compute 0 12 9000000000", "compute 0 13 1000", "mps 0 13 1000", "mps 0 14 -1"}) {
    gpus.add(fact);
  }
  const auto processes = look().status[0].processes;
  const auto pid = [](int number) { return Field(&GpuStatus::Process::pid, number); };
  ASSERT_THAT(processes, ElementsAre(pid(12), pid(13), pid(14)));
  EXPECT_EQ(processes[2].memory, std::nullopt);
}

TEST_F(Probing, ListsManyProcesses) {
  for (int pid = 1; pid <= 200; ++pid) gpus.add_process(0, pid, 1);
  EXPECT_EQ(look().status[0].processes.size(), 200);
}

TEST_F(Probing, ALostCardKeepsItsPlaceAndItsName) {
  look();
  gpus.lose(1);
  const auto snapshot = look();
  EXPECT_EQ(snapshot.status[1].problem, "is lost (it fell off the bus)");
  EXPECT_EQ(snapshot.status[2].problem, "");
  EXPECT_EQ(snapshot.machine.gpus[1].uuid, gpus.uuid(1));
  EXPECT_EQ(snapshot.machine.gpus[2].cuda_index, 2) << "CUDA does not count the lost card";
}

TEST_F(Probing, NamesCardsThatNoJobCanUse) {
  for (const auto* fact : {"error 0 4", "error 1 999", "mig 2", "mode 3 2"}) gpus.add(fact);
  const auto [machine, status, driver_version, cuda_version] = look();
  EXPECT_THAT(status[0].problem, HasSubstr("closed to this user"));
  EXPECT_THAT(status[1].problem, HasSubstr("NVML error 999"));
  EXPECT_THAT(status[2].problem, HasSubstr("MIG"));
  EXPECT_EQ(status[2].utilisation, std::nullopt);
  EXPECT_THAT(status[3].problem, HasSubstr("prohibit"));
  EXPECT_NE(machine.gpus[0].uuid, machine.gpus[1].uuid);

  gpus.clear();
  const auto mended = look().machine;
  EXPECT_EQ(mended.gpus[0].uuid, gpus.uuid(0));
  EXPECT_TRUE(mended.links[0][1].p2p);
}

TEST_F(Probing, FollowsTheDriverAsItBreaksAndMends) {
  gpus.add("init 9");
  EXPECT_THAT(look().machine.driver_problem, HasSubstr("not loaded"));
  gpus.clear();
  const auto healthy = look().machine;
  EXPECT_EQ(healthy.gpus.size(), 4);
  gpus.break_driver();
  const auto broken = look().machine;
  EXPECT_THAT(broken.driver_problem, HasSubstr("reboot"));
  EXPECT_THAT(broken.gpus, IsEmpty());
  gpus.clear();
  EXPECT_EQ(look().machine, healthy);
}

TEST_F(Probing, NoticesAnUpgradeThatBreaksOnlyNewProcesses) {
  const auto library = os::read_file(build_path("tests/fake_nvml/libnvidia-ml.so.1"));
  lab.environment["LD_LIBRARY_PATH"] = lab.folder.path();
  os::write_file(lab.folder / "libnvidia-ml.so.1", library);
  look();
  gpus.add("init 18");
  ASSERT_EQ(look().machine.driver_problem, "");
  os::replace_file(lab.folder / "libnvidia-ml.so.1", library);
  EXPECT_THAT(look().machine.driver_problem, HasSubstr("after an upgrade"));
}

TEST_F(Probing, AHangingDriverLeavesTheCoresAndAnswersLate) {
  gpus.hang();
  const auto machine = probe().ask_and_wait(Milliseconds(1)).machine;
  EXPECT_THAT(machine.driver_problem, HasSubstr("has not answered"));
  EXPECT_THAT(machine.cores, Not(IsEmpty()));
  EXPECT_TRUE(probe().busy());

  gpus.clear();
  std::optional<Snapshot> late;
  while (!late) late = probe().receive();
  EXPECT_EQ(late->machine.gpus.size(), 4);
  EXPECT_FALSE(probe().busy());
}

TEST_F(Probing, TheProcessEndsWithItsOwnerEvenInsideTheDriver) {
  gpus.hang();
  probe().ask_and_wait(Milliseconds(1));
  ASSERT_TRUE(probe_is_running());
  running.reset();
  EXPECT_TRUE(eventually([] { return !probe_is_running(); }));
}

TEST_F(Probing, ACrashInTheDriverLeavesTheCores) {
  gpus.add("crash");
  const auto machine = look().machine;
  EXPECT_THAT(machine.driver_problem, HasSubstr("has ended"));
  EXPECT_THAT(machine.cores, Not(IsEmpty()));
  probe().ask();
  EXPECT_THAT([&] { probe().receive(); }, fails_with("has ended"));
}

}  // namespace
}  // namespace gpuq::test
