#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "md/command.h"
#include "md/gromacs_symptoms.h"
#include "md/log_format.h"
#include "md/tags.h"
#include "os/local_time.h"

namespace gpuq::md {
namespace {

// "Fri Dec 25 16:43:42 2026", in local time.
std::optional<Time> gromacs_time(std::string_view text) {
  std::tm parts{};
  if (strptime(std::string(text).c_str(), "%a %b %d %T %Y", &parts) == nullptr) return std::nullopt;
  return os::from_local_time(parts);
}

// "Started mdrun on rank 0 Fri Dec 25 16:43:42 2026"
std::optional<Time> time_of_rank_zero(const Line& line) {
  return gromacs_time(Line{.text = line.after(" on ")}.after(" 0 "));
}

// "VERSION 4.6.7" or "2022.5-Debian_2022.5_2".
std::string gromacs_version(std::string_view text) {
  return excerpt(up_to(word_at(text, text.starts_with("VERSION") ? 1 : 0), "-"));
}

class GromacsReader : public RunReader {
 public:
  void read(const Line& line) override {
    if (read_awaited(line, std::exchange(awaited_, Awaited::Nothing))) return;
    if (line.starts("Step ") && word_at(line.text, 1) == "Time") {
      awaited_ = Awaited::Step;
      return;
    }
    if (!clues_.started) {
      read_heading(line);
      read_input(line);
      read_hardware(line);
    }
    read_progress(line);
    read_ending(line);
    read_trouble(line);
  }

  RunLog result() const override {
    auto log = log_;
    if (steps_ && !log.last_step)
      log.last_step = (steps_overridden_ ? log.resumed_step : log.first_step) + *steps_;
    // An appended part does not repeat the input, which may have been extended since.
    if (log.last_step && log.step > log.last_step) log.last_step.reset();
    if (clues_.started && !log.gpus_used) log.gpus_used = 0;
    conclude(log);
    if (clues_.rerun) strip_dynamics(log);
    gromacs::add_symptoms(log, clues_);
    return log;
  }

  bool in_heading(const Line& banner) const override {
    return !clues_.started && log_.version.empty() && !banner.starts("Log file opened");
  }

  std::unique_ptr<RunReader> sequel() const override {
    if (!appended_) return nullptr;
    auto next = std::make_unique<GromacsReader>();
    next->is_sequel_ = true;
    next->steps_ = next->input_steps_ = input_steps_;
    next->clues_.pme = clues_.pme;
    next->clues_.gpu_can_update = clues_.gpu_can_update;
    next->log_.time_step = log_.time_step;
    next->log_.first_step = log_.first_step;
    next->log_.resumed_step = checkpoint_;
    next->log_.gpus_seen = log_.gpus_seen;
    return next;
  }

  std::optional<Time> began() const override { return began_; }

 private:
  // What the next line holds, by the one before.
  enum class Awaited { Nothing, Command, Mapping, Step, Checkpoint, Error, UpdateObstacle, Totals };

  bool read_awaited(const Line& line, Awaited awaited) {
    switch (awaited) {
      case Awaited::Command:
        log_.command = excerpt(line.text);
        log_.replica = line.has(" -multi");
        clues_.rerun = line.has(" -rerun");
        return true;
      case Awaited::Mapping: read_mapping(line, line.text); return true;
      case Awaited::Step:
        if (const auto step = whole_in(line.text)) log_.step = step;
        clues_.started = true;
        if (is_sequel_ && (over_ || clues_.has_error)) forget_ending();
        return true;
      case Awaited::Checkpoint: return read_checkpoint(line);
      case Awaited::Error: read_error(line); return true;
      case Awaited::UpdateObstacle: clues_.update_obstacle = line.quote(); return true;
      case Awaited::Totals: read_totals(line); return false;
      default: return false;
    }
  }

