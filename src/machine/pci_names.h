#pragma once

// Reads device names from the PCI id database, such as "NVIDIA Corporation GK110GL [Tesla K20m]".

#include <string>
#include <string_view>

namespace gpuq {

// True also of an NVIDIA device that is too new for the database, unless its id is an NVSwitch's.
bool names_nvidia_gpu(std::string_view name);

// "Tesla K20m", or the chip where there is no product; empty where the database had no name.
std::string model_in_pci_name(std::string_view name);

}  // namespace gpuq
