#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "md/amber_parts.h"
#include "md/command.h"
#include "md/log_format.h"
#include "md/tags.h"

namespace gpuq::md {
namespace {

// Reads mdout, mdinfo, and what pmemd.cuda writes to the screen as it dies.
class AmberReader : public RunReader {
 public:
  void read(const Line& line) override {
    // The input is echoed as the user wrote it, comments and all, and then listed as it was understood.
    if (line.starts("Here is the input file")) in_echo_ = true;
    if (line.starts_any({"|", "1.  RESOURCE"})) in_echo_ = false;
    if (in_echo_) {
      if (const auto heading = amber::heading_in(line.text)) log_.resumed_step = heading->first_step;
      return;
    }
    if (line.starts("|")) read_remark(line);
    if (!in_results_) read_input(line);
    read_progress(line);
    read_trouble(line);
  }

  RunLog result() const override {
    auto log = log_;
    if (steps_ && !log.last_step && *steps_ <= max_steps / exchanges_) log.last_step = *steps_ * exchanges_;
    if (tasks_ > 0) log.ranks = tasks_;
    if (log.gpus_used <= 1) log.p2p.reset();
    conclude(log);
    if (log.step > 0 && log.wall_seconds > 0.0 && log.ending == Ending::Incomplete) {
      log.steps_per_second = static_cast<double>(*log.step) / *log.wall_seconds;
    }
    // Amber counts from zero in each part of a continued run.
    if (log.resumed_step > 0) log.step = log.resumed_step + log.step.value_or(0);
    if (log.last_step) *log.last_step += log.resumed_step;
    judge_gpus(log);
    return log;
  }

 private:
  void read_remark(const Line& line) {
    if (line.has("Executable path:")) program_ = line.quote();
    if (line.has("Working directory:")) log_.folder = line.after(":");
    if (line.has("Running AMBER/MPI version on")) log_.ranks = count_in(line.after(" on "));
    if (line.has("NVIDIA GPU IN USE") || line.has("GPU DEVICE INFO")) gpu_build_ = true;
    if (line.has("CUDA Capable Devices Detected:")) log_.gpus_seen = count_in(line.after(":"));
    if (line.has("CUDA Device Name:")) log_.gpu_model = excerpt(line.after(":"));
    if (line.has("CUDA_VISIBLE_DEVICES:")) visible_ = excerpt(line.after(":"));
    if (line.has("CUDA Device ID in use:")) read_task(line);
    if (line.has("Peer to Peer support:")) {
      log_.p2p = line.has("ENABLED");
      p2p_ = line.quote();
    }
    if (line.has("MPI tasks span multiple nodes")) several_nodes_ = true;
    if (line.has("NCCL support:")) nccl_ = line.has("ENABLED");
    read_timings(line);
  }

  // Ranks that are each shown a different card all call theirs device 0.
  void read_task(const Line& line) {
    constexpr int most_tasks = 4096;
    if (tasks_ == most_tasks) return;
    ++tasks_;
    const auto device = count_in(line.after(":"));
    add_device(log_, device, line);
    if (!cards_.emplace(visible_, device).second && !shared_device_) shared_device_ = line.quote();
    if (cards_.begin()->first == cards_.rbegin()->first) return;
    log_.devices.clear();
    log_.gpus_used = static_cast<int>(cards_.size());
  }

  void read_timings(const Line& line) {
    if (line.has("Total steps")) {
      log_.last_step = whole_in(line.after(":"));
      log_.step = whole_in(Line{.text = line.after("Completed")}.after(":"));
    }
    if (line.has("Average timings for")) of_all_steps_ = line.has("all steps");
    if (of_all_steps_ && line.has("ns/day =")) log_.ns_per_day = real_in(line.after("="));
    if (of_all_steps_ && line.has("Elapsed(s) =")) log_.wall_seconds = real_in(line.after("="));
    if (line.has("Total wall time:")) log_.wall_seconds = real_in(line.after(":"));
    if (line.has_any({"Total wall time:", "Run   done at"})) over_ = true;
  }