  void read_heading(const Line& line) {
    if (line.starts(":-) GROMACS - ")) log_.version = gromacs_version(line.after(", "));
    if (line.starts_any({"GROMACS version:", "Gromacs version:"}))
      log_.version = gromacs_version(line.after(":"));
    if (line.starts("Working dir:")) log_.folder = line.after(":");
    if (line.starts("Command line:")) awaited_ = Awaited::Command;
    if (line.starts("There are: ")) log_.atoms = whole_in(line.after(":"));
    if (!line.starts("Using ")) return;
    if (line.has_any({" MPI thread", " MPI process"}) && !line.has("OpenMP"))
      log_.ranks = count_in(line.after(" "));
    if (line.has(" OpenMP thread") && !log_.threads) log_.threads = count_in(line.after(" "));
  }

  void read_input(const Line& line) {
    if (line.starts("Overriding nsteps")) {
      steps_ = whole_in(line.after(":"));
      steps_overridden_ = true;
    }
    if (word_at(line.text, 1) != "=") return;
    const auto name = word_at(line.text, 0);
    const auto value = word_at(line.text, 2);
    if (name == "nsteps") steps_ = input_steps_ = whole_in(value);
    if (name == "init-step") log_.first_step = whole_in(value).value_or(0);
    if (name == "dt" || name == "delta-t") log_.time_step = real_in(value);
    if (name == "coulombtype") clues_.pme = value == "PME";
    if (name == "integrator") log_.minimisation = value == "steep" || value == "cg" || value == "l-bfgs";
    if ((name == "integrator" && value != "md") || (name == "tcoupl" && value == "Nose-Hoover")) {
      clues_.gpu_can_update = false;
    }
    log_.resumed_step = std::max(log_.resumed_step, log_.first_step);
  }

  void read_hardware(const Line& line) {
    if (line.starts("WARNING: Oversubscribing")) clues_.oversubscribed = line.quote();
    if (line.starts("#") && line.has("stat: ")) read_card(line);
    if (!line.has("GPU")) return;
    if (line.starts("GPU support:") && line.has("disabled")) gromacs::note_cpu_build(log_, line);
    if (line.starts("Running on 1 node")) log_.gpus_seen = count_in(line.word_before(" compatible GPU"));
    if (line.has_any({"GPU detected:", "GPUs detected:"}) && count_in(line.text))
      log_.gpus_seen = count_in(line.text);
    if (line.has_any({"GPU detection failed", "No GPUs detected", " 0 compatible GPUs"}))
      clues_.undetected = line.quote();
    if (line.has_any({"the current simulation can not use GPUs", "but none will be used"})) {
      add_symptom(log_, tags::gpu_not_usable, line.quote(),
                  "GROMACS found GPUs, but this input cannot use them.",
                  "Set `cutoff-scheme = Verlet` in the .mdp file, and run grompp again.");
    }
    if (line.has("selected for this run")) {
      log_.gpus_used = count_in(line.word_before(" GPU"));
      log_.gpus_quote = line.quote();
    }
    if (line.starts("Mapping of GPU")) {
      if (line.text.ends_with(':')) awaited_ = Awaited::Mapping;
      read_mapping(line, line.after(":"));
    }
    if (line.starts("GPU direct communication will be used")) log_.p2p = true;
    if (line.starts("Update task can not run on the GPU")) awaited_ = Awaited::UpdateObstacle;
  }

  // "#0: NVIDIA Tesla K20m, compute cap.: 3.5, ECC: yes, stat: compatible"
  void read_card(const Line& line) {
    if (line.has("stat: compatible")) {
      log_.gpu_model = excerpt(up_to(line.after(":"), ","));
    } else if (!clues_.refused_card) {
      clues_.refused_card = line.quote();
    }
  }

  // "PP:0,PME:1", or before 2018, "#0, #1" or "0,1".
  void read_mapping(const Line& line, std::string_view tasks) {
    for (const auto task : split(tasks, ','))
      add_device(log_, count_in(task.substr(task.find_last_of(":#") + 1)), line);
    if (line.has("PP:") && !line.has("PME:")) clues_.mapping_without_pme = line.quote();
  }

