#include "job/history.h"

#include <cmath>

#include "job/codec.h"
#include "os/json.h"

namespace gpuq {
namespace {

constexpr int history_format = 1;

Json rounded_json(std::optional<double> value, double parts) {
  return value ? Json(std::round(*value * parts) / parts) : Json();
}

}  // namespace

// Samples and threads are many, so they are written as lists, to whose end later releases may add.
// NOLINTBEGIN(misc-use-internal-linkage): found by argument-dependent look-up.
void to_json(Json& json, const CardSample& card) {
  json = Json::array({rounded_json(card.utilisation, 10), card.memory, rounded_json(card.temperature, 10),
                      rounded_json(card.power, 10)});
}

void from_json(const Json& json, CardSample& card) {
  json.at(0).get_to(card.utilisation);
  json.at(1).get_to(card.memory);
  json.at(2).get_to(card.temperature);
  json.at(3).get_to(card.power);
}

void to_json(Json& json, const Sample& sample) {
  json = Json::array({sample.ended, rounded_json(sample.busy_cores, 100),
                      rounded_json(sample.waiting_cores, 100), sample.memory,
                      rounded_json(sample.suspended, 100), sample.cards,
                      rounded_json(sample.ns_per_day, 1000), rounded_json(sample.progress, 10000)});
}

void from_json(const Json& json, Sample& sample) {
  json.at(0).get_to(sample.ended);
  json.at(1).get_to(sample.busy_cores);
  json.at(2).get_to(sample.waiting_cores);
  json.at(3).get_to(sample.memory);
  json.at(4).get_to(sample.suspended);
  json.at(5).get_to(sample.cards);
  json.at(6).get_to(sample.ns_per_day);
  json.at(7).get_to(sample.progress);
}

void to_json(Json& json, const ThreadActivity& thread) {
  json = Json::array({thread.id, thread.name, thread.cpu_time, thread.wait_time, Indices::of(thread.cpus)});
}

void from_json(const Json& json, ThreadActivity& thread) {
  json.at(0).get_to(thread.id);
  json.at(1).get_to(thread.name);
  json.at(2).get_to(thread.cpu_time);
  json.at(3).get_to(thread.wait_time);
  thread.cpus = json.at(4).get<Indices>().numbers();
}

GPUQ_JSON_MEMBERS(ProcessActivity, pid, parent, name, started, last_seen, cpu_time, peak_memory, thread_count,
                  threads, gpus)
GPUQ_JSON_MEMBERS(StrayCard, gpu, uuid, program, first_seen, last_seen)
GPUQ_JSON_MEMBERS(JobHistory, started, complete, summary, samples, wait_time, suspended_time, processes,
                  stray_cards, runs)
// NOLINTEND(misc-use-internal-linkage)

std::string encode_history(const JobHistory& history) {
  Json contents = history;
  contents["format"] = history_format;
  return os::encode(std::move(contents)) + '\n';
}

JobHistory decode_history(std::string_view text) {
  try {
    const auto contents = os::decode(text);
    if (contents.at("format") > history_format) fail("a newer gpuq wrote it; run that one");
    return contents.get<JobHistory>();
  } catch (const Json::exception&) {
    fail("it is damaged");
  }
}

}  // namespace gpuq
