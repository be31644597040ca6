"""Writing a file so that a crash or a full disk leaves the previous one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from estimation.errors import InputError, quoted


def require_other_file(path: Path, source: str | None) -> None:
    """A file that data came from is never written over."""
    if source and os.path.exists(source) and os.path.exists(path) and path.samefile(source):  # noqa: PTH110  (never raises)
        raise InputError(f"{quoted(path.name)} is the file that the data come from. Choose another name.")


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[BinaryIO]:
    """A stream whose contents take the place of `path` only once all of them are on the disk."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        try:
            with draft.open("xb") as stream:
                if private:
                    draft.chmod(0o600)
                elif target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{quoted(path)} could not be written: {error.strerror or error}.") from None
