"""Cutting and joining keys that start at 0."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ecs_anim.core.columns import Floats
from ecs_anim.data.skeletons.description import Keys


def excerpt(keys: Keys, start: float, stop: float, to: float) -> Keys:
    """What they do from `start` until `stop`, moved so that it begins at `to`. Its end then holds."""
    first, end = int(keys.times.searchsorted(start, "right")), int(keys.times.searchsorted(stop))
    stop = max(min(stop, keys.times[-1]), start) if end == len(keys.times) else stop
    opening, closing = _at(keys, start, "right"), _at(keys, stop, "right" if end == len(keys.times) else "left")
    return Keys(
        np.concatenate(([start], keys.times[first:end], [stop])) - start + to,
        np.concatenate(([opening], keys.values[first:end], [closing])),
        np.concatenate(([keys.stepped[first - 1]], keys.stepped[first:end], [True])),
    )


def joined(parts: Sequence[Keys]) -> Keys:
    return Keys(
        np.maximum.accumulate(np.concatenate([part.times for part in parts])),  # against errors of rounding
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.stepped for part in parts]),
    )


def _at(keys: Keys, time: float, side: Literal["left", "right"]) -> Floats:
    """Their value just to one side of a time."""
    key = max(int(keys.times.searchsorted(time, side)) - 1, 0)
    following = min(key + 1, len(keys.times) - 1)
    share = 0 if keys.stepped[key] else (time - keys.times[key]) / max(keys.times[following] - keys.times[key], 1e-9)
    value: Floats = keys.values[key] + (keys.values[following] - keys.values[key]) * np.clip(share, 0, 1)
    return value
