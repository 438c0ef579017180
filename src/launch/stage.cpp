#include "launch/stage.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "job/variables.h"
#include "launch/terms.h"
#include "md/asking.h"
#include "md/command.h"
#include "md/stamp.h"
#include "os/error.h"
#include "os/random.h"
#include "os/spawn.h"
#include "stages/stage_book.h"
#include "syntax/terminal.h"

namespace gpuq::launch {
namespace {

using stages::StageNote;

class StageVisit {
 public:
  StageVisit(Path book, md::Subject& subject) : book_(std::move(book)), subject_(subject) {}

  void make() {
    stay_if_stopping();
    try {
      find_note();
      if (note_.complete) pass_over();
      start();
    } catch (const Error& error) {
      refuse(error.what());
    }
    stay_if_stopping();
    setenv(stages::stage_variable, kind(), 1);
    if (note_.engine.empty()) follow_to_its_end();
  }

 private:
  // The ranks of one MD run come to its stage together.
  std::string name_of_visit() const {
    if (terms_.ranks == 1 || resumer_ == nullptr) return token_ + os::random_token();
    std::string step;
    for (const char* name : {"GPUQ_JOB_STEP", "SLURM_STEP_ID", "PMIX_NAMESPACE"})
      step += os::variable(name).value_or("");
    return token_ + (step.empty() ? std::to_string(getppid()) : step);
  }

  // A script may come to the same file or command several times, and each is a stage of its own.
  void find_note() {
    const auto folder = std::filesystem::current_path();
    const md::Stage unbegun{folder};
    const auto title = resumer_ != nullptr ? resumer_->state_file(subject_.command, folder).native()
                                           : fmt::format("`{}`", shell_join(subject_.command));
    const auto key = md::digest_of(
        resumer_ != nullptr ? title : fmt::format("{} {} {}", folder.native(), title, terms_.rank));
    for (int turn = 0;; ++turn) {
      const auto name = fmt::format("{}-{}", key, turn);
      note_ = book_.note(name).value_or(
          StageNote{.name = name, .title = title, .stage = unbegun, .first_visit = visit_});
      note_.stage.follows_own = turn > 0;
      const bool was_complete = note_.complete;
      note_.catch_up();
      if (note_.visit == visit_ || !note_.was_visited_in(token_)) break;
      // The stage to come may replace the files that show this.
      if (note_.complete != was_complete) book_.save(note_);
    }
    note_.visit = visit_;
    note_.host = os::host_name();
    note_.process = os::find_process(getpid()).value().id;
    note_.was_resumed = false;
  }

  [[noreturn]] void pass_over() {
    note_.complete = true;
    book_.save(note_);
    say(fmt::format("`{}` has finished already, and is passed over", shell_join(subject_.command)));
    _exit(0);
  }

  void start() {
    const bool is_new = note_.first_visit == visit_;
    if (resumer_ != nullptr) {
      note_.was_resumed = !is_new && !note_.engine.empty();
      auto next = (note_.was_resumed ? resumer_->resume : resumer_->begin)(subject_, note_.stage);
      if (next.command.empty() && !note_.was_resumed && note_.stage.follows_own)
        fail("the job comes to {} a second time. Give each run files of its own.", note_.title);
      if (next.command.empty()) pass_over();
      if (note_.steps > 0 && resumer_->saved(note_.stage).steps == 0)
        fail(
            "{} no longer holds what the run had saved, and the run is not started again. Restore its files.",
            note_.title);
      if (!next.runs_whole) note_.engine = resumer_->engine;
      subject_.command = std::move(next.command);
      for (const auto& notice : next.notices) say(notice);
    } else if (subject_.engine != nullptr && !is_new) {
      fail("{} did not finish, and gpuq cannot resume {} by itself. See --continue-with.", note_.title,
           subject_.engine->title);
    }
    note_.abandoned = false;
    book_.save(note_);
  }

  // A stage that the script has already seen fail only fails again, so that a farm's other runs go on.
  [[noreturn]] void refuse(const std::string& cause) {
    if (!note_.abandoned) {
      book_.mark_refusal(token_, cause);
      stay();
    }
    book_.save(note_);
    fail("the run ended unfinished in an earlier segment, and {}", cause);
  }

  const char* kind() const {
    if (!note_.engine.empty()) return note_.engine.c_str();
    return subject_.engine != nullptr ? stages::whole_run_stage : stages::command_stage;
  }

  void follow_to_its_end() {
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child < 0) fail_errno("cannot start a process");
    if (child == 0) return;
    const int status = os::wait_for(child);
    note_.complete = status == 0;
    if (note_.complete) book_.save(note_);
    stay_if_stopping();
    _exit(status);
  }

  void stay_if_stopping() const {
    if (book_.is_stopping(token_)) stay();
  }

  // Until the job is ended. Any exit status would send the script on to its next line.
  [[noreturn]] static void stay() {
    while (true) pause();
  }

  void say(std::string_view text) const {
    if (terms_.rank == 0) tell("gpuq", "notice", text);
  }

  stages::StageBook book_;
  md::Subject& subject_;
  const md::Resumer* resumer_ = subject_.engine != nullptr ? md::resumer_of(subject_.engine->name) : nullptr;
  Terms terms_ = read_terms(os::current_environment());
  std::string token_ = os::variable(job_token_variable).value_or("");
  std::string visit_ = name_of_visit();
  StageNote note_;
};

void visit_stage(md::Subject& subject) {
  const auto book = os::variable(stages::book_variable);
  if (book && !md::has_flag(subject.command, {"-h", "-version", "--version"}))
    StageVisit(*book, subject).make();
}

}  // namespace

void enter_stage(md::Subject& subject) {
  if (subject.engine != nullptr) visit_stage(subject);
}

Words enter_stage(Words command) {
  for (auto start = command.begin(); start != command.end(); ++start) {
    md::Subject subject{.command = {start, command.end()}};
    const auto name = md::program_name(subject.command);
    // That will come to the stage by itself.
    if (name == "lava.mvapich2.wrapper" ||
        (name == "gpuq" && md::has_flag(subject.command, {"launch", "stage"})))
      return command;
    const auto program = md::locate(*start);
    subject.engine = program ? md::engine_of(subject.command, ".") : nullptr;
    if (subject.engine == nullptr) continue;
    subject.build = md::guess_build(subject.engine, *program);
    visit_stage(subject);
    // At a SIGTERM from Slurm, mpirun would kill its ranks before they had saved their state.
    if (os::variable(stages::book_variable)) setenv("OMPI_MCA_odls_base_sigkill_timeout", "5", 0);
    command.erase(start, command.end());
    command.insert(command.end(), subject.command.begin(), subject.command.end());
    return command;
  }
  md::Subject subject{.command = command};
  visit_stage(subject);
  return command;
}

}  // namespace gpuq::launch
