#pragma once

// Records, payloads and submissions as the store and the socket carry them. See job/packing.h for the format.

#include <array>
#include <string>
#include <string_view>

#include "job/record.h"

namespace gpuq {

std::string pack(const JobRecord& job);
std::string pack(const Indices& tasks);
std::string pack(const Payload& payload);
std::string pack(const Submission& submission);

// Its environment, its script and the rest, which may be unpacked in any order.
std::array<std::string, 3> pack_in_pieces(const Payload& payload);

// Each sets the members that `bytes` has, and leaves the others. They fail on damage.
void unpack(std::string_view bytes, JobRecord& job);
void unpack(std::string_view bytes, Payload& payload);
void unpack(std::string_view bytes, Indices& tasks);

// It comes from a stranger, so its lists and maps may hold only so many elements in all.
Submission unpack_submission(std::string_view bytes, std::size_t most_elements);

template <typename Value>
Value unpacked(std::string_view bytes) {
  Value value;
  unpack(bytes, value);
  return value;
}

// Appended to a packed record, this gives it that member, with no need to pack it again.
std::string pack_wait_reason(const WaitReason& reason);

}  // namespace gpuq
