#pragma once

#include "syntax/text.h"

namespace gpuq {

// The items between commas that are not in brackets, without empty ones.
Words comma_list(std::string_view text);

// "a[01-03,7],b" gives a01, a02, a03, a7 and b.
Words expand_hosts(std::string_view list);

// The reverse. Only neighbours are joined, unless they are sorted first.
std::string compress_hosts(const Words& hosts, bool sort);

// Slurm's "2(x3),1" gives 2, 2, 2 and 1.
std::vector<int> counts_by_host(std::string_view list);

}  // namespace gpuq
