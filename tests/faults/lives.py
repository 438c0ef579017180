"""What a user does while a fault strikes. Each job's cards are wanted by another, which would notice a leftover."""

from collections.abc import Callable

from patient_user import User
from promises import Broken


def first_use(user: User) -> None:
    """The only one that begins with no daemon and no database."""
    user.wait(user.submit("first", "-g2", does="fail", ends="failed"))
    user.insist("daemon", "stop")


def hand_over(user: User) -> None:
    user.start("whole", "-g4", does="go")
    pair = user.submit("pair", "-g2")
    user.jobs()
    user.rig.open_gate("go")
    user.wait(pair)


def leftover(user: User) -> None:
    user.submit("untidy", "-g4", does="litter")
    user.wait(user.submit("next", "-g1"))


def cancel(user: User) -> None:
    running = user.start("running", "-g4", does="litter go", ends="cancelled")
    waiting = user.submit("waiting", "-g1", does="go", ends="cancelled")
    following = user.submit("next", "-g1")
    user.insist("cancel", waiting.id, running.id)
    user.wait(following)


def requeue(user: User) -> None:
    job = user.start("requeued", "-g4", does="go")
    starts = len(user.starts(job))
    job.requeues += 1
    done = user.rig.gpuq("scontrol", "requeue", job.id)
    if done.returncode == 0:
        user.await_start(job, starts)
    else:
        user.bear(("scontrol", "requeue"), done.stderr)
    user.rig.open_gate("go")
    user.wait(job)


def time_limit(user: User) -> None:
    user.submit("slow", "-g4", "--time=1s", does="go", ends="timeout")
    user.wait(user.submit("next", "-g4"))


def array(user: User) -> None:
    user.wait(user.submit("array", "-g2", tasks=3))


def dependency(user: User) -> None:
    first = user.submit("first", "-g1", does="go")
    second = user.submit("second", "-g1", after=first)
    user.rig.open_gate("go")
    if user.wait(first) != "completed":
        second.ends = "cancelled"
        user.insist("cancel", second.id)
    user.wait(second)


def split_pair(user: User) -> None:
    """Only cards 1 and 2 can be had. One job takes them, and another waits for a linked pair."""
    user.insist("drain", 0, 3, "--reason=to split the pairs")
    user.wait(user.submit("content", "-g2", "--links=any"))
    user.submit("choosy", "-g2")
    user.insist("resume", 0, 3)


def orphan(user: User) -> None:
    """A supervisor has been killed already, so the fault strikes while its heir clears up."""
    job = user.start("orphan", "-g4", does="litter go", ends="interrupted")
    following = user.submit("next", "-g4")
    for line in user.starts(job):
        user.rig.kill(int(line[4]))
    user.wait(following)


def restart(user: User) -> None:
    """A daemon has been killed already, so the fault strikes while the next one takes over."""
    user.start("stays", "-g2", does="stay")
    leaves = user.start("leaves", "-g2", does="go fail", ends="failed")
    user.rig.kill_daemon()
    user.rig.open_gate("go")
    user.wait(leaves)
    user.submit("next", "-g4")


def removal(user: User) -> None:
    old = user.submit("old", "-g1", tasks=2)
    user.wait(old)
    old.may_be_gone = True
    user.rig.trap.controls.clock_shift = 6 * 365 * 86400
    user.wait(user.submit("new", "-g1"))
    # A removal that a fault has undone is left for the next hour's sweep.
    if old.records(user.jobs()) and not user.expects_trouble:
        raise Broken("a job of six years ago is still on record")


Life = Callable[[User], None]

# In these the daemon stays up, and the clock is left alone.
STEADY: list[Life] = [hand_over, leftover, cancel, requeue, time_limit, array, dependency, split_pair, orphan]
LIVES: dict[str, Life] = {life.__name__: life for life in [first_use, *STEADY, restart, removal]}
