#include <algorithm>

#include "md/log_format.h"
#include "md/tags.h"

namespace gpuq::md {
namespace {

class NamdReader : public RunReader {
 public:
  void read(const Line& line) override {
    if (line.starts("Info:")) read_information(line);
    if (line.starts("Pe ") && line.has_any({"binding to CUDA device", "binding to HIP device"})) {
      add_device(log_, count_in(line.after(" device ")), line);
      log_.gpu_model = excerpt(up_to(line.after("'"), "'"));
    }
    read_progress(line);
    read_ending(line);
  }

  RunLog result() const override {
    auto log = log_;
    if (!log.last_step && steps_in_input_ > log.first_step) log.last_step = steps_in_input_;
    if (log.ending == Ending::Finished && log.last_step) log.step = log.last_step;
    if (!log.ns_per_day && log.steps_per_second && log.time_step && !log.minimisation) {
      log.ns_per_day = *log.steps_per_second * *log.time_step * 86.4;
    }
    if (log.gpus_used > 0 && frequent_energies_ && !log.minimisation) {
      add_symptom(log, tags::frequent_output, *frequent_energies_,
                  "Each step on which NAMD prints energies is a slow one on a GPU.",
                  "Set `outputEnergies 500` in the configuration file.");
    }
    return log;
  }

  // Charm++ introduces itself in several lines before NAMD does.
  bool in_heading(const Line& /*banner*/) const override {
    return log_.version.empty() && !log_.step && log_.ending == Ending::Incomplete;
  }

 private:
  void read_information(const Line& line) {
    if (line.starts("Info: NAMD ") && line.has(" for ")) {
      log_.version = excerpt(word_at(line.text, 2));
      if (!line.has_any({"CUDA", "HIP"})) {
        log_.gpus_used = 0;
        add_symptom(log_, tags::cpu_only_build, line.quote(), "This NAMD was built without GPU support.",
                    "Load or install a build with CUDA in its name, such as `Linux-x86_64-multicore-CUDA`.");
      }
    }
    if (line.starts("Info: Running on ") && line.has("processors"))
      log_.threads = count_in(line.after(" on "));
    if (line.starts("Info: Working in the current directory")) log_.folder = line.after("directory");
    if (word_at(line.text, 2) == "ATOMS" && count_words(line.text) == 3)
      log_.atoms = whole_in(line.after(":"));
    if (line.starts("Info: TIMESTEP ")) {
      if (const auto femtoseconds = real_in(line.after("TIMESTEP"))) log_.time_step = *femtoseconds / 1000;
    }
    if (line.starts("Info: NUMBER OF STEPS")) steps_in_input_ = whole_in(line.after("STEPS"));
    if (line.starts("Info: FIRST TIMESTEP")) {
      log_.first_step = log_.resumed_step = whole_in(line.after("TIMESTEP")).value_or(0);
    }
    if (line.starts("Info: ENERGY OUTPUT STEPS") && whole_in(line.after("STEPS")).value_or(100) < 100) {
      frequent_energies_ = line.quote();
    }
    if (line.starts("Info: Benchmark time:") && !timed_) set_pace(real_in(line.word_before(" s/step")));
  }

  void read_progress(const Line& line) {
    if (line.starts_any({"TCL: Running for", "TCL: Minimizing for"})) {
      const auto start = log_.last_step.value_or(log_.first_step);
      if (log_.minimisation) log_.first_step = log_.resumed_step = start;
      log_.minimisation = line.has("Minimizing");
      log_.last_step = std::min(start + whole_in(line.after("for")).value_or(0), max_steps);
    }
    if (line.starts_any({"ENERGY:", "TIMING:"})) {
      if (const auto step = whole_in(line.after(":"))) log_.step = step;
    }
    if (line.starts("TIMING:")) {
      const Line wall{.text = line.after("Wall:")};
      log_.wall_seconds = real_in(wall.text);
      set_pace(real_in(wall.after(",")));
      timed_ = true;
    }
    if (line.starts("PERFORMANCE:") && !log_.minimisation) log_.ns_per_day = real_in(line.after("averaging"));
  }

  void set_pace(std::optional<double> seconds_per_step) {
    if (seconds_per_step > 0.0) log_.steps_per_second = 1 / *seconds_per_step;
  }

  void read_ending(const Line& line) {
    if (line.starts("WallClock:")) {
      log_.wall_seconds = real_in(line.after(":"));
      if (log_.ending != Ending::Failed) log_.ending = Ending::Finished;
    }
    if (log_.ending == Ending::Finished || !line.starts_any({"FATAL ERROR", "ERROR:"})) return;
    if (line.has_any({"Atoms moving too fast", "Constraint failure", "Atom velocity"})) {
      set_failed(log_, line.quote());
      add_symptom(log_, tags::blow_up, line.quote(), "Atoms moved too far in one step.",
                  "Add `minimize 5000` before the first `run`, check that the periodic cell holds the whole "
                  "system, and use a smaller `timestep`.");
    }
    if (!line.starts("FATAL")) return;
    set_failed(log_, line.quote());
    if (!line.has_any({"CUDA", "HIP"})) return;
    if (line.has("out of memory")) {
      add_symptom(log_, tags::gpu_out_of_memory, line.quote(), "NAMD could not allocate memory on its GPU.");
    } else if (line.has_any(
                   {"no CUDA-capable device", "No CUDA devices found", "driver version is insufficient"})) {
      add_symptom(log_, tags::gpu_not_detected, line.quote(), "NAMD saw no GPU.");
    }
  }

  std::optional<std::int64_t> steps_in_input_;  // The last step, unless a script gives `run` commands.
  bool timed_ = false;
  std::optional<Quote> frequent_energies_;
};

Opening namd_opening(const Line& line) {
  if (line.starts_any({"Charm++: standalone mode", "Charm++> Running in ", "Charm++> Running on MPI"}) ||
      (line.starts("Info: NAMD ") && line.has(" for "))) {
    return Opening::Banner;
  }
  return line.starts_any({"ETITLE:      TS", "TCL: Running for"}) ? Opening::Fragment : Opening::None;
}

}  // namespace

const LogFormat namd_log{
    .engine = "namd",
    .opening = namd_opening,
    .reader = []() -> std::unique_ptr<RunReader> { return std::make_unique<NamdReader>(); },
    .names = [](const Words& /*command*/) { return LogNames{}; },
};

}  // namespace gpuq::md
