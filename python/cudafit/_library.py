"""The binding of libcudafit. ctypes releases the GIL during each call."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterable
from ctypes import c_char_p, c_int, c_void_p
from functools import cache
from typing import NamedTuple

INVALID_ARGUMENT, UNREADABLE_INPUT, OUT_OF_MEMORY = 1, 2, 3  # cudafit_status

_SIGNATURES: dict[str, tuple[type | None, list[type]]] = {
    "cudafit_get_version": (c_char_p, []),
    "cudafit_request_create": (c_void_p, []),
    "cudafit_request_destroy": (None, [c_void_p]),
    "cudafit_request_add_path": (c_int, [c_void_p, c_char_p]),
    "cudafit_request_add_option": (c_int, [c_void_p, c_char_p, c_char_p]),
    "cudafit_report_destroy": (None, [c_void_p]),
    "cudafit_report_get_json": (c_char_p, [c_void_p]),
    "cudafit_report_get_text": (c_char_p, [c_void_p]),
}


class QueryOutput(NamedTuple):
    status: int
    json: str
    text: str


@cache
def load_library() -> ctypes.CDLL:
    name = "libcudafit.dll" if sys.platform == "win32" else "libcudafit.so"
    library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), name))
    for symbol, (result_type, argument_types) in _SIGNATURES.items():
        function = getattr(library, symbol)
        function.restype, function.argtypes = result_type, argument_types
    return library


def _encode(text: str) -> bytes:
    if "\0" in text:
        raise ValueError(f"{text!r} contains a null character")
    return os.fsencode(text)


def run_query(
    symbol: str, paths: Iterable[str], options: Iterable[tuple[str, str | None]], *arguments: bytes
) -> QueryOutput:
    """Calls the query function `symbol`. An option whose value is None is a flag."""
    library = load_library()
    request, report = library.cudafit_request_create(), c_void_p()
    try:
        statuses = [library.cudafit_request_add_path(request, _encode(path)) for path in paths]
        for name, value in options:
            statuses.append(
                library.cudafit_request_add_option(request, name.encode(), None if value is None else _encode(value))
            )
        if not request or any(statuses):
            raise MemoryError
        status = getattr(library, symbol)(c_void_p(request), *arguments, ctypes.byref(report))
        if status == OUT_OF_MEMORY:
            raise MemoryError
        json, text = library.cudafit_report_get_json(report), library.cudafit_report_get_text(report)
        return QueryOutput(status, json.decode(errors="replace"), text.decode(errors="replace"))
    finally:
        library.cudafit_report_destroy(report)
        library.cudafit_request_destroy(request)
