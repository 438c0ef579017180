#include "schedule/order/standing.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

namespace gpuq {
namespace {

// A card counts for this long from the moment it is handed out until it is given back. Otherwise a user
// could take every free card in one pass, having used nothing yet.
constexpr double advance_hours = 1;

// Jobs that a lowered limit has left unable ever to start are stepped over, but a walk must stay short.
constexpr int most_stepped_over = 1000;

// Somebody who has left the lab drops out of the list in the end.
constexpr double least_hours_listed = 1e-4;

double hours_in(Milliseconds time) {
  return std::chrono::duration<double, std::ratio<3600>>(time).count();
}

}  // namespace

Tariff::Tariff(const Machine& machine)
    : cards_(std::max(static_cast<int>(machine.gpus.size()), 1)),
      cores_(std::max(static_cast<int>(machine.cores.size()), 1)) {
  for (const auto& core : machine.cores) {
    cpus_ += static_cast<int>(core.cpus.size());
    threads_per_core_ = std::max(threads_per_core_, static_cast<int>(core.cpus.size()));
  }
}

Amount Tariff::amount(Claimed claimed) const {
  const auto parts =
      claimed.card_parts > 0 ? claimed.card_parts : std::int64_t{claimed.gpus} * parts_of_a_card;
  if (claimed.cpus >= cpus_) return {parts, cores_, 1};  // Not all cores need have as many threads.
  const int cores = claimed.cpus > 0 ? 1 + ((claimed.cpus - 1) / threads_per_core_) : claimed.gpus;
  return {parts, std::clamp(cores, 1, cores_), 1};
}

double Tariff::cards(Claimed claimed) const {
  const int cores = amount(claimed).cores;
  if (cores == cores_) return std::max(cards_, claimed.gpus);
  if (claimed.card_parts > 0) return static_cast<double>(claimed.card_parts) / parts_of_a_card;
  return claimed.gpus > 0 ? claimed.gpus : static_cast<double>(cores) / cores_;
}

const PastUse& charge_run(UseLedger& ledger, const JobRecord& job, Time ended, const Machine& machine,
                          const FairShare& rules) {
  auto& account = ledger[job.user];
  account.add(Tariff(machine).cards(Claimed(job.spec.request)), job.started.value_or(ended), ended,
              rules.half_life);
  return account;
}

// Merges the lanes by the points of their heads.
class Standing::Walk : public Turns {
 public:
  Walk(Standing& standing, const WaitingLine& line, FindJob find)
      : standing_(standing), find_(std::move(find)), quotas_(standing.quotas_) {
    standing_.as_walked_ = quotas_;
    for (const auto& [lane, places] : line.lanes()) {
      const double points = standing.priority_of(lane.queue) - (weight() * standing.gpu_hours(lane.user));
      cursors_.push_back({&lane, &places, places.begin(), points});
    }
  }

  std::optional<JobId> next() override {
    while (auto* cursor = best()) {
      const auto& place = *cursor->head++;
      if (place.id == called_up_) continue;
      const auto overdraft = quotas_.overdraft(*cursor->lane, standing_.tariff_.amount(place.claimed));
      if (!overdraft) return give(*cursor, place);
      if (!overdraft->is_for_good()) {
        quotas_.keep_for(place.id, *overdraft);
        standing_.as_walked_.keep_for(place.id, *overdraft);
      }
      if (!overdraft->is_for_good() || ++cursor->stepped_over == most_stepped_over) cursor->finish();
    }
    return std::nullopt;
  }

  bool call_up(JobId id) override {
    const auto* job = find_(id);
    if (job == nullptr) return false;
    const auto lane = WaitingLine::lane_of(*job);
    const auto cursor = std::ranges::find_if(cursors_, [&](const Cursor& one) { return *one.lane == lane; });
    if (cursor == cursors_.end()) return false;
    const auto place = cursor->places->find(WaitingLine::place_of(*job));
    if (place == cursor->places->end() || quotas_.overdraft(lane, standing_.tariff_.amount(place->claimed)))
      return false;
    called_up_ = give(*cursor, *place);
    return true;
  }

  bool leaves_room_for(JobId earlier) const override {
    const auto& job = *find_(earlier);
    auto after = quotas_;
    after.keep_nothing();
    after.take(*given_in_->lane, standing_.tariff_.amount(given_->claimed));
    return !after.overdraft(WaitingLine::lane_of(job), standing_.tariff_.amount(Claimed(job.spec.request)));
  }

  void started() override {
    quotas_.take(*given_in_->lane, standing_.tariff_.amount(given_->claimed));
    const double cost = weight() * advance_hours * standing_.tariff_.cards(given_->claimed);
    for (auto& cursor : cursors_) {
      if (cursor.lane->user == given_in_->lane->user) cursor.points -= cost;
    }
  }

