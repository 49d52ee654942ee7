"""What `check` reports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from ecs_anim.core.errors import AnimationError
from ecs_anim.limits import MAX_GATHERED_FAULTS
from ecs_anim.loaders.common.faults import collecting_faults, collecting_flaws

# A game may mean to have these, so they can be ignored. An `error` stops a file from loading or binding.
LINTS = ("unreachable", "hidden", "undecided", "unused", "flaw")
NOTE = "note"  # it says what could not be checked, and is no problem


class Problem(NamedTuple):
    text: str
    kind: str = "error"

    def at(self, place: object) -> "Problem":
        return self._replace(text=f"{place}: {self.text}")


@contextmanager
def faults_as_problems(problems: list[Problem], place: object = None) -> Iterator[None]:
    """A sheet that is loaded inside goes on past what faults it can, and each becomes a problem."""
    faults: list[str] = []
    try:
        with collecting_faults(faults):
            yield
    finally:
        if len(faults) >= MAX_GATHERED_FAULTS:
            faults.append(f"there may be more after these {len(faults):,}")
        problems += (Problem(fault) if place is None else Problem(fault).at(place) for fault in faults)


@contextmanager
def flaws_as_problems(problems: list[Problem]) -> Iterator[None]:
    """Each flaw that a loader finds inside becomes a problem."""
    flaws: list[str] = []
    with collecting_flaws(flaws):
        yield
    if len(flaws) >= MAX_GATHERED_FAULTS:
        flaws.append(f"there may be more flaws after these {len(flaws):,}")
    problems += (Problem(flaw.removeprefix(f"{Path.cwd()}{os.sep}"), "flaw") for flaw in flaws)


@contextmanager
def collecting(problems: list[Problem], place: object = None) -> Iterator[None]:
    """What goes wrong inside becomes a problem, and ends only the block."""
    try:
        yield
    except (AnimationError, OSError) as error:
        problem = Problem(getattr(error, "strerror", None) or str(error))
        problems.append(problem if place is None else problem.at(place))
