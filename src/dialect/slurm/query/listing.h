#pragma once

// What squeue and sinfo have in common: the options that shape a listing.

#include "dialect/slurm/query/invocation.h"
#include "dialect/slurm/query/layout.h"

namespace gpuq::slurm::query {

struct Listing {
  std::optional<std::string> letters{};
  std::optional<std::string> names{};
  std::optional<std::string> sort{};
  std::optional<Seconds> interval{};
  bool is_long = false;
  bool no_header = false;
  bool names_cluster = false;
  bool describe_fields = false;

  void add_options(Options& options, const Invocation& invocation);

  // The format that was asked for, or else `usual`.
  Layout layout(const std::vector<FieldName>& fields, std::string_view usual) const;

  // The lines above the first row.
  std::string preamble(const Layout& layout) const;
};

}  // namespace gpuq::slurm::query
