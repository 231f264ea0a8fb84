"""Adds the cause of a CUDA error to the traceback of an uncaught exception."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import TracebackType

from ._results import Error, Report

Excepthook = Callable[[type[BaseException], BaseException, "TracebackType | None"], object]


class ExplainingExcepthook:
    def __init__(self, previous: Excepthook, explain: Callable[[BaseException], Report]) -> None:
        self.previous = previous
        self.explain = explain

    def __call__(self, kind: type[BaseException], exception: BaseException, traceback: TracebackType | None) -> None:
        self.previous(kind, exception, traceback)
        if isinstance(exception, Error) or not isinstance(exception, Exception):
            return
        try:
            report = self.explain(exception)
        except Error:  # the exception is not a CUDA error
            return
        print(f"\ncudafit: the likely causes of this CUDA error\n{report}", file=sys.stderr)
