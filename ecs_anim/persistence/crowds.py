"""The saved state of a crowd: its living members' animators, their slots, and the game's own arrays."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from ecs_anim.core.columns import Bools, Floats, Ints, Rows
from ecs_anim.core.errors import AnimationError
from ecs_anim.ecs.animators import USUAL_OPTIONS, Options
from ecs_anim.ecs.keys import checked_key
from ecs_anim.ecs.overlays import bring_inputs, names_among, rows_named
from ecs_anim.ecs.reshapes import RESHAPES
from ecs_anim.ecs.time_groups import lease_of
from ecs_anim.ecs.world import ANIMATOR, World
from ecs_anim.limits import MAX_CROWD_QUEUE
from ecs_anim.persistence import loading, packing, writing
from ecs_anim.persistence.form import check_version
from ecs_anim.persistence.saved_columns import Columns, MemberError, check_agreement, each, lengths, only, refuse

VERSION = 1
_NO_ANIMATOR = -1  # in place of a member's index among the saved animators


class Members(NamedTuple):
    world: World
    entities: Ints
    rows: Rows
    alive: Bools
    slots: Ints  # in the batch

    def only(self, which: Bools) -> "Members":
        return Members(self.world, self.entities[which], self.rows[which], self.alive[which], self.slots[which])

    def named(self, index: int) -> str:
        return f"member {self.slots[index]} (entity {self.entities[index]})"


class _SavedOverlay(msgspec.Struct, forbid_unknown_fields=True):
    animators: str  # which of those that were saved have it
    strengths: str
    playheads: dict[str, Any]


class _SavedCrowd(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    count: int  # of those that were alive
    slots: int
    alive: str  # by slot
    members: str
    animators: dict[str, Any] | None
    data: dict[str, Any]
    overlays: dict[str, _SavedOverlay] = {}


class _Overlay(NamedTuple):
    rows: Rows
    strengths: Floats
    playheads: Columns


class Loadable(NamedTuple):
    """A saved crowd that has been checked against the members."""

    rows: Rows
    animators: Columns
    options: list[Options]
    saved: Bools  # by slot: those that the save has a member for
    data: dict[str, NDArray[Any]]
    overlays: list[_Overlay]


@contextmanager
def _naming(members: Members, slots: Ints) -> Iterator[None]:
    """Say which member an error is about. `slots` has the slot for each index of the columns."""
    try:
        yield
    except MemberError as error:
        raise AnimationError(f"{members.named(slots[error.index])}: {error}") from None


def _check_queues(animators: Columns) -> None:
    if lengths(animators["queue"]).sum() > MAX_CROWD_QUEUE:
        raise AnimationError(f"`queue`: a crowd's saved state holds at most {MAX_CROWD_QUEUE:,} queued actions")


def describe(everyone: Members, data: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    members = everyone.only(alive := everyone.alive)
    world, entities, rows = members[:3]
    for slot in ((rows == 0) & np.isin(entities, [*world.waiting])).nonzero()[0].tolist():
        if world.component(entities.item(slot), ANIMATOR) is not None:
            raise AnimationError(f"{members.named(slot)}: its animator is not bound; it needs Clips")
    places, bound = np.full(len(rows), _NO_ANIMATOR), rows.nonzero()[0]
    animators, overlays = None, {}
    if bound.size:
        # In the order of the slots, as rows differ from one run to the next.
        slots = bound[np.sort(np.unique(rows[bound], return_index=True)[1])]
        by_row = np.zeros(world.store.capacity, np.int64)
        by_row[rows[slots]] = np.arange(len(slots))
        places[bound] = by_row[rows[bound]]
        animators = _packed(members, slots, rows[slots])
        for name in names_among(world.store, rows[slots]):
            own = rows_named(world.store, rows[slots], name)
            bring_inputs(world.store, own[own > 0], rows[slots][own > 0])
            overlays[name] = {
                "animators": packing.pack((has := own > 0).astype(np.int8)),
                "strengths": packing.pack(world.store.strength[own[has]]),
                "playheads": _packed(members, slots[has], own[has]),
            }
    arrays = {name: packing.pack_array(values[alive], f"data.{name}") for name, values in data.items()}
    saved = {"version": VERSION, "count": len(rows), "slots": len(alive), "alive": packing.pack(alive.astype(np.int8))}
    saved |= {"members": packing.pack(places.astype(np.int32)), "animators": animators, "data": arrays}
    return saved | {"overlays": overlays} if overlays else saved


def _packed(members: Members, slots: Ints, rows: Rows) -> dict[str, Any]:
    with _naming(members, slots):
        columns = writing.columns_for(members.world.table, rows)
    _check_queues(columns)
    return packing.pack_columns(columns | {"owner": slots})


def _unpacked(members: Members, slots: Ints, packed: Any) -> Columns:
    columns = packing.unpack_columns(packed, len(slots))
    _check_queues(columns)
    with _naming(members, slots):
        check_agreement(columns)
    return columns


def _saved_slots(everyone: Members, saved: _SavedCrowd, may_delete: bool) -> Bools:
    """A batch has either just the members that were alive, or all the slots that there were."""
    if (size := len(everyone.rows)) == saved.count:
        return np.ones(size, np.bool_)
    if size != saved.slots:
        raise AnimationError(f"`count` is {saved.count!r:.30}, but the batch has {size:,} members")
    alive: Bools = packing.unpack(saved.alive, np.int8, size, "alive") != 0
    if np.count_nonzero(alive) != saved.count:
        raise AnimationError(f"`count` is {saved.count!r:.30}, which `alive` does not agree with")
    if not may_delete and (unsaved := (everyone.alive & ~alive).nonzero()[0]).size:
        raise AnimationError(
            f"{everyone.named(unsaved[0])} is alive, but its slot was deleted at the save: pass delete=True to "
            f"delete such members, or load into a batch of just the {saved.count:,} that were saved"
        )
    return alive


def read(everyone: Members, data: Mapping[str, NDArray[Any]], given: Any, may_delete: bool) -> Loadable:
    """Check all that `load` needs, and change nothing."""
    if isinstance(given, dict) and "showing" in given:
        raise AnimationError("this is the saved state of one animator, which from_json reads")
    check_version(given, VERSION, "batch.to_json")
    saved = packing.converted(given, _SavedCrowd, "the saved crowd")
    members, count = everyone.only(saved_slots := _saved_slots(everyone, saved, may_delete)), saved.count
    arrays = {
        name: packing.unpack_array(saved.data[name], (count, *values.shape[1:]), f"data.{name}")
        for name, values in data.items()
        if name in saved.data
    }
    places = packing.unpack(saved.members, np.int32, count, "members")
    numbers, slots = np.unique(places, return_index=True)
    slots = slots[numbers >= 0]
    if count and (numbers[0] < _NO_ANIMATOR or numbers[-1] >= len(slots)):
        raise AnimationError("`members` refers to animators that were not saved")
    rows, kept = members.rows[slots], members.alive[slots]
    animators: Columns = {}
    if slots.size:
        animators = _unpacked(members, slots, saved.animators)
        with _naming(members, slots):
            refuse(kept & (rows == 0), "it has no bound animator to load into")
        # Of two slots that now have one entity, the first counts.
        kept &= np.isin(np.arange(len(rows)), np.unique(rows, return_index=True)[1])
        animators = only(animators, kept)
    with _naming(members, slots[kept]):
        options = _checked_options(members.world, rows[kept], animators) if kept.any() else []
    overlays = []
    for name, overlay in saved.overlays.items():
        try:
            overlays += _read_overlay(members, slots, kept, name, overlay)
        except AnimationError as error:
            raise AnimationError(f'overlay "{name}": {error}') from None
    return Loadable(rows[kept], animators, options, saved_slots, arrays, overlays)


def _read_overlay(members: Members, slots: Ints, kept: Bools, name: str, saved: _SavedOverlay) -> list[_Overlay]:
    """`slots` and `kept` are for each saved animator. A member that no longer has the overlay goes without."""
    store, has = members.world.store, packing.unpack(saved.animators, np.int8, len(slots), "animators") != 0
    if not has.any():
        return []
    slots, rows = slots[has], rows_named(store, members.rows[slots[has]], name)
    strengths = packing.unpack(saved.strengths, np.float64, len(slots), "strengths")
    if not ((strengths >= 0) & (strengths <= 1)).all():
        raise AnimationError("`strengths` must be from 0 to 1")
    playheads, kept = _unpacked(members, slots, saved.playheads), kept[has] & (rows > 0)
    if not kept.any():
        return []
    playheads = loading.excusing_empty(store, rows[kept], only(playheads, kept))
    with _naming(members, slots[kept]):
        loading.check_names(store, rows[kept], playheads)
    return [_Overlay(rows[kept], strengths[kept], playheads)]


def _checked_options(world: World, rows: Rows, animators: Columns) -> list[Options]:
    def key(saved: Any, own: Any) -> Any:
        if saved is not None and own is not None and saved != own:
            raise AnimationError(f"its `key` is {own!r}, but that of the saved state is {saved!r:.80}")
        return own if saved is None else checked_key(saved)

    loading.check_names(world.store, rows, animators)
    keys = each(key, animators["key"], world.table.origins(rows)[1], dtype=object)
    leases = each(lease_of, animators["group"], dtype=object)
    options: list[Options] = each(
        Options, animators["first_speed"], animators["despawn"], keys, leases, dtype=object
    ).tolist()
    return options


def load(world: World, crowd: Loadable) -> None:
    if crowd.rows.size:
        world.table.renew(crowd.rows, crowd.animators["first_state"].tolist(), crowd.options)
        loading.load(world.store, crowd.rows, crowd.animators)
        if world.store.has_overlays:
            rows = world.store.overlay_rows[crowd.rows].reshape(-1)
            rows = rows[rows > 0]
            world.table.renew(rows, [None] * len(rows), [USUAL_OPTIONS] * len(rows))
        for rows, strengths, playheads in crowd.overlays:
            loading.load(world.store, rows, playheads)
            world.store.strength[rows] = strengths
        world.version += 1  # snapshots must look at the keys again
        RESHAPES.count += 1
