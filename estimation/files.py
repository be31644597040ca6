"""Writing a file so that a crash or a full disk leaves the previous one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from uuid import uuid4

from estimation.errors import InputError, quoted


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose contents take the place of `path` only once all of them are on the disk."""
    target = path.resolve()
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{quoted(path)} could not be written: {error.strerror or error}.") from None