  void read_input(const Line& line) {
    const auto value = [&](std::string_view name) { return Line{.text = line.after(name)}.after("="); };
    if (line.starts("Amber ") && log_.version.empty()) {
      log_.version = excerpt(word_at(line.text, 1));
      program_ = line.quote();
    }
    if (line.starts("NATOM ")) log_.atoms = whole_in(value("NATOM"));
    if (line.starts("imin ")) log_.minimisation = whole_in(value("imin")) > 0;
    if (line.starts("nstlim ")) steps_ = whole_in(value("nstlim"));
    if (line.starts("t ") && line.has(" dt ")) log_.time_step = real_in(value(" dt "));
    if (line.starts("ntxo ")) steps_between_rows_ = whole_in(value("ntpr")).value_or(0);
    if (line.starts("numexchg")) {
      exchanges_ = std::max(whole_in(value("numexchg")).value_or(1), std::int64_t{1});
      log_.replica = true;
    }
  }

  void read_progress(const Line& line) {
    if (line.starts("2.  CONTROL  DATA")) past_heading_ = true;
    if (line.starts("4.  RESULTS")) in_results_ = true;
    if (line.starts("R M S")) in_fluctuations_ = true;
    if (line.starts("-----")) in_fluctuations_ = false;
    if (line.starts("NSTEP =")) {
      if (const auto step = whole_in(line.after("="))) log_.step = step;
    }
    if (line.has("Wall clock limit reached")) stop_ = line.quote();
  }

  void read_trouble(const Line& line) {
    if (line.has_any({"cudaGetDeviceCount failed", "No CUDA-capable devices found"})) {
      fail_with(tags::gpu_not_detected, line, "pmemd.cuda saw no GPU.");
    } else if (line.has("Error selecting compatible GPU") || line.has("no kernel image is available")) {
      fail_with(tags::gpu_not_usable, line, "pmemd.cuda found a GPU and could not use it.",
                "If `gpuq gpus` shows another process on the card, end that. "
                "Otherwise rebuild Amber with a CUDA that supports this card.");
    } else if (line.starts("cudaMalloc") && line.has_any({"Failed", "failed"})) {
      fail_with(tags::gpu_out_of_memory, line, "pmemd.cuda could not allocate memory on its GPU.");
    } else if (line.has("Periodic box dimensions have changed too much")) {
      fail_with(
          tags::run_failed, line, "The box shrank or grew too far for the GPU's grid of cells.",
          "Continue from the last restart file (`-c`, with `irest=1, ntx=5`), which builds a new grid.");
    } else if (line.has("Small box detected")) {
      fail_with(
          tags::run_failed, line, "The box is too small for the GPU code.",
          "Add solvent until each side is over three times the cutoff and its skin, or run `pmemd` on CPUs.");
    } else if (line.has("illegal memory access") || shows_nan(line)) {
      set_failed(log_, line.quote());
      note_blow_up(line);
    } else if (line.starts("vlimit exceeded")) {
      note_blow_up(line);
    } else if (line.starts_any({"| ERROR", "ERROR:", "STOP PMEMD Terminated Abnormally"})) {
      set_failed(log_, line.quote());
    }
  }

  // A healthy run can have NaN among its fluctuations, and in MBAR's energies for a distant lambda.
  bool shows_nan(const Line& line) const {
    return !in_fluctuations_ && line.has("=") && !line.starts("Energy at") && holds_nan(line.text);
  }

  void fail_with(const char* tag, const Line& line, std::string cause, std::string fix = "") {
    set_failed(log_, line.quote());
    add_symptom(log_, tag, line.quote(), std::move(cause), std::move(fix));
  }

  void note_blow_up(const Line& line) {
    add_symptom(
        log_, tags::blow_up, line.quote(), "Forces or velocities grew out of range.",
        "Minimise the structure (`imin=1`) with the CPU code, then heat it with restraints and a smaller "
        "`dt`. SHAKE allows at most `dt=0.002`, or 0.004 with heavy hydrogens.");
  }