  bool read_checkpoint(const Line& line) {
    if (line.starts("step:")) {
      checkpoint_ = whole_in(line.after(":")).value_or(0);
      if (!clues_.started) log_.resumed_step = checkpoint_;
      return true;
    }
    if (!line.starts_any({"file generated", "GROMACS double", "simulation part"})) return false;
    awaited_ = Awaited::Checkpoint;
    return true;
  }

  // On the screen: "5000 steps, 10.0 ps (continuing from step 120, 0.2 ps)."
  void read_totals(const Line& line) {
    const auto steps = whole_in(line.text);
    const auto picoseconds = real_in(line.after(","));
    if (!steps || word_at(line.text, 1) != "steps,") return;
    log_.last_step = steps;
    log_.resumed_step = whole_in(line.after("from step")).value_or(0);
    // It is rounded to a tenth, which spoils the quotient of a short run.
    if (*steps > 0 && picoseconds >= 10.0) log_.time_step = *picoseconds / static_cast<double>(*steps);
  }

  void read_progress(const Line& line) {
    if (line.starts("Reading checkpoint file")) awaited_ = Awaited::Checkpoint;
    if (line.starts("Restarting from checkpoint, appending")) appended_ = true;
    if (line.starts("starting mdrun")) awaited_ = Awaited::Totals;
    if (line.starts_any({"Steepest Descents:", "Polak-Ribiere Conjugate"})) log_.minimisation = true;
    if (line.starts_any({"Started ", "starting mdrun", "Steepest Descents:"})) clues_.started = true;
    if (line.starts("Started ")) began_ = time_of_rank_zero(line);
    if (line.starts_any({"step ", "imb F", "vol "}) && line.has_any({", remaining", ", will finish"})) {
      log_.step = whole_in(line.after("step "));
    }
    if (line.starts("Writing checkpoint, step")) {
      log_.step = whole_in(line.after("step"));
      const auto now = gromacs_time(line.after(" at "));
      if (!log_.step || !now || !began_ || *now - *began_ < Seconds(30)) return;
      log_.wall_seconds = std::chrono::duration<double>(*now - *began_).count();
      log_.steps_per_second = static_cast<double>(*log_.step - log_.resumed_step) / *log_.wall_seconds;
    }
  }

  void read_ending(const Line& line) {
    if ((line.starts("Received the ") && line.has("signal")) ||
        (line.starts("Step ") && line.has("Run time exceeded"))) {
      stop_ = line.quote();
    }
    if (line.starts("Time:")) log_.wall_seconds = real_in(word_at(line.text, 2));
    if (line.has("(ns/day)")) speed_column_ = line.starts("(Mnbf/s)") ? 3 : 1;
    if (line.starts("Performance:") && !line.has("/day")) {
      log_.ns_per_day = real_in(word_at(line.text, speed_column_));
      clues_.started = over_ = true;
    }
    if (line.starts("Finished mdrun") ||
        (log_.minimisation && line.has_any({"converged to", "did not converge"}))) {
      over_ = true;
    }
    if (is_sequel_ && line.starts("Finished mdrun") && !is_own_end(time_of_rank_zero(line))) forget_ending();
  }

  // A restart writes over the log from the checkpoint on, and does not shorten it. The last lines of the part
  // before thus follow those of this one, and stay if mdrun writes a checkpoint before it has covered them.
  bool is_own_end(std::optional<Time> ended) const {
    if (!began_ || !ended) return began_.has_value();
    return *ended > *began_ || (*ended == *began_ && log_.wall_seconds < 1.0);
  }

  void forget_ending() {
    over_ = false;
    error_lines_ = 0;
    clues_.has_error = false;
    stop_.reset();
    log_.ending = Ending::Incomplete;
    log_.ending_quote.reset();
    log_.ns_per_day.reset();
    log_.wall_seconds.reset();
  }

