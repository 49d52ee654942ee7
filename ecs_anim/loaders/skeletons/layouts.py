"""How every format lays out quads, triangles, weights, curves and draw orders."""

from collections.abc import Mapping, Sequence

import numpy as np

from ecs_anim.core.columns import Floats, Ints
from ecs_anim.core.errors import AssetError

CORNERS = np.array([(0.0, 0.0), (1, 0), (1, 1), (0, 1)])  # clockwise from the top left
QUAD = np.array([(0, 1, 2), (2, 3, 0)])  # the triangles between those


def checked_triangles(corners: Sequence[int], vertices: int) -> Ints:
    """(triangles, 3), from corners that come in threes."""
    if max(corners, default=-1) >= vertices:
        raise AssetError(f"a triangle has vertex {max(corners)}, but there are {vertices}")
    return np.array(corners, np.int64).reshape(-1, 3)


def weighted_starts(numbers: Sequence[float], per_influence: int) -> list[int] | None:
    """Where each vertex starts, with a count of the influences that follow. None if those do not fill the list."""
    starts, at = list[int](), 0
    while at < len(numbers) and numbers[at] >= 1:
        starts.append(at)
        at += 1 + per_influence * int(numbers[at])
    return starts if at == len(numbers) else None


def bezier_weights(along: Floats) -> Floats:
    """(along, 4): what each control point of a cubic gives at these values of its parameter."""
    t = along[:, None]
    weights: Floats = np.array([1, 3, 3, 1]) * t ** np.arange(4) * (1 - t) ** np.arange(3, -1, -1)
    return weights


def with_gaps_filled(moved: Mapping[int, int], slots: int) -> tuple[int, ...]:
    """A draw order. `moved` has the slots that a key puts in some places, and the others keep their order."""
    taken = set(moved.values())
    others = (slot for slot in range(slots) if slot not in taken)
    return tuple(moved[place] if place in moved else next(others) for place in range(slots))
