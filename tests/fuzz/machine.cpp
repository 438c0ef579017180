#include <algorithm>
#include <set>

#include "fuzz/target.h"
#include "machine/description.h"

namespace gpuq::fuzz {
namespace {

// What the scheduler takes for granted.
void check_machine(const Machine& machine) {
  const auto cards = machine.gpus.size();
  require(cards <= max_machine_gpus && machine.links.size() == cards, "each card has a row of links");
  for (const auto& row : machine.links) require(row.size() == cards, "the links are square");
  for (std::size_t one = 0; one < cards; ++one) {
    for (std::size_t other = 0; other < one; ++other)
      require(machine.links[one][other] == machine.links[other][one], "the links are symmetric");
  }
  require(!machine.cores.empty() && machine.memory > 0, "there are cores and memory");
  std::set<int> cpus;
  for (const auto& core : machine.cores) {
    require(!core.cpus.empty(), "a core has a CPU");
    for (const int cpu : core.cpus) require(cpu >= 0 && cpus.insert(cpu).second, "a CPU is in one core");
  }
  require(cpus.size() <= max_machine_cpus, "the CPUs are within the limit");
}

void machine_description(std::string_view text) {
  const auto machine = read_description(put("machine", text));
  check_machine(machine);
  require_success("line ends make no difference", [&] {
    require(read_description(put("machine", from_windows(text))) == machine, "the machine is the same");
  });
}

}  // namespace

Target machine_target() {
  return {"machine", {{"description", machine_description}}};
}

}  // namespace gpuq::fuzz
