"""How much memory the process can have, and a plain refusal of work that needs more."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from estimation.errors import InputError
from estimation.progress import Cancelled

LESS_DATA = "Close other programs, or save a copy with fewer rows or only the columns that you need."

MORE_MEMORY = "Close other programs, or allow LogitLab more memory."

_NEXT_TO_NOTHING = 30e6
_SIGNS_OF_LACK = ("failed to map segment", "cannot allocate memory", "can't start new thread")
_M_ARENA_MAX = -8
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def check_memory(needed: float, advice: str = LESS_DATA, work: str = "Reading the data") -> None:
    """Refuse unless `needed` more bytes can be had."""
    if needed > (available := available_memory()):
        raise InputError(
            f"{work} needs about {amount(needed)} of memory, and {amount(available)} is available. {advice}"
        )


@contextmanager
def plain_lack_of_memory() -> Iterator[None]:
    """Under a cap on memory, it may be a library that fails to load or a thread that fails to start."""
    try:
        yield
    except (InputError, Cancelled):
        raise
    except Exception as error:
        is_sure = isinstance(error, MemoryError) or any(sign in str(error).lower() for sign in _SIGNS_OF_LACK)
        if is_sure or available_memory() < _NEXT_TO_NOTHING:
            raise InputError(f"There is not enough free memory for this. {MORE_MEMORY}") from None
        raise


def has_address_cap() -> bool:
    if sys.platform != "linux":
        return False
    return bool(psutil.Process().rlimit(psutil.RLIMIT_AS)[0] != psutil.RLIM_INFINITY)


def reserve_less_under_a_cap() -> None:
    """The C library reserves 64 MB of addresses for each thread, which a cap on addresses counts as used."""
    if has_address_cap():
        with suppress(AttributeError):  # only glibc has this setting, or the habit
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def available_memory() -> int:
    room = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(cap - taken)
        with suppress(OSError):
            room += _cgroup_room()
    return max(0, int(min(room)))


def _cgroup_room() -> list[int]:
    """What is left under the cap of each control group that holds this process, as in a container."""
    room = []
    for entry in _OWN_CGROUPS.read_text().splitlines():
        _, controllers, group = entry.split(":", 2)
        if not controllers:
            root, cap_file, use_file, cache = _CGROUPS, "memory.max", "memory.current", "inactive_file"
        elif "memory" in controllers:
            root, cache = _CGROUPS / "memory", "total_inactive_file"
            cap_file, use_file = "memory.limit_in_bytes", "memory.usage_in_bytes"
        else:
            continue
        own = Path(group.lstrip("/"))
        for folder in (root / path for path in (own, *own.parents)):
            with suppress(OSError, ValueError):  # a group with no cap has no such file, or it says "max"
                cap, used = (int((folder / name).read_text()) for name in (cap_file, use_file))
                figures = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
                room.append(cap - used + int(figures.get(cache, 0)))
    return room


def amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.0f} MB"
