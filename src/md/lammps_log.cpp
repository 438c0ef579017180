#include <algorithm>
#include <utility>

#include "md/command.h"
#include "md/log_format.h"
#include "md/tags.h"

namespace gpuq::md {
namespace {

// Each `run` or `minimize` of an input is a stage. A log echoes the commands; the screen does not.
class LammpsReader : public RunReader {
 public:
  void read(const Line& line) override {
    // A job's output goes on with whatever its script runs next.
    if (over_) return;
    // After `run N pre no`, only the heading of its rows shows that a stage begins.
    if (!in_stage_ && stages_ > 0 && line.starts("Step ")) begin_stage();
    if (in_stage_ && read_row(line)) return;
    if (line.starts("LAMMPS (")) {
      const auto version = line.after("(");
      log_.version = excerpt(version.substr(0, version.rfind(')')));
    }
    if (!in_stage_) read_command(line);
    read_stage(line);
    read_gpus(line);
    read_ending(line);
  }

  RunLog result() const override {
    auto log = log_;
    if (time_unit_) log.time_step = time_step_.value_or(time_unit_->usual_step) * time_unit_->picoseconds;
    // Without the banner, the lines that follow it and name the GPUs are missing too.
    if (!uses_gpus_ && !log.version.empty() && (stages_ > 0 || log.ending == Ending::Failed))
      log.gpus_used = 0;
    if (log.gpus_used != 0 || stages_ == 0) return log;
    if (slow_stage_) {
      add_symptom(log, tags::oversubscribed, *slow_stage_,
                  "LAMMPS's ranks had a CPU for less than half of the time: "
                  "they outnumber the cores, or share them with other work.");
    }
    if (!find_symptom(log, tags::cpu_only_build)) {
      add_symptom(log, tags::no_gpu_flags, {}, "LAMMPS uses a GPU only when told to, and was not.",
                  "Add `-k on g 1 -sf kk` if `lmp -h` lists the KOKKOS package, "
                  "or `-sf gpu -pk gpu 1` if it lists GPU. If it lists neither, load a build that does.");
    }
    return log;
  }

  bool has_moved() const override { return moved_; }

 private:
  struct TimeUnit {
    double picoseconds;
    double usual_step;
  };

  // Reduced units have no length in seconds.
  static std::optional<TimeUnit> time_unit(std::string_view style) {
    if (style == "real") return TimeUnit{1e-3, 1};
    if (style == "metal") return TimeUnit{1, 1e-3};
    if (style == "electron") return TimeUnit{1e-3, 1e-3};
    if (style == "nano") return TimeUnit{1e3, 4.5e-4};
    if (style == "micro") return TimeUnit{1e6, 2};
    if (style == "si" || style == "cgs") return TimeUnit{1e12, 1e-8};
    return std::nullopt;
  }

  // A command with variables is echoed again with their values.
  void read_command(const Line& line) {
    const auto text = up_to(line.text, "#");
    const auto name = word_at(text, 0);
    const auto value = word_at(text, 1);
    moved_ = name == "log";
    if (name == "units") time_unit_ = time_unit(value);
    if (name == "timestep") time_step_ = real_in(value);
    if (line.starts("Unit style")) time_unit_ = time_unit(line.after(":"));
    if (line.starts("Time step")) time_step_ = real_in(line.after(":"));
    if (name == "minimize" || line.has("style minimization")) minimise_next_ = true;
    if (name == "run") {
      const auto steps = real_in(value);
      steps_next_ = steps ? std::optional(static_cast<std::int64_t>(*steps)) : std::nullopt;
      up_to_next_ = Line{.text = text}.has(" upto");
      in_pieces_ = Line{.text = text}.has(" every ");
    }
    if (name == "quit" && whole_in(value).value_or(0) == 0) conclude();
    if (name == "package" && value == "gpu" && count_in(word_at(text, 2)) > 0) {
      log_.gpus_used = count_in(word_at(text, 2));
      log_.gpus_quote = line.quote();
    }
    if (((name == "package" || name == "suffix") && value == "gpu") ||
        (name.ends_with("_style") && value.ends_with("/gpu"))) {
      uses_gpus_ = true;
    }
  }

