"""A search's checkpoint file."""
import math
import os
import time
import uuid
from pathlib import Path
from typing import Callable


class Checkpoint:
    """Without a path, it keeps nothing."""

    def __init__(self, path: "str | os.PathLike[str] | None", interval: float) -> None:
        self.path = None if path is None else Path(path).expanduser().resolve()
        self.interval = math.inf if path is None else interval
        self._written = time.monotonic()

    def read(self) -> bytes | None:
        """An empty file, as from mktemp, is no checkpoint yet."""
        return (self.path.read_bytes() or None) if self.path and self.path.exists() else None

    def is_due(self) -> bool:
        return time.monotonic() - self._written >= self.interval

    def write(self, save: Callable[[], bytes]) -> None:
        """A kill at any moment leaves the old file or the new one."""
        if not self.path:
            return
        draft = self.path.with_name(f"{self.path.name}.{uuid.uuid4().hex[:8]}.tmp")
        try:
            with draft.open("xb") as file:
                file.write(save())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
        except OSError as error:
            raise OSError(error.errno, f"cannot write the checkpoint: {error.strerror}", str(self.path)) from None
        finally:
            draft.unlink(missing_ok=True)
        self._written = time.monotonic()
