"""From bones to the vertices of an attachment, with its deform keys, for many entities at once."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Floats, Ints, Points, as_intp, groups
from ecs_anim.data.models.mixing import Mix, Part
from ecs_anim.data.skeletons.description import Keys, Vertices
from ecs_anim.data.skeletons.timelines import EARLY

_ONE_THREAD = 2**18  # multiplications; BLAS shares a larger product among threads, and may wait milliseconds for them
_UNSEEN = 1e-4  # pixels


def _product(points: Points, matrix: Floats) -> Points:
    """The x and y of all the points in each row, times `matrix`, a few rows at a time."""
    left, (depth, width) = points.reshape(len(points), -1).view(np.float32), matrix.shape
    if len(left) <= (rows := max(_ONE_THREAD // matrix.size, 1)):
        at_once: Points = (left @ matrix).view(np.complex64)
        return at_once
    whole, made = len(left) - len(left) % rows, np.empty((len(left), width), np.float32)
    np.matmul(left[:whole].reshape(-1, rows, depth), matrix, out=made[:whole].reshape(-1, rows, width))
    np.matmul(left[whole:], matrix, out=made[whole:])
    return made.view(np.complex64)


class Playing(NamedTuple):
    """Deform keys that some entities play."""

    keys: Keys
    which: Ints  # among those that are placed
    seconds: Floats
    weight: Floats


class Shape:
    """Vertices are linear in the axes and origins of their bones, so one product of matrices places them all."""

    def __init__(self, vertices: Vertices, carrier: int) -> None:
        self._points = vertices.points
        counts, movers, self._weights = vertices.influences(carrier)
        self.count, (self.bones, self._places) = len(counts), np.unique(movers, return_inverse=True)
        self._vertices = np.arange(self.count).repeat(as_intp(counts))  # of each influence
        self._deforms: dict[Keys, _Deform] = {}  # that have been played

    @cached_property
    def matrix(self) -> Floats:
        """(6 * bones, 2 * vertices)."""
        points = np.column_stack((self._points, np.ones(len(self._points))))
        return np.vstack([self._rows(own, points[None, own]) for own in self._by_bone()])

    def _by_bone(self) -> list[Ints]:
        return [influences for _, influences in groups(self._places)]

    def _rows(self, influences: Ints, points: Floats) -> Floats:
        """For sets of points of one bone's influences: what x and y of each of its axes give to each vertex."""
        shares = np.zeros((self.count, len(points), points.shape[2]))
        np.add.at(shares, self._vertices[influences], points.swapaxes(0, 1) * self._weights[influences, None, None])
        return np.kron(shares.reshape(self.count, -1).T, np.eye(2)).astype(np.float32)

    def _ways(self, keys: Keys) -> Iterator[tuple[Ints, Floats, Floats]]:
        """For each bone: its influences, the amount of each way at each key, and the ways in which they move."""
        offsets = keys.values.reshape(len(keys.times), -1, 2)
        for own in self._by_bone():
            shares, sizes, ways = np.linalg.svd(offsets[:, own].reshape(len(offsets), -1), full_matrices=False)
            count = np.count_nonzero(sizes > _UNSEEN)
            yield own, shares[:, :count] * sizes[:count], ways[:count].reshape(count, len(own), 2)

    def numbers(self, deforms: Iterable[Keys], exact: bool) -> int:
        """In its matrices, once these have been played. Unless `exact`, it is a quick figure that is never too low."""
        ways = sum(
            sum(len(own) for _, _, own in self._ways(keys))
            if exact
            else min(len(keys.times) * len(self.bones), 2 * len(self._points))
            for keys in deforms
        )
        return (6 * len(self.bones) + 4 * ways) * 2 * self.count

    def _deform(self, keys: Keys) -> "_Deform":
        if keys not in self._deforms:
            amounts, rows, places = [], [], list[int]()
            for place, (own, amount, ways) in enumerate(self._ways(keys)):
                amounts.append(amount)
                rows.append(self._rows(own, ways))
                places += [place] * len(ways)
            self._deforms[keys] = _Deform(keys, np.hstack(amounts), np.array(places, np.intp), np.vstack(rows))
        return self._deforms[keys]

    def placed(self, world: Points, which: Ints, deforms: Iterable[Playing] = ()) -> Points:
        """(which, vertices). `world` is (3, bones, entities)."""
        own = world[:, self.bones]  # `take` would first copy all of a view
        own = (own if len(which) == own.shape[2] else own.take(which, 2)).T.copy()
        placed = _product(own, self.matrix)
        for keys, some, seconds, weight in deforms:
            if (deform := self._deform(keys)).places.size:
                at = slice(None) if len(some) == len(which) else some
                axes = own[at].take(deform.places, 1)[..., :2] * deform.amounts(seconds, weight)[..., None]
                placed[at] += _product(axes, deform.matrix)
        return placed


class _Deform:
    """However many its keys, they move each bone's points in only a few ways. So only the amount of each is sampled."""

    def __init__(self, keys: Keys, amounts: Floats, places: Ints, matrix: Floats) -> None:
        self.places, self.matrix = places, matrix  # each way's bone, among the shape's, and its four rows
        self._times, self._amounts = keys.times, amounts
        spans, self._slopes = np.diff(keys.times)[:, None], np.zeros(amounts.shape)
        is_sloped = (spans > EARLY) & ~keys.stepped[:-1, None]
        np.divide(np.diff(amounts, axis=0), spans, out=self._slopes[:-1], where=is_sloped)

    def amounts(self, seconds: Floats, weight: Floats) -> Floats:
        """(entities, ways)."""
        key = self._times.searchsorted(seconds + EARLY, "right") - 1
        amounts: Floats = self._amounts[key] + self._slopes[key] * np.maximum(seconds - self._times[key], 0)[:, None]
        return (amounts * (weight * (key >= 0))[:, None]).astype(np.float32)


def playing(by_animation: Mapping[int, Keys], mix: Mix, bone: int, which: Ints) -> Iterator[Playing]:
    """Which of an attachment's deforms these entities play. `bone` is its slot's."""
    places = np.full(mix.entities, -1)
    places[which] = np.arange(len(which))
    for entities, part, weight in _weighted(mix, bone):
        among = np.flatnonzero(places.take(entities) >= 0)
        for animation, some in groups(part.animations[among]) if among.size else ():
            if keys := by_animation.get(animation):
                at = among[some]
                yield Playing(keys, places[entities[at]], part.seconds[at], weight[at])


def _weighted(mix: Mix, bone: int) -> Iterator[tuple[Ints, Part, Floats]]:
    """Each part that reaches a bone, with its entities and its weight in the end."""
    left = np.ones(mix.entities)
    for which, parts, weight, bones, additive in reversed(mix.layers):
        if bone in bones:
            yield from ((which[part.which], part, own) for part, own in _shared(parts, left[which] * weight))
            if not additive:
                left[which] *= 1 - weight
    yield from ((part.which, part, own) for part, own in _shared(mix.parts, left))


def _shared(parts: Sequence[Part], left: Floats) -> Iterator[tuple[Part, Floats]]:
    for part in parts[:0:-1]:
        own = left[part.which] * part.share
        left[part.which] -= own
        yield part, own
    yield parts[0], left
