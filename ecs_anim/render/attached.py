"""Keeps attached entities steady: the pixel of each is its parent's, plus the rounded offset between the two."""

from typing import Any

import numpy as np

from ecs_anim.core.columns import NO_ROWS, Bools, Ints, Points, Rows, any_among, groups
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.index import EntityIndex
from ecs_anim.ecs.pools import ATTACHMENT, ATTACHMENTS, STAY, TRANSFORM, TRANSFORMS
from ecs_anim.ecs.world import ANIMATOR, World
from ecs_anim.render.pixel_grid import offset_from, to_pixels
from ecs_anim.sampling.attachments import needing_poses
from ecs_anim.sampling.locating import Locator, anchors
from ecs_anim.sampling.posing import Subjects
from ecs_anim.sampling.ties import ROOT, Ties, families_of
from ecs_anim.sampling.tracks import blocks, first_entry


class Attached:
    """Works out *nudges*: the whole pixels by which entities are drawn away from where they would be alone."""

    def __init__(self) -> None:
        self._under_camera = [0, 0]  # for x and y, the entity that the camera last stood on
        self.on_screen: Bools | None = None  # for each entry of the entity index; None if none is
        self.nudges: Points | None = None  # for each entry of the entity index; None if all are 0

    def update(
        self, world: World, store: BoundStore, camera_zoom: float, camera: tuple[float, float] | None
    ) -> complex:
        """Gives the camera's own nudge, which is that of the entity on whose position it stands."""
        self._index, self.nudges = world.index(), None
        transforms = self._index.rows(TRANSFORM)
        self.on_screen = _on_screen(world, transforms) if any_among(TRANSFORMS.screen, transforms) else None
        if not _any_off_pivot(store, self._index):
            return 0j
        ties = families_of(world).ties
        if (posed := needing_poses(store, self._index, ties)) is None:
            return 0j
        posed |= self._index.rows(ATTACHMENT).take(ties.parents) > 0  # they pass their parent's nudge on
        usable = posed.nonzero()[0]
        usable = usable[ties.child_transforms.take(usable) * ties.parent_transforms.take(usable) > 0]
        ties = ties if len(usable) == len(ties.rows) else ties.take(usable)
        positions = TRANSFORMS.position.take(transforms)
        children, parents = positions.take(ties.children), positions.take(ties.parents)
        moved = _track_offsets(store, self._index, ties)
        zoom: Any = camera_zoom if self.on_screen is None else np.where(self.on_screen[ties.children], 1, camera_zoom)
        pivots = parents * zoom
        if moved is None:
            steps = offset_from(pivots, (children - parents) * zoom)
        else:  # from where the parent's picture is
            steps = offset_from(offset_from(pivots, moved * zoom), (children - parents - moved) * zoom)
        steps -= to_pixels(children * zoom)
        steps[_left_behind(store, self._index, ties)] = np.nan
        self.nudges = nudges = _down_the_chains(ties, steps, len(positions))
        if camera is None:
            return 0j
        positions[transforms == 0 if self.on_screen is None else self.on_screen | (transforms == 0)] = complex(
            np.nan, np.nan
        )
        x, y = self._stood_on(self._index.entities, positions, camera)
        return complex(0 if x is None else nudges[x].real, 0 if y is None else nudges[y].imag)

    def nudge_of(self, entity: int) -> complex | None:
        """For an entity with a `Transform`. None if it is neither attached nor a parent."""
        rows, entry = self._index.rows(ATTACHMENT), self._index.entry_of(entity)
        if not rows[entry] and entity not in ATTACHMENTS.parent.take(rows):
            return None
        return 0j if self.nudges is None else complex(self.nudges[entry])

    def _stood_on(self, entities: Ints, positions: Points, camera: tuple[float, float]) -> list[int | None]:
        """For each axis, the entry that the camera follows, if any. Of several at its position, the last one stays."""
        level = positions.real == camera[0], positions.imag == camera[1]
        found: list[int | None] = []
        for axis, same in enumerate(level):
            candidates = same.nonzero()[0]
            if not candidates.size:
                found.append(None)
                continue
            rank = 2 * (entities[candidates] == self._under_camera[axis]) + level[1 - axis][candidates]
            found.append(at := int(candidates[rank.argmax()]))
            self._under_camera[axis] = int(entities[at])
        return found


def _on_screen(world: World, transforms: Rows) -> Bools:
    """What is attached to something in the screen's pixels has its position in those too."""
    marks: Bools = TRANSFORMS.screen.take(transforms)
    families = families_of(world)
    if np.count_nonzero(marks.take(families.ties.parents)):
        for level in families.chains.levels:
            marks[families.ties.children[level]] |= marks[families.ties.parents[level]]
    return marks


def _any_off_pivot(store: BoundStore, index: EntityIndex) -> bool:
    """Those on their parent's very position, as shadows are, round alike by themselves."""
    if not ATTACHMENTS.lent:
        return False
    if store.bindings.any((first_entry, "offset")):
        return bool(np.count_nonzero(index.rows(ATTACHMENT)))
    return any_among(ATTACHMENTS.posed, index.rows(ATTACHMENT))


def _track_offsets(store: BoundStore, index: EntityIndex, ties: Ties) -> Points | None:
    """How far an `offset` track has moved each parent's picture, on screen or off."""
    if not np.count_nonzero(tracked := blocks(store, "offset")):
        return None
    which = tracked.take(store.binding.take(index.rows(ANIMATOR).take(ties.parents)))
    which = (which * ATTACHMENTS.animated.take(ties.rows)).nonzero()[0]
    if not which.size:
        return None
    offsets = np.zeros(len(ties.rows), np.complex128)
    offsets[which] = Locator(Subjects.of(store, index, ties.parents[which])).pose(at_origin=True).position
    return offsets


def _left_behind(store: BoundStore, index: EntityIndex, ties: Ties) -> Ints:
    """The attachments that stay where they are for now, as the parent's frame lacks their point."""
    may_stay = (ATTACHMENTS.missing.take(ties.rows) == STAY).nonzero()[0]
    staying = [NO_ROWS]
    for _, alike in groups(ATTACHMENTS.table_id[ties.rows[may_stay]]) if may_stay.size else ():
        which = may_stay[alike]
        parents = Locator(Subjects.of(store, index, ties.parents[which]))
        staying.append(which[~anchors(parents, ATTACHMENTS.table[ties.rows[which[0]]]).found])
    return np.concatenate(staying)


def _down_the_chains(ties: Ties, steps: Points, count: int) -> Points:
    """Adds up the steps from each entity to its root, by pointer jumping. NaN ends a chain; a cycle gives 0."""
    tied = np.isfinite(steps)
    nudges, above = np.zeros(count, np.complex128), np.full(count, ROOT)
    climbing: Ints = ties.children[tied]
    nudges[climbing], above[climbing] = steps[tied], ties.parents[tied]
    for _ in range(len(climbing).bit_length() + 1):
        ancestors = above.take(climbing)
        further: Bools = above.take(ancestors) != ROOT
        if not np.count_nonzero(further):
            return nudges
        climbing, ancestors = climbing[further], ancestors[further]
        nudges[climbing] += nudges[ancestors]
        above[climbing] = above[ancestors]
    nudges[climbing] = 0
    return nudges
