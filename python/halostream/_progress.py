"""The bar for long work."""
import sys
import time
from importlib.util import find_spec
from typing import Any

DELAY_SECONDS = 1.0


def _tqdm() -> Any:
    """Without ipywidgets, tqdm.auto would warn in a notebook before it fell back on text."""
    if find_spec("ipywidgets"):
        from tqdm.auto import tqdm
    else:
        from tqdm import tqdm
    return tqdm


class Bar:
    """It appears once the work has lasted a second. With `wanted` None, only a terminal or a notebook gets it."""

    def __init__(self, title: str = "", wanted: bool | None = False) -> None:
        self._title = title
        self._wanted = wanted
        self._start = time.monotonic()
        self._bar: Any = None

    def __enter__(self) -> "Bar":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._bar is not None:
            if failure is None:
                self._bar.n = 1
            self._bar.close()

    def show(self, fraction: float) -> None:
        if self._bar is not None:
            self._bar.update(max(min(fraction, 1) - self._bar.n, 0))
        elif time.monotonic() - self._start >= DELAY_SECONDS and self._is_wanted():
            self._bar = _tqdm()(desc=self._title, total=1, initial=min(fraction, 1), leave=False, miniters=0,
                                bar_format="{l_bar}{bar}| {elapsed}<{remaining}")

    def _is_wanted(self) -> bool:
        if self._wanted is not None:
            return self._wanted
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
