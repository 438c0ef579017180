#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "md/gromacs_checkpoint.h"
#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {

// A lab that holds the inputs of 216 waters, with a frame every ten steps. Its jobs count from 1.
class WaterLab : public QueueLab {
 public:
  static constexpr const char* grompp = "gmx -quiet grompp -p water.top -c water.gro";
  static constexpr const char* mdrun = "gmx -quiet mdrun -nt 1 -pin off";

  WaterLab() {
    environment.insert({{"OMP_NUM_THREADS", "1"},
                        {"OMPI_MCA_mpi_yield_when_idle", "1"},
                        {"OMPI_MCA_rmaps_base_oversubscribe", "1"},
                        {"OMPI_ALLOW_RUN_AS_ROOT", "1"},
                        {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}});
    folder.write("water.top",
                 "#include \"oplsaa.ff/forcefield.itp\"\n#include \"oplsaa.ff/spce.itp\"\n"
                 "[ system ]\nWater\n[ molecules ]\nSOL 216\n");
    const std::string ranges = "rcoulomb = 0.6\nrvdw = 0.6\n";
    folder.write("em.mdp", ranges + "integrator = steep\nnsteps = 5\n");
    // With such short ranges the water heats up, and without a thermostat would blow up.
    folder.write("md.mdp", ranges +
                               "dt = 0.001\nnsteps = 900000000\nnstxout-compressed = 10\n"
                               "tcoupl = v-rescale\ntc-grps = System\ntau-t = 0.1\nref-t = 300\n");
    shell("cp \"$(gmx -version | sed -n 's/^Data prefix: *//p')/share/gromacs/top/spc216.gro\" water.gro");
  }

  bool lacks_gromacs() const { return read("water.gro").empty(); }

  std::string out(const std::string& line) const {
    const auto run = shell(line);
    EXPECT_EQ(run.status, 0) << line << '\n' << run.err;
    return run.out;
  }

  void prepare_endless_run() const { out(std::string(grompp) + " -f md.mdp -o md.tpr"); }

  void await(const std::string& test) const {
    if (!eventually([&] { return shell(test).status == 0; }))
      fail("`{}` never held. The output was:\n{}", test, shell("cat *.out").out);
  }

  // Until the job's output shows that many starts in all.
  void await_mdrun(int starts) const {
    await(fmt::format("[ $(cat *.out | grep -c '^starting mdrun') -ge {} ]", starts));
  }

  void end_segment_and_hold() const {
    out("gpuq scontrol requeuehold 1");
    await("gpuq show 1 --json | grep -q '\"state\": *\"held\"'");
  }

  std::int64_t saved_step(const std::string& name = "md") const {
    return md::gromacs::step_of_checkpoint(folder / (name + ".cpt")).value_or(-1);
  }

  // By GROMACS's own count. It gives a time step only if all are the same.
  void expect_one_trajectory(const std::string& name = "md") const {
    EXPECT_EQ(out(fmt::format("gmx -quiet check -f {}.xtc 2>&1 | grep -E '^Step|match' | xargs", name)),
              fmt::format("Step {} 0.01\n", saved_step(name) / 10 + 1));
    EXPECT_EQ(out("find . -name '#*' ! -name '#mdout*'"), "") << "GROMACS has moved results aside";
  }
};

// A small pipe for the progress that `mdrun -v -stepout 1` writes. However fast the machine, the run goes on
// only as the test reads it.
class Pace {
 public:
  explicit Pace(const Path& name) {
    mkfifo(name.c_str(), 0600);
    pipe_ = os::open_file(name, O_RDWR | O_NONBLOCK);
    fcntl(pipe_.get(), F_SETPIPE_SZ, 4096);
  }

  // Lets it take a few steps at a time.
  [[nodiscard]] bool creep_until(const std::function<bool()>& condition) {
    return eventually([&] { return read_some(200), condition(); });
  }

  [[nodiscard]] bool run_until(const std::function<bool()>& condition) {
    return eventually([&] { return read_some(4096), condition(); });
  }

  // Until that many runs have begun to step.
  [[nodiscard]] bool await_start(int count) {
    return creep_until([&] { return times_seen("starting mdrun") >= count; });
  }

  int times_seen(const std::string& text) const {
    int count = 0;
    for (auto at = seen_.find(text); at != std::string::npos; at = seen_.find(text, at + 1)) ++count;
    return count;
  }

 private:
  void read_some(std::size_t most) {
    std::array<char, 4096> bytes{};
    const auto count = read(pipe_.get(), bytes.data(), most);
    if (count > 0) seen_.append(bytes.data(), count);
  }

  os::Fd pipe_;
  std::string seen_;
};

}  // namespace gpuq::test
