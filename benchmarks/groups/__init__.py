"""The registry: each module in this folder is a group of benchmarks, named after its file.

Its docstring is its method. To show a table in `docs/performance.md`, put a comment there as the others have.
"""

import ast
import importlib
import pkgutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Protocol, cast

from benchmarks.table import Table

ON_REQUEST = ("million", "spinning")  # too slow for a run of all groups
CHARTED = ("step", "libraries")


class Group(Protocol):
    """What a group's module defines."""

    SIZES: Sequence[int]  # unless the command line gives others

    def run(self, sizes: Sequence[int]) -> Iterator[Table]: ...


class Divisible(Group, Protocol):
    """What it adds if `--only` can run a part of it."""

    CHOICES: Sequence[str]

    def run_only(self, sizes: Sequence[int], chosen: Sequence[str]) -> Iterator[Table]: ...


def names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(__path__)]


def method(name: str) -> str:
    """The group's docstring, read without importing it."""
    return ast.get_docstring(ast.parse(Path(__file__).with_name(f"{name}.py").read_text(encoding="utf-8"))) or ""


def run(name: str, sizes: Sequence[int] | None, only: Sequence[str] = ()) -> list[Table]:
    """Import only the group that is asked for, as one may need a library that the others do not."""
    group = cast(Divisible, importlib.import_module(f"{__name__}.{name}"))
    choices = getattr(group, "CHOICES", ())
    for part in only:
        if part not in choices:
            raise SystemExit(f'{name} has no part "{part}"; it has {", ".join(choices) or "none"}')
    sizes = sizes or group.SIZES
    return list(group.run_only(sizes, only) if only else group.run(sizes))
