"""The faults that can strike at any step of a life."""

import os
import shutil
import threading
from random import Random

import small_disk
from lives import LIVES, STEADY, removal
from patient_user import User
from promises import Broken
from rig import until


class Harm:
    lives = list(LIVES.values())
    needs_fake_driver = False

    def __init__(self, user: User, role: str, random: Random) -> None:
        self.user, self.rig, self.role, self.random = user, user.rig, role, random
        self.life_is_over = threading.Event()
        self.struck = False

    def prepare(self) -> None:
        """Before the daemon starts."""

    def strike(self, pid: int) -> None:
        """While that process waits at its step."""

    def follow_up(self) -> None:
        """While the life goes on."""

    def was_felt(self) -> bool:
        return self.struck


class Kill(Harm):
    def strike(self, pid: int) -> None:
        self.user.victims += self.role in ("supervisor", "starter")
        self.struck = self.rig.kill(pid)


class FailingDisk(Harm):
    def await_failure(self) -> None:
        until("a write to fail", lambda: self.was_felt() or self.life_is_over.is_set())

    def was_felt(self) -> bool:
        return bool(self.rig.trap.controls.failures)


class FullDisk(FailingDisk):
    def prepare(self) -> None:
        small_disk.mount(self.rig.home)
        self.rig.configure()

    def strike(self, pid: int) -> None:
        small_disk.fill(self.rig.home, with_files=self.random.random() < 0.5)

    def follow_up(self) -> None:
        self.await_failure()
        if self.random.random() < 0.3:
            self.rig.kill_daemon()
        self.life_is_over.wait(self.random.choice([0, 0.3, 2.5]))  # The queue tries again after two seconds.
        small_disk.empty(self.rig.home)


class FailedSync(FailingDisk):
    def strike(self, pid: int) -> None:
        self.rig.trap.controls.syncs_to_fail = self.random.randint(1, 4)

    def follow_up(self) -> None:
        self.await_failure()
        if self.random.random() < 0.3:
            self.rig.kill_daemon()


class SickDriver(Harm):
    lives = STEADY
    needs_fake_driver = True
    fact = ""

    def strike(self, pid: int) -> None:
        self.rig.tell_driver(self.fact)

    def follow_up(self) -> None:
        if self.random.random() < 0.3:
            self.rig.kill_daemon()
        until("the cards to be out of use", self.cards_are_out_of_use)
        needy = self.user.try_to_submit("needy", "-g4")
        self.user.wait(self.user.submit("modest"))
        self.user.jobs()
        if self.user.starts(needy):
            raise Broken("a job was given a card that could not be used")
        self.mend()

    def cards_are_out_of_use(self) -> bool:
        return all(card["state"] != "free" for card in self.user.ask("gpus")["gpus"])

    def mend(self) -> None:
        self.rig.tell_driver("")


class LostCard(SickDriver):
    def prepare(self) -> None:
        self.card = self.random.randrange(4)
        self.fact = f"error {self.card} 15"

    def cards_are_out_of_use(self) -> bool:
        return bool(self.user.ask("gpus")["gpus"][self.card]["state"] != "free")


class HungDriver(SickDriver):
    fact = "hang"


class MismatchedDriver(SickDriver):
    fact = "driver 18"


class RemovedDriver(SickDriver):
    fact = "crash"  # For a probe that has loaded it already.

    def strike(self, pid: int) -> None:
        # An empty file takes its place, or the host's own would be found.
        self.rig.driver.unlink()
        self.rig.driver.touch()
        super().strike(pid)

    def mend(self) -> None:
        super().mend()
        self.rig.driver.unlink()
        self.rig.driver.symlink_to(self.rig.real_driver)


class ClockForward(Harm):
    lives = [life for life in LIVES.values() if life is not removal]
    sign = 1

    def strike(self, pid: int) -> None:
        self.rig.trap.controls.clock_shift = self.sign * self.random.choice([5, 7200, 86400, 400 * 86400])


class ClockBack(ClockForward):
    sign = -1


class DeletedBinary(Harm):
    lives = STEADY

    def prepare(self) -> None:
        self.installed = self.rig.folder / "gpuq"
        shutil.copy(self.rig.program, self.installed)
        self.start_installed_daemon()

    def start_installed_daemon(self) -> None:
        # Another thread's child may have the new file open for a moment, until it execs.
        until("the copy to run", self.try_installed_daemon)

    def try_installed_daemon(self) -> bool:
        try:
            return self.rig.gpuq("daemon", "start", program=self.installed).returncode == 0
        except OSError:
            return False

    def strike(self, pid: int) -> None:
        self.installed.unlink()


class ReplacedBinary(DeletedBinary):
    """By a program that would fail any job, if the daemon took it for its own."""

    def strike(self, pid: int) -> None:
        os.replace(shutil.copy(self.replacement(), self.rig.folder / "new"), self.installed)

    def replacement(self) -> str:
        return "/bin/false"


class UpgradedBinary(ReplacedBinary):
    def replacement(self) -> str:
        return str(self.rig.program)

    def follow_up(self) -> None:
        self.user.insist("daemon", "stop")
        self.start_installed_daemon()


# With how many of each a full campaign injects, besides a kill at every step.
HARMS: dict[str, tuple[type[Harm], int]] = {
    "kill": (Kill, 0), "full-disk": (FullDisk, 100), "failed-sync": (FailedSync, 40), "lost-card": (LostCard, 25),
    "hung-driver": (HungDriver, 10), "mismatched-driver": (MismatchedDriver, 15), "removed-driver": (RemovedDriver, 15),
    "clock-forward": (ClockForward, 25), "clock-back": (ClockBack, 25), "deleted-binary": (DeletedBinary, 10),
    "replaced-binary": (ReplacedBinary, 10), "upgraded-binary": (UpgradedBinary, 10),
}
