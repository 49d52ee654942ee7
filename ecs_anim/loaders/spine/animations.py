"""The animations of a Spine file, with their curves flattened into straight pieces."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ecs_anim.core.columns import Floats, as_intp
from ecs_anim.core.errors import AssetError, no_such
from ecs_anim.data.skeletons.description import (
    Animation,
    ArmatureAttachment,
    Event,
    Keys,
    PointAttachment,
    SequenceKey,
    Skin,
    SlotAttachment,
    Switches,
)
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.loaders.skeletons.layouts import bezier_weights, with_gaps_filled
from ecs_anim.loaders.skeletons.tallies import Budget, Names
from ecs_anim.loaders.spine import records
from ecs_anim.loaders.spine.attachments import Y_DOWN
from ecs_anim.loaders.spine.records import Key
from ecs_anim.loaders.spine.values import MIXES, inherit, rgba, snake_case

T = TypeVar("T")

# A curve is ten straight pieces, at equal steps of its parameter. These weigh its four control points at their starts.
_PIECES = 10
_BEZIER = bezier_weights(np.arange(_PIECES) / _PIECES)

_BONE_FIELDS = {
    "rotate": ("rotation",),
    "translate": ("x", "y"),
    "translatex": ("x",),
    "translatey": ("y",),
    "scale": ("scale_x", "scale_y"),
    "scalex": ("scale_x",),
    "scaley": ("scale_y",),
    "shear": ("shear_x", "shear_y"),
    "shearx": ("shear_x",),
    "sheary": ("shear_y",),
}
_MIRRORED = frozenset({"y", "rotation", "shear_x", "shear_y"})
_COLOR_CHANNELS = {
    "rgba": (0, 1, 2, 3),
    "color": (0, 1, 2, 3),
    "rgb": (0, 1, 2),
    "alpha": (3,),
    "rgba2": (0, 1, 2, 3, 4, 5, 6),
    "twoColor": (0, 1, 2, 3, 4, 5, 6),
    "rgb2": (0, 1, 2, 4, 5, 6),
}


class Setup(NamedTuple):
    """What animations refer to. A constraint that is left out has the index -1."""

    bones: Names
    slots: Names
    constraints: Mapping[str, Names]  # by kind
    skins: Mapping[str, Skin]


class AnimationReader:
    def __init__(self, setup: Setup, is_3_8: bool, budget: Budget) -> None:
        self._setup, self._is_3_8, self._budget = setup, is_3_8, budget
        self._end = 0.0  # the last key so far of the animation in hand

    def animation(self, name: str, record: records.Animation) -> Animation:
        moments = [record.events, *(keys for lines in record.physics.values() for keys in lines.values())]
        self._end = max((key.time for keys in moments for key in keys), default=0.0)
        with error_context(f'animation "{name}"'):
            fields = self._bones(record) | self._slots(record) | self._attachments(record)
            constraints = {key: keys for key, keys in self._constraints(record) if key[0] >= 0}
            orders = record.draw_order or record.draworder
            draw_order = self._switches(orders, self._draw_order) if orders else None
        events = tuple(Event(event.name, event.time) for event in record.events)
        return Animation(name, self._end, constraints=constraints, draw_order=draw_order, events=events, **fields)

    def _bones(self, record: records.Animation) -> dict[str, Any]:
        moves, inherits = {}, {}
        for bone, kind, keys in _timelines(record.bones, self._setup.bones, [*_BONE_FIELDS, "inherit"]):
            if kind == "inherit":
                inherits[bone] = self._switches(keys, lambda key: inherit(key.inherit))
                continue
            fields, default = _BONE_FIELDS[kind], float(kind.startswith("scale"))
            given = [(key.x, key.y) if len(fields) == 2 else (key.value,) for key in keys]
            values = np.array([[default if one is None else one for one in row] for row in given])
            if kind == "rotate" and self._is_3_8:  # which turns the short way
                values = np.unwrap([0, *(key.angle for key in keys)], period=360)[1:, None]
            for field, line in self._curves(keys, fields, values):
                moves[bone, field] = replace(line, values=-line.values) if field in _MIRRORED else line
        return {"bones": moves, "inherits": inherits}

    def _slots(self, record: records.Animation) -> dict[str, Any]:
        attachments, colors = {}, {}
        for slot, kind, keys in _timelines(record.slots, self._setup.slots, [*_COLOR_CHANNELS, "attachment"]):
            if kind == "attachment":
                attachments[slot] = self._switches(keys, lambda key: key.name)
                continue
            channels = _COLOR_CHANNELS[kind]
            if kind == "alpha":
                values = np.array([[key.value or 0.0] for key in keys])
            else:
                both = [rgba(key.light if len(channels) > 4 else key.color) + rgba(key.dark) for key in keys]
                values = np.take(both, channels, 1)
            colors.update({(slot, channel): line for channel, line in self._curves(keys, channels, values)})
        return {"attachments": attachments, "colors": colors}

    def _constraints(self, record: records.Animation) -> Iterator[tuple[tuple[int, str], Keys]]:
        named = self._setup.constraints
        for name, keys in record.ik.items():
            if keys:
                lines = self._curves(keys, ("mix", "softness"), np.array([(key.mix, key.softness) for key in keys]))
                flags = np.array([(-1 if key.bend_positive else 1, key.compress, key.stretch) for key in keys], float)
                for field, values in zip(("bend", "compress", "stretch"), flags.T, strict=True):
                    lines.append((field, Keys(self._times(keys), values, np.ones(len(keys), np.bool_))))
                yield from (((named["ik"][name], field), line) for field, line in lines)
        for name, keys in record.transform.items():
            for field, line in self._curves(keys, MIXES, np.array([key.mixes() for key in keys])) if keys else ():
                yield (named["transform"][name], field), line
        for path, kind, keys in _timelines(record.path or record.paths, named["path"], ["position", "spacing", "mix"]):
            if kind == "mix":
                lines = self._curves(keys, MIXES[:3], np.array([key.mixes()[:3] for key in keys]))
            else:
                lines = self._curves(keys, [kind], np.array([[key.value or getattr(key, kind)] for key in keys]))
            yield from (((path, field), line) for field, line in lines)

    def _attachments(self, record: records.Animation) -> dict[str, Any]:
        deforms, sequences = {}, {}
        old = {
            skin: {slot: {key: {"deform": keys} for key, keys in by_key.items()} for slot, by_key in by_slot.items()}
            for skin, by_slot in record.deform.items()
        }
        for skin, by_slot in (old | record.attachments).items():
            if skin not in self._setup.skins:
                raise AssetError(no_such("skin", skin, self._setup.skins))
            held = self._setup.skins[skin].attachments
            for name, by_key in by_slot.items():
                slot = self._setup.slots[name]
                for key, lines in by_key.items():
                    with error_context(f'slot "{name}" in skin "{skin}"'):
                        if (slot, key) not in held:
                            raise AssetError(no_such("attachment", key, [own for at, own in held if at == slot]))
                        if keys := lines.get("deform"):
                            deforms[skin, slot, key] = self._deform(keys, held[slot, key])
                        if keys := lines.get("sequence"):
                            sequences[skin, slot, key] = Switches(self._times(keys), tuple(_sequence(keys)))
        return {"deforms": deforms, "sequences": sequences}

    def _deform(self, keys: list[Key], attachment: SlotAttachment) -> Keys:
        """Each key's curve runs from 0 to 1, so that flattening their numbers gives the way between the keys."""
        if isinstance(attachment, PointAttachment | ArmatureAttachment):
            raise AssetError(f'"{attachment.name}" has no vertices to deform')
        size = attachment.vertices.points.size
        numbers = np.arange(len(keys), dtype=np.float64)
        way = self._flattened(keys, numbers, 0, relative=True)
        self._budget.spend(size * len(way.times))
        offsets = np.zeros((len(keys) + 1, size))
        for into, key in zip(offsets, keys, strict=False):
            if key.offset + len(key.vertices) > size:
                raise AssetError(f'the key at {key.time:g} s deforms more vertices than "{attachment.name}" has')
            into[key.offset : key.offset + len(key.vertices)] = key.vertices
        offsets *= np.resize(Y_DOWN, size)
        before = np.repeat(np.arange(len(keys)), as_intp(_pieces(keys)))
        share = (way.values - before)[:, None]
        return replace(way, values=offsets[before] + (offsets[before + 1] - offsets[before]) * share)

    def _draw_order(self, key: Key) -> tuple[int, ...]:
        """Slots with an offset go that far from their place in the setup."""
        slots = self._setup.slots
        self._budget.spend(len(slots))
        moved = {slots[one.slot] + one.offset: slots[one.slot] for one in key.offsets}
        if len(set(moved.values())) < len(key.offsets) or not all(0 <= place < len(slots) for place in moved):
            raise AssetError(f"the draw order at {key.time:g} s puts two slots in one place, or one past the ends")
        return with_gaps_filled(moved, len(slots))

    def _times(self, keys: list[Key]) -> Floats:
        times = np.array([key.time for key in keys], np.float64)
        for late in times[:-1][times[1:] < times[:-1]][:1]:
            raise AssetError(f"the key at {late:g} s comes before an earlier one")
        self._end = max(self._end, keys[-1].time)
        return times

    def _switches(self, keys: list[Key], value_of: Callable[[Key], T]) -> Switches[T]:
        return Switches(self._times(keys), tuple(map(value_of, keys)))

    def _curves(self, keys: list[Key], channels: Sequence[T], values: Floats) -> list[tuple[T, Keys]]:
        """`values` is (keys, channels)."""
        return [(channel, self._flattened(keys, values[:, at], at)) for at, channel in enumerate(channels)]

    def _flattened(self, keys: list[Key], values: Floats, channel: int, relative: bool = False) -> Keys:
        """Handles are in seconds and values, or with `relative` in shares of the change; in 3.8 both are shares."""
        pieces = _pieces(keys)
        self._budget.spend(2 * sum(pieces))
        points = np.column_stack((self._times(keys), values))
        flat, stepped = (
            points.repeat(as_intp(pieces), 0),
            np.repeat([key.curve == "stepped" for key in keys], as_intp(pieces)),
        )
        if (curved := np.flatnonzero(np.array(pieces) > 1)).size:
            start, end = points[curved, None], points[curved + 1, None]
            handles = np.reshape([_handles(keys[at], 0 if self._is_3_8 else channel) for at in curved], (-1, 2, 2))
            handles = np.where((self._is_3_8, self._is_3_8 or relative), start + handles * (end - start), handles)
            along = _BEZIER @ np.concatenate((start, handles, end), 1)
            along[..., 0] = np.maximum.accumulate(along[..., 0].clip(start[..., 0], end[..., 0]), 1)
            flat[np.repeat(np.array(pieces) > 1, as_intp(pieces))] = along.reshape(-1, 2)
        return Keys(flat[:, 0].copy(), flat[:, 1].copy(), stepped)


