#include "daemon/loop.h"

#include <algorithm>
#include <csignal>

#include "daemon/changes.h"
#include "daemon/log.h"
#include "daemon/mailer.h"
#include "daemon/questions.h"
#include "daemon/transitions.h"
#include "syntax/text.h"

namespace gpuq::daemon {
namespace {

constexpr Seconds retry_interval{2};

// The wall clock may be set while the daemon sleeps.
constexpr Milliseconds longest_calendar_sleep = std::chrono::minutes(1);

std::optional<os::Instant> wake_time_for(std::optional<Time> time) {
  if (!time) return std::nullopt;
  return os::SteadyClock::now() + std::clamp(*time - current_time(), Milliseconds(0), longest_calendar_sleep);
}

}  // namespace

Loop::Loop(const Instance& instance)
    : signals_({SIGTERM, SIGINT, SIGHUP, SIGPIPE, SIGXFSZ}),
      tenancy_(instance),
      state_(instance),
      clients_(instance.socket(), instance.is_shared ? os::Audience::Everyone : os::Audience::OwnUser) {}

void Loop::run() {
  log(fmt::format("gpuq {} started, with {} running", GPUQ_VERSION,
                  count_of(state_.queue.running().size(), "job")));
  while (!tenancy_.has_lapsed()) {
    state_.settings_watch.refresh();
    state_.fences.review();
    const auto [replies, launches] = decide();
    for (const auto& [client, reply] : replies) client->answer(reply);
    for (const auto& launch : launches) state_.supervisors.launch(launch);
    state_.supervisors.follow_queue();
    send_mails();
    answer_questions();
    // A pause may be for want of the room that they take.
    if (state_.pause || state_.stopping) state_.supervisors.remove_spent_attempts();
    if (state_.stopping) break;
    while (!sleep()) {
    }
  }
  clients_.stop_listening();
  for (auto& client : clients_) {
    if (client.call()) client.answer(protocol::Stopping{});
  }
  log(tenancy_.has_lapsed() ? "stopped, because the state folder was removed" : "stopped");
}

// False if it only served connections, which calls for no turn.
bool Loop::sleep() {
  os::Poller poller;
  poller.on_readable(signals_.fd(), [&] {
    while (const auto signal = signals_.next()) state_.stopping |= signal == SIGTERM || signal == SIGINT;
  });
  tenancy_.watch(poller);
  clients_.watch(poller);
  state_.supervisors.watch(poller);
  state_.dispatcher.watch(poller);
  state_.tethers.watch(poller);
  state_.callers.watch(poller);
  if (is_paused()) {
    poller.wake_by(state_.pause->until);
  } else {
    poller.wake_by(state_.supervisors.next_news());
    poller.wake_by(state_.dispatcher.next_try());
    poller.wake_by(wake_time_for(state_.gatekeeper.next_alarm()));
    poller.wake_by(wake_time_for(next_scratch_expiry_));
    if (retention_.is_sweeping()) poller.wake_by(os::Instant{});
  }
  const int stirred = poller.wait();
  return stirred == 0 || stirred > clients_.chores() || poller.is_overdue();
}

// Each try that fails has answered a call, so this ends.
Loop::Decisions Loop::decide() {
  while (true) {
    if (auto decisions = try_to_decide()) return std::move(*decisions);
  }
}

// Nothing if one call was at fault. It has been refused, and the rest undone.
std::optional<Loop::Decisions> Loop::try_to_decide() {
  Decisions decisions;
  Client* being_served = nullptr;
  try {
    if (!is_paused()) record_results();
    for (auto& client : clients_) {
      being_served = &client;
      auto reply = client.call() ? carry_out(*client.call(), state_) : std::nullopt;
      if (reply) decisions.replies.emplace_back(&client, std::move(*reply));
    }
    being_served = nullptr;
    if (!is_paused() && !state_.stopping) {
      for (const auto id : state_.tethers.loose()) {
        state_.queue.change(id, [](JobRecord& job) { apply(JobAction::Cancel, job, current_time()); });
      }
      decisions.launches = state_.dispatcher.dispatch();
      expire_scratch();
      retention_.step(state_.queue.store(), state_.settings.record_keep, current_time());
    }
    state_.queue.commit();
    if (!is_paused()) state_.pause.reset();
  } catch (const std::exception& error) {
    // Whatever it was, ending here would only bring the next daemon to the same place. A damaged store
    // cannot be rolled back, though, and that does end this one. The next will say what to do.
    state_.queue.roll_back();
    next_scratch_expiry_ = Time{};
    if (being_served != nullptr && dynamic_cast<const StoreError*>(&error) == nullptr) {
      log(fmt::format("a call of user {} failed: {}", being_served->user(), printable(error.what())));
      being_served->answer(protocol::Refusal{fmt::format("{}; nothing was changed", error.what())});
      return std::nullopt;
    }
    pause(fmt::format("the queue cannot be saved ({})", error.what()));
    decisions = {};
    for (auto& client : clients_) {
      if (client.call() && changes_queue(*client.call()))
        client.answer(reply_after_roll_back(*client.call(), state_));
    }
  }
  return decisions;
}

void Loop::record_results() {
  const auto now = current_time();
  for (const auto& ended : state_.supervisors.results()) {
    const auto& [id, result] = ended;
    state_.fences.clear_after(state_.queue.running().at(id));
    if (result.outcome) state_.dispatcher.charge(id, result.outcome->ended);
    state_.queue.change(id, [&](JobRecord& job) { end_attempt(job, ended.second, now); });
    if (!result.obstacle.empty()) pause(result.obstacle);
    if (!result.outcome) never_began_.insert(id);
    if (!result.outcome || result.kept_scratch.empty()) continue;
    state_.queue.store().keep_scratch({id, result.outcome->ended + state_.settings.scratch_keep});
    next_scratch_expiry_ = Time{};
  }
}

void Loop::expire_scratch() {
  auto& store = state_.queue.store();
  if (!next_scratch_expiry_ || *next_scratch_expiry_ > current_time()) return;
  auto oldest = store.oldest_scratch();
  if (oldest && oldest->expires <= current_time()) {
    // A job that has been requeued will want its folders again.
    const auto job = store.find(oldest->job).value();
    try {
      if (job.outcome) discard_scratch(job);
    } catch (const Error& error) {
      log(fmt::format("job {}'s scratch folders stay: {}", label_of(job), error.what()));
    }
    store.forget_scratch(oldest->job);
    oldest = store.oldest_scratch();
  }
  next_scratch_expiry_ = oldest ? std::optional(oldest->expires) : std::nullopt;
}

void Loop::send_mails() {
  for (const auto& milestone : state_.queue.take_milestones()) {
    const bool is_retry =
        milestone.job.state == JobState::Running && never_began_.erase(milestone.job.id) > 0;
    if (!is_retry) send_mail(milestone, state_.queue, state_.settings);
  }
}

void Loop::answer_questions() {
  for (auto& client : clients_) {
    try {
      if (client.call()) answer(client, state_);
    } catch (const std::exception& error) {
      client.answer(protocol::Refusal{error.what()});
    }
  }
}

void Loop::pause(std::string cause) {
  if (std::exchange(logged_pause_, cause) != cause) log("paused: " + cause);
  state_.pause = {std::move(cause), os::SteadyClock::now() + retry_interval};
}

bool Loop::is_paused() const {
  return state_.pause && os::SteadyClock::now() < state_.pause->until;
}

}  // namespace gpuq::daemon
