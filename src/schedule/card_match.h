#pragma once

// Which cards are of the kind that a request names.

#include <string>
#include <string_view>
#include <vector>

#include "job/request.h"
#include "machine/machine.h"

namespace gpuq {

using Cards = std::vector<int>;  // Indices into Machine::gpus, ascending.

// Whether `type` is the card's architecture or whole words of its model, in any case and with any
// separators. Letters after a number may be left off: "k20" is a K20m, but "a10" is not an A100.
bool is_of_type(const Gpu& gpu, std::string_view type);

// A short type that the card is of, "k20m"; empty if nothing is known of it.
std::string type_of(const Gpu& gpu);

// The size on the box, 0 if unknown. Drivers report less, having set some aside for ECC and firmware.
Bytes nominal_memory(const Gpu& gpu);

// So many parts of a card's worth, rounded down; all of it for none.
Bytes part_of_size(Bytes size, int card_parts);

// The cards of the request's type that have its GPU memory, within its fraction if it has one. None for a
// request without GPUs.
Cards suitable_cards(const Machine& machine, const Request& request);

}  // namespace gpuq
