"""Moves attached entities onto their parents' points: parents first, and all at one depth together."""

from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints, Points, Rows, groups
from ecs_anim.core.errors import AnimationError
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.index import EntityIndex
from ecs_anim.ecs.pools import ATTACHMENTS, HIDE, SPRITES, STAY, TRANSFORMS
from ecs_anim.ecs.reshapes import RESHAPES
from ecs_anim.ecs.world import ANIMATOR, World
from ecs_anim.sampling.locating import Locator, anchors, take_on_axes
from ecs_anim.sampling.pictures import PICTURES
from ecs_anim.sampling.posing import Subjects
from ecs_anim.sampling.quads import FLIP_X, FLIP_Y, Quads
from ecs_anim.sampling.ties import MOST_NAMED, Ties, families_of
from ecs_anim.sampling.tracks import blocks, first_entry


class PlainLink(NamedTuple):
    """The children at one depth that are just where their parents are, as shadows are. Both are rows of transforms."""

    children: Rows
    parents: Rows

    def follow(self) -> None:
        TRANSFORMS.position[self.children] = TRANSFORMS.position.take(self.parents)


class Link:
    """The other children at one depth that are on one name of point, and all go with its tracks or all do not."""

    def __init__(self, rows: Rows, transforms: Rows, parents: Subjects) -> None:
        self._rows, self._transforms = rows, transforms
        self._parents, self._table = Locator(parents), ATTACHMENTS.table[rows[0]]
        self._animated, missing = ATTACHMENTS.animated.item(rows[0]), ATTACHMENTS.missing[rows]
        self._always = None if STAY not in missing else missing != STAY
        self._hiding = (missing == HIDE).nonzero()[0]
        self._flip, self._scale, self._angle = ATTACHMENTS.flip[rows], ATTACHMENTS.scale[rows], ATTACHMENTS.angle[rows]
        self._resizes, self._turns = bool((self._flip | self._scale).any()), bool(self._angle.any())
        TRANSFORMS.warped[transforms] |= self._flip | self._scale | self._angle

    def follow(self) -> None:
        quads, found = anchors(self._parents, self._table, self._animated)
        offsets, position = ATTACHMENTS.offset.take(self._rows), quads.position
        if self._resizes or self._turns or np.count_nonzero(offsets):
            position = take_on_axes(self._parents, self._table, quads, offsets)
        columns: dict[str, Floats | Points] = {"position": position}
        if self._resizes:
            columns["scale"] = self._scales(quads)
        if self._turns:
            columns["angle"] = self._angles(quads)
        moving = slice(None) if self._always is None else found | self._always
        for name, values in columns.items():
            getattr(TRANSFORMS, name)[self._transforms[moving]] = values[moving]
        RESHAPES.count += self._resizes or self._turns
        if self._hiding.size:
            ATTACHMENTS.hidden[self._rows[self._hiding]] = ~found[self._hiding]

    def _scales(self, quads: Quads) -> Points:
        """A flip is the sign of a scale, so a child needs no `Sprite` for it."""
        scales: Points = TRANSFORMS.scale.take(self._transforms)
        flips, sizes = quads.full("flip"), quads.full("scale") * ATTACHMENTS.own_scale.take(self._rows)
        for own, size, bit in (scales.real, sizes.real, FLIP_X), (scales.imag, sizes.imag, FLIP_Y):
            own[:] = np.copysign(np.where(self._scale, size, own), np.where(self._flip, 0.5 - (flips & bit), own))
        return scales

    def _angles(self, quads: Quads) -> Floats:
        own, flips = ATTACHMENTS.own_angle.take(self._rows), quads.full("flip")
        mirrored = self._flip & ((flips == FLIP_X) | (flips == FLIP_Y))
        inherited = quads.full("angle") + np.where(mirrored, -own, own)
        angles: Floats = np.where(self._angle, inherited, TRANSFORMS.angle.take(self._transforms))
        return angles


