#include "tune/candidates.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuq::tune {
namespace {

// How much better than its parent each kind of candidate could do, generously.
constexpr double hope_of_flags = 1.6;
constexpr double hope_of_more_cores = 2.5;
constexpr double hope_of_fewer_cores = 1.5;
constexpr double hope_of_more_cards = 2;
constexpr double hope_of_a_copy = 1.1;
constexpr double hope_of_sharing = 2;
constexpr double hope_of_more_sharing = 1.05;  // Only while sharing still pays.
constexpr double hope_of_cpu_replicas = 3;

constexpr int most_runs_per_gpu = 8;
constexpr int most_cpu_runs = 16;  // Each needs a copy of the inputs.

enum Stage { Essential, Likely, Refinement };

using Place = std::optional<std::size_t>;

class Proposer {
 public:
  Proposer(const Hardware& hardware, const VariantSource& variants_for, Tuning& tuning)
      : hardware_(hardware), variants_for_(variants_for), tuning_(tuning), all_(tuning.candidates) {}

  void on_cards() {
    if (hardware_.gpus == 0) return;
    const auto one = add(fair_share(1), Essential);
    // Simulated cards can win nothing, so one look shows that the plumbing works.
    if (!one || hardware_.simulated) return;
    const auto replicas = add_replicas(*one, Essential);
    add_linked_sets();
    add_shared_cards(replicas.value_or(*one));
    const int cores = all_[*one].layout.cores;
    add(layout(1, hardware_.cores), Likely, one, hope_of_more_cores);
    const auto half = add(layout(1, cores / 2), Refinement, one, hope_of_fewer_cores);
    add(layout(1, 1), Refinement, half ? half : one, hope_of_fewer_cores);
  }

  void on_cpus() {
    const int cores = hardware_.cores_without_gpus;
    const auto whole = add(layout(0, cores), Essential);
    if (!whole) return;
    const auto stage = all_.front().layout.gpus == 0 || hardware_.simulated ? Essential : Likely;
    const int each = divide_up(cores, most_cpu_runs);
    // A serial program gains in step with its copies.
    const double hope = std::max(hope_of_cpu_replicas, hope_of_a_copy * cores / all_[*whole].layout.cores);
    add(layout(0, cores, cores / each), stage, whole, hope);
    add(layout(0, cores / 2), stage, whole, hope_of_fewer_cores);
    add(layout(0, cores, 2), Refinement, whole, hope_of_cpu_replicas);
  }

 private:
  Layout layout(int gpus, int cores, int runs = 1) const {
    return {gpus, cores / runs * runs, hardware_.threads_per_core, runs};
  }

  Layout fair_share(int gpus) const {
    return layout(gpus, std::min(hardware_.cores, gpus * std::max(1, hardware_.cores / hardware_.gpus)));
  }

  md::Variants variants_on(const Layout& job) const {
    md::Seat seat{
        .gpus = divide_up(job.gpus, job.runs), .cpus = job.cpus() / job.runs, .cores = job.cores / job.runs};
    if (hardware_.p2p.contains(seat.gpus)) seat.p2p = hardware_.p2p.at(seat.gpus);
    return variants_for_(seat);
  }

  Place find(const Layout& job, const std::string& label) const {
    const auto found = std::ranges::find_if(all_, [&](const Candidate& candidate) {
      return candidate.layout == job && candidate.variant.label == label;
    });
    return found == all_.end() ? Place() : Place(found - all_.begin());
  }

  // Adds the layout's variants, and gives the place of the first.
  Place add(Layout job, Stage stage, Place parent = {}, double hope = 1) {
    if (job.cores == 0) return std::nullopt;
    auto variants = variants_on(job);
    if (variants.useful_cores && job.cores > *variants.useful_cores * job.runs) {
      job.cores = *variants.useful_cores * job.runs;
      variants = variants_on(job);
    }
    const auto& list = variants.worth_trying;
    if (list.empty()) {
      if (stage == Essential && job.runs == 1) explain_absence(job, variants.why_none);
      return std::nullopt;
    }
    if (const auto known = find(job, list.front().label)) return known;
    const auto first = all_.size();
    all_.push_back({job, list.front(), stage, parent, hope});
    for (std::size_t at = 1; at < list.size() && (!hardware_.simulated || job.gpus == 0); ++at)
      all_.push_back({job, list[at], std::min<int>(stage + 1, Refinement), first, hope_of_flags});
    return first;
  }

  void explain_absence(const Layout& job, const std::string& why) {
    const auto where = job.gpus == 0 ? "without a GPU" : "on " + count_of(job.gpus, "GPU");
    tuning_.note(fmt::format("Nothing is tried {}: {}{}", where, why, why.ends_with('.') ? "" : "."));
  }

  // Fills the machine with copies of a single run. Each variant follows its own single run.
  Place add_replicas(std::size_t single, Stage stage) {
    const auto each = all_[single].layout;
    const int runs = std::min(hardware_.gpus / each.gpus, hardware_.cores / each.cores);
    if (runs < 2) return std::nullopt;
    const auto first = add(layout(runs * each.gpus, runs * each.cores, runs), stage);
    for (auto at = first.value_or(all_.size()); at < all_.size(); ++at) {
      all_[at].parent = find(each, all_[at].variant.label).value_or(single);
      all_[at].hope = hope_of_a_copy * runs;
    }
    return first;
  }

  void add_linked_sets() {
    Place fewer;
    for (int gpus = 2; gpus <= hardware_.gpus;) {
      const auto set = add(fair_share(gpus), gpus <= 4 ? Essential : Likely, fewer, hope_of_more_cards);
      if (set) add_replicas(*set, Likely);
      if (set) fewer = set;
      gpus = gpus < hardware_.gpus ? std::min(2 * gpus, hardware_.gpus) : gpus + 1;
    }
  }

  void add_shared_cards(std::size_t unshared) {
    const int gpus = all_[unshared].layout.gpus;
    Place parent = unshared;
    for (int each = 2; parent && each <= most_runs_per_gpu; each *= 2) {
      parent = add(layout(gpus, hardware_.cores, gpus * each), each == 2 ? Essential : Likely, parent,
                   each == 2 ? hope_of_sharing : hope_of_more_sharing);
    }
  }

  const Hardware& hardware_;
  const VariantSource& variants_for_;
  Tuning& tuning_;
  std::vector<Candidate>& all_;
};

}  // namespace

void propose_candidates(const Hardware& hardware, const VariantSource& variants_for, Tuning& tuning) {
  Proposer proposer(hardware, variants_for, tuning);
  proposer.on_cards();
  proposer.on_cpus();
}

}  // namespace gpuq::tune
