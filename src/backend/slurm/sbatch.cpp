#include "backend/slurm/sbatch.h"

#include <algorithm>

#include "backend/slurm/sbatch_options.h"
#include "backend/slurm/shard_request.h"
#include "backend/slurm/sinfo.h"
#include "backend/slurm/squeue.h"
#include "os/environment.h"
#include "os/random.h"
#include "syntax/amounts.h"
#include "syntax/slurm_options.h"

namespace gpuq::cluster {
namespace {

QueuedJobs own_queued_jobs(const Commands& slurm) {
  return queued_jobs(slurm, {.finished_since = Time{}, .only_user = os::user_name(), .overview = true});
}

// The name that the user will see it under.
std::string queue_for(const JobSpec& spec, const SlurmOptions& options, const ClusterUse& cluster,
                      const SlurmSettings& settings) {
  const auto partition = options.value("partition");
  if (const auto known = settings.queues.find(spec.queue); known != settings.queues.end()) {
    if (known->second == partition) return spec.queue;
  }
  const auto usual =
      std::ranges::find_if(cluster.queues, [](const auto& queue) { return queue.rules.is_default; });
  return partition.value_or(usual == cluster.queues.end() ? "" : usual->rules.name);
}

[[noreturn]] void pass_on_refusal(const Answer& answer) {
  auto lines = answer;
  for (auto& line : lines.complaints) {
    for (const std::string_view heading : {"Batch job submission failed: ", "allocation failure: "}) {
      if (line.starts_with(heading)) line.erase(0, heading.size());
    }
  }
  const auto cause = "Slurm refused the job: " + lines.complaint();
  if (answer.mentions("Invalid partition")) throw MisfitError({Misfit::Part::Queue, cause});
  if (answer.mentions("time limit is invalid")) throw MisfitError({Misfit::Part::TimeLimit, cause});
  if (answer.mentions("Invalid account"))
    fail(R"({}. An account for every job goes in gpuq.toml, under [slurm]: options = ["--account=NAME"])",
         cause);
  if (answer.mentions("Invalid --nice")) fail("{}. Only its administrators may give one below 0", cause);
  if (answer.mentions("Invalid job array"))
    fail("{}. `scontrol show config` gives the site's MaxArraySize, which every index must be below", cause);
  fail("{}", cause);
}

std::optional<JobId> job_listed_with(const Commands& slurm, const std::string& request) {
  try {
    const auto [jobs, tags] = own_queued_jobs(slurm);
    const auto found = std::ranges::find(tags, request, &Tag::request);
    if (found != tags.end()) return ref_of(jobs[found - tags.begin()]).id;
  } catch (const SlurmSilent&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// A slow controller may yet take the job. With its folder gone it cannot run, so it is safe to submit again.
// Gives its number instead if it has already started.
std::optional<JobId> withdraw(const JobFolder& folder) {
  const JobFolder aside(folder.path().native() + ".withdrawn");
  std::filesystem::rename(folder.path(), aside.path());
  const auto runs = aside.runs();
  if (runs.empty()) {
    std::filesystem::remove_all(aside.path());
    return std::nullopt;
  }
  std::filesystem::rename(aside.path(), folder.path());
  return ref_of(runs[0].job).id;
}

JobId find_after_lost_reply(const Commands& slurm, const JobFolder& folder, const SlurmSilent& loss) {
  auto id = job_listed_with(slurm, folder.path().filename());
  if (!id) id = withdraw(folder);
  if (!id) fail("{}. Should Slurm take the job later, it will end without running anything", loss.what());
  return *id;
}

Receipt call_sbatch(const Commands& slurm, const Words& arguments, const JobFolder& folder, bool is_trial) {
  Receipt receipt;
  try {
    const auto answer = slurm.run("sbatch", arguments);
    if (answer.status != 0) pass_on_refusal(answer);
    if (is_trial) return receipt;
    const auto id = job_announced_in(answer.out);
    if (!id) throw SlurmSilent("Slurm's sbatch gave no job number", true);
    receipt.id = *id;
    for (const auto& line : answer.complaints) receipt.notices.push_back("Slurm says: " + line);
  } catch (const SlurmSilent& loss) {
    if (is_trial || !loss.may_have_heard) throw;
    receipt.id = find_after_lost_reply(slurm, folder, loss);
    receipt.notices.emplace_back("Slurm's reply was lost, but it has the job");
  }
  return receipt;
}

// Slurm has the job by now, and an error would have the user submit it again.
void keep_track_of(Receipt& receipt, const std::string& request, const Commands& slurm, const OwnJobs& own,
                   Seconds keep) {
  try {
    own.link(receipt.id, request);
    own.expire(keep, [&] {
      std::set<std::string> in_use;
      for (const auto& tag : own_queued_jobs(slurm).tags) in_use.insert(tag.request);
      return in_use;
    });
  } catch (const std::exception& error) {
    receipt.notices.push_back(fmt::format("gpuq could not bring its own files up to date: {}", error.what()));
  }
}

}  // namespace

std::optional<JobId> job_announced_in(std::string_view text) {
  std::optional<JobId> id;
  for (const auto line : split(text, '\n')) {
    if (const auto number = to_integer(trim(line.substr(0, line.find(';'))))) id = JobId{*number};
  }
  return id;
}

Receipt submit_to(const Commands& slurm, const OwnJobs& own, const Settings& settings,
                  Submission submission) {
  const auto cluster = survey_cluster(slurm);
  auto [arguments, notices] = sbatch_options(submission, cluster, settings.slurm);
  const SlurmOptions options(arguments);
  auto& spec = submission.spec;
  note_shards(options, cluster, spec.request);
  spec.queue = queue_for(spec, options, cluster, settings.slurm);
  const Tag tag{os::random_token(), settings.slurm.queues.contains(spec.queue) ? spec.queue : ""};
  const auto label = spec.labels.find("comment");
  const auto comment = options.value("comment").value_or(label == spec.labels.end() ? "" : label->second);

  own.prepare();
  const auto folder = own.folder_of(tag.request);
  Receipt receipt;
  try {
    std::ranges::move(folder.stage(submission, notices, settings), std::back_inserter(arguments));
    constexpr std::size_t longest_comment = 900;  // Slurm takes 1024 bytes.
    arguments.insert(
        arguments.end(),
        {"--comment=" + comment_with(tag, printable(comment).substr(0, longest_comment)), "--ignore-pbs",
         submission.trial ? "--test-only" : "--parsable", folder.batch_script()});
    receipt = call_sbatch(slurm, arguments, folder, submission.trial);
  } catch (...) {
    std::error_code already_gone;
    std::filesystem::remove_all(folder.path(), already_gone);
    throw;
  }
  if (submission.trial) {
    std::filesystem::remove_all(folder.path());
  } else {
    keep_track_of(receipt, tag.request, slurm, own, settings.history_keep);
  }
  receipt.notices.insert(receipt.notices.begin(), notices.begin(), notices.end());
  receipt.queue = spec.queue;
  return receipt;
}

}  // namespace gpuq::cluster
