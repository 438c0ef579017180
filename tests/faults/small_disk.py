"""File systems of a few megabytes, which only this process and its descendants can see."""

import ctypes
import errno
import os
from itertools import count
from pathlib import Path

CLONE_NEWNS, CLONE_NEWUSER = 0x20000, 0x10000000
MS_REC, MS_PRIVATE = 0x4000, 0x40000
MNT_DETACH = 2
libc = ctypes.CDLL(None, use_errno=True)


def checked(result: int) -> None:
    if result != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def enter_private_mounts() -> None:
    """Before any thread is started."""
    user, group = os.geteuid(), os.getegid()
    if libc.unshare(CLONE_NEWNS) != 0:
        checked(libc.unshare(CLONE_NEWUSER | CLONE_NEWNS))
        for name, text in ("setgroups", "deny"), ("uid_map", f"{user} {user} 1"), ("gid_map", f"{group} {group} 1"):
            Path("/proc/self", name).write_text(text)
    checked(libc.mount(None, b"/", None, MS_REC | MS_PRIVATE, None))


def can_enter_private_mounts() -> bool:
    """A child tries, since a half-made namespace cannot be left."""
    if (child := os.fork()) == 0:
        try:
            enter_private_mounts()
            mount(Path("/tmp"))
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def mount(folder: Path) -> None:
    checked(libc.mount(b"faults", bytes(folder), b"tmpfs", 0, b"size=4m,nr_inodes=100,mode=700"))


def unmount(folder: Path) -> None:
    checked(libc.umount2(bytes(folder), MNT_DETACH))


def fill(disk: Path, with_files: bool) -> None:
    """Takes every block, and perhaps every inode too, as a full disk has no room for a new folder either."""
    assert disk.is_mount()
    try:
        with (disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(1 << 18))
    except OSError as error:
        assert error.errno == errno.ENOSPC
    try:
        for number in count() if with_files else ():
            (disk / f"filler-{number}").touch()
    except OSError as error:
        assert error.errno == errno.ENOSPC


def empty(disk: Path) -> None:
    for filler in disk.glob("filler*"):
        filler.unlink()
