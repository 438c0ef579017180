// Fills a stopped queue's store with copies of one of its jobs, for bench/scale.

#include <cstdint>
#include <cstdio>
#include <exception>
#include <span>
#include <string>

#include "store/store.h"

namespace gpuq {
namespace {

constexpr int filling_users = 20;
constexpr int jobs_per_name = 10;
constexpr int jobs_per_commit = 20'000;

// As a sampled one-GPU run leaves it.
void mark_finished(JobRecord& job, Time ended) {
  job.state = JobState::Completed;
  job.started = job.submitted = ended - std::chrono::hours(1);
  job.allocation = {
      .gpus = {0}, .gpu_uuids = {"SIM-0"}, .cpus = {0, 16}, .allowed_cpus = {0, 1, 2, 3, 16, 17, 18, 19}};
  job.token = "0123456789abcdef";
  job.boot_id = "01234567-89ab-cdef-0123-456789abcdef";
  job.outcome = {
      .state = job.state, .ended = ended, .exit_code = 0, .cpu_time = Seconds(3600), .peak_memory = gibibyte};
  job.summary = {
      .sampled = ended, .engine = "gromacs", .ns_per_day = 100, .progress = 1, .cards = {{90, 1e6}}};
}

void fill(const Path& database, JobId model, std::int64_t finished, std::int64_t waiting) {
  Store store(database);
  const auto original = store.find(model).value();
  const auto payload = store.payload(model);
  const auto now = current_time();
  for (std::int64_t at = 0; at < finished + waiting; ++at) {
    auto job = original;
    job.user = fmt::format("user{}", at % filling_users);
    job.spec.name = fmt::format("window{}", at / jobs_per_name);
    job.state = JobState::Waiting;
    job.submitted = now - Milliseconds(finished + waiting - at);
    if (at < finished) mark_finished(job, now - std::chrono::days(1) - Seconds(10 * (finished - at)));
    // Spread as widely as random ones, but in order, which is far quicker to index.
    store.add(std::move(job), payload, fmt::format("{:016x}", UINT64_MAX / (finished + waiting) * at));
    if (at % jobs_per_commit == 0) store.commit();
  }
  store.commit();
}

}  // namespace
}  // namespace gpuq

int main(int argc, char** argv) try {
  const std::span words(argv, argc);
  if (words.size() != 5) gpuq::fail("usage: fill-store DATABASE MODEL_JOB FINISHED WAITING");
  gpuq::fill(words[1], gpuq::JobId{std::stoll(words[2])}, std::stoll(words[3]), std::stoll(words[4]));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "fill-store: %s\n", error.what());
  return 1;
}
