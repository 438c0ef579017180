#include "md/accounts.h"

#include <algorithm>
#include <tuple>

#include "md/tags.h"

namespace gpuq::md {
namespace {

bool has_ended(const Account& account) {
  return account.run.log.ending != Ending::Incomplete;
}

bool surely_same(const Account& logged, const Account& screen) {
  const auto& one = logged.run.log;
  const auto& other = screen.run.log;
  if (!one.command.empty()) return one.command == other.command && one.folder == other.folder;
  return has_ended(logged) && one.ending == other.ending && one.ns_per_day == other.ns_per_day &&
         one.step == other.step;
}

// mdrun can run on with energies that are not numbers, which only its log shows.
bool could_end_so(const RunLog& logged, const RunLog& screen) {
  if (logged.ending == Ending::Incomplete || logged.ending == screen.ending) return true;
  return find_symptom(logged, tags::blow_up) != nullptr && logged.resumed_step == screen.resumed_step;
}

bool likely_same(const Account& logged, const Account& screen) {
  if (!logged.run.log.command.empty() && !screen.run.log.command.empty()) return false;
  if (screen.last_look < logged.first_look) return false;
  if (!has_ended(screen)) return true;
  return !logged.run.running && could_end_so(logged.run.log, screen.run.log);
}

// A program that only printed its help.
bool tells_nothing(const Account& account) {
  return !account.run.running && !account.run.log.step && !has_ended(account) && account.run.processes == 0;
}

// LAMMPS's `log` command goes on in a file that lacks all that was said before.
void follow_moves(std::vector<Account>& accounts) {
  for (auto earlier = accounts.begin(); earlier != accounts.end();) {
    const auto later = std::ranges::find_if(accounts, [&](const Account& each) {
      return earlier->moved && !each.moved && !each.on_screen && each.owner != 0 &&
             each.owner == earlier->owner;
    });
    if (later == accounts.end()) {
      ++earlier;
      continue;
    }
    auto& log = later->run.log;
    auto before = earlier->run.log;
    if (before.step == log.resumed_step && !before.minimisation)
      log.first_step = log.resumed_step = before.resumed_step;
    before.step.reset();
    before.last_step.reset();
    before.later_stage = true;
    supplement(log, before);
    earlier = accounts.erase(earlier);
  }
}

void join(Account& logged, const Account& screen) {
  if (!screen.interleaved) supplement(logged.run.log, screen.run.log);
  // An appended log has the total of its first part, though the input may have been extended since.
  if (!screen.interleaved && screen.run.log.last_step && logged.run.log.resumed_step > 0 &&
      screen.run.log.resumed_step == logged.run.log.resumed_step) {
    logged.run.log.last_step = screen.run.log.last_step;
  }
  if (!logged.run.steps_per_second && !screen.interleaved)
    logged.run.steps_per_second = screen.run.steps_per_second;
  // The screen has runs in their true order.
  if (screen.first_look == logged.first_look) logged.written = screen.written;
}

}  // namespace

void supplement(RunLog& log, const RunLog& other) {
  const auto fill = [&](auto RunLog::* member) {
    if (!(log.*member)) log.*member = other.*member;
  };
  if (log.version.empty()) log.version = other.version;
  fill(&RunLog::last_step);
  fill(&RunLog::time_step);
  fill(&RunLog::ranks);
  if (other.gpus_used > 0 && log.devices.empty()) {
    log.gpus_used = other.gpus_used;
    log.devices = other.devices;
    log.gpus_quote = other.gpus_quote;
    log.gpu_model = other.gpu_model;
    std::erase_if(log.symptoms, [](const Symptom& each) { return each.tag == tags::no_gpu_flags; });
  }
  fill(&RunLog::gpus_used);
  for (const auto& symptom : other.symptoms) {
    const bool explained =
        symptom.tag == tags::update_on_cpu || (symptom.tag == tags::no_gpu_flags && log.gpus_used != 0);
    if (!explained && !find_symptom(log, symptom.tag)) log.symptoms.push_back(symptom);
  }
  if (log.ending != Ending::Incomplete) return;
  // Amber's status file knows nothing of the earlier parts of a continued run.
  const auto uncounted = log.engine == "amber" ? log.resumed_step - other.resumed_step : 0;
  if (other.step) log.step = std::max(log.step, std::optional(*other.step + uncounted));
  log.ending = other.ending;
  log.ending_quote = other.ending_quote;
  if (other.steps_per_second) log.steps_per_second = other.steps_per_second;
  if (other.wall_seconds) log.wall_seconds = other.wall_seconds;
  if (other.ns_per_day && (!log.ns_per_day || other.ending != Ending::Incomplete)) {
    log.ns_per_day = other.ns_per_day;
    log.later_stage = other.later_stage;
  }
}

std::vector<Run> reconcile(std::vector<Account> accounts) {
  follow_moves(accounts);
  std::vector<bool> paired(accounts.size());
  std::vector<bool> absorbed(accounts.size());
  for (const auto is_same : {surely_same, likely_same}) {
    for (std::size_t logged = 0; logged < accounts.size(); ++logged) {
      for (std::size_t screen = 0; screen < accounts.size() && !accounts[logged].on_screen && !paired[logged];
           ++screen) {
        if (!accounts[screen].on_screen || paired[screen] ||
            accounts[screen].run.log.engine != accounts[logged].run.log.engine ||
            !is_same(accounts[logged], accounts[screen])) {
          continue;
        }
        join(accounts[logged], accounts[screen]);
        // The pair takes the screen's place in the order.
        std::swap(accounts[logged], accounts[screen]);
        paired[logged] = paired[screen] = absorbed[logged] = true;
      }
    }
  }

  std::vector<Account*> kept;
  for (std::size_t at = 0; at < accounts.size(); ++at) {
    auto& account = accounts[at];
    const bool garbled = account.interleaved && account.run.log.ending != Ending::Failed;
    if (!absorbed[at] && !garbled && !tells_nothing(account)) kept.push_back(&account);
  }
  std::ranges::sort(kept, {}, [](const Account* each) {
    return std::tuple(each->first_look, each->run.running, each->written, each);
  });
  std::vector<Run> runs;
  runs.reserve(kept.size());
  for (auto* account : kept) runs.push_back(std::move(account->run));
  return runs;
}

}  // namespace gpuq::md
