#include "dialect/sbatch_script/lsf_variables.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "syntax/text.h"

namespace gpuq {
namespace {

struct LsfVariable {
  std::string_view name;
  std::string_view value;        // For sh.
  std::string_view counterpart;  // For a reader.
};

constexpr std::string_view hosts_line =
    R"(lsf_hosts=$(srun --export=ALL --label printenv SLURMD_NODENAME </dev/null | sort -n | awk '{ print $2 }'))";

constexpr auto lsf_variables = std::to_array<LsfVariable>({
    {"LSB_JOBID", "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}", "SLURM_JOB_ID, or in an array SLURM_ARRAY_JOB_ID"},
    {"LSB_JOBINDEX", "${SLURM_ARRAY_TASK_ID:-0}", "SLURM_ARRAY_TASK_ID"},
    {"LSB_JOBINDEX_END", "${SLURM_ARRAY_TASK_MAX:-}", "SLURM_ARRAY_TASK_MAX"},
    {"LSB_JOBINDEX_STEP", "${SLURM_ARRAY_TASK_STEP:-}", "SLURM_ARRAY_TASK_STEP"},
    {"LSB_BATCH_JID", "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+[$SLURM_ARRAY_TASK_ID]}",
     "SLURM_JOB_ID"},
    {"LSB_JOBNAME", "$SLURM_JOB_NAME${SLURM_ARRAY_TASK_ID:+[$SLURM_ARRAY_TASK_ID]}", "SLURM_JOB_NAME"},
    {"LSB_JOBFILENAME", "$0", "the script's own path"},
    {"LSB_QUEUE", "$SLURM_JOB_PARTITION", "SLURM_JOB_PARTITION"},
    {"LSB_PROJECT_NAME", "${SLURM_JOB_ACCOUNT:-default}", "SLURM_JOB_ACCOUNT"},
    {"LSB_DJOB_NUMPROC", "${SLURM_NTASKS:-1}", "SLURM_NTASKS"},
    {"LSB_MAX_NUM_PROCESSORS", "${SLURM_NTASKS:-1}", "SLURM_NTASKS"},
    {"LSB_HOSTS", "$(echo $lsf_hosts)", "the output of `srun hostname`"},
    {"LSB_MCPU_HOSTS", R"($(echo $(echo "$lsf_hosts" | uniq -c | awk '{ print $2, $1 }')))",
     "SLURM_JOB_NODELIST with SLURM_TASKS_PER_NODE"},
    {"LSB_DJOB_HOSTFILE", R"($(f=$(mktemp) && echo "$lsf_hosts" >"$f" && echo "$f"))",
     "the output of `srun hostname`"},
    {"LSB_DJOB_RANKFILE", R"($(f=$(mktemp) && echo "$lsf_hosts" >"$f" && echo "$f"))",
     "the output of `srun hostname`"},
    {"LSB_SUB_HOST", "$SLURM_SUBMIT_HOST", "SLURM_SUBMIT_HOST"},
    {"LS_SUBCWD", "$SLURM_SUBMIT_DIR", "SLURM_SUBMIT_DIR"},
    {"LS_EXECCWD", "$PWD", "the folder in which the job starts"},
    {"LS_JOBPID", "$$", "SLURM_TASK_PID"},
});

struct LsfCommand {
  std::string_view name;
  std::string_view instead;
};

constexpr auto lsf_commands = std::to_array<LsfCommand>({
    {"bsub", "sbatch"},
    {"bjobs", "squeue"},
    {"bhist", "sacct"},
    {"bkill", "scancel"},
    {"bhosts", "sinfo --Node"},
    {"bqueues", "sinfo"},
    {"bwait", "sbatch --wait"},
    {"blaunch", "srun"},
    {"jsrun", "srun"},
    {"mpirun.lsf", "srun or mpirun"},
    {"lava.mvapich2.wrapper", "srun, or keep gpuq's wrapper, which works under Slurm too"},
    {"lava.openmpi.wrapper", "srun or mpirun"},
});

// The runs of letters, digits and `also` outside whole-line comments.
std::set<std::string_view> words_in_commands(std::string_view script, std::string_view also) {
  std::set<std::string_view> words;
  const auto is_letter = [&](char letter) { return is_alnum_or(also, letter); };
  for (const auto line : split(script, '\n')) {
    if (trim(line).starts_with('#')) continue;
    for (const auto* start = line.begin();
         (start = std::find_if(start, line.end(), is_letter)) != line.end();) {
      const auto* end = std::find_if_not(start, line.end(), is_letter);
      words.emplace(start, end);
      start = end;
    }
  }
  return words;
}

}  // namespace

Words lines_for_lsf_variables(std::string_view script, bool is_for_sh, Words& comments) {
  Words lines;
  bool needs_hosts = false;
  for (const auto name : words_in_commands(script, "_")) {
    const auto* known = std::ranges::find(lsf_variables, name, &LsfVariable::name);
    if (known == lsf_variables.end()) {
      if (name.starts_with("LSB_") || name.starts_with("LSF_"))
        comments.push_back(fmt::format("Slurm sets nothing like {}", name));
    } else if (is_for_sh) {
      lines.push_back(fmt::format("export {}=\"{}\"", name, known->value));
      needs_hosts |= known->value.find("$lsf_hosts") != std::string_view::npos;
    } else {
      comments.push_back(fmt::format("Slurm does not set {}; use {}", name, known->counterpart));
    }
  }
  if (needs_hosts) lines.emplace(lines.begin(), hosts_line);
  return lines;
}

Words comments_on_lsf_commands(std::string_view script) {
  const auto words = words_in_commands(script, "_.-");
  Words comments;
  for (const auto& [name, instead] : lsf_commands) {
    if (words.contains(name)) comments.push_back(fmt::format("the commands call {}; use {}", name, instead));
  }
  return comments;
}

}  // namespace gpuq
