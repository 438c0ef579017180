#pragma once

#include <string>
#include <string_view>

#include "job/record.h"

namespace gpuq {

// A pattern is text with gaps for what is not known until a job starts. Dialects write their file names
// and variables as patterns, in fmt's syntax, so `{id:05}` pads with zeros:
//
//   {id}         the job's number          {cpus}       how many hardware threads it reserved
//   {name}       its name                  {gpus}       its cards' numbers: "2,3"
//   {host}       the machine's name        {gpu_count}  how many they are; empty for none
//   {queue}      its queue                 {reruns}     how often it has been requeued; empty for never
//   {array_id}   its array's number        {task}       its number in the array; of several, the first
//   {folder}     where it runs             {now}        the local time: "2026-03-01T14:05:09"
//   {seen_gpus}  as {gpus}, but counted from 0 where a fence hides the other cards
//
// Variables and files may also use what only its supervisor knows:
//
//   {attempt}    its script's folder       {pid}        its first process
//
// And a closing report, what is known at the end. Times are as ctime(3) writes them:
//
//   {submitted} {started} {ended}          {exit_status}  as a shell would report it
//   {run_seconds} {cpu_seconds} {seconds_since_submission} {peak_mebibytes}
struct RunFacts {
  std::string attempt{};
  int pid = 0;
};
std::string expand(std::string_view pattern, const JobRecord& job, const RunFacts& run = {});

// The passages that are meant for a finished job's state, expanded.
std::string expand(const ClosingReport& report, const JobRecord& job);

// The pattern that expands to exactly `text`. All text from a user goes through this.
std::string literal_pattern(std::string_view text);

}  // namespace gpuq
