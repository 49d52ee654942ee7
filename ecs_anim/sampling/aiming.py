"""Bones that are held on points of the world, and where those points are in each skeleton's own space."""

from functools import lru_cache

import numpy as np

from ecs_anim.core.columns import Ints, Points, Rows
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.skeletons.pose import undo
from ecs_anim.data.skeletons.rig import Aims, SkeletonRig
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.keys import key_number
from ecs_anim.ecs.pools import TRANSFORMS
from ecs_anim.ecs.world import World
from ecs_anim.limits import MAX_AIMS
from ecs_anim.sampling.playing import playing
from ecs_anim.sampling.posing import Subjects, pose
from ecs_anim.sampling.rigs import by_rig


def aim(store: BoundStore, rows: Rows, bone: str, points: Points | complex | None) -> None:
    """A bone is kept by its name, so that the aim outlasts a reload. With no points, they let go."""
    held = store.aim_bones.take(rows, 0)
    is_its = held == (key := key_number(bone))
    if points is None:
        which, places = is_its.nonzero()
        store.aim_bones[rows[which], places] = store.aim_points[rows[which], places] = 0
        return
    if np.count_nonzero(is_its) < len(rows):
        is_its |= (held == 0) & ~is_its.any(1, keepdims=True)
        if not is_its.any(1).all():
            raise AnimationError(f"an animator can aim at most {MAX_AIMS} bones at once")
    places = is_its.argmax(1)
    store.aim_bones[rows, places], store.aim_points[rows, places] = key, points


def by_name(store: BoundStore, rows: Rows) -> dict[int, tuple[tuple[str, float, float], ...]]:
    """For the index of each row that aims: its bones, each with the x and y of its point."""
    if "aim_bones" not in store.columns:
        return {}
    found, aiming = {}, np.flatnonzero(store.aim_bones[rows].any(1))
    for rig, which in by_rig(store, rows[aiming], SkeletonRig):
        names = {key_number(name): name for name in rig.nodes}
        for index in aiming[which].tolist():
            held = zip(store.aim_bones[rows[index]].tolist(), store.aim_points[rows[index]].tolist(), strict=True)
            found[index] = tuple([(names[key], at.real, at.imag) for key, at in held if key in names])
    return found


def aims_of(store: BoundStore, rig: SkeletonRig, rows: Rows) -> Aims | None:
    if "aim_bones" not in store.columns:
        return None
    keys = store.aim_bones[rows].T
    bones, points = np.full(keys.shape, -1), np.zeros(keys.shape, np.complex128)
    if (which := np.flatnonzero(keys.any(0))).size:
        known, indices = _bone_keys(tuple(rig.nodes))
        at = known[:-1].searchsorted(keys)
        bones = np.where(known[at] == keys, indices[at], -1)
        points[:, which] = _within(store, rows[which], store.aim_points[rows[which]].T)
    return Aims(bones, points)


@lru_cache(64)
def _bone_keys(names: tuple[str, ...]) -> tuple[Ints, Ints]:
    """The hashes of these names in order, and the index of each."""
    keys = np.array([key_number(name) for name in names])
    return np.sort(keys), keys.argsort()


def _within(store: BoundStore, rows: Rows, points: Points) -> Points:
    """An animator that is on no entity stands at the world's origin."""
    world = World.current()
    if world.store is not store:
        return points
    index = world.index()
    subjects = Subjects.of(store, index, index.entries_of(store.entity[rows]))
    quads = pose(subjects, np.zeros(len(rows), np.complex128), playing(store, rows))
    axes = quads.placed(np.repeat([[1], [1j]], len(rows), 1)) - quads.position
    return undo(axes, points - TRANSFORMS.position.take(subjects.transform) - quads.position)
