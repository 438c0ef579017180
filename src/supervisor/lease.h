#pragma once

#include "machine/machine.h"
#include "os/file.h"

namespace gpuq {

// A machine-wide claim on a real card, which keeps different users' queues apart. It is a lock, and lasts
// until it is ended or the last process that holds the descriptor has exited. Empty if someone else has it.
//
// What is locked is the card's folder in sysfs, which nobody has to create, own or clean. Where there is
// none, or `folder` is given, it is a file named after the card.
os::Fd try_lease(const Gpu& gpu, const Path& folder);

// Ends the claim for every process that holds it.
void end_lease(const os::Fd& lease);

}  // namespace gpuq
