"""`Batch`: addresses a crowd with arrays, with no Python work for each entity."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from math import isnan
from typing import Any, NoReturn, Self, TypeVar

import esper
import numpy as np
import pygame
from numpy.typing import ArrayLike

from ecs_anim.components import batch_data, batch_reading, spawning
from ecs_anim.components.attachment import Attachment
from ecs_anim.components.batch_columns import (
    clips_of_each,
    effect_columns,
    look_columns,
    still_columns,
    transform_columns,
)
from ecs_anim.components.batch_data import NO_DATA, BatchData
from ecs_anim.components.batch_names import answers, answers_by_name
from ecs_anim.components.batch_overlay import OverlayBatch, reset_overlays
from ecs_anim.components.batch_playheads import Names, Playheads, request_of, setter
from ecs_anim.components.controller import AnimationController
from ecs_anim.components.layers import KEEP, Layers, Order
from ecs_anim.components.skeleton_animator import SkeletonAnimator
from ecs_anim.components.sprite import Sprite
from ecs_anim.core import checks
from ecs_anim.core.checks import whole
from ecs_anim.core.columns import (
    FALSE,
    NO_ROWS,
    TRUE,
    ZERO,
    Bools,
    Floats,
    Ints,
    Objects,
    Points,
    Rows,
    all_true,
    groups,
    part,
    spread,
)
from ecs_anim.core.errors import AnimationError
from ecs_anim.core.esper_hooks import Role
from ecs_anim.core.position import PointsLike
from ecs_anim.data.clips import ClipsLike
from ecs_anim.data.facing import turns_towards
from ecs_anim.data.graph import AnimationGraph
from ecs_anim.data.models.mixing import Mix
from ecs_anim.data.models.rig import Rig
from ecs_anim.data.overlay import Overlay
from ecs_anim.data.region import Region
from ecs_anim.data.skeletons.rig import SkeletonRig
from ecs_anim.ecs.bindings import Binding, BoundStore
from ecs_anim.ecs.index import EntityIndex
from ecs_anim.ecs.pools import LAYER_POOL, LAYERS, SPRITE, SPRITES, TRANSFORM, TRANSFORMS, copies
from ecs_anim.ecs.reshapes import RESHAPES
from ecs_anim.ecs.time_groups import lease_of
from ecs_anim.ecs.world import ANIMATOR, World
from ecs_anim.limits import MAX_SPAWN
from ecs_anim.playback import codes, freezing
from ecs_anim.playback.speeds import apply_new_paces
from ecs_anim.sampling import aiming, rigs, skeletons
from ecs_anim.sampling.locating import Locator
from ecs_anim.sampling.posing import Subjects
from ecs_anim.sampling.root_motion import root_motions
from ecs_anim.sampling.shapes import Kind, table_for

AnyBatch = TypeVar("AnyBatch", bound="Batch")
_BOOL, _HALF_TURN = np.dtype(np.bool_), np.array(0.5)
_BOOLS = {False: np.array(0.0), True: np.array(1.0)}


class NoSuchMemberError(AnimationError, IndexError):
    """An index or mask that does not fit the batch."""


class Batch(Playheads):
    """Many entities at once. Every value is one for all or one each, and `batch[indices]` is a sub-batch.

    A call does what the same call on each member's component would. It skips members that are deleted or lack that
    component, and changes nothing if it raises.
    """

    __slots__ = ("_data", "_entries", "_epoch", "_listed_at", "_order", "_version")

    # Members. A deleted one keeps its slot, so that the game's own arrays stay aligned.

    def __init__(self, entities: Iterable[int] = (), data: Mapping[str, Any] | None = None) -> None:
        self._world = World.current()
        self._epoch: object = None
        self._take(checks.entity_ids(entities), None)
        self._data = batch_data.new_data(data, len(self._ids))

    def _take(self, ids: Ints, entries: Ints | None) -> None:
        self._ids = ids  # negated once known to be deleted, as esper gives ids out again after `clear_database`
        self._entries = entries  # in the entity index, as of `_epoch`
        self._order: tuple[Ints, Ints] | None = None  # the slots by id, and the ids in that order
        self._slice: tuple[bool, slice | None] | None = None
        self._version = self._listed_at = -1  # of the world, when `_rows` and `_entries` were last looked up

    def _index_entries(self) -> tuple[EntityIndex, Ints]:
        world = self._world
        index, entries = world.index(), self._entries
        if entries is None or self._epoch != (index, index.epoch):
            entries = self._entries = index.entries_of(self._ids)
            self._epoch = index, index.epoch
        elif self._listed_at != world.version and (unlisted := np.logical_not(entries).nonzero()[0]).size:
            entries[unlisted] = index.entries_of(self._ids[unlisted])  # they may have got a component since
        self._listed_at = world.version
        return index, entries

    def _component_rows(self, role: Role) -> Rows:
        index, entries = self._index_entries()
        return index.rows(role).take(entries)

    def _animator_rows(self) -> Rows:
        """Each member's row in the store; the sink for one with no bound animator."""
        world = self._world
        if world.touched or self._version != world.version:
            self._rows, self._slice = self._component_rows(ANIMATOR), None
            self._version = world.version
        return self._rows

    def _require_active(self) -> None:
        if not self._world.active:
            raise AnimationError(f'this batch belongs to the world "{self._world.name}", which is not active')

    def __getitem__(self, which: Any) -> Self:
        """A sub-batch, by indices, a mask or a slice."""
        picked = object.__new__(self.__class__)
        picked._world = world = self._world
        if world.touched or self._version != world.version:
            self._animator_rows()
        try:
            if which.__class__ is not np.ndarray or which.ndim != 1:
                which = np.arange(len(self._ids))[which].reshape(-1)
            elif which.dtype is _BOOL and len(which) == len(self._ids):
                which = which.nonzero()[0]  # once, and not in each gather
            picked._rows, picked._ids = self._rows[which], self._ids[which]
        except IndexError as error:
            if isinstance(which, np.ndarray) and not which.size and which.dtype.kind == "f":  # as `np.array([])` is
                return self[NO_ROWS]
            raise NoSuchMemberError(f"cannot pick from a batch of {len(self):,}: {error}") from None
        picked._entries = None if self._entries is None else self._entries[which]
        picked._version, picked._epoch, picked._listed_at = self._version, self._epoch, self._listed_at
        picked._order = picked._slice = None
        picked._data = NO_DATA if self._data is NO_DATA else batch_data.pick(self._data, which)
        return picked

    @property
    def data(self) -> BatchData:
        """The game's own arrays, by name. Read them afresh after `add`, `spawn` and `compact`.

        A sub-batch gives copies, and assigning to one, as in `crowd[struck].data["health"] -= 1`, writes through.
        """
        return self._data

    def slots(self, entities: Iterable[int] | int) -> Ints:
        """The slots of those entities that are members, in their order. `batch[batch.slots(ids)]` addresses them."""
        if self._order is None:
            by_id = (ids := self.entities).argsort(kind="stable")
            self._order = by_id, ids[by_id]
        (order, ordered), wanted = self._order, checks.entity_ids(entities)
        slots: Ints = order[spread(ordered.searchsorted(wanted), ordered.searchsorted(wanted, "right"))[1]]
        return slots[self[slots]._present()]

    @property
    def entities(self) -> Ints:
        """The members' ids, deleted ones included."""
        return np.abs(self._ids)

    @property
    def alive(self) -> Bools:
        """Which members still exist."""
        present, dying = self._present(), self._world.dying
        if dying:
            index, entries = self._index_entries()
            present[index.among(dying)[entries]] = FALSE  # members with no entry have been looked at
        return present

    def _present(self) -> Bools:
        """Which members have not been deleted. One that is marked for deletion is present until the next step."""
        world, ids = self._world, self._ids
        if (lacking := np.logical_not(self._animator_rows()).nonzero()[0]).size:
            index, entries = self._index_entries()
            suspects = lacking[np.logical_not(index.rows(TRANSFORM)[entries[lacking]])]
            suspects = suspects[ids[suspects] > 0]
            for slot, entity in zip(suspects.tolist(), ids[suspects].tolist(), strict=True):
                if entity not in world.entities or entity in world.dying:
                    ids[slot] = -entity
        return ids > 0

    def add(self, entities: Iterable[int] | int) -> Self:
        """Append members, each in a new slot, with the defaults of `data`."""
        ids = checks.entity_ids(entities)
        self._append(ids, np.zeros(len(ids), np.int64), self._prepare_to_grow(len(ids), {}))
        return self

    def spawn(
        self,
        count: int,
        clips: ClipsLike | Sequence[ClipsLike],
        graph: AnimationGraph | None = None,
        *,
        position: PointsLike = (0, 0),
        play: Names | None = None,
        despawn: bool = False,
        overlays: Mapping[str, Overlay] | None = None,
        **data: Any,
    ) -> Self:
        """Make entities with these clips and graph, an animator and a `Transform`. Appends them, and gives their batch.

        `clips`, `position`, `play` and the values for `data` are one for all or one each.
        """
        values = self._prepare_to_grow(count := whole(count, "count", 0, MAX_SPAWN), data)
        ids, entries = spawning.spawn(self._world, count, clips, graph, position, play, despawn, overlays)
        return _batch_of(type(self), self._world, ids, entries, self._append(ids, entries, values))

    def attach(
        self,
        image: Region | pygame.Surface,
        point: str | None = None,
        *,
        z: ArrayLike | None = None,
        despawn: bool = True,
        **options: Any,
    ) -> "Batch":
        """Give each living member a child that shows `image`, such as a shadow. Returns the children's batch.

        They are at `z`, else at their parent's, and are deleted with it. `options` are those of `Attachment`.
        """
        self._require_active()
        sprite, attachment = Sprite(image), Attachment(1, point, despawn=despawn, **options)
        rows, living = self._component_rows(TRANSFORM), self.alive
        depths = TRANSFORMS.z[rows] if z is None else checks.finite_numbers(z, len(rows), "z")
        if point is not None:
            self._locator().check_name(table_for("point", point), needed=True)
        made = spawning.attach(self._world, self._ids[living], rows[living], part(depths, living), sprite, attachment)
        return _batch_of(Batch, self._world, *made)

    def _prepare_to_grow(self, count: int, data: Mapping[str, Any]) -> batch_data.Arrays:
        values = batch_data.checked_newcomers(self._data, count, data)
        if self._world.closed:
            self._world = World.current()
            self._take(-self.entities, None)
        self._require_active()
        return values

    def _append(self, ids: Ints, entries: Ints, values: batch_data.Arrays) -> BatchData:
        listed = None if self._entries is None else np.concatenate((self._entries, entries))
        self._take(np.concatenate((self._ids, ids)), listed)
        return batch_data.extend(self._data, len(ids), values)

    def delete(self) -> None:
        """Delete the members' entities at once. They keep their slots until `compact`."""
        if not self._world.closed:
            self._require_active()
            self._world.delete(self._ids.tolist())

    def compact(self) -> Bools:
        """Drop deleted members, also from `data`. Returns the mask of the slots that were kept."""
        kept = self.alive
        if not all_true(kept):
            self._take(self._ids[kept], None if self._entries is None else self._entries[kept])
            batch_data.keep_only(self._data, kept)
        return kept

    def to_json(self) -> dict[str, Any]:
        """The saved state of the living members, and their `data`, as plain, versioned data by columns."""
        from ecs_anim.persistence import crowds  # keeps msgspec out of `import ecs_anim`

        return crowds.describe(crowds.Members(*self._members()), self.data)

    def load_json(self, data: dict[str, Any], *, delete: bool = False) -> Self:
        """Let members carry on from what `to_json` gave. Only with `delete` do those go whose slots were empty then."""
        from ecs_anim.persistence import crowds

        self._require_active()
        crowd = crowds.read(crowds.Members(*self._members()), self.data, data, delete)
        own = self[crowd.saved].data
        for arrays in batch_data.separate(own), own:  # first on a copy, in case a type does not fit
            for name, values in crowd.data.items():
                arrays[name] = values
        crowds.load(self._world, crowd)
        self[~crowd.saved].delete()
        return self

    def _members(self) -> tuple[World, Ints, Rows, Bools, Ints]:
        return self._world, self.entities, self._animator_rows(), self.alive, np.arange(len(self))

    def __copy__(self) -> Self:
        twin = self[:]
        twin._data = batch_data.separate(self._data)
        return twin

    def __deepcopy__(self, memo: object) -> Self:
        return self.__copy__()

    def __reduce__(self) -> NoReturn:
        raise AnimationError("a batch cannot be pickled: send what its to_json gives, and call load_json")

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,}>"

    def overlay(self, name: str) -> OverlayBatch:
        """This overlay of each member. Members that lack it are skipped."""
        return OverlayBatch(self, name)

    # What is set and reads back at once

    def set(self, param: str, values: ArrayLike) -> Self:
        """Give a param one value, or one each."""
        rows, store = self._animator_rows(), self._world.store
        count, numbers, is_bool = len(rows), _BOOLS[values is True], True
        if values.__class__ is np.ndarray and values.dtype is _BOOL and values.shape == (count,):
            numbers = values.astype(np.float64)
        elif values.__class__ is not bool:
            numbers, is_bool = checks.numbers(values, count, param), False
        if count:
            typed = answers(store, rows, (Binding.typed_param, param))
            if typed.__class__ is not int:
                store.write_values(rows, typed >> 1, np.where(typed & 1, numbers != 0, numbers))
            else:
                stored = (numbers != 0).astype(np.float64) if typed & 1 and not is_bool else numbers
                # Games write a whole crowd's params in every frame, and only rows whose value changes become dirty.
                if count * 8 > store.capacity and (layout := self._distinct_slice())[0]:
                    store.change_values(rows, layout[1], typed >> 1, stored)
                else:
                    store.write_values(rows, typed >> 1, stored)
        if self._world.waiting:
            self._keep_for_unbound(AnimationController.set, param, numbers)
        return self

    def get(self, param: str) -> Floats:
        """Each member's value of a param, as floats."""
        rows, store = self._animator_rows(), self._world.store
        values: Floats = store.values[rows, answers(store, rows, (Binding.param, param))] * 1.0
        values[rows == 0] = 0
        return values

    def trigger(self, name: Names) -> Self:
        """Raise a trigger on every member."""
        rows, store = self._animator_rows(), self._world.store
        if rows.size and (rows.item(0) or np.count_nonzero(rows)):  # with no animator left, no step may ever come
            if name.__class__ is str:
                indices = answers(store, rows, (Binding.trigger, name))
            else:
                indices = answers_by_name(store, rows, Binding.trigger, name)
            store.write_values(rows, indices, _BOOLS[True])
            store.raised.append((rows, indices))
        if self._world.waiting:
            self._keep_for_unbound(AnimationController.trigger, name)
        return self

    def set_group(self, name: Names | None) -> Self:
        """Put members into time groups; None is the default one."""
        rows = self._animator_rows()
        distinct, which = checks.names(name, len(rows), "set_group")
        which = np.zeros(len(rows), np.int64) if which is None else which
        leases = np.array([lease_of(one) for one in distinct], object)
        numbers, leases = np.array([lease.number for lease in leases], np.int64)[which], leases[which]
        if self._world.waiting:
            self._keep_for_unbound(setter("group"), np.array(distinct, object)[which])
        apply_new_paces(self._world.store)
        for turn in self._distinct(rows):
            freezing.join_groups(self._world.store, rows[turn], numbers[turn])
            self._world.store.group_lease[rows[turn]] = leases[turn]
        return self

    def reset(self) -> Self:
        """Make each as new, for a respawn: first state and speed, default params, no fade. Callbacks stay."""
        rows = self._animator_rows()
        if self._world.waiting:
            self._keep_for_unbound(AnimationController.reset)
        store, bound = self._world.store, self[rows > 0]
        store.set_defaults(bound._rows)
        request_of(bound.set_facing(0).set_speed(store.first_speed[bound._rows]), codes.RESET)
        if store.has_overlays:
            reset_overlays(bound)
        return self

    def set_facing(self, turns: ArrayLike) -> Self:
        """Face one way, or one each, in turns counter-clockwise from right."""
        rows = self._animator_rows()
        facings = checks.finite_numbers(turns, len(rows), "facing")
        facings = facings - np.floor(facings)
        return self._turn(rows, facings * (facings < 1))  # a tiny negative angle rounds up to 1

    def face(self, dx: PointsLike, dy: ArrayLike | None = None) -> Self:
        """Face along movements on screen: `dx` and `dy`, or one array of pairs. No movement keeps the facing."""
        rows = self._animator_rows()
        if dy is None:
            moves: Points | Floats = checks.pairs(dx, len(rows), "face")
            facings = turns_towards(moves.real, moves.imag)
        elif type(dy) in (int, float) and dy == 0:  # as in a game that is seen from the side
            moves = checks.finite_numbers(dx, len(rows), "dx")
            facings = (moves < ZERO) * _HALF_TURN
        else:
            across, down = checks.finite_numbers(dx, len(rows), "dx"), checks.finite_numbers(dy, len(rows), "dy")
            moves, facings = np.abs(across) + np.abs(down), turns_towards(across, down)
        if all_true(moving := moves != ZERO):
            return self._turn(rows, facings)
        if moving.ndim:
            movers = self[which := moving.nonzero()[0]]
            movers._turn(movers._rows, facings[which])
        return self

    def _turn(self, rows: Rows, facings: Floats) -> Self:
        if self._world.waiting:
            self._keep_for_unbound(setter("facing"), facings)
        self._world.store.facing[rows] = facings
        RESHAPES.count += 1
        return self

    # Getters. Each gives a new array, in which a member with no animator reads as 0, False or None.

    def facings(self) -> Floats:
        """Each member's facing, in turns."""
        rows = self._animator_rows()
        facings: Floats = self._world.store.facing[rows] * (rows > 0)
        return facings

    def groups(self) -> Objects:
        """The names of their time groups; None for the default one."""
        rows = self._animator_rows()
        apply_new_paces(self._world.store)
        return batch_reading.group_names(self._world.store, rows)

    # Transforms and sprites

    def positions(self) -> Floats:
        """A new array of shape (members, 2)."""
        return TRANSFORMS.position[self._component_rows(TRANSFORM)].view(np.float64).reshape(-1, 2)

    def move_to(self, xy: PointsLike) -> Self:
        """Put the members at one (x, y), or one each."""
        rows = self._component_rows(TRANSFORM)
        TRANSFORMS.position[rows] = checks.pairs(xy, len(rows), "move_to")
        TRANSFORMS.position[0] = 0
        return self

    def teleport(self, xy: PointsLike) -> Self:
        """As `move_to`, but a renderer that interpolates does not slide them there."""
        rows = self._component_rows(TRANSFORM)
        TRANSFORMS.position[rows], TRANSFORMS.trail[rows] = checks.pairs(xy, len(rows), "teleport"), 0
        TRANSFORMS.position[0] = 0
        return self

    def move_by(self, dxy: PointsLike) -> Self:
        """Add one (x, y), or one each, to the members' positions."""
        rows = self._component_rows(TRANSFORM)
        np.add.at(TRANSFORMS.position, rows, checks.pairs(dxy, len(rows), "move_by"))
        TRANSFORMS.position[0] = 0
        return self

    def set_transform(
        self,
        *,
        z: ArrayLike | None = None,
        scale: ArrayLike | None = None,
        angle: ArrayLike | None = None,
        sort_offset: ArrayLike | None = None,
        screen: ArrayLike | None = None,
    ) -> Self:
        """Set the given fields of each `Transform`. For scales in x and y give a tuple, or the shape (members, 2)."""
        rows = self._component_rows(TRANSFORM)
        columns = transform_columns(len(rows), scale, z=z, angle=angle, sort_offset=sort_offset, screen=screen)
        for name, values in columns.items():
            getattr(TRANSFORMS, name)[rows] = values
        if scale is not None or angle is not None:
            TRANSFORMS.warped[rows] = TRUE
        if sort_offset is not None:
            TRANSFORMS.offset_sort[rows] = columns["sort_offset"] != 0
        TRANSFORMS.clear(0)
        RESHAPES.count += 1
        return self

    def set_sprite(
        self,
        *,
        image: Region | pygame.Surface | Sequence[Region | pygame.Surface] | None = KEEP,
        flip_x: ArrayLike | None = None,
        flip_y: ArrayLike | None = None,
        tint: Any = KEEP,
        alpha: ArrayLike | None = None,
        visible: ArrayLike | None = None,
        pivot: tuple[float, float] | None = KEEP,
        blend: Names | None = None,
        flash: ArrayLike | None = None,
        flash_color: Any = None,
        outline: Any = KEEP,
    ) -> Self:
        """Set the given fields of each `Sprite`. A member that has no `Sprite` gets one.

        A colour is one for all, or an array with 0xRRGGBB or (red, green, blue) for each member.
        """
        count = len(self)
        columns = look_columns(count, tint, alpha, flip_x=flip_x, flip_y=flip_y, visible=visible)
        columns |= effect_columns(count, blend, flash, flash_color, outline)
        rows = self._component_rows(SPRITE)
        if image is not KEEP or pivot is not KEEP:
            columns |= still_columns(rows, image, pivot)
        if np.count_nonzero(rows) < count and (lacking := (rows == 0) & self.alive).any():
            self._require_active()
            for entity in self._ids[lacking].tolist():
                esper.add_component(entity, Sprite())
            rows = self._component_rows(SPRITE)
        for name, values in columns.items():
            getattr(SPRITES, name)[rows] = values
        SPRITES.flag(rows, columns)
        SPRITES.clear(0)
        RESHAPES.count += 1
        return self

    # Boxes, points and layers

    def _locator(self) -> Locator:
        return Locator(Subjects.of(self._world.store, *self._index_entries()))

    def boxes(self, name: str | None = None) -> Floats:
        """(members, 4): x, y, width and height of the upright rectangle round each box; NaN where there is none.

        With no name, the box is the picture's own rectangle.
        """
        table, locator = table_for("box", name), self._locator()
        boxes = locator.boxes(locator.pose(), table)
        if boxes.size and isnan(boxes.item(0)) and np.isnan(boxes[:, 0]).all():
            locator.check_name(table)
        return boxes

    def corners(self, name: str | None = None) -> Floats:
        """(members, 4, 2): where each box's top left, top right, bottom right and bottom left have come to lie."""
        return np.ascontiguousarray(self._spots("box", name).T).view(np.float64).reshape(-1, 4, 2)

    def points(self, name: str) -> Floats:
        """(members, 2); NaN where there is none."""
        return self._spots("point", name).reshape(-1).view(np.float64).reshape(-1, 2)

    def _spots(self, kind: Kind, name: str | None) -> Points:
        table = table_for(kind, name)
        locator = self._locator()
        spots = locator.spots(locator.pose(), table)
        if np.isnan(spots[0].real).all():
            locator.check_name(table)
        return spots

    def add_layers(self, layers: Mapping[str, ClipsLike | None], *, order: Order | None = None) -> Self:
        """Give each member a `Layers` of its own, in place of any that it has."""
        original, entities = Layers(layers, order=order), self._ids[self.alive].tolist()
        if entities:
            self._require_active()
        for entity, own in zip(entities, copies(original, len(entities))[0], strict=True):
            worn = self._world.component(entity, LAYERS)
            esper.add_component(entity, own, None if worn is None else type(worn))
        return self

    def set_layer(
        self,
        name: str,
        clips: ClipsLike | Sequence[ClipsLike | None] | None = KEEP,
        *,
        visible: ArrayLike | None = None,
        tint: Any = KEEP,
        alpha: ArrayLike | None = None,
    ) -> Self:
        """Change what is given, of one layer of each member that has `Layers`."""
        count = len(self)
        columns = clips_of_each(clips, count) | look_columns(count, tint, alpha, visible=visible)
        layer_rows = self._component_rows(LAYERS)
        owners = layer_rows.nonzero()[0]
        rows, numbers = layer_rows[owners], np.zeros(len(owners), np.int64)
        for _, which in groups(LAYER_POOL.order[rows]):
            try:
                numbers[which] = LAYER_POOL.stack[rows[which[0]]].number(name)
            except AnimationError as error:
                raise AnimationError(f"entity {self._ids[owners[which[0]]]}: {error}") from None
        columns = {key: np.broadcast_to(values, count)[owners] for key, values in columns.items()}
        LAYER_POOL.change(rows, numbers, columns)
        return self

    # Tracks

    def root_motion(self) -> Floats:
        """How far each member's clips moved it in the last step, of shape (members, 2), ready for `move_by`."""
        rows = self._animator_rows()
        moved = root_motions(self._world.store, rows, self._component_rows(TRANSFORM), self._component_rows(SPRITE))
        return moved.view(np.float64).reshape(-1, 2)

    # Models and skeletons. The members must share one. Arrays are float32, and a member with no animator gets zeros.

    def poses(self) -> Floats:
        """(members, nodes, 4, 4): world matrices."""
        return self._posed(Rig.poses, (0, 4, 4))

    def skin_matrices(self, skin: int | None = None) -> Floats:
        """(members, joints, 4, 4): each joint's world matrix times its inverse bind matrix; of one skin, or all."""
        return self._posed(lambda rig, mix: rig.skin_matrices(mix, skin), (0, 4, 4))

    def joints(self, name: str | int) -> Floats:
        """(members, 4, 4): the world matrix of one node."""
        return self._posed(lambda rig, mix: rig.joint(mix, name), (4, 4))

    def morph_weights(self, node: str | int | None = None) -> Floats:
        """(members, targets): of one node, or of all that have any."""
        return self._posed(lambda rig, mix: rig.morph_weights(mix, node), (0,))

    def vertices(self) -> Floats:
        """(members, vertices, 3): the skinned, morphed meshes."""
        return self._posed(Rig.vertices, (0, 3))

    def bones(self, name: str | None = None) -> Floats:
        """(members, bones, 2, 3), or (members, 2, 3) for one bone: as `SkeletonAnimator.bone`, of one skeleton."""

        def read(store: BoundStore, rows: Rows) -> Floats:
            rig = rigs.sole_rig(store, rows, SkeletonRig)
            return skeletons.matrices(skeletons.poses(store, rows, slice(None) if name is None else rig.bone(name)))

        return self._of_bound(read, (0, 2, 3) if name is None else (2, 3))

    def aim(self, bone: str, points: PointsLike | None) -> Self:
        """As `SkeletonAnimator.aim`, at one point or one each. The members share one skeleton."""
        rows, store = self._animator_rows(), self._world.store
        aims = None if points is None else np.broadcast_to(checks.pairs(points, len(rows), "aim"), len(rows))
        if (bound := rows.nonzero()[0]).size:
            rigs.sole_rig(store, rows[bound], SkeletonRig).bone(bone)
            aiming.aim(store, rows[bound], bone, None if aims is None else aims[bound])
            RESHAPES.count += 1
        if self._world.waiting:
            self._keep_for_unbound(_aim, bone, aims)
        return self

    def _posed(self, read: Callable[[Rig, Mix], Floats], with_no_model: tuple[int, ...]) -> Floats:
        return self._of_bound(
            lambda store, rows: read(rigs.sole_rig(store, rows, Rig), rigs.mix_of(store, rows)), with_no_model
        )

    def _of_bound(self, read: Callable[[BoundStore, Rows], Floats], with_no_model: tuple[int, ...]) -> Floats:
        rows, store = self._animator_rows(), self._world.store
        bound = rows.nonzero()[0]
        if not bound.size:
            return np.zeros((len(rows), *with_no_model), np.float32)
        found = read(store, rows[bound])
        if len(bound) == len(rows):
            return found
        aligned = np.zeros((len(rows), *found.shape[1:]), np.float32)
        aligned[bound] = found
        return aligned


def world_of(batch: Batch) -> World:
    return batch._world


def component_rows(batch: Batch, role: Role) -> Rows:
    return batch._component_rows(role)


def frozen(batch: Batch) -> Batch:
    """The same members, whatever is later added to `batch` or dropped from it."""
    return _batch_of(Batch, batch._world, batch._ids, batch._index_entries()[1])


def _batch_of(kind: type[AnyBatch], world: World, ids: Ints, entries: Ints, data: BatchData = NO_DATA) -> AnyBatch:
    """From entries that are up to date."""
    batch, index = object.__new__(kind), world.index()
    batch._take(ids, entries)
    batch._world, batch._data, batch._epoch, batch._listed_at = world, data, (index, index.epoch), world.version
    return batch


def _aim(animator: AnimationController, bone: str, point: complex | None) -> None:
    if isinstance(animator, SkeletonAnimator):
        animator.aim(bone, None if point is None else (point.real, point.imag))
