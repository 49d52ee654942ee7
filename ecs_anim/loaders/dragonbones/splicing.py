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
    ends = (
        _at(keys, np.array([start]), "right"),
        _at(keys, np.array([stop]), "right" if end == len(keys.times) else "left"),
    )
    return Keys(
        np.concatenate(([start], keys.times[first:end], [stop])) - start + to,
        np.concatenate((ends[0], keys.values[first:end], ends[1])),
        np.concatenate(([keys.stepped[first - 1]], keys.stepped[first:end], [True])),
    )


def joined(parts: Sequence[Keys]) -> Keys:
    return Keys(
        np.maximum.accumulate(np.concatenate([part.times for part in parts])),  # against errors of rounding
        np.concatenate([part.values for part in parts]),
        np.concatenate([part.stepped for part in parts]),
    )


def _at(keys: Keys, times: Floats, side: Literal["left", "right"]) -> Floats:
    """Their values just to one side of these times."""
    key = np.maximum(keys.times.searchsorted(times, side) - 1, 0)
    following = np.minimum(key + 1, len(keys.times) - 1)
    share = (times - keys.times[key]) / np.maximum(keys.times[following] - keys.times[key], 1e-9) * ~keys.stepped[key]
    values: Floats = keys.values[key] + ((keys.values[following] - keys.values[key]).T * share.clip(0, 1)).T
    return values