  void read_stage(const Line& line) {
    if (line.starts_any({"Per MPI rank memory allocation", "Memory usage per processor"})) begin_stage();
    if (line.starts("Loop time of")) end_stage(line);
    if (line.starts("Performance:") && line.has("ns/day") && !log_.minimisation) {
      log_.ns_per_day = real_in(line.after(":"));
      log_.later_stage = false;
    }
    if (line.text.ends_with("MPI processor grid")) {
      const auto side = [&](std::size_t word) {
        return std::min(count_in(word_at(line.text, word)).value_or(1), 1000);
      };
      log_.ranks = side(0) * side(2) * side(4);
    }
    if (line.has("OpenMP thread(s) per MPI task")) log_.threads = count_in(line.word_before(" OpenMP"));
    if (line.has("% CPU use with") && real_in(line.text) < 50.0 && stage_seconds_ >= 10)
      slow_stage_ = line.quote();
  }

  void begin_stage() {
    ++stages_;
    in_stage_ = true;
    columns_ = 0;
    stage_start_.reset();
    log_.minimisation = std::exchange(minimise_next_, false);
    log_.later_stage = log_.ns_per_day.has_value();
    if (!in_pieces_ || log_.step >= log_.last_step) log_.last_step.reset();
    log_.steps_per_second.reset();
  }

  bool read_row(const Line& line) {
    if (line.starts("---") && line.has(" Step ")) {  // thermo_style multi
      reach(whole_in(line.after("Step")));
      return true;
    }
    if (columns_ == 0) {
      columns_ = count_words(line.text);
      for (step_column_ = 0; step_column_ < columns_ && word_at(line.text, step_column_) != "Step";)
        ++step_column_;
      if (step_column_ == columns_) columns_ = 0;
      return columns_ > 0;
    }
    const auto step = word_at(line.text, step_column_);
    if (step.find_first_not_of("0123456789") != std::string_view::npos ||
        count_words(line.text) != columns_) {
      return false;
    }
    reach(whole_in(step));
    if (!first_nan_ && holds_nan(line.text)) first_nan_ = line.quote();
    return true;
  }

  void reach(std::optional<std::int64_t> step) {
    if (!step) return;
    if (!stage_start_) {
      stage_start_ = step;
      // Steps that minimised, or that a reset of the count has undone, are no part of the progress.
      if (!dynamics_so_far_ || step != log_.step) log_.first_step = log_.resumed_step = *step;
      // The nanoseconds are the steps times one time step.
      if (std::exchange(stage_time_step_, time_step_) != time_step_) log_.resumed_step = *step;
      dynamics_so_far_ = !log_.minimisation;
      if (steps_next_ && !log_.minimisation) log_.last_step = *steps_next_ + (up_to_next_ ? 0 : *step);
      steps_next_.reset();
    }
    log_.step = step;
  }

  // "Loop time of 4.46609 on 1 procs for 2000 steps with 2048 atoms"
  void end_stage(const Line& line) {
    in_stage_ = false;
    stage_seconds_ = real_in(line.after("of")).value_or(0);
    log_.wall_seconds = log_.wall_seconds.value_or(0) + stage_seconds_;
    log_.atoms = whole_in(line.after("with"));
    const auto steps = whole_in(line.after("for"));
    if (!steps) return;
    const auto start = std::exchange(stage_start_, std::nullopt).value_or(log_.step.value_or(0));
    log_.step = std::min(start + *steps, max_steps);
    if (stage_seconds_ > 0 && *steps > 0)
      log_.steps_per_second = static_cast<double>(*steps) / stage_seconds_;
    // A stage that is meant to halt on a condition is followed by others.
    if ((*steps == 0 && !halt_) || log_.ending == Ending::Failed) return;
    log_.ending_quote = std::exchange(halt_, std::nullopt);
    short_of_end_ = log_.step < log_.last_step;
  }

  void conclude() {
    if (log_.ending == Ending::Failed) return;
    log_.ending = log_.ending_quote || short_of_end_ ? Ending::Stopped : Ending::Finished;
    over_ = true;
  }

  void read_gpus(const Line& line) {
    if (line.starts("will use up to") && line.has("GPU(s)") && count_in(line.after("up to")) > 0) {
      uses_gpus_ = true;
      log_.gpus_used = count_in(line.after("up to"));
      log_.gpus_quote = line.quote();
    }
    if (line.starts_any({"- Using acceleration for", "- GPU package"})) uses_gpus_ = true;
    if (uses_gpus_ && line.starts("Device ") && line.has("Precision)")) {
      add_device(log_, count_in(line.after(" ")), line);
      log_.gpu_model = excerpt(up_to(line.after(":"), ","));
    }
  }

