#pragma once

#include "dialect/slurm/job.h"
#include "syntax/job_options.h"

namespace gpuq::slurm {

// What Slurm's many ways of counting come to on each node. What nobody asked for is absent.
struct Shape {
  int nodes = 1;
  std::optional<int> tasks{};
  std::optional<int> cpus_per_task{};
  std::optional<int> cpus{};
  std::optional<int> gpus{};
  std::optional<Bytes> memory{};
  int card_parts = 0;
};

// With --nodes and no count of tasks, there is a task for each of the sockets, cores and threads named.
bool counts_tasks_by_layout(const Job& job);

// Whether memory is asked for each CPU or GPU of a whole machine, whose size is not known here.
bool counts_memory_by_machine(const Job& job, const Shape& shape);

// Amounts that are counted per GPU or per CPU follow the overrides.
Shape shape_of(const Job& job, const JobOptions& overrides);

}  // namespace gpuq::slurm