  void read_trouble(const Line& line) {
    // A job's output goes on with whatever its script runs next.
    if (over_ || log_.ending == Ending::Failed) return;
    if (line.starts_any(
            {"Fatal error:", "Inconsistency in user input:", "Error in user input:", "Assertion failed:",
             "Feature not implemented:", "System I/O error:", "Internal error (bug):"})) {
      awaited_ = Awaited::Error;
    }

    if (line.has("update and constrain coordinates on the CPU")) clues_.cpu_update = line.quote();
    if (log_.minimisation) return;
    if (!clues_.unstable && line.has_any({"can not be settled", "LINCS WARNING"}))
      clues_.unstable = line.quote();
    if (clues_.started && holds_nan(line.text)) {
      set_failed(log_, line.quote());
      gromacs::note_blow_up(log_, clues_.unstable.value_or(line.quote()));
    }
  }

  // An error's text is wrapped, so its lines are joined.
  void read_error(const Line& line) {
    constexpr int longest_error = 8;
    if (line.starts_any({"For more information", "-----"})) return;
    if (++error_lines_ < longest_error) awaited_ = Awaited::Error;
    clues_.has_error = true;
    if (error_lines_ == 1) {
      set_failed(log_, line.quote());
    } else {
      log_.ending_quote->text = excerpt(fmt::format("{} {}", log_.ending_quote->text, line.text));
    }
  }

  void conclude(RunLog& log) const {
    if (log.ending == Ending::Failed) return;
    const bool counted = log.step && log.last_step && !log.minimisation && !clues_.rerun && began_;
    // A restart cuts the last lines off the part before it.
    if (!over_ && !(appended_ && (stop_ || (counted && log.step == log.last_step)))) return;
    if (counted ? *log.step < *log.last_step : stop_.has_value()) {
      log.ending = Ending::Stopped;
      log.ending_quote = stop_;
      return;
    }
    log.ending = Ending::Finished;
    if (!began_ && log.last_step) log.step = log.last_step;  // The screen does not show the last step.
    // A run that was already complete does one step, and prints a speed for it.
    if (log.step == log.resumed_step) log.ns_per_day.reset();
  }

  // -rerun computes the energies of a trajectory's frames, and simulates nothing.
  static void strip_dynamics(RunLog& log) {
    log.last_step.reset();
    log.time_step.reset();
    log.ns_per_day.reset();
  }

  Awaited awaited_ = Awaited::Nothing;
  std::optional<std::int64_t> input_steps_;
  std::optional<std::int64_t> steps_;
  bool steps_overridden_ = false;  // Then they count from the checkpoint.
  std::int64_t checkpoint_ = 0;
  bool appended_ = false;   // Another part follows this one.
  bool is_sequel_ = false;  // This one follows another.
  bool over_ = false;
  int error_lines_ = 0;
  std::size_t speed_column_ = 1;
  std::optional<Time> began_;
  std::optional<Quote> stop_;
  gromacs::Clues clues_;
};

Opening gromacs_opening(const Line& line) {
  if (line.starts(":-) GROMACS - ")) return line.has("mdrun") ? Opening::Banner : Opening::Other;
  if (line.starts("Log file opened on")) return Opening::Banner;
  return line.starts_any({"Started mdrun on", "starting mdrun '", "Finished mdrun on",
                          "NOTE: GPU(s) found, but", "Mapping of GPU", "Core t (s)"})
             ? Opening::Fragment
             : Opening::None;
}

LogNames gromacs_names(const Words& command) {
  auto name = flag_value(command, {"-g"}).value_or(flag_value(command, {"-deffnm"}).value_or("md"));
  return {.log = name.ends_with(".log") ? name : name + ".log"};
}

}  // namespace

const LogFormat gromacs_log{
    .engine = "gromacs",
    .opening = gromacs_opening,
    .reader = []() -> std::unique_ptr<RunReader> { return std::make_unique<GromacsReader>(); },
    .names = gromacs_names,
};

}  // namespace gpuq::md
