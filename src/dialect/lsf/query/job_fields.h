#pragma once

// The fields of `bjobs -o`.

#include "dialect/lsf/query/custom_listing.h"
#include "dialect/lsf/query/job_view.h"

namespace gpuq::lsf::query {

std::vector<FieldName> job_field_names();

// Of the field at that place among the names. Empty if it is not known.
std::string job_field(std::size_t place, const Element& element);

// "n1:n1", with the host once for each slot. Empty until the job starts.
std::string slot_hosts(const JobRecord& job);

}  // namespace gpuq::lsf::query
