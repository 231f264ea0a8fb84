"""Keyword arguments, and the options of the command that they stand for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, TypedDict, Union

StrPath = Union[str, "os.PathLike[str]"]


class MachineOptions(TypedDict, total=False):
    gpus: str | Iterable[str] | None
    driver: str | None
    os: Literal["linux", "windows", "wsl", "tegra", "macos"] | None
    machine: StrPath | Iterable[StrPath] | None
    env: Mapping[str, str] | None
    passive: bool
    sysroot: StrPath | None


class Options(MachineOptions, total=False):
    packages: str | Iterable[str] | None
    python_prefix: StrPath | None
    targets: str | Iterable[str] | None
    toolkit: str | None
    ignore: str | Iterable[str] | None
    optional: str | Iterable[str] | None
    kernels: str | Iterable[str] | None
    devices: int | Literal["all"] | Iterable[int] | None
    allow_partial: bool
    no_jit: bool
    strict: bool
    max_registers: int | None
    max_stack: int | None
    jobs: int | None


class LaunchOptions(Options, total=False):
    grid: int | Sequence[int] | None
    block: int | Sequence[int] | None
    cluster: int | Sequence[int] | None
    shared: int | None
    static_shared: int | None
    registers: int | None
    max_threads: int | None
    opt_in: int | None
    multiprocessors: int | None
    cooperative: bool
    nonportable_cluster: bool


_PLURAL_KEYWORDS = {"gpus", "packages", "kernels", "devices"}
_EXTENT_KEYWORDS = {"grid", "block", "cluster"}


def _format_value(keyword: str, value: object) -> str:
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsdecode(value)
    if isinstance(value, (int, float)):
        return str(value)
    raise TypeError(f"{keyword} must be a string, a path or a number, not {type(value).__name__}")


def convert_options(keywords: Mapping[str, object]) -> Iterator[tuple[str, str | None]]:
    """Yields the name and the value of each option; the value of a flag is None."""
    for keyword, value in keywords.items():
        if keyword not in LaunchOptions.__annotations__:
            raise TypeError(f"unexpected keyword argument {keyword!r}")
        name = keyword[:-1] if keyword in _PLURAL_KEYWORDS else keyword.replace("_", "-")
        if value is None or isinstance(value, bool):
            if value:
                yield name, None
            continue
        if isinstance(value, Mapping):
            value = [f"{variable}={setting}" for variable, setting in value.items()]
        is_list = isinstance(value, Iterable) and not isinstance(value, (str, bytes))
        texts = [_format_value(keyword, item) for item in (value if is_list else [value])]  # type: ignore[attr-defined]
        if keyword in _EXTENT_KEYWORDS:
            texts = [",".join(texts)]
        yield from ((name, text) for text in texts)
