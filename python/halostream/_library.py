"""libhalostream, as halostream.h declares it."""
import ctypes
import os
import sys
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_size_t, c_uint, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._errors import HostError, InputError, PointError

# After `pip install --editable`, the package has two folders.
_FOLDERS = [Path(folder).resolve() / "_native" for folder in sys.modules[__name__.rpartition(".")[0]].__path__]
NATIVE = next(filter(Path.is_dir, _FOLDERS), _FOLDERS[0])
EXAMPLES = NATIVE / "workunits"

Floats = NDArray[np.float64]
Item = TypeVar("Item", bound=ctypes.Structure)
MessageCallback = CFUNCTYPE(None, c_void_p, c_int, c_char_p)
ProgressCallback = CFUNCTYPE(c_int, c_void_p, c_double)


class HsInput(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("bytes", c_void_p), ("size", c_size_t)]


class HsCallbacks(ctypes.Structure):
    _fields_ = [("message", MessageCallback), ("progress", ProgressCallback), ("user", c_void_p)]


class HsParameter(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("unit", c_char_p), ("value", c_double), ("min", c_double), ("max", c_double),
                ("is_log", c_int)]


class HsArray(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("unit", c_char_p), ("values", c_void_p), ("count", c_size_t), ("is_whole", c_int)]


class HsSearchState(ctypes.Structure):
    _fields_ = [("point_size", c_size_t), ("answer_size", c_size_t), ("revision", c_uint), ("identity", c_uint64),
                ("evaluations", c_size_t), ("fraction", c_double), ("is_done", c_int)]


class Cancelled(Exception):
    """HS_CANCELLED. Whoever asked for it has an exception of its own to raise."""


def text_of(raw: bytes) -> str:
    return raw.decode(errors="replace")


def _raise_failure(status: Any, *_: Any) -> Any:
    if status:
        raise (InputError, PointError, HostError, HostError, Cancelled)[status - 1](text_of(lib.hs_last_error()))


_STATUS = object()  # as a result type: an hs_status, which becomes an exception
_HANDLE, _PLACE, _WORDS, _INPUT = c_void_p, POINTER(c_void_p), POINTER(c_char_p), POINTER(HsInput)
_DOUBLES = np.ctypeslib.ndpointer(np.float64, flags="C_CONTIGUOUS")
_SEEDS = np.ctypeslib.ndpointer(np.uint32, flags="C_CONTIGUOUS")
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "hs_version": (c_char_p,),
    "hs_last_error": (c_char_p,),
    "hs_open_nbody": (_STATUS, _PLACE, _INPUT, _INPUT, _INPUT, c_size_t, _WORDS, POINTER(HsCallbacks)),
    "hs_open_stripe": (_STATUS, _PLACE, _INPUT, _INPUT, _WORDS, POINTER(HsCallbacks)),
    "hs_close": (None, _HANDLE),
    "hs_get_parameter": (c_int, _HANDLE, c_size_t, POINTER(HsParameter)),
    "hs_get_body_file": (c_int, _HANDLE, c_size_t, _INPUT),
    "hs_log_likelihood_scale": (c_double, _HANDLE),
    "hs_score": (_STATUS, _HANDLE, _DOUBLES, c_size_t, c_uint32, _PLACE),
    "hs_run": (_STATUS, _HANDLE, _DOUBLES, c_size_t, c_uint32, _PLACE),
    "hs_score_many": (_STATUS, _HANDLE, _DOUBLES, c_size_t, c_size_t, _SEEDS, _DOUBLES),
    "hs_get_array": (c_int, _HANDLE, c_char_p, c_size_t, POINTER(HsArray)),
    "hs_result_text": (c_char_p, _HANDLE),
    "hs_result_free": (None, _HANDLE),
    "hs_search_open": (_STATUS, _PLACE, _HANDLE, _WORDS, c_uint32, c_char_p, c_size_t),
    "hs_search_close": (None, _HANDLE),
    "hs_get_search_state": (None, _HANDLE, POINTER(HsSearchState)),
    "hs_search_run": (_STATUS, _HANDLE, c_double),
    "hs_search_ask": (_STATUS, _HANDLE, c_size_t, _DOUBLES, _SEEDS, POINTER(c_size_t)),
    "hs_search_evaluate": (_STATUS, _HANDLE, _DOUBLES, c_uint32, _DOUBLES),
    "hs_search_tell": (_STATUS, _HANDLE, c_size_t, _DOUBLES),
    "hs_search_save": (_STATUS, _HANDLE, _PLACE, POINTER(c_size_t)),
    "hs_search_result": (_STATUS, _HANDLE, _PLACE),
}


def _load() -> ctypes.CDLL:
    """A CDLL releases the GIL during every call."""
    path = os.environ.get("HALOSTREAM_LIBRARY") or str(NATIVE / "libhalostream.so")
    try:
        library = ctypes.CDLL(path)
    except OSError as error:
        raise ImportError(f"cannot load Halostream's library: {error}. Install the package with pip, or set "
                          "HALOSTREAM_LIBRARY to a build's lib/libhalostream.so") from None
    for name, (result, *arguments) in _SIGNATURES.items():
        function = getattr(library, name)
        function.argtypes = arguments
        function.restype = c_int if result is _STATUS else result
        if result is _STATUS:
            function.errcheck = _raise_failure
    return library


lib = _load()
VERSION = text_of(lib.hs_version())


def word_list(words: Sequence[str]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * (len(words) + 1))(*map(os.fsencode, words), None)


def items(getter: Callable[..., int], kind: type[Item], *owner: object) -> Iterator[Item]:
    """All that one of the hs_get_ functions gives by index."""
    index = 0
    while getter(*owner, index, item := kind()):
        yield item
        index += 1
