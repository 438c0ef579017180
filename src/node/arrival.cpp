#include "node/arrival.h"

#include <fmt/format.h>

#include <algorithm>

#include "job/indices.h"
#include "job/pattern.h"
#include "job/segments.h"
#include "machine/look.h"
#include "node/card_check.h"
#include "node/slurm_payload.h"
#include "os/affinity.h"
#include "os/process.h"
#include "os/random.h"
#include "step/cores.h"

namespace gpuq::node {
namespace {

void take_slurms_word(JobRecord& job, const SlurmJob& slurm) {
  job.id = slurm.id;
  job.host = slurm.hosts.front();
  if (slurm.hosts.size() > 1) job.hosts = slurm.hosts;
  if (job.array) {
    job.array->id = slurm.array_id.value_or(slurm.id);
    job.array->tasks = {{{slurm.task, slurm.task}}};
  }
  // A queue's name may stand for a partition with another.
  if (job.spec.queue.empty() || job.spec.queue.find(',') != std::string::npos)
    job.spec.queue = slurm.partition;
  job.state = JobState::Running;
  job.started = current_time();
  job.token = os::random_token();
  job.boot_id = os::boot_id();
  if (!job.spec.own_folder.empty()) job.spec.folder = expand(job.spec.own_folder, job);
}

void follow_on(JobRecord& job, const JobRecord& last) {
  const Outcome unknown{.state = JobState::Interrupted,
                        .ended = last.summary ? last.summary->sampled : last.started.value(),
                        .cause = "its node or its agent died"};
  job.earlier_runs = last.earlier_runs;
  add_earlier_run(job, {last.started.value(), last.allocation.value(), last.outcome.value_or(unknown),
                        last.token, last.summary});
  job.scratch = last.scratch;
}

// A job without cards is spared the driver, which can take seconds to wake.
Machine machine_for(const SlurmJob& slurm, const os::Environment& environment) {
  const auto described = environment.find("GPUQ_MACHINE");
  if (described != environment.end() && !described->second.empty())
    return look_at_machine(described->second).machine;
  return slurm.gpus.empty() ? Machine{} : look_at_machine(std::nullopt).machine;
}

// Slurm tells their number, and shows which they are only where it binds the job to them.
void note_cpus(Allocation& given, int count, const Machine& machine) {
  auto& cpus = given.cpus;
  if (machine.simulated()) {
    cpus = numbers_below(count);
  } else {
    cpus = step::core_by_core(os::allowed_cpus());
    cpus.resize(std::min<std::size_t>(cpus.size(), count));
    std::ranges::sort(cpus);
  }
  given.allowed_cpus = cpus;
}

Allocation allocation_of(const SlurmJob& slurm, const CardCheck& check, const Machine& machine) {
  Allocation given{.gpus = slurm.gpus, .memory = slurm.memory};
  for (const auto& card : check.cards) given.gpu_uuids.push_back(card.uuid);
  given.gpu_uuids.resize(given.gpus.size());
  if (check.link) given.link = name_of(*check.link);
  note_cpus(given, slurm.cpus, machine);
  return given;
}

}  // namespace

Arrival arrive(const cluster::JobFolder& folder) {
  const auto environment = os::current_environment();
  Arrival arrival{.folder = folder, .slurm = read_slurm_job(environment)};
  const auto& slurm = arrival.slurm;
  auto staged = folder.staged();
  arrival.scratch_keep = staged.scratch_keep;
  auto& orders = arrival.orders = std::move(staged.orders);
  auto& job = orders.job;
  take_slurms_word(job, slurm);
  if (const auto last = folder.run(slurm.task)) follow_on(job, last->job);
  fit_to_slurm(orders.payload, slurm, environment, staged.withheld);

  const auto machine = machine_for(slurm, orders.payload.environment);
  folder.save_machine(job.token, machine);
  const auto check = check_cards(slurm, job.spec.request, machine);
  job.allocation = allocation_of(slurm, check, machine);
  if (slurm.gpus.size() == 1) job.allocation->card_parts = job.spec.request.card_parts;
  job.notices.insert(job.notices.end(), check.warnings.begin(), check.warnings.end());
  arrival.opening_lines = job.notices;
  if (!check.account.empty()) arrival.opening_lines.insert(arrival.opening_lines.begin(), check.account);

  const Path attempt =
      Path(os::variable("TMPDIR").value_or("/tmp")) / fmt::format("gpuq-job-{}-{}", job.id, job.token);
  orders.attempt_folder = absolute(attempt);
  orders.stages_folder = folder.path() / "stages" / first_token(job);
  orders.under_slurm = true;
  orders.visible_devices = fmt::to_string(fmt::join(check.devices, ","));
  orders.sampling.history_file = folder.history_file(job.token);
  if (!check.cards.empty() && !machine.simulated())
    orders.sampling.probe_socket = absolute(attempt) / "probe";
  arrival.run = {.job = job, .cards = check.cards, .simulated = machine.simulated()};
  return arrival;
}

}  // namespace gpuq::node
