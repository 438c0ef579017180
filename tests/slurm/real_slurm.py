"""A real Slurm in a folder, with pretended GPUs. It needs root, and listens on the loopback address only.

Each scenario has a new one-node cluster, so that it is alone and its jobs count from 1. They share the accounting.
"""

import ctypes
import itertools
import os
import random
import shutil
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from session import HOST, base_environment
from transcript import Scenario

PROGRAMS = ("munged", "mariadbd", "mariadb-install-db", "slurmdbd", "slurmctld", "slurmd", "sbatch")
PR_SET_CHILD_SUBREAPER = 36

SLURMDBD_CONF = """\
AuthInfo=socket={shared}/munge.sock
CommunicationParameters=NoInAddrAny
DbdHost=localhost
DbdPort={accounting_port}
PidFile={shared}/slurmdbd.pid
SlurmUser=root
StorageHost=localhost
StorageType=accounting_storage/mysql
StorageUser=root
"""

SLURM_CONF = """\
ClusterName=lab{port}
SlurmctldHost={host}({address})
SlurmctldPort={port}
SlurmUser=root
AuthInfo=socket={shared}/munge.sock
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
PlugStackConfig={folder}/plugstack.conf
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
SlurmdSpoolDir={folder}/spool-%n
StateSaveLocation={folder}/state
MailProg=/bin/true

# The node is larger than the machine under it, so nothing can be confined.
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none

# As in gpuq.toml and machine.toml.
KillWait=5
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=1024
GresTypes=gpu
"""

PROMPT_SCHEDULING_CONF = """\
# With an epilog, even an empty one, what a job frees is given out without waiting for the next tick.
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1,bf_interval=1
Epilog=/bin/true
"""

ACCOUNTING_CONF = """\
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost={address}
AccountingStoragePort={accounting_port}
AccountingStoragePass={shared}/munge.sock
AccountingStorageTRES=gres/gpu
"""

ONE_NODE_CONF = """\
NodeName={host} NodeAddr={address} Port={node_port} Sockets=2 CoresPerSocket=8 ThreadsPerCore=2 \
RealMemory=131072 Gres=gpu:m40:4
PartitionName=main Nodes=ALL Default=YES
PartitionName=short Nodes=ALL MaxTime=02:00:00
"""

GRES_CONF = """\
Name=gpu Type={type} File={folder}/nvidia0 Cores=0-7 Links=-1,1,0,0
Name=gpu Type={type} File={folder}/nvidia1 Cores=0-7 Links=1,-1,0,0
Name=gpu Type={type} File={folder}/nvidia2 Cores=8-15 Links=0,0,-1,1
Name=gpu Type={type} File={folder}/nvidia3 Cores=8-15 Links=0,0,1,-1
"""


def await_condition(condition: Callable[[], bool], what: str) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(0.1)


def output_of(command: str, environment: dict[str, str]) -> str:
    return subprocess.run(command.split(), env=environment, capture_output=True, text=True).stdout.strip()


def write_secret(file: Path, text: str) -> None:
    file.touch(mode=0o600)
    file.write_text(text)


def pretend_gpus(folder: Path, gres_conf: str) -> None:
    (folder / "gres.conf").write_text(gres_conf)
    for card in range(4):
        (folder / f"nvidia{card}").symlink_to(os.devnull)


@contextmanager
def daemon(words: list[str], folder: Path, environment: dict[str, str], name: str = "") -> Iterator[None]:
    log = folder / f"{name or words[0]}.log"
    with log.open("wb") as file:
        process = subprocess.Popen(words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=file,
                                   stderr=file, start_new_session=True)
    try:
        yield
    finally:
        if process.poll() is not None:
            print(f"{words[0]} ended by itself:\n{log.read_text()}")
        # Its state is about to be removed, so an orderly end would only cost time.
        process.kill()
        process.wait()


def end_orphans() -> None:
    """Slurm's steps leave their parents, and it lets a job's background processes live on."""
    while orphans := [int(pid) for file in Path("/proc/self/task").glob("*/children")
                      for pid in file.read_text().split()]:
        for pid in orphans:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


