"""The package's two exceptions, and the wording of an unknown name."""

import re
from collections.abc import Iterable
from contextvars import ContextVar
from difflib import get_close_matches
from functools import lru_cache

_MOST_NAMES_LISTED = 8
HINTING = ContextVar("hinting", default=True)  # off for errors that nobody will read, as a hint is slow to find


class AnimationError(Exception):
    """A mistake in a clip, a graph or a call."""


class AssetError(AnimationError):
    """A file that is missing, damaged or not what was asked for."""


class MissingNameError(AnimationError, KeyError):
    """An unknown name in a mapping, so that `in` and `get` work as on any other."""

    __str__ = AnimationError.__str__


def no_such(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is unknown, and give the nearest valid one."""
    missing = f'no {kind} "{name}"' if isinstance(name, str) else f"no {kind} {name!r}"
    if not HINTING.get():
        return missing
    if not (names := list(known)):
        return f"{missing}; there are none"
    by_folded = {known_name.casefold(): known_name for known_name in names}
    if close := get_close_matches(str(name).casefold(), by_folded, n=1, cutoff=0.5):
        return f'{missing}; did you mean "{by_folded[close[0]]}"?'
    listed = ", ".join(f'"{known_name}"' for known_name in names[:_MOST_NAMES_LISTED])
    return f"{missing}; choose from {listed}{', ...' if len(names) > _MOST_NAMES_LISTED else ''}"


@lru_cache(4096)
def is_slip(name: str, other: str) -> bool:
    """Whether they differ only in case, separators, a swap or one extra letter that is not an l or r for a side."""
    short, long = sorted((re.sub(r"[-_. ]", "", each.casefold()) for each in (name, other)), key=len)
    at = next((at for at, pair in enumerate(zip(short, long, strict=False)) if pair[0] != pair[1]), len(short))
    if len(short) < len(long):
        is_a_side = long[at] in "lr" and at in (0, len(short))
        return long[at].isalpha() and not is_a_side and short[at:] == long[at + 1 :]
    swapped = long[at : at + 2][::-1]
    return short == long or (swapped.isalpha() and short[at:] == swapped + long[at + 2 :])


def checked_name(name: object, what: str) -> str:
    if not isinstance(name, str) or not name:
        raise AnimationError(f"{what} must be a name, not {name!r}")
    return name
