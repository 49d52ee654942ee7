"""What ties an overlay's row to that of its *body*, the animator's own: its slot, its clips, and what they share."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from ecs_anim.core.columns import TRUE, Rows, groups
from ecs_anim.core.errors import AnimationError, checked_name, no_such
from ecs_anim.data.clips import AnyClips, as_clips
from ecs_anim.data.continuous_clip import ContinuousClip
from ecs_anim.data.overlay import ArmatureOverlay, Overlay
from ecs_anim.data.skeletons.skeleton import SkeletonClip, clip_of
from ecs_anim.ecs.keys import key_number
from ecs_anim.ecs.pools import BASE, LAYER_POOL
from ecs_anim.limits import MAX_NESTED_ARMATURES, MAX_OVERLAYS
from ecs_anim.playback import freezing, requests
from ecs_anim.playback.compile.logic import Logic
from ecs_anim.playback.compile.tables import LOGICS, STATES
from ecs_anim.playback.store import Store
from ecs_anim.playback.triggers import RAISED

Armatures = tuple[tuple[str, ArmatureOverlay], ...]
PLACES = MAX_OVERLAYS + MAX_NESTED_ARMATURES  # among one animator's
_serials = count(1)


class Slot:
    """An `Overlay` under its name, at its place among an animator's. Equal ones are one object."""

    __slots__ = ("__weakref__", "key", "name", "number", "overlay", "place")

    def __init__(self, name: str, place: int, overlay: Overlay) -> None:
        self.name, self.place, self.overlay = name, place, overlay
        self.number = next(_serials) * PLACES + place  # never used again
        self.key = key_number(name)


_slots: WeakValueDictionary[object, Slot] = WeakValueDictionary()


def slots_of(overlays: Mapping[str, Overlay] | None) -> tuple[Slot, ...]:
    if overlays is None:
        return ()
    if not isinstance(overlays, Mapping):
        raise AnimationError(f"overlays must map names to an Overlay, not {overlays!r}")
    own = len([overlay for overlay in overlays.values() if not isinstance(overlay, ArmatureOverlay)])
    if own > MAX_OVERLAYS or len(overlays) > PLACES:
        raise AnimationError(f"an animator has at most {MAX_OVERLAYS} overlays, not {own:,}")
    slots = []
    for place, (name, overlay) in enumerate(overlays.items()):
        if not isinstance(overlay, Overlay):
            raise AnimationError(f'overlay "{name}" must be an Overlay, not {overlay!r}')
        key = checked_name(name, "an overlay's name"), place, overlay
        slots.append(_slots.get(key) or _slots.setdefault(key, Slot(*key)))
    return tuple(slots)


def _armatures(clips: AnyClips) -> Armatures:
    clip = next(iter(clips.values()))
    nested = clip.source[0].armatures.all if isinstance(clip, SkeletonClip) else []
    return tuple([(one.name, ArmatureOverlay(one.root)) for one in nested])


def armatures_of(clips: AnyClips) -> Armatures:
    """The overlays that a skeleton brings to whoever plays these clips."""
    return clips.derived(_armatures)


@lru_cache(maxsize=128)
def with_armatures(slots: tuple[Slot, ...], armatures: Armatures) -> tuple[Slot, ...]:
    """An animator's own slots, and then these. One of its own with an armature's name stands in for that."""
    own = {slot.name: slot.overlay for slot in slots if not isinstance(slot.overlay, ArmatureOverlay)}
    return slots_of(own | {name: overlay for name, overlay in armatures if name not in own})


def _completed(clips: AnyClips) -> list[AnyClips]:
    """A game may have picked some of a skeleton's clips, and left out those of its armatures. Empty if it has not."""
    if not isinstance(clip := next(iter(clips.values())), SkeletonClip):
        return []
    rig = clip.source[0]
    lacking = {name: clip_of(rig, name) for one in rig.armatures.all for name in one.clips if name not in clips}
    return [as_clips({**clips, **lacking}, "a skeleton")] if lacking else []


def played_clips(overlay: Overlay, own: AnyClips, layers: int | None) -> AnyClips:
    """What an overlay can play. `layers` is a row of the pool: 0 for none, and None if they are not known.

    Raises if the mask has an unknown name.
    """
    clip = next(iter(own.values()))
    if isinstance(clip, ContinuousClip):
        _check_mask(overlay, "bone", clip.source[0].nodes)
        return next(iter(own.derived(_completed)), own)
    if layers is None:
        return own
    numbers = LAYER_POOL.stack[layers].numbers if layers else {BASE: 0}
    _check_mask(overlay, "layer", numbers)
    worn = [own if name == BASE else LAYER_POOL.clips[layers, numbers[name]] for name in overlay.mask]
    return first_of_each([clips for clips in worn if clips is not None] or [own])


def first_of_each(layers: list[AnyClips]) -> AnyClips:
    """Each name's clip, from the first layer that has it."""
    first, *others = layers
    added: dict[str, Any] = {}
    for clips in others:
        added |= {name: clip for name, clip in clips.items() if name not in first and name not in added}
    return as_clips({**first, **added}, "a layer") if added else first


