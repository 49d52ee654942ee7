"""The sampler of skeletons' bones. A pose is kept until a playhead moves, so all who read it share the work."""

from collections.abc import Iterable

import numpy as np

from ecs_anim.core.columns import Floats, Ints, Points, Rows
from ecs_anim.data.base_clip import BaseClip
from ecs_anim.data.models.mixing import Mix
from ecs_anim.data.skeletons.rig import Aims, SkeletonRig
from ecs_anim.data.skeletons.skeleton import SkeletonClip
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.overlays import bodies_among
from ecs_anim.sampling.aiming import aims_of
from ecs_anim.sampling.costumes import costumes_of
from ecs_anim.sampling.rigs import by_rig, mix_of, rig_ids, rig_of

_CALL = 150  # entities that take as long to pose as it takes to start posing any
_ALL = slice(None)


def kept_mix(store: BoundStore, rows: Rows) -> Mix:
    """As `mix_of`. Bones, slots and nested armatures mostly ask in turn for the same rows."""
    kept: tuple[Rows, Mix] | None = store.readings.get(Mix)
    if kept is None or len(kept[0]) != len(rows) or np.count_nonzero(kept[0] != rows):
        kept = store.readings[Mix] = rows.copy(), mix_of(store, rows)
    return kept[1]


def _solved(store: BoundStore, rig: SkeletonRig, rows: Rows, aims: Aims | None) -> Points:
    idle = rig.idle(*costumes_of(store, rows), len(rows)) if rig.skin_constraints else None
    return rig.poses(kept_mix(store, rows), aims, idle)


class _Posed:
    """Some rows of one rig, as they were last worked out."""

    def __init__(self, store: BoundStore, rig: SkeletonRig, rows: Rows, spent: int) -> None:
        self.rows, self.spent = rows.copy(), spent  # on all that have been posed in this step, counted in entities
        self._aims = aims_of(store, rig, rows)
        self.world = _solved(store, rig, rows, self._aims)
        self._places = np.full(store.capacity, -1)
        self._places[rows] = np.arange(len(rows))

    def steady_place(self, store: BoundStore, row: int) -> int:
        """Where a row that has no aim, and had none, is in `world`; else -1."""
        place: int = self._places.item(row) if row < len(self._places) else -1
        if place >= 0 and "aim_bones" in store.columns:
            had = self._aims is not None and max(self._aims.bones[:, place].tolist()) >= 0
            return -1 if had or any(store.aim_bones[row].tolist()) else place
        return place

    def places(self, store: BoundStore, rig: SkeletonRig, rows: Rows) -> Ints | None:
        """Where these rows are in `world`; None if some are not. An aim follows its entity, so it is checked."""
        if len(self._places) != store.capacity or np.count_nonzero((places := self._places.take(rows)) < 0):
            return None
        aims, kept = aims_of(store, rig, rows), self._aims
        if aims is None or kept is None:
            return places if aims is kept else None
        changed = (aims.bones != kept.bones[:, places]) | (aims.points != kept.points[:, places])
        if (which := changed.any(0).nonzero()[0]).size:
            new = Aims(aims.bones[:, which], aims.points[:, which])
            self.world[..., places[which]] = _solved(store, rig, rows[which], new)
            kept.bones[:, places[which]], kept.points[:, places[which]] = new
        return places


def poses(store: BoundStore, rows: Rows, bones: int | slice = _ALL) -> Points:
    """(3, bones, rows), of rows that have one skeleton: each bone's x axis, y axis and origin. Do not change it."""
    rig = rig_of(store, rows[0], SkeletonRig)
    posed: _Posed | None = store.readings.get(rig)
    if posed is None or (places := posed.places(store, rig, rows)) is None:
        spent, wanted = (posed.spent if posed else 0) + _CALL + len(rows), rows
        if posed:  # a game that asks for one after another soon gets all at once
            live = bodies_among(store, store.live.nonzero()[0])
            alike = live[rig_ids(store, live) == id(rig)]
            wanted = np.union1d(alike, rows) if spent >= len(alike) else rows
        posed = store.readings[rig] = _Posed(store, rig, wanted, spent)
        if wanted is rows:
            return posed.world[:, bones]
        places = wanted.searchsorted(rows)
    world = posed.world[:, bones]
    return world if np.array_equal(rows, posed.rows) else world[..., places]


def bone_of(store: BoundStore, row: int, name: str) -> Points:
    """As `poses`, for one bone of one row, which a game mostly asks of many in turn."""
    rig = rig_of(store, row, SkeletonRig)
    bone, posed = rig.bone(name), store.readings.get(rig)
    if posed is not None and (place := posed.steady_place(store, row)) >= 0:
        axes: Points = posed.world[:, bone, place]
        return axes
    return poses(store, np.array([row]), bone)[:, 0]


def matrices(world: Points) -> Floats:
    """From what `poses` gives to a new array of shape (rows, bones, 2, 3), with the rows still together in memory."""
    return np.stack((world.real, world.imag)).swapaxes(0, 1).T


def shape_names(clip: BaseClip, kind: str) -> Iterable[str]:
    return clip.source[0].nodes if isinstance(clip, SkeletonClip) and kind == "point" else ()


def place_shapes(store: BoundStore, rows: Rows, kind: str, name: str, spots: Points) -> None:
    """A bone's origin is a point."""
    for rig, which in by_rig(store, rows, SkeletonRig) if kind == "point" else ():
        if name in rig.nodes:
            spots[0, which] = poses(store, rows[which], rig.nodes[name])[2]
