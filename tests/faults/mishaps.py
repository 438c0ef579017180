"""Faults that need a story of their own."""

import re
import threading
import time

from patient_user import User
from promises import Broken
from rig import until
from trap import EVERY_STEP


def stillbirths(user: User) -> None:
    """While each first process dies before its start mark, the queue pauses between tries, and fails no job."""
    trap = user.rig.trap
    deaths: list[float] = []

    def strike(pid: int) -> None:
        deaths.append(time.monotonic())
        user.rig.kill(pid)

    trap.set("starter", EVERY_STEP, strike, lambda: None)
    job = user.submit("unlucky", "-g1")
    until("a pause", lambda: (job.records(user.jobs())[0]["reason"] or {}).get("kind") == "paused")
    until("another try", lambda: len(deaths) > 1)
    trap.clear()
    if deaths[1] - deaths[0] < 1:
        raise Broken("the queue tried again at once")


def refusal_then_crash(user: User) -> None:
    """A submission whose sync failed is whole in the log, and must not come back with the next daemon."""
    user.wait(user.submit("earlier"))
    user.expects_trouble = True
    user.rig.trap.controls.syncs_to_fail = 1000
    if not user.try_to_submit("refused").refused:
        raise Broken("a job was acknowledged although its sync had failed")
    user.rig.kill_daemon()
    user.rig.trap.controls.syncs_to_fail = 0


def end_before_start(user: User) -> None:
    """With the clock set back under a job, no dialect says that it has run for less than no time."""
    job = user.start("backwards", "-g1", does="go")
    user.rig.trap.controls.clock_shift = -86400
    views = [("bjobs", "-o", "run_time pend_time", job.id), ("sacct", "-j", job.id, "-o", "Elapsed,ElapsedRaw,CPUTime"),
             ("scontrol", "show", "job", job.id)]
    shown = [user.insist(*words) for words in views]
    user.rig.open_gate("go")
    user.wait(job)
    for text in shown + [user.insist(*words) for words in views]:
        if re.search(r"(^|[ =])-\d", text, re.MULTILINE):
            raise Broken(f"a time is negative:\n{text}")


def drain_of_lost_card(user: User) -> None:
    """A drain is kept under the card's UUID. If that cannot be read, it must be refused, not forgotten."""
    user.rig.tell_driver("error 2 15")
    done = user.rig.gpuq("drain", 2)
    user.rig.tell_driver("")
    if done.returncode == 0 and user.ask("gpus")["gpus"][2]["state"] != "drained":
        raise Broken("a card that was drained while it was lost has come back into service")


def relay(user: User) -> None:
    """Just when an heir has listed the processes, a job's last one starts another and ends."""
    rig = user.rig
    relayed = threading.Event()

    def commands() -> str:
        return "\n".join(rig.census().values())

    def strike(pid: int) -> None:
        if rig.trap.caught == "look" and not relayed.is_set():
            rig.open_gate("relay")
            until("the relay", lambda: "gate-never" in (now := commands()) and "relay go" not in now)
            relayed.set()

    rig.trap.controls.hides_cgroups = True
    job = user.start("runner", "-g4", does="relay go", ends="interrupted")
    rig.kill_daemon()
    rig.kill(int(user.starts(job)[0][4]))
    rig.open_gate("go")
    # Of the job's two shells, only the one that waits to relay is left.
    until("the script to end", lambda: "gate-relay" in (now := commands()) and now.count("relay go") == 1)
    rig.trap.set("supervisor", EVERY_STEP, strike, lambda: None)
    user.wait(job)
    rig.trap.clear()
    if not relayed.is_set() or "gate-never" in commands():
        raise Broken("promise 3: the heir did not find the job's last process")


MISHAPS = {mishap.__name__: mishap
           for mishap in (stillbirths, refusal_then_crash, end_before_start, drain_of_lost_card, relay)}