def check_masks(slots: tuple[Slot, ...], layers: int) -> None:
    """Raise unless a row of the pool of layers has all that these overlays mask."""
    for slot in slots:
        try:
            _check_mask(slot.overlay, "layer", LAYER_POOL.stack[layers].numbers)
        except AnimationError as error:
            raise AnimationError(f'overlay "{slot.name}": {error}') from None


def _check_mask(overlay: Overlay, kind: str, known: Mapping[str, int]) -> None:
    for name in overlay.mask:
        if name not in known:
            raise AnimationError(f"mask: {no_such(kind, name, known)}")


def rows_named(store: Store, bodies: Rows, name: str) -> Rows:
    """Each body's overlay of this name; the sink where it has none."""
    if not store.has_overlays:
        return np.zeros(len(bodies), np.int64)
    rows = store.overlay_rows.take(bodies, 0)
    found: Rows = (rows * (store.overlay_key.take(rows) == key_number(name))) @ np.ones(rows.shape[1], np.int64)
    return found


def names_among(store: Store, bodies: Rows) -> list[str]:
    """Of all the overlays that any of these bodies has, sorted."""
    if not store.has_overlays:
        return []
    rows = store.overlay_rows.take(bodies, 0).reshape(-1)
    rows = rows[rows > 0]
    return sorted(store.slot[rows[which[0]]].name for _, which in groups(store.overlay_key[rows]))


def bodies_among(store: Store, rows: Rows) -> Rows:
    """Without those of overlays."""
    return rows[store.slot_number[rows] == 0] if store.has_overlays else rows


def follow_facing(store: Store, rows: Rows | int) -> None:
    """For what reads the facing of an overlay's own row."""
    store.facing[rows] = store.facing[store.body[rows]]


def apply_requests(store: Store, has_graphs: bool = True) -> None:
    """Apply what is pending in a store that has overlays, and give those what they share with their bodies.

    Params and triggers come first, as a request may start a blend state. A change to any of those things marks the
    body's row dirty, so the other rows cost nothing. Without `has_graphs`, no overlay has a graph.
    """
    for rows, bodies in _of_dirty_bodies(store) if has_graphs else ():
        bring_inputs(store, rows, bodies)
    requests.apply_pending(store)
    for rows, bodies in _of_dirty_bodies(store) if store.has_groups or store.has_holds else ():
        if store.has_groups and (moved := (store.group[rows] != store.group[bodies]).nonzero()[0]).size:
            freezing.join_groups(store, rows[moved], store.group[bodies[moved]])
            store.group_lease[rows[moved]] = store.group_lease[bodies[moved]]
        if store.has_holds:
            freezing.hold_with(store, rows, bodies)
    if not store.has_transitions:  # or nothing would clear them
        store.dirty.fill(False)
    if store.notes_spans:
        follow_facing(store, store.body.nonzero()[0])


def apply_requests_of(store: Store, rows: Rows) -> None:
    """Apply the requests of some rows ahead of the step. Overlays among them get their params first."""
    if store.has_overlays and store.pending.rounds:
        overlays = rows[store.body[rows] > 0]
        bring_inputs(store, overlays, store.body[overlays])
    requests.apply_those_of(store, rows)


def _of_dirty_bodies(store: Store) -> Iterator[tuple[Rows, Rows]]:
    """The rows of overlays and of their bodies, place by place."""
    dirty = store.dirty.nonzero()[0]
    for column in store.overlay_rows.T if dirty.size else ():
        rows = column.take(dirty)
        if (which := rows.nonzero()[0]).size:
            yield (rows, dirty) if len(which) == len(rows) else (rows[which], dirty[which])


def bring_inputs(store: Store, rows: Rows, bodies: Rows) -> None:
    """Give overlays the params and raised triggers that their graphs name."""
    pairs = STATES.logic.take(store.base.take(rows)) * LOGICS.capacity + STATES.logic.take(store.base.take(bodies))
    for pair, which in groups(pairs):
        some, theirs = (rows, bodies) if len(which) == len(rows) else (rows[which], bodies[which])
        params, triggers = _shared(*[LOGICS.owner[logic]() for logic in divmod(pair, LOGICS.capacity)])
        for index, source, is_bool in params:
            values = store.value_columns[source][theirs]
            store.change_values(some, None, index, (values != 0) * 1.0 if is_bool else values)
        for index, source in triggers:
            if (raised := some[store.value_columns[source][theirs] == RAISED]).size:
                store.value_columns[index][raised], store.dirty[raised] = RAISED, TRUE
                store.raised.append((raised, index))


def _shared(own: Logic, body: Logic) -> tuple[list[tuple[int, int, bool]], list[tuple[int, int]]]:
    """The index of each param and trigger in an overlay's row and in its body's, and whether a param becomes a bool."""
    return (
        [
            (index, body.params[name], name in body.numbers and name not in own.numbers)
            for name, index in own.params.items()
            if name in body.params
        ],
        [(index, body.triggers[name]) for name, index in own.triggers.items() if name in body.triggers],
    )
