#include <algorithm>
#include <set>

#include "backend/backend.h"
#include "backend/ownership.h"
#include "dialect/lsf/dependencies.h"
#include "dialect/lsf/job_ids.h"
#include "os/environment.h"

namespace gpuq::lsf {
namespace {

// LSF's CLEAN_PERIOD, after which it forgets a job's name.
constexpr std::chrono::hours name_lifetime{1};

std::size_t conditions_in(const Dependencies& dependencies) {
  std::size_t count = 0;
  for (const auto& alternatives : dependencies) count += alternatives.size();
  return count;
}

void check_condition_count(std::size_t count) {
  if (count <= max_conditions) return;
  fail(
      "the dependency comes to more than the limit of {} conditions once each || is multiplied out; "
      "simplify it, or make the jobs an array",
      max_conditions);
}

Dependencies all_of_them(const std::vector<Dependencies>& parts) {
  Dependencies all;
  for (const auto& part : parts) all.insert(all.end(), part.begin(), part.end());
  check_condition_count(conditions_in(all));
  return all;
}

// (a && b) || c is (a || c) && (b || c).
Dependencies any_of_them(const std::vector<Dependencies>& parts) {
  Dependencies product(1);
  for (const auto& part : parts) {
    check_condition_count(conditions_in(product) * part.size() + conditions_in(part) * product.size());
    Dependencies next;
    for (const auto& left : product) {
      for (const auto& right : part) {
        auto& joined = next.emplace_back(left);
        joined.insert(joined.end(), right.begin(), right.end());
      }
    }
    product = std::move(next);
  }
  return product;
}

class JobFinder {
 public:
  // Without a back end, only numbers can be resolved.
  explicit JobFinder(Backend* backend) : backend_(backend) {}

  // NOLINTNEXTLINE(misc-no-recursion): the depth is limited.
  Dependencies resolve(const Prerequisite& prerequisite) {
    std::vector<Dependencies> parts;
    std::size_t count = 0;
    for (const auto& part : prerequisite.parts)
      check_condition_count(count += conditions_in(parts.emplace_back(resolve(part))));
    if (prerequisite.shape == Prerequisite::Shape::AllOf) return all_of_them(parts);
    if (prerequisite.shape == Prerequisite::Shape::AnyOf) return any_of_them(parts);

    auto condition = prerequisite.condition;
    for (const auto id : prerequisite.name.empty() ? std::set{condition.job.id} : named(prerequisite.name)) {
      condition.job.id = id;
      if (prerequisite.counts_all) condition.count->value = elements_in(condition.job);
      parts.push_back({{condition}});
    }
    return condition.negated ? any_of_them(parts) : all_of_them(parts);
  }

 private:
  std::set<JobId> named(const std::string& name) {
    if (backend_ == nullptr)
      fail("Slurm knows jobs only by number; give sbatch --dependency, and remove --hold");
    if (!recent_)
      recent_ = backend_->jobs(
          {.finished_since = current_time() - name_lifetime, .only_user = os::user_name(), .overview = true});
    std::set<JobId> ids;
    for (const auto& job : *recent_) {
      if (is_own(job) && name_matches(name, job.spec.name)) ids.insert(ref_of(job).id);
    }
    if (ids.empty()) {
      fail(
          "{}: No matching job found; a name counts until an hour after its job has ended, "
          "and a number for as long as the job is remembered",
          name);
    }
    return ids;
  }

  int elements_in(const JobRef& job) {
    if (backend_ == nullptr) fail("Slurm cannot count an array's elements");
    int count = 0;
    for (const auto& part : backend_->jobs({.jobs = {job}}))
      count += part.array ? part.array->tasks.size() : 1;
    return count;
  }

  Backend* backend_;
  std::optional<std::vector<JobRecord>> recent_;
};

}  // namespace

Dependencies look_up(const Prerequisite& prerequisite, Backend& backend) {
  return JobFinder(&backend).resolve(prerequisite);
}

Dependencies by_numbers_alone(const Prerequisite& prerequisite) {
  return JobFinder(nullptr).resolve(prerequisite);
}

}  // namespace gpuq::lsf