class Following:
    """A world's attachments in order. It is worked out again only when components change."""

    def __init__(self, world: World) -> None:
        self._made_for: object = None
        self._links: list[Link | PlainLink] = []
        self._faults: set[str] = set()
        self.unraised: set[str] = set()
        self.unknown_points: set[str] = set()  # found only once, so they outlast a new plan
        self.orphans: list[int] = []  # entities to delete, as their parents are gone
        self._bare_parents: set[int] = set()  # those with no Transform, whose deletion may go unnoticed

    def follow(self, world: World) -> None:
        index = world.index()
        made_for = world.version, len(world.dying), ATTACHMENTS.newly_posed, PICTURES.generation
        if self._made_for != made_for or not self._bare_parents <= world.entities.keys():
            self._plan(world, index)
            self._made_for = made_for
        for link in self._links:
            link.follow()

    def _plan(self, world: World, index: EntityIndex) -> None:
        families = families_of(world)
        ties, (levels, above, usable, faults) = families.ties, families.chains
        self._links, self._bare_parents = [], set()
        if np.count_nonzero(ties.child_transforms) < len(usable):
            lacking = index.entities[ties.children[ties.child_transforms == 0]].tolist()
            faults = faults | {f"entity {entity}: it has an Attachment but no Transform" for entity in lacking}
        doomed = self._orphaned(world, index, ties)
        if above is not None:
            for level in levels[1:]:
                doomed[level] |= doomed[above[level]] & ATTACHMENTS.despawn[ties.rows[level]]
        posed = needing_poses(world.store, index, ties)
        if posed is not None:
            ATTACHMENTS.hidden[ties.rows[posed]] = False  # one that has lost its parent shows again
        for level in levels:
            placed = usable.nonzero()[0] if above is None else level[usable[level]]
            if posed is not None and (some := placed[posed[placed]]).size:
                self._link_posed(world, index, ties.take(some))
                placed = placed[~posed[placed]]
            ends = ties.child_transforms, ties.parent_transforms
            self._links.append(
                PlainLink(*ends) if len(placed) == len(usable) else PlainLink(ends[0][placed], ends[1][placed])
            )
        self.orphans = index.entities[ties.children[doomed]].tolist()
        self.unraised, self._faults = (self.unraised & faults) | (faults - self._faults), faults

    def _link_posed(self, world: World, index: EntityIndex, ties: Ties) -> None:
        rows, parents = ties.rows, Subjects.of(world.store, index, ties.parents)
        if (new := ATTACHMENTS.unchecked.take(rows).nonzero()[0]).size:
            self.unknown_points |= _unknown_points(index.entities[ties.children[new]], rows[new], parents.take(new))
        for _, alike in groups(ATTACHMENTS.table_id.take(rows) + ATTACHMENTS.animated.take(rows)):  # ids are even
            self._links.append(Link(rows[alike], ties.child_transforms[alike], parents.take(alike)))

    def _orphaned(self, world: World, index: EntityIndex, ties: Ties) -> Bools:
        """Which attachments with `despawn` have a parent that is deleted, or marked for deletion."""
        doomed: Bools = ties.parent_transforms == 0
        if world.dying:
            doomed |= index.among(world.dying).take(ties.parents)
        suspects = doomed.nonzero()[0]
        if suspects.size:
            rows = ties.rows[suspects]
            despawns, ids = ATTACHMENTS.despawn[rows], ATTACHMENTS.parent[rows]
            self._bare_parents = (world.entities.keys() & ids[despawns].tolist()) - world.dying
            doomed[suspects] = despawns & ~np.isin(ids, [*self._bare_parents]) if self._bare_parents else despawns
        return doomed


def needing_poses(store: BoundStore, index: EntityIndex, ties: Ties) -> Bools | None:
    """Which of them may be anywhere but at their parents' positions; None for none."""
    posed = ATTACHMENTS.posed.take(ties.rows)
    if store.bindings.any((first_entry, "offset")):
        posed |= (
            blocks(store, "offset").take(store.binding.take(index.rows(ANIMATOR).take(ties.parents)))
            * ATTACHMENTS.animated.take(ties.rows)
            > 0
        )
    return posed if np.count_nonzero(posed) else None


def _unknown_points(entities: Ints, rows: Rows, parents: Subjects) -> set[str]:
    """A message for each point that its parent lacks. A parent that shows nothing yet is checked again later."""
    faults, bindings = set(), parents.store.binding.take(parents.animator)
    shows = np.where(bindings, bindings, -SPRITES.picture.take(parents.sprite))
    ATTACHMENTS.unchecked[rows] = shows == 0
    for _, named in groups(ATTACHMENTS.table_id[rows]):
        for _, alike in groups(shows[named]):
            first = named[alike[0]]
            try:
                Locator(parents.take(named[alike])).check_name(ATTACHMENTS.table[rows[first]], needed=True)
            except AnimationError as error:
                faults.add(f"entity {entities[first]}: its parent, entity {parents.entity[first]}, has {error}")
    return faults


def follow(world: World) -> Following:
    following = world.kept(Following)
    following.follow(world)
    return following


def finish_following(world: World) -> None:
    """The last of a step: follow, delete those that go with their parents, and raise what is newly wrong."""
    following = follow(world)
    if following.orphans:
        world.despawn(following.orphans)
    if following.unraised or following.unknown_points:
        faults = sorted(following.unraised | following.unknown_points)
        following.unraised, following.unknown_points = set(), set()
        more = [f"and {len(faults) - MOST_NAMED:,} more"] * (len(faults) > MOST_NAMED)
        raise AnimationError("\n".join(faults[:MOST_NAMED] + more))
