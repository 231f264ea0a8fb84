"""The functions of the package. Each runs one query of libcudafit, and has no rule of its own."""

from __future__ import annotations

import os
import sys
import traceback
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from . import _library
from ._enums import FindingCode, Severity, Verdict
from ._excepthook import ExplainingExcepthook
from ._options import LaunchOptions, MachineOptions, Options, StrPath, convert_options
from ._results import (
    CheckFailedError,
    Driver,
    Error,
    Finding,
    Gpu,
    Kernel,
    KernelList,
    Machine,
    Report,
    Result,
    UnreadableInputError,
    UsageError,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = [
    "CheckFailedError", "Driver", "Error", "Finding", "FindingCode", "Gpu", "Kernel", "KernelList", "Machine", "Report",
    "Result", "Severity", "UnreadableInputError", "UsageError", "Verdict",
    "check", "doctor", "explain", "install_excepthook", "list_kernels", "probe_machine", "require",
]  # fmt: skip
__version__: str = _library.load_library().cudafit_get_version().decode()


def _run_query(
    symbol: str, paths: Iterable[StrPath], keywords: Mapping[str, object], *arguments: bytes
) -> _library.QueryOutput:
    if symbol != "cudafit_probe_machine":
        keywords = {"python_prefix": sys.prefix, **keywords}
    options = list(convert_options(keywords))
    output = _library.run_query(symbol, map(os.fsdecode, paths), options, *arguments)
    if output.status == _library.INVALID_ARGUMENT:
        raise UsageError(Report(output.json, output.text))
    if output.status == _library.UNREADABLE_INPUT:
        raise UnreadableInputError(Report(output.json, output.text))
    return output


def check(*paths: StrPath, **options: Unpack[Options]) -> Report:
    """Judges files, directories, archives and `packages` on this machine, or on the one that `options` describe.

    On this machine it starts CUDA, unless `passive` is true.
    """
    output = _run_query("cudafit_check", paths, options)
    return Report(output.json, output.text)


def require(*paths: StrPath, **options: Unpack[Options]) -> Report:
    """As `check`, but raises CheckFailedError if the verdict does not pass, and warns if it is uncertain.

    It is passive by default, so that a process that is forked later can use CUDA.
    """
    options.setdefault("passive", True)
    report = check(*paths, **options)
    report.raise_if_failed()
    if report.verdict == Verdict.UNCERTAIN:
        warnings.warn(str(report), RuntimeWarning, stacklevel=2)
    return report


def doctor(**options: Unpack[Options]) -> Report:
    """Judges the machine, this interpreter's packages, and the toolkit and host compiler that a build would use."""
    output = _run_query("cudafit_doctor", (), options)
    return Report(output.json, output.text)


def _format_error(error: BaseException | str | int) -> str:
    """The text of `error`. That of an exception includes its causes, and no source lines."""
    if not isinstance(error, BaseException):
        return str(int(error)) if isinstance(error, int) else error
    chain = [error]
    while (cause := chain[0].__cause__ or chain[0].__context__) is not None and cause not in chain:
        chain.insert(0, cause)
    return "".join(line for item in chain for line in traceback.format_exception_only(type(item), item))


def explain(error: BaseException | str | int, *paths: StrPath, **options: Unpack[LaunchOptions]) -> Report:
    """Lists the causes of `error`: an exception, a log, or the number, name or message of a CUDA error."""
    text = _format_error(error).replace("\0", "").encode(errors="replace")
    output = _run_query("cudafit_explain", paths, options, text)
    return Report(output.json, output.text)


def list_kernels(*paths: StrPath, **options: Unpack[LaunchOptions]) -> KernelList:
    """Lists the kernels of `paths`. With `gpus`, lists those of the image that the driver would select."""
    return KernelList(_run_query("cudafit_list_kernels", paths, options).json)


def probe_machine(**options: Unpack[MachineOptions]) -> Machine:
    """Reads the GPUs and the driver. It starts CUDA, unless `passive` is true."""
    return Machine(_run_query("cudafit_probe_machine", (), options).json)


def install_excepthook(**options: Unpack[Options]) -> None:
    """Makes an uncaught CUDA exception print its causes after its traceback. `options` are passed to `explain`."""
    options.setdefault("passive", True)
    list(convert_options(options))  # raises now for an unknown keyword

    def explain_exception(exception: BaseException) -> Report:
        explain(exception, passive=True)  # raises UsageError for other exceptions, before any package is scanned
        return explain(exception, **options)

    hook = sys.excepthook
    sys.excepthook = ExplainingExcepthook(
        hook.previous if isinstance(hook, ExplainingExcepthook) else hook, explain_exception
    )