  void leave_lane() override { given_in_->finish(); }
  void drop_gpu_jobs() override { drop(true); }
  void drop_cpu_jobs() override { drop(false); }

 private:
  struct Cursor {
    bool is_finished() const { return head == places->end(); }
    void finish() { head = places->end(); }

    const WaitingLine::Lane* lane;
    const std::set<WaitingLine::Place>* places;
    std::set<WaitingLine::Place>::const_iterator head;
    double points;  // Those that all of the lane's jobs have alike.
    int stepped_over = 0;
  };

  double weight() const { return standing_.settings_->fair_share.weight; }

  Cursor* best() {
    const auto order = [&](const Cursor& cursor) {
      return std::pair(hours_in(cursor.head->since - standing_.now_) - cursor.points, cursor.head->id);
    };
    Cursor* first = nullptr;
    for (auto& cursor : cursors_) {
      if (!cursor.is_finished() && (first == nullptr || order(cursor) < order(*first))) first = &cursor;
    }
    return first;
  }

  JobId give(Cursor& cursor, const WaitingLine::Place& place) {
    given_in_ = &cursor;
    given_ = &place;
    return place.id;
  }

  void drop(bool with_gpus) {
    for (auto& cursor : cursors_) {
      if (cursor.lane->wants_gpus == with_gpus) cursor.finish();
    }
  }

  Standing& standing_;
  FindJob find_;
  Quotas quotas_;
  std::vector<Cursor> cursors_;
  Cursor* given_in_ = nullptr;
  const WaitingLine::Place* given_ = nullptr;
  std::optional<JobId> called_up_;
};

Standing::Standing(const Settings& settings, const Machine& machine, const UseLedger& ledger,
                   const std::map<JobId, JobRecord>& running, Time now)
    : settings_(&settings),
      ledger_(&ledger),
      tariff_(machine),
      now_(now),
      quotas_(settings),
      as_walked_(settings) {
  for (const auto& [id, job] : running) {
    const Claimed claimed(job.spec.request);
    const double cards = tariff_.cards(claimed);
    running_hours_[job.user] += (cards * advance_hours) + faded_hours(cards, job.started.value_or(now), now,
                                                                      settings.fair_share.half_life);
    quotas_.take(WaitingLine::lane_of(job), tariff_.amount(claimed));
  }
  as_walked_ = quotas_;
}

Rank Standing::rank(const JobRecord& job) const {
  return {.age = hours_in(std::max(now_ - ages_from(job), Milliseconds(0))),
          .use = settings_->fair_share.weight * gpu_hours(job.user),
          .queue = priority_of(job.spec.queue),
          .nice = job.spec.nice};
}

std::optional<Overdraft> Standing::overdraft(const JobRecord& job) const {
  auto found = as_walked_.overdraft(WaitingLine::lane_of(job), tariff_.amount(Claimed(job.spec.request)));
  if (found && found->behind == job.id) found->behind.reset();
  return found;
}

Shares Standing::shares(const WaitingLine& line) const {
  std::map<std::string, int> waiting;
  for (const auto& [whose, count] : line.counts()) waiting[whose.first] += count;
  for (const auto& [user, hours] : running_hours_) waiting.try_emplace(user);
  for (const auto& [user, past] : *ledger_) {
    if (gpu_hours(user) >= least_hours_listed) waiting.try_emplace(user);
  }
  for (const auto& [user, limits] : settings_->users) waiting.try_emplace(user);
  Shares shares{settings_->fair_share};
  for (const auto& [user, count] : waiting) {
    const Sharers own(LimitKind::Scope::User, user, "");
    const auto taken = quotas_.taken_by(own);
    const double hours = gpu_hours(user);
    shares.users.push_back({user, hours, shares.rules.weight * hours,
                            static_cast<int>(taken.card_parts / parts_of_a_card), taken.cores, taken.jobs,
                            count, quotas_.limits_of(own),
                            static_cast<int>(taken.card_parts % parts_of_a_card)});
  }
  std::ranges::sort(shares.users, {},
                    [](const UserShare& one) { return std::pair(one.gpu_hours, one.user); });
  return shares;
}

std::unique_ptr<Turns> Standing::walk(const WaitingLine& line, FindJob find) {
  return std::make_unique<Walk>(*this, line, std::move(find));
}

double Standing::gpu_hours(const std::string& user) const {
  const auto past = ledger_->find(user);
  const auto present = running_hours_.find(user);
  return (past == ledger_->end() ? 0 : past->second.hours_at(now_, settings_->fair_share.half_life)) +
         (present == running_hours_.end() ? 0 : present->second);
}

int Standing::priority_of(const std::string& queue) const {
  const auto* rules = find_queue(*settings_, queue);
  return rules == nullptr ? 0 : rules->priority;
}

}  // namespace gpuq