  void read_ending(const Line& line) {
    if (line.has_any({"Wall time limit reached", "Fix halt condition"})) halt_ = line.quote();
    if (line.starts("Total wall time:")) conclude();
    if (!line.starts_any({"ERROR:", "ERROR on proc", "Cuda driver error", "what():", "Exception:"})) return;
    set_failed(log_, line.quote());
    if (line.has_any({"without GPU package", "without KOKKOS", "Package gpu command without",
                      "compiled without GPU", "is part of the GPU package",
                      "is part of the KOKKOS package"})) {
      uses_gpus_ = false;
      add_symptom(
          log_, tags::cpu_only_build, line.quote(), "This LAMMPS lacks the GPU package that was asked for.",
          "Load or install a build for which `lmp -h` lists GPU or KOKKOS under `Installed packages`.");
    } else if (line.has("no GPUs are requested")) {
      add_symptom(log_, tags::no_gpu_flags, line.quote(), "KOKKOS was not told how many GPUs to use.",
                  "Write `-k on g 1`.");
    } else if (line.has_any({"Insufficient memory on accelerator", "cudaErrorMemoryAllocation",
                             "Cuda memory space failed", "Cuda driver error 2 "})) {
      add_symptom(log_, tags::gpu_out_of_memory, line.quote(),
                  "LAMMPS could not allocate memory on its GPU.");
    } else if (line.has_any({"Unable to initialize accelerator",
                             "Could not find/initialize a specified accelerator", "cudaErrorNoDevice",
                             "Cuda driver error 100 "})) {
      add_symptom(log_, tags::gpu_not_detected, line.quote(),
                  "LAMMPS saw no GPU, or fewer than it was told to use.");
    } else if (line.has("not compiled for this accelerator")) {
      add_symptom(log_, tags::gpu_not_usable, line.quote(), "This LAMMPS was built for another kind of GPU.",
                  "Rebuild it with this card's architecture in CMake's `-DGPU_ARCH=`.");
    } else if (line.has_any({"Lost atoms", "Out of range atoms", "Non-numeric", "atoms missing",
                             "atom missing", "missing on proc"})) {
      add_symptom(log_, tags::blow_up, first_nan_.value_or(line.quote()), "Atoms moved too far in one step.",
                  "Run `minimize` first, and use a smaller `timestep`. "
                  "If atoms overlap at the start, remove them with `delete_atoms overlap`.");
    }
  }

  std::optional<TimeUnit> time_unit_;
  std::optional<double> time_step_;
  bool uses_gpus_ = false;
  bool over_ = false;
  bool moved_ = false;

  bool minimise_next_ = false;
  std::optional<std::int64_t> steps_next_;
  bool up_to_next_ = false;
  bool in_pieces_ = false;  // `run N every M` prints each piece as a stage.

  std::int64_t stages_ = 0;
  bool in_stage_ = false;
  bool dynamics_so_far_ = false;
  bool short_of_end_ = false;
  std::size_t columns_ = 0;  // Of its thermodynamic rows; 0 until their heading has been read.
  std::size_t step_column_ = 0;
  std::optional<std::int64_t> stage_start_;
  std::optional<double> stage_time_step_;
  double stage_seconds_ = 0;
  std::optional<Quote> halt_;
  std::optional<Quote> slow_stage_;
  std::optional<Quote> first_nan_;  // No fault by itself: a column may be a mean over no atoms.
};

Opening lammps_opening(const Line& line) {
  if (line.starts("LAMMPS (") && count_in(line.after("("))) return Opening::Banner;
  return line.starts_any({"Per MPI rank memory allocation", "Loop time of "}) ? Opening::Fragment
                                                                              : Opening::None;
}

LogNames lammps_names(const Words& command) {
  const auto name = flag_value(command, {"-log", "-l"}).value_or("log.lammps");
  return {.log = name == "none" ? "" : name};
}

}  // namespace

const LogFormat lammps_log{
    .engine = "lammps",
    .opening = lammps_opening,
    .reader = []() -> std::unique_ptr<RunReader> { return std::make_unique<LammpsReader>(); },
    .names = lammps_names,
};

}  // namespace gpuq::md
