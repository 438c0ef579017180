#pragma once

#include <sys/mman.h>

#include <memory>
#include <vector>

namespace gpuq::os {

// Faulting a long list in, a small page at a time, takes as long as filling it.
template <typename Element>
void reserve_in_huge_pages(std::vector<Element>& list, std::size_t count) {
  constexpr std::size_t huge_page = 2 << 20;
  list.reserve(count);
  void* start = list.data();
  auto size = count * sizeof(Element);
  if (std::align(huge_page, huge_page, start, size) != nullptr) madvise(start, size, MADV_HUGEPAGE);
}

}  // namespace gpuq::os
