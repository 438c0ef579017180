#pragma once

// Which benchmark to run next. Pure: all that it knows is in the candidates.

#include <optional>
#include <vector>

#include "tune/tuning.h"

namespace gpuq::tune {

inline constexpr int usual_repeats = 5;

struct Allowance {
  Milliseconds budget{};
  Milliseconds left{};
  Milliseconds length{};  // Of a benchmark, without its start-up.
  int most_repeats = usual_repeats;
};

// Short enough that the budget covers a look at the likely candidates, and then repeats.
Seconds length_for(Seconds budget, std::size_t candidates);

// How long a benchmark of it should take once it has started.
Milliseconds expected_time(const Candidate& candidate, const std::vector<Candidate>& all,
                           Milliseconds length);

// Each hopeful candidate once, then the leaders and their close rivals again. A postponed one comes only when
// there is no other. Nothing if all is settled, or no benchmark that is wanted fits the time left.
std::optional<std::size_t> next_candidate(const std::vector<Candidate>& candidates,
                                          const Allowance& allowance);

// Whether more time would change nothing.
bool is_settled(const std::vector<Candidate>& candidates, int most_repeats);

// Whether it is left untried because of how its parent, or an ancestor, did.
bool is_hopeless(std::size_t index, const std::vector<Candidate>& candidates);

// What the queue did with one job goes for all that are no smaller, if it waited, or no larger, if it ran.
void note_busy_queue(const Layout& layout, std::vector<Candidate>& candidates);
void note_free_queue(const Layout& layout, std::vector<Candidate>& candidates);

}  // namespace gpuq::tune