  void conclude(RunLog& log) const {
    if (log.ending == Ending::Failed || !over_) return;
    // Steps are printed only now and then, so the last one need not be.
    const bool short_of_end = log.step && log.last_step && steps_between_rows_ > 0 &&
                              *log.step + steps_between_rows_ < *log.last_step;
    log.ending = stop_ || (short_of_end && !log.minimisation) ? Ending::Stopped : Ending::Finished;
    log.ending_quote = stop_;
    if (log.ending == Ending::Finished && log.last_step) log.step = log.last_step;
  }

  void judge_gpus(RunLog& log) const {
    if (past_heading_ && !gpu_build_) {
      log.gpus_used = 0;
      add_symptom(log, tags::cpu_only_build, program_, "This is one of Amber's CPU programs.",
                  "Run `pmemd.cuda` with the same arguments, and without mpirun.");
    }
    if (several_nodes_) {
      add_symptom(log, tags::p2p_disabled, p2p_,
                  "The ranks are on several nodes, and no network keeps up with a GPU.",
                  "Keep each simulation within one node.");
    } else if (shared_device_ && log.gpus_used > 0) {
      add_symptom(
          log, tags::oversubscribed, *shared_device_,
          fmt::format("{} ranks share {}. Amber does all its work on the GPU, so they only take turns.",
                      tasks_, count_of(*log.gpus_used, "GPU")),
          log.gpus_seen > 1
              ? fmt::format("Start one rank for each GPU: `mpirun -n {} pmemd.cuda.MPI`.", *log.gpus_seen)
              : "Run `pmemd.cuda`, without mpirun. On several GPUs, each rank must see them all.");
    }
    if (log.p2p == false && !nccl_) {
      add_symptom(log, tags::p2p_disabled, p2p_,
                  "The GPUs exchange forces through the host's memory, "
                  "which takes back most of what a second GPU gives.");
    }
  }

  bool in_echo_ = false;
  bool past_heading_ = false;
  bool in_results_ = false;
  bool in_fluctuations_ = false;
  bool over_ = false;
  bool of_all_steps_ = false;  // Rather than of the last few, which can be far off.
  bool gpu_build_ = false;
  bool nccl_ = false;
  bool several_nodes_ = false;
  int tasks_ = 0;
  std::string visible_;  // The present task's CUDA_VISIBLE_DEVICES.
  std::set<std::pair<std::string, std::optional<int>>> cards_;
  std::optional<std::int64_t> steps_;
  std::int64_t exchanges_ = 1;
  std::int64_t steps_between_rows_ = 0;
  Quote program_;
  Quote p2p_;
  std::optional<Quote> shared_device_;
  std::optional<Quote> stop_;
};

Opening amber_opening(const Line& line) {
  if (line.starts("Amber ") && count_in(line.after(" "))) {
    const auto program = word_at(line.text, 2);
    if (program == "PMEMD" || program == "SANDER") return Opening::Banner;
  }
  return line.starts_any({"NSTEP =", "| Current Timing Info", "|------------------- GPU DEVICE INFO",
                          "cudaGetDeviceCount failed", "No CUDA-capable devices found",
                          "Error selecting compatible GPU", "cudaMalloc GpuBuffer", "cudaMalloc Failed",
                          "cudaMemcpy GpuBuffer", "Error: an illegal memory access was encountered launching",
                          "ERROR: Calculation halted.  Periodic box", "gpu_neighbor_list_setup :: Small box",
                          "STOP PMEMD Terminated Abnormally"})
             ? Opening::Fragment
             : Opening::None;
}

LogNames amber_names(const Words& command) {
  if (has_flag(command, {"-groupfile"})) return {};
  return {.log = flag_value(command, {"-o"}).value_or("mdout"),
          .status = flag_value(command, {"-inf"}).value_or("mdinfo")};
}

}  // namespace

const LogFormat amber_log{
    .engine = "amber",
    .opening = amber_opening,
    .reader = []() -> std::unique_ptr<RunReader> { return std::make_unique<AmberReader>(); },
    .names = amber_names,
};

}  // namespace gpuq::md