def _pieces(keys: list[Key]) -> list[int]:
    return [1 if isinstance(key.curve, str) else _PIECES for key in keys[:-1]] + [1]


def _handles(key: Key, channel: int) -> list[Any]:
    if not isinstance(key.curve, list):
        return [key.curve, key.c2, key.c3, key.c4]
    if len(key.curve) < 4 * channel + 4:
        raise AssetError(f"the curve of the key at {key.time:g} s needs 4 numbers for each of its values")
    return key.curve[4 * channel : 4 * channel + 4]


def _sequence(keys: list[Key]) -> Iterator[SequenceKey]:
    """A key with no delay keeps that of the one before."""
    delay = 0.0
    for key in keys:
        delay = delay if key.delay is None else key.delay
        yield SequenceKey(snake_case(key.mode), key.index, delay)


def _timelines(
    by_name: Mapping[str, records.Timelines], names: Names, kinds: Sequence[str]
) -> Iterator[tuple[int, str, list[Key]]]:
    """Those that have keys, each with the index of what it moves and its kind."""
    for name, lines in by_name.items():
        index = names[name]
        for kind, keys in lines.items():
            if kind not in kinds:
                raise AssetError(f'"{name}": {no_such("timeline", kind, kinds)}')
            if keys:
                yield index, kind, keys
