"""Breaks each promise on purpose, to show that the campaign would notice."""

import shutil
import subprocess
from collections.abc import Callable

from lives import split_pair
from patient_user import User
from promises import Evidence
from rig import JOB, until


def run_by_hand(user: User, name: str, cards: str, *does: str) -> None:
    variables = {"GPUQ_JOB_NAME": name, "GPUQ_GPUS": cards, "GPUQ_JOB_TOKEN": "none"}
    subprocess.run(["sh", JOB, *does], env=user.rig.environment | variables, cwd=user.rig.folder, check=True)


def intruder(user: User) -> Evidence:
    user.start("holder", "-g4", does="go")
    run_by_hand(user, "intruder", "2")
    return user.gather_evidence()


def amnesia(user: User) -> Evidence:
    user.submit("forgotten", "--hold")
    user.insist("daemon", "stop")
    shutil.rmtree(user.rig.home)
    return user.gather_evidence()


def second_run(user: User) -> Evidence:
    run_by_hand(user, user.submit("twice").name, "")
    return user.gather_evidence()


def squatter(user: User) -> Evidence:
    run_by_hand(user, "untidy", "0", "litter")
    user.submit("next", "-g4")
    return user.gather_evidence(patience=0)


def stray(user: User) -> Evidence:
    run_by_hand(user, "untidy", "", "litter")
    until("the stray to settle", lambda: "flock -s gate-never true" in user.rig.census().values())
    return user.gather_evidence(patience=0)


def silence(user: User) -> Evidence:
    split_pair(user)
    evidence = user.gather_evidence()
    for job in evidence.jobs:
        job["notices"] = []
    return evidence


def no_reason(user: User) -> Evidence:
    held = user.submit("held", "--hold", ends="cancelled")
    listing = user.jobs()
    user.insist("cancel", held.id)
    evidence = user.gather_evidence()
    evidence.jobs = [job | {"reason": None} for job in listing]
    return evidence


def wrong_outcome(user: User) -> Evidence:
    user.submit("failing", does="fail")
    return user.gather_evidence()


# With words of the verdict that each must get.
VERDICTS: dict[Callable[[User], Evidence], str] = {
    intruder: "promise 1", amnesia: "is lost", second_run: "ran 2 times", squatter: "processes of untidy",
    stray: "is left", silence: "promise 4", no_reason: "without a reason", wrong_outcome: "should be completed",
}
SABOTAGES = {sabotage.__name__: sabotage for sabotage in VERDICTS}
