"""Writing a file so that a crash or a full disk leaves the previous one whole, and knowing which files to spare."""

import filecmp
import os
import platform
import re
import shutil
import stat
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

import psutil

from estimation.errors import InputError
from estimation.phrases import quoted
from estimation.progress import checkpoint

Stamp = tuple[int, int]  # a file's size and the time of its last change

_MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"
_DRAFT = re.compile(r"\.(?:logitlab-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-)?[0-9a-f]{32}\.part")
_DAY = 24 * 3600


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


class KnownFiles:
    """The files that some work was opened from or saved to, as they were at that moment."""

    def __init__(self, *paths: Path) -> None:
        self._stamps: dict[str, Stamp | None] = {}
        for path in paths:
            self.note(path, stamp_of(path))

    def note(self, path: Path, stamp: Stamp | None) -> None:
        self._stamps[os.path.realpath(path)] = stamp

    def has_changed(self, path: Path) -> bool:
        now = stamp_of(path)
        return now is not None and now != self._stamps.get(os.path.realpath(path), now)


def require_other_file(path: Path, source: str | None) -> None:
    """A file that data came from is never written over."""
    if not source or stamp_of(path) is None:
        return
    if stamp_of(Path(source)) is None:
        # A project keeps only the name of a source that lies outside its folder.
        if path.name == Path(source).name:
            raise InputError(f"{quoted(path.name)} may be the file that the data come from. Choose another name.")
    elif path.samefile(source):
        raise InputError(f"{quoted(path.name)} is the file that the data come from. Choose another name.")


def require_replaceable(path: Path, known: KnownFiles | None = None) -> None:
    """Renaming would replace any file in a folder that can be written, so the file's own say is asked here."""
    if stamp_of(path) is None:
        return
    name, mode = quoted(path.name), path.stat().st_mode
    if not stat.S_ISREG(mode):
        raise InputError(f"{name} could not be written: it is a folder, a device or a pipe. Choose another name.")
    if not (mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise InputError(f"{name} is read-only, so it was not replaced. Save under another name.")
    if known and known.has_changed(path):
        raise InputError(
            f"{name} has been changed by another window or program since it was opened or saved here, "
            "so it was not replaced. Save under another name to keep both."
        )


@contextmanager
def replacing(path: Path, private: bool = False, known: KnownFiles | None = None) -> Iterator[BinaryIO]:
    """A stream whose contents take the place of `path` only once all of them are on the disk."""
    target = Path(os.path.realpath(path))
    with _draft_in(target.parent, path) as draft:
        require_replaceable(path, known)
        with _synced(draft) as stream:
            if private:
                draft.chmod(0o600)
            elif target.exists():
                shutil.copymode(target, draft)
            yield stream
        require_replaceable(path, known)  # again, as writing may have taken long
        try:
            draft.replace(target)
        except PermissionError:
            if os.name != "nt":
                raise
            raise InputError(
                f"{quoted(path.name)} seems to be open in another program, such as Word or Excel, so it was not "
                "replaced. Close it there and save again, or choose another name."
            ) from None
        if known:
            known.note(path, stamp_of(target))


def write_new(wanted: Path, write: Callable[[BinaryIO], None], reserved: Iterable[str] = ()) -> Path:
    """Write a file that the user did not name, under the first free name. An identical file serves as it is."""
    taken = {Path(each).name.casefold() for each in reserved}
    with _draft_in(wanted.parent, wanted) as draft:
        with _synced(draft) as stream:
            write(stream)
        path, number = wanted, 1
        while path.name.casefold() in taken or os.path.lexists(path):
            with suppress(OSError):
                if path.name.casefold() not in taken and filecmp.cmp(draft, path, shallow=False):
                    return path
            number += 1
            path = wanted.with_stem(f"{wanted.stem}-{number}")
        return draft.rename(path)


@contextmanager
def _draft_in(folder: Path, purpose: Path) -> Iterator[Path]:
    _remove_abandoned_drafts(folder)
    draft = folder / f".logitlab-{_MACHINE}-{os.getpid()}-{uuid4().hex}.part"
    try:
        yield draft
    except OSError as error:
        raise InputError(f"{quoted(purpose)} could not be written: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _synced(draft: Path) -> Iterator[BinaryIO]:
    with draft.open("xb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
    checkpoint()  # what was cancelled must not appear after all


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those of a process that was killed. Of another machine's processes, only a draft's age can tell."""
    with suppress(OSError):
        for draft in folder.glob(".*.part"):
            if name := _DRAFT.fullmatch(draft.name):
                is_orphan = name["machine"] == _MACHINE and not psutil.pid_exists(int(name["process"]))
                with suppress(OSError):
                    if is_orphan or time.time() - draft.stat().st_mtime > _DAY:
                        draft.unlink()
