#pragma once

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

// Ends the claim for every process that holds it.
void end_lease(const os::Fd& lease);

// Who has the card's lease. Asking takes no lock, so it never makes another process's `try_lease` fail.
std::optional<Lessee> lessee_of(const Gpu& gpu, const Path& folder);

// Why the card cannot be had just now, in words that follow "GPU 2 ". Empty if it can.
std::string obstacle_to(const Gpu& gpu, const GpuStatus& status, const Path& folder);

}  // namespace gpuq
