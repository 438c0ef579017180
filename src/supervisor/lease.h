#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "machine/machine.h"
#include "os/file.h"

namespace gpuq {

// Who takes a lease: a queue for one of its jobs, or the launcher where no gpuq queue gave it cards. Other
// processes read the values, so new ones go last.
enum class Lessee { Queue, Launcher };

// A machine-wide claim on a real card, which keeps queues and launchers apart. It is a lock, and lasts
// until it is ended or the last process that holds the descriptor has exited. Empty if someone else has it.
//
// What is locked is the card's folder in sysfs, which nobody has to create, own or clean. Where there is
// none, or `folder` is given, it is a file named after the card.
os::Fd try_lease(const Gpu& gpu, const Path& folder, Lessee lessee = Lessee::Launcher);

// Tells one queue's leases from another's, whichever of its daemons took them.
enum class QueueMark : std::uint32_t {};
QueueMark queue_mark(const Path& state_folder);

// A lease for one of several jobs of a queue that share the card. Each has its own, so the card stays leased
// until the last has ended. Empty if anyone has the whole card, or another queue shares it.
os::Fd try_shared_lease(const Gpu& gpu, const Path& folder, QueueMark queue);

// Ends the claim for every process that holds it.
void end_lease(const os::Fd& lease);

// Who has the card's lease. Asking takes no lock, so it never makes another process's `try_lease` fail.
std::optional<Lessee> lessee_of(const Gpu& gpu, const Path& folder);

// Why the card cannot take a job on account of its own state or of these processes, whoever has leased it.
std::string obstacle_in(const GpuStatus& status);

// Why the card cannot be had just now, in words that follow "GPU 2 ". Empty if it can.
std::string obstacle_to(const Gpu& gpu, const GpuStatus& status, const Path& folder);

}  // namespace gpuq
