#pragma once

// Records and payloads as the store and listings hold them. See job/packing.h for the format.

#include <array>
#include <string>
#include <string_view>

#include "job/record.h"

namespace gpuq {

std::string pack(const JobRecord& job);
std::string pack(const Indices& tasks);

// Its environment, its script and the rest, which may be unpacked in any order.
std::array<std::string, 3> pack_in_pieces(Payload payload);

// Each sets the members that `bytes` has, and leaves the others. They fail on damage.
void unpack(std::string_view bytes, JobRecord& job);
void unpack(std::string_view bytes, Payload& payload);
void unpack(std::string_view bytes, Indices& tasks);

template <typename Value>
Value unpacked(std::string_view bytes) {
  Value value;
  unpack(bytes, value);
  return value;
}

// Appended to a packed record, this gives it that member, with no need to pack it again.
std::string pack_wait_reason(const WaitReason& reason);

}  // namespace gpuq
