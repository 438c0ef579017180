#pragma once

#include "support/expect.h"
#include "support/queue_lab.h"

namespace gpuq::test {

// What a job wrote to a file, without the report that follows it.
inline std::string output_in(const Lab& lab, const Path& name) {
  const auto text = lab.read(name);
  return text.substr(0, text.find('\n' + std::string(60, '-') + "\nSender: LSF System"));
}

// Submits a job whose output goes to out.NUMBER, and gives its number.
inline std::string bsub(const Lab& lab, Words words) {
  words.insert(words.begin(), {"bsub", "-o", "out.%J"});
  const auto run = lab.gpuq(words);
  if (run.status != 0) fail("bsub refused the job: {}", run.err);
  return run.out.substr(5, run.out.find('>') - 5);
}

}  // namespace gpuq::test