class RealSlurm(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.search_path = f"{os.environ['PATH']}:/usr/sbin"
        self.address = socket.gethostbyname(socket.gethostname())
        self.ports = itertools.count(random.randrange(10000, 30000))  # Below those that connections take.
        if os.geteuid() != 0:
            raise SystemExit("a real Slurm needs root")
        if missing := [name for name in PROGRAMS if not shutil.which(name, path=self.search_path)]:
            raise SystemExit(f"{', '.join(missing)} not found; run 'scripts/install-packages slurm'")
        if not self.address.startswith("127."):
            raise SystemExit(f"Slurm would listen on {self.address}; map {HOST} to 127.0.0.1 in /etc/hosts")
        self.accounting_port = self.free_port()
        self.administration = threading.Lock()  # Accounts that are added at the same time get lost.

    def free_port(self) -> int:
        """Until a daemon listens on it, a name that only one process can hold keeps other clusters off it."""
        while True:
            with socket.socket() as probe, socket.socket(socket.AF_UNIX) as claim, suppress(OSError):
                claim.bind(f"\0gpuq-test-port-{(port := next(self.ports))}")
                probe.bind((self.address, port))
                self.enter_context(claim.dup())
                return port

    def await_listener(self, port: int, name: str) -> None:
        def listens() -> bool:
            with socket.socket() as probe:
                return probe.connect_ex((self.address, port)) == 0

        await_condition(listens, name)

    def start_authentication(self) -> None:
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.callback(end_orphans)
        here = self.folder
        write_secret(here / "munge.key", os.urandom(64).hex())
        munged = ["munged", "--foreground", "--force", f"--socket={here}/munge.sock", f"--key-file={here}/munge.key",
                  f"--pid-file={here}/munged.pid", f"--seed-file={here}/munged.seed"]
        self.enter_context(daemon(munged, here, {"PATH": self.search_path}))
        await_condition((here / "munge.sock").exists, "munged")

    def start_accounting(self) -> None:
        here = self.folder
        environment = {"PATH": self.search_path, "SLURM_CONF": f"{here}/slurm.conf",
                       "MYSQL_UNIX_PORT": f"{here}/db.sock"}
        write_secret(here / "slurmdbd.conf", SLURMDBD_CONF.format(shared=here, accounting_port=self.accounting_port))
        database = ["--no-defaults", f"--datadir={here}/db", f"--tmpdir={here}", "--user=root",
                    "--innodb-flush-log-at-trx-commit=0", "--innodb-file-per-table=0", "--debug-no-sync"]
        subprocess.run(["mariadb-install-db", *database, "--skip-test-db"], env=environment, check=True,
                       capture_output=True)
        self.enter_context(daemon(["mariadbd", *database, "--skip-networking"], here, environment))
        await_condition((here / "db.sock").exists, "MariaDB")
        self.enter_context(daemon(["slurmdbd", "-D"], here, environment))
        self.await_listener(self.accounting_port, "slurmdbd")

    def slurm_conf(self, folder: Path, port: int, accounting: bool, prompt: bool = True) -> str:
        """All but the nodes and partitions."""
        text = SLURM_CONF + (PROMPT_SCHEDULING_CONF if prompt else "") + (ACCOUNTING_CONF if accounting else "")
        return text.format(
            shared=self.folder, folder=folder, host=HOST, address=self.address, port=port,
            accounting_port=self.accounting_port)

    def open_account(self, account: str, cluster: str, environment: dict[str, str]) -> None:
        """Slurm replaces an account that it does not know. This is too slow to do for every cluster."""
        with self.administration:
            for entry in (f"cluster {cluster}", f"account {account} cluster={cluster}",
                          f"user root account={account} cluster={cluster}"):
                subprocess.run(["sacctmgr", "--immediate", "add", *entry.split()], env=environment, check=True,
                               stdout=subprocess.DEVNULL)

    @contextmanager
    def queue(self, folder: Path, scenario: Scenario) -> Iterator[dict[str, str]]:
        port = self.free_port()
        (folder / "slurm.conf").write_text(self.slurm_conf(folder, port, accounting=True) + ONE_NODE_CONF.format(
            host=HOST, address=self.address, node_port=self.free_port()))
        pretend_gpus(folder, GRES_CONF.format(folder=folder, type="m40"))
        environment = base_environment(folder) | {"SLURM_CONF": f"{folder}/slurm.conf"}
        for_daemons = environment | {"PATH": self.search_path}
        if "-A chemistry" in str(scenario):
            self.open_account("chemistry", f"lab{port}", environment)
        with daemon(["slurmctld", "-D"], folder, for_daemons):
            self.await_listener(port, "slurmctld")
            with daemon(["slurmd", "-D"], folder, for_daemons):
                await_condition(lambda: output_of("sinfo -h -p main -o %t", environment) == "idle", "slurmd")
                try:
                    yield environment
                finally:
                    output_of("scancel --user=root", environment)
                    await_condition(lambda: not output_of("squeue -h", environment), "the jobs to end")
