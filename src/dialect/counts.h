#pragma once

// Arithmetic on what users ask for. Products that would overflow are refused.

#include "job/units.h"
#include "os/error.h"
#include "syntax/amounts.h"

namespace gpuq {

inline int times(int count, int each) {
  if (std::int64_t{count} * each > max_count)
    fail("the job asks for {} times {}, which is too many", count, each);
  return count * each;
}

inline Bytes times_size(int count, Bytes each) {
  if (each > (Bytes{1} << 60) / count) {
    fail("the job asks for {} times {} of memory, which is too much", count, format_size(each));
  }
  return count * each;
}

}  // namespace gpuq
