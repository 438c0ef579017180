#include "step/wire_up.h"

#include "step/outlet.h"

namespace gpuq::step {
namespace {

// What leads to the servers of an enclosing step or mpirun. PMIX_MCA_ starts a user's own setting.
bool is_outer_wiring(const os::Environment::value_type& variable) {
  const auto& name = variable.first;
  return name.starts_with("PMI_") || name.starts_with("MPI_LOCAL") ||
         (name.starts_with("PMIX_") && !name.starts_with("PMIX_MCA_"));
}

}  // namespace

// MPICH can run alone without a server, and then a task can run one such program after another.
WireUp::WireUp(const Plan& plan, const Voice& voice) : ranks_(plan.ranks && !plan.shell ? plan.tasks : 0) {
  if (ranks_ > 1) pmi_.emplace(ranks_, progress_);
  try {
    if (ranks_ > 0) pmix_ = start_pmix_host(ranks_, progress_);
  } catch (const Error& error) {
    if (ranks_ == 1) return;
    voice.warn(fmt::format(
        "a program that uses Open MPI will fail, or run as {} separate copies, unless mpirun starts it: {}",
        ranks_, error.what()));
  }
}

os::Fd WireUp::connect(int rank, os::Environment& environment) {
  std::erase_if(environment, is_outer_wiring);
  if (pmix_) {
    for (const auto& [name, value] : pmix_->variables_for(rank)) environment[name] = value;
  } else if (ranks_ <= 1) {
    environment.erase("SLURM_STEP_ID");  // Open MPI 4 will not run alone where it sees this.
  }
  if (!pmi_) return {};
  auto inherited = duplicate(pmi_->connect(rank).get(), first_inherited_fd);
  environment["PMI_FD"] = std::to_string(inherited.get());
  environment["PMI_RANK"] = environment["MPI_LOCALRANKID"] = std::to_string(rank);
  environment["PMI_SIZE"] = environment["MPI_LOCALNRANKS"] = std::to_string(ranks_);
  return inherited;
}

void WireUp::watch(os::Poller& poller) {
  if (pmi_) pmi_->watch(poller);
  if (pmix_) pmix_->watch(poller);
}

const MpiProgress& WireUp::progress() {
  if (pmix_) pmix_->catch_up();
  return progress_;
}

bool WireUp::is_missed(int rank, bool failed) const {
  if (progress_.joined.size() == progress_.finished.size() || progress_.finished.contains(rank)) return false;
  // Leaving out MPI_Finalize is a common fault, and no reason to cut short the rank that writes the results.
  return failed || !progress_.joined.contains(rank);
}

}  // namespace gpuq::step
