#include "launch/foreign_site.h"

#include <algorithm>

#include "launch/terms.h"
#include "os/random.h"
#include "step/cores.h"

namespace gpuq::launch {
namespace {

bool is_near_any(int cpu, const std::vector<step::Card>& cards, const Machine& machine) {
  return std::ranges::any_of(machine.gpus, [&](const Gpu& gpu) {
    return std::ranges::count(cards, gpu.uuid, &step::Card::uuid) > 0 &&
           std::ranges::binary_search(gpu.near_cpus, cpu);
  });
}

}  // namespace

ForeignSite::ForeignSite(const Grant& grant, const Machine& machine)
    : folder_(std::filesystem::temp_directory_path() / ("gpuq-steps-" + os::random_token())),
      site_{.attempt = Attempt(folder_), .pool = grant.resources} {
  os::make_private_folder(folder_);
  auto& cpus = site_.pool.cpus;
  cpus = step::core_by_core(cpus);
  const auto entitled =
      read_terms(os::current_environment()).cpus.value_or(grant.fair_cpus.value_or(max_machine_cpus));
  // A job that may run on more CPUs than are its own shares them with others, so binding could stack them.
  site_.is_bound = std::cmp_less_equal(cpus.size(), entitled);
  if (site_.is_bound) return;
  std::vector<int> near;
  std::vector<int> far;
  for (const int cpu : cpus) (is_near_any(cpu, site_.pool.cards, machine) ? near : far).push_back(cpu);
  cpus = near;
  cpus.insert(cpus.end(), far.begin(), far.end());
  cpus.resize(std::max(entitled, 1));  // A machine may have fewer CPUs than cards.
}

ForeignSite::~ForeignSite() {
  std::error_code left_to_the_system;
  std::filesystem::remove_all(folder_, left_to_the_system);
}

}  // namespace gpuq::launch
