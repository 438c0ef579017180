#include "machine/look.h"

#include "machine/description.h"
#include "machine/probe.h"

namespace gpuq {

Snapshot look_at_machine(const std::optional<std::string>& description) {
  // Without persistence mode, the driver can take several seconds to set up each card.
  constexpr Seconds patience{60};
  auto snapshot =
      description ? Snapshot{.machine = read_description(*description)} : Probe().ask_and_wait(patience);
  snapshot.status.resize(snapshot.machine.gpus.size());
  return snapshot;
}

}  // namespace gpuq
