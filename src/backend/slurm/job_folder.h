#pragma once

// The folder on the shared file system through which a job reaches its node, and through which the login
// node learns what Slurm does not keep. Each file is plain, has one writer and is replaced by rename, so no
// lock is needed across hosts.
//
//   batch      the script that sbatch is given; it starts the agent
//   job        the job as it was submitted
//   orders     what only the agent needs: the payload and the settings
//   runs/N     what the node knows of array task N, or of a plain job under 0
//   histories/ a file for each run, named after its token
//   machines/  likewise: the node, as that run could see it
//   slurm-N.out  what Slurm and the agent had to say, if Slurm cannot name the job's own files

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "job/record.h"
#include "machine/machine.h"
#include "os/file.h"
#include "supervisor/orders.h"

namespace gpuq {
struct JobHistory;
struct Settings;
}  // namespace gpuq

namespace gpuq::cluster {

struct NodeRun {
  // Under Slurm's number for the task, with any runs before a requeue. Without an outcome it is running, or
  // else its node or its agent died. With `requeue_as`, Slurm had put it back in the queue.
  JobRecord job{};
  std::vector<Gpu> cards{};  // As in the allocation; empty if the node could not identify them all.
  bool simulated = false;    // They come from a description.
};

class JobFolder {
 public:
  explicit JobFolder(Path path) : path_(std::move(path)) {}

  const Path& path() const { return path_; }
  Path batch_script() const { return path_ / "batch"; }
  Path history_file(const std::string& token) const { return path_ / "histories" / token; }

  // Makes the folder, before sbatch is called, and gives the options that sbatch needs for the batch script.
  // The notices will head the job's output.
  std::vector<std::string> stage(const Submission& submission, const std::vector<std::string>& notices,
                                 const Settings& settings) const;

  // Readers give nothing for a file that is missing or damaged, and fail on one from a newer gpuq.

  // Waiting, with no number yet, and with all of an array's tasks.
  std::optional<JobRecord> submitted() const;
  std::optional<NodeRun> run(int task) const;
  std::optional<NodeRun> expected_run(int task) const;  // Looks harder, for one that Slurm has started.
  std::vector<NodeRun> runs() const;                    // By task.
  std::optional<JobHistory> history(const std::string& token) const;
  std::optional<Machine> machine(const std::string& token) const;

  // When a job was last staged, started or ended here, for the price of one stat(2).
  std::optional<Time> last_change() const;

  // The rest is for the agent.
  struct Staged {
    Orders orders{};  // They lack all that depends on the node.
    Seconds scratch_keep{};
    std::vector<std::string> withheld{};  // Those of the submitter's variables that the job is not to have.
  };
  Staged staged() const;
  void save_run(const NodeRun& run) const;
  void save_machine(const std::string& token, const Machine& machine) const;

 private:
  Path path_;
};

// What a running job's sampler last saw of each of `run.cards`.
std::vector<GpuStatus> card_status(const JobFolder& folder, const NodeRun& run);

// Removes the job folders in `parent` that have not changed for `keep`, unless that was done within a day.
// `in_use` gives the names of those that Slurm still needs, and is called only if some are that old. Returns
// whether any went.
bool expire_job_folders(const Path& parent, Seconds keep,
                        const std::function<std::set<std::string>()>& in_use);

}  // namespace gpuq::cluster
