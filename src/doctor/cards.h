#pragma once

#include "doctor/check.h"
#include "machine/machine.h"

namespace gpuq::doctor {

// Whether the PCI bus has an NVIDIA display or compute device, which shows even without a driver.
bool has_nvidia_hardware();

// The driver, each card's health and modes, and the links.
Checks check_cards(const Snapshot& snapshot, bool hardware_present);

}  // namespace gpuq::doctor
