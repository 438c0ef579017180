"""Runs one trial, whose name says all that it does:

    kill/cancel/daemon/17     that harm, in that life, just before that step of that kind of process
    damage/header/killed/3    that damage to the database, with the daemon in that state; the number varies the rest
    mishap/stillbirths
    sabotage/intruder
    rehearsal/cancel          no fault, to count the steps
"""

import traceback
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from harms import HARMS
from lives import LIVES, first_use
from mishaps import MISHAPS
from patient_user import User
from promises import Broken, broken_promises
from rig import Rig
from sabotage import SABOTAGES, VERDICTS
from wrecking import Wrecking


@dataclass
class Result:
    name: str
    injected: bool = False
    repaired: bool = False
    steps: dict[str, int] = field(default_factory=dict)
    faults: list[str] = field(default_factory=list)
    details: str = ""


def begin_life(user: User, life: str) -> None:
    if LIVES[life] is not first_use:
        user.insist("daemon", "start")
    user.rig.trap.count_afresh()


def harm_life(user: User, random: Random, kind: str, life: str, role: str, step: str) -> bool:
    harm = HARMS[kind][0](user, role, random)

    def strike(pid: int) -> None:
        user.expects_trouble = harm.struck = True
        harm.strike(pid)

    harm.prepare()
    begin_life(user, life)
    user.rig.trap.set(role, int(step), strike, harm.follow_up)
    try:
        LIVES[life](user)
    finally:
        harm.life_is_over.set()
        user.rig.trap.clear()
    return harm.was_felt()


def carry_out(user: User, random: Random, result: Result) -> None:
    kind, *rest = result.name.split("/")
    if kind == "sabotage":
        sabotage = SABOTAGES[rest[0]]
        if not any(VERDICTS[sabotage] in fault for fault in broken_promises(sabotage(user))):
            raise Broken("the sabotage went unnoticed")
        return
    if kind == "rehearsal":
        begin_life(user, rest[0])
        LIVES[rest[0]](user)
        result.steps = user.rig.trap.steps()
    elif kind == "mishap":
        MISHAPS[rest[0]](user)
        result.injected = True
    elif kind == "damage":
        wrecking = Wrecking(user, random)
        wrecking.run(*rest[:2])
        result.injected, result.repaired = True, wrecking.was_repaired
    else:
        result.injected = harm_life(user, random, kind, *rest)
    result.faults = broken_promises(user.gather_evidence())


def make_rig(build: Path, seed: int, name: str) -> Rig:
    """Leases and cgroups each cover for some mistakes, so some trials go without. A kill has its rehearsal's rig."""
    kind, subject = name.split("/")[:2]
    random = Random(f"{seed}/{subject if kind in ('kill', 'rehearsal') else name}/rig")
    fake_driver, cgroups, scratch = (random.random() < share for share in (0.7, 0.5, 0.3))
    fake_driver |= HARMS[kind][0].needs_fake_driver if kind in HARMS else kind == "mishap"
    # A daemon that is killed as it starts would leave the empty cgroup with which it tries its rights.
    return Rig(build, fake_driver, cgroups and subject not in ("first_use", "restart"), scratch)


def run_trial(build: Path, seed: int, name: str) -> Result:
    random = Random(f"{seed}/{name}")
    rig = make_rig(build, seed, name)
    result = Result(name)
    try:
        carry_out(User(rig), random, result)
    except Broken as error:
        result.faults = [str(error)]
    except Exception:
        result.faults = [traceback.format_exc()]
    if result.faults:
        log = rig.home / "daemon.log"
        result.details = (f"The fault struck before: {rig.trap.caught or '-'}\n"
                          f"Processes: {rig.census()}\n"
                          f"The ledger:\n{(rig.folder / 'ledger').read_text()}"
                          f"The daemon's log:\n{log.read_text(errors='replace') if log.exists() else ''}")
    rig.dismantle(after_failure=bool(result.faults) or name.startswith("sabotage"))
    return result
