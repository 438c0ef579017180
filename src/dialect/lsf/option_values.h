#pragma once

// The readers of those options' values that take more than a line.

#include <string>

#include "dialect/lsf/job.h"

namespace gpuq::lsf {

void set_name(Job& job, const std::string& value, Reading reading);
void set_queues(Job& job, const std::string& value, Reading reading);
void set_host_names(Job& job, const std::string& value, Reading reading);
void set_slots(Job& job, const std::string& value, Reading reading);
void set_run_limit(Job& job, const std::string& value, Reading reading);
void set_memory_limit(Job& job, const std::string& value, Reading reading);
void set_begin(Job& job, const std::string& value, Reading reading);
void set_priority(Job& job, const std::string& value, Reading reading);
void set_warning_signal(Job& job, const std::string& value, Reading reading);
void set_warning_lead(Job& job, const std::string& value, Reading reading);

// [[[YEAR:]MONTH:]DAY:]HOUR:MINUTE, in local time. Without a year, the next such minute.
std::optional<Time> read_begin_time(std::string_view text, Time now);

}  // namespace gpuq::lsf
