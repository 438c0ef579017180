#pragma once

// The tables that `nvidia-smi topo` prints, cut into words. Network cards and legends are left out.

#include <vector>

#include "machine/listing.h"

namespace gpuq {

// All words are in upper case, as nvidia-smi writes them.
struct SmiTable {
  struct Row {
    std::size_t line = 0;
    Words cells{};       // One for each GPU.
    Words affinities{};  // What follows the links: CPUs, NUMA node and GPU NUMA id, less any empty cell.
  };

  std::size_t line = 0;
  std::size_t affinity_columns = 0;
  std::vector<Row> rows{};  // By GPU index.
};

bool is_smi_heading(std::string_view line);

// Whether the cell is from `topo -p2p` rather than `topo -m`.
bool is_p2p_status(std::string_view cell);

// Fails unless each table is whole and square.
std::vector<SmiTable> smi_tables(const Listing& listing);

}  // namespace gpuq
