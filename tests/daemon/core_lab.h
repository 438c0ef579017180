#pragma once

#include <gtest/gtest.h>

#include "backend/local.h"
#include "support/expect.h"
#include "support/queue_lab.h"
#include "syntax/job_refs.h"

namespace gpuq::test {

// Drives a real daemon through the Backend interface, below any dialect. A job is known by its label, "7" or
// "7_2", which is also $ME in its script.
class CoreLab : public testing::Test {
 protected:
  CoreLab() { restart_daemon(); }

  // The back end would start this test program instead.
  void restart_daemon() const { lab.shell("gpuq daemon stop; gpuq daemon start"); }

  // `gate` in the script returns once the job has been let go.
  Submission job(const std::string& script, JobSpec spec = {}) const {
    spec.folder = lab.folder.path();
    spec.output = {"{id}.out"};
    return {std::move(spec),
            {.script = "#!/bin/bash\nME=${GPUQ_ARRAY_ID:-$GPUQ_JOB_ID}${GPUQ_ARRAY_TASK:+_$GPUQ_ARRAY_TASK}\n"
                       "gate() { echo $$ >leader-$ME; echo $PPID >supervisor-$ME\n"
                       "  until [ -e go-$ME ] || [ ! -e leader-$ME ]; do sleep 0.05; done; }\n" +
                       script,
             .environment = lab.environment}};
  }

  std::string submit(const Submission& submission) const { return label_of(queue->submit(submission).id); }
  std::string submit(const std::string& script, JobSpec spec = {}) const {
    return submit(job(script, std::move(spec)));
  }

  std::string submit_array(std::string_view tasks, const std::string& script, JobSpec spec = {}) const {
    auto submission = job(script, std::move(spec));
    submission.array = parse_indices(tasks);
    return submit(submission);
  }

  JobRecord record(const std::string& label) const { return queue->jobs({{parse_job_ref(label)}}).at(0); }
  JobRecord wait(const std::string& label) const { return queue->wait(parse_job_ref(label)); }
  bool act(JobAction action, const std::string& label) const {
    return queue->act(action, {parse_job_ref(label)}).empty();
  }

  // The reason's kind if it has one, and otherwise the state.
  std::string status(const std::string& label) const {
    const auto found = record(label);
    return std::string(found.wait_reason ? name_of(found.wait_reason->kind) : name_of(found.state));
  }

  QueueLab lab;
  std::unique_ptr<Backend> queue =
      local_backend({.state = lab.home(), .is_private = true, .machine = "demo"});
};

}  // namespace gpuq::test
