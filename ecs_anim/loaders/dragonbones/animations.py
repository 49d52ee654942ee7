"""The animations of a DragonBones armature, with frames as seconds and easings as straight pieces."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ecs_anim.core.columns import Floats
from ecs_anim.core.errors import AssetError, no_such
from ecs_anim.data.skeletons.description import GOES_ON, Animation, Event, Keys, Rgba, Switches
from ecs_anim.data.skeletons.skins import DEFAULT_SKIN
from ecs_anim.limits import MAX_SECONDS
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.loaders.dragonbones import records
from ecs_anim.loaders.dragonbones.displays import Displays
from ecs_anim.loaders.dragonbones.records import Frame
from ecs_anim.loaders.dragonbones.splicing import excerpt, joined
from ecs_anim.loaders.skeletons.layouts import bezier_weights, with_gaps_filled
from ecs_anim.loaders.skeletons.options import SkeletonOptions
from ecs_anim.loaders.skeletons.tallies import Budget, Names

T = TypeVar("T")

_TRANSFORM = "x", "y", "rotation", "scale_x", "scale_y", "shear_y"
_EASED_PIECES, _MOST_PIECES = 24, 240
_BEZIER = bezier_weights(np.linspace(0, 1, 65))


class Setup(NamedTuple):
    """What animations refer to."""

    armature: records.Armature
    bones: Names
    slots: Names
    iks: Names
    displays: Displays
    frame_rate: int


class Cue(NamedTuple):
    """Has the armature that a slot shows play one of its animations."""

    time: float
    slot: int
    animation: str


class Take(NamedTuple):
    """An animation, with what only nesting needs of it."""

    animation: Animation
    cues: tuple[Cue, ...] = ()
    variant: Animation | None = None  # with the other `loop`, if that changes its keys


def rgba(color: records.Color, options: SkeletonOptions) -> Rgba:
    if color.r_o or color.g_o or color.b_o or color.a_o:
        options.refuse("color offsets", "a colour offset")
    red, green, blue, alpha = (min(max(part / 100, 0), 1) for part in (color.r_m, color.g_m, color.b_m, color.a_m))
    return red, green, blue, alpha


def read_take(name: str, record: records.Animation, setup: Setup, options: SkeletonOptions, budget: Budget) -> Take:
    loop = record.play_times != 1
    with error_context(f'animation "{name}"'):
        reader = _Reader(record, setup, options, budget, loop)
        animation = replace(reader.animation(name), repeat=record.play_times if record.play_times > 1 else None)
        variant = _Reader(record, setup, options, budget, not loop).animation(name) if reader.has_seam else None
        return Take(animation, tuple(sorted(reader.cues())), variant)


class _Reader:
    def __init__(
        self, record: records.Animation, setup: Setup, options: SkeletonOptions, budget: Budget, loop: bool
    ) -> None:
        self._record, self._setup, self._options, self._budget, self._loop = record, setup, options, budget, loop
        self.has_seam = False  # whether some keys depend on `loop`
        self._frame = record.scale / setup.frame_rate  # seconds

    def animation(self, name: str) -> Animation:
        record, setup, orders = self._record, self._setup, self._record.z_order.frame
        if (duration := record.duration * self._frame) > MAX_SECONDS:
            raise AssetError(f"it lasts {duration:,.0f} seconds; the limit is {MAX_SECONDS:,}")
        bones = dict[tuple[int, str], Keys]()
        for line in record.bone:
            bone = setup.bones[line.name]
            if line.scale != 1:
                self._options.refuse("timeline scales", f'a time scale on the keys of bone "{line.name}"')
            bones |= {(bone, field): self._ahead(keys, line.offset % 1, duration) for field, keys in self._bone(line)}
        return Animation(
            name,
            duration,
            self._loop,
            bones,
            constraints={(setup.iks[line.name], field): keys for line in record.ik for field, keys in self._ik(line)},
            deforms=dict(self._deform(line) for line in record.ffd if line.frame),
            draw_order=self._switches(orders, [*map(self._draw_order, orders)]) if orders else None,
            events=tuple(sorted(self._events(), key=lambda event: event.time)),
            **self._slots(),
        )

    def _ahead(self, keys: Keys, share: float, duration: float) -> Keys:
        if not (lead := share * duration):
            return keys
        self.has_seam, rest = True, excerpt(keys, lead, duration if self._loop else math.inf, 0)
        return joined([rest, excerpt(keys, 0, lead, duration - lead)]) if self._loop else rest

    def _bone(self, line: records.Timeline) -> Iterator[tuple[str, Keys]]:
        if frames := line.frame:
            yield from self._channels(frames, _TRANSFORM, [frame.transform.fields() for frame in frames])
        if frames := line.translate_frame:
            yield from self._channels(frames, ("x", "y"), [(frame.x or 0, frame.y or 0) for frame in frames])
        if frames := line.rotate_frame:
            yield from self._channels(frames, ("rotation", "shear_y"), [(one.rotate, one.skew) for one in frames])
        if frames := line.scale_frame:
            scales = [[1 if scale is None else scale for scale in (frame.x, frame.y)] for frame in frames]
            yield from self._channels(frames, ("scale_x", "scale_y"), scales)

    def _channels(
        self, frames: list[Frame], fields: Sequence[str], rows: Sequence[Sequence[float]]
    ) -> Iterator[tuple[str, Keys]]:
        """Those that ever leave the setup pose."""
        values = np.array([*rows, rows[0]], np.float64)
        if "rotation" in fields:
            angles = values[:, fields.index("rotation")]
            angles[1:] = angles[0] + np.cumsum([*map(_turn, frames, np.diff(angles).tolist())])
        keys = self._flattened(frames, values)
        for field, column in zip(fields, keys.values.T, strict=True):
            if (column != field.startswith("scale")).any():
                yield field, Keys(keys.times, column, keys.stepped)

    def _ik(self, line: records.Timeline) -> Iterator[tuple[str, Keys]]:
        """DragonBones' own player holds these keys, whatever their easing."""
        if frames := line.frame:
            values = np.array([(frame.weight, 1 if frame.bend_positive else -1) for frame in frames], np.float64)
            for field, column in zip(("mix", "bend"), values.T, strict=True):
                yield field, Keys(self._times(frames), column, np.ones(len(frames), np.bool_))

    def _slots(self) -> dict[str, Any]:
        attachments, colors = {}, {}
        for line in self._record.slot:
            slot = self._setup.slots[line.name]
            if frames := line.display_frame or line.frame:
                indices = [one.value if isinstance(one.value, int) else one.display_index for one in frames]
                attachments[slot] = self._switches(frames, [self._setup.displays.key(slot, at) for at in indices])
            if frames := line.color_frame or line.frame:
                given = [one.value if isinstance(one.value, records.Color) else one.color for one in frames]
                keys = self._flattened(
                    frames, np.array([rgba(one, self._options) for one in (*given, given[0])], float)
                )
                setup = rgba(self._setup.armature.slot[slot].color, self._options)
                for channel in np.flatnonzero((keys.values != setup).any(0)).tolist():
                    colors[slot, channel] = Keys(keys.times, keys.values[:, channel], keys.stepped)
        return {"attachments": attachments, "colors": colors}

    def _deform(self, line: records.Timeline) -> tuple[tuple[str, int, str], Keys]:
        skin, slot, meshes = line.skin or DEFAULT_SKIN, self._setup.slots[line.slot], self._setup.displays.deformables
        if (mesh := meshes.get((skin, slot, line.name))) is None:
            known = [name for *place, name in meshes if place == [skin, slot]]
            raise AssetError(f'slot "{line.slot}" has {no_such("mesh", line.name, known)}')
        self._budget.spend((len(line.frame) + 1) * 6 * len(mesh.vertices))
        offsets = np.zeros((len(line.frame) + 1, 2 * mesh.size))
        for into, frame in zip(offsets, (*line.frame, line.frame[0]), strict=True):
            if frame.offset + len(frame.vertices) > len(into):
                raise AssetError(f'a key deforms more vertices than "{line.name}" has')
            into[frame.offset : frame.offset + len(frame.vertices)] = frame.vertices
        moved = offsets.reshape(len(offsets), mesh.size, 1, 2)[:, mesh.vertices] @ mesh.matrices
        return (skin, slot, mesh.key), self._flattened(line.frame, moved.reshape(len(offsets), 2 * len(mesh.vertices)))

    def _draw_order(self, frame: Frame) -> tuple[int, ...]:
        """From pairs of a slot and how far it goes."""
        slots = range(len(self._setup.slots))
        self._budget.spend(len(slots))
        moved = {slot + offset: slot for slot, offset in zip(frame.z_order[::2], frame.z_order[1::2], strict=False)}
        taken = set(moved.values())
        if 2 * len(taken) != len(frame.z_order) or not all(place in slots for place in (*moved, *taken)):
            raise AssetError("a key of `zOrder` puts two slots in one place, or one past the ends")
        return with_gaps_filled(moved, len(slots))

    def _events(self) -> Iterator[Event]:
        """Where an armature would start another of its own animations, a marker lets the game do so."""
        record = self._record
        for frames in (record.frame, *(line.frame for line in (*record.bone, *record.slot))):
            yield from (Event(name, time) for time, frame in self._timed(frames) for name in frame.fired())
        for time, frame in self._timed(record.frame):
            yield from (Event(GOES_ON + name, time) for name in frame.played())

    def cues(self) -> Iterator[Cue]:
        """A bone's go to all its slots."""
        slots = self._setup.armature.slot
        for line in self._record.slot:
            for time, frame in self._timed(line.display_frame or line.frame):
                yield from (Cue(time, self._setup.slots[line.name], name) for name in frame.played())
        for line in self._record.bone:
            for time, frame in self._timed(line.frame):
                for name in frame.played():
                    self._budget.spend(len(slots))
                    yield from (Cue(time, at, name) for at, slot in enumerate(slots) if slot.parent == line.name)

    def _timed(self, frames: list[Frame]) -> Iterator[tuple[float, Frame]]:
        starts = accumulate((frame.duration for frame in frames), initial=0)
        return ((start * self._frame, frame) for start, frame in zip(starts, frames, strict=False))

    def _times(self, frames: list[Frame]) -> Floats:
        return np.array([time for time, _ in self._timed(frames)], np.float64)

    def _switches(self, frames: list[Frame], values: list[T]) -> Switches[T]:
        return Switches(self._times(frames), tuple(values))

    def _flattened(self, frames: list[Frame], values: Floats) -> Keys:
        """`values` is (frames + 1, numbers), and ends as it starts: in a loop, the last key leads to the first."""
        times, end = self._times(frames).tolist(), self._record.duration * self._frame
        has_seam = len(frames) > 1 and times[-1] < end and _shares(frames[-1]) is not None
        self.has_seam, wraps = self.has_seam or has_seam, has_seam and self._loop
        pieces = list[tuple[float, int, float, bool]]()  # a time, a key, the share of the next, and whether it holds
        for key, (start, stop) in enumerate(pairwise([*times, end] if wraps else times)):
            shares = _shares(frames[key]) if stop > start else None
            if shares is None:
                pieces.append((start, key, 0, True))
                continue
            self._budget.spend(len(shares) * (4 + values.shape[1]))
            pieces += [(start + (stop - start) * at / len(shares), key, one, False) for at, one in enumerate(shares)]
        pieces.append((end if wraps else times[-1], len(frames) - 1, wraps, True))
        starts, keys, share, stepped = map(np.array, zip(*pieces, strict=True))
        return Keys(starts, values[keys] + (values[keys + 1] - values[keys]) * share[:, None], stepped)


def _turn(frame: Frame, degrees: float) -> float:
    """The short way, unless the key says which way round, and on which lap it stops."""
    if laps := frame.clockwise or frame.tween_rotate:
        way = math.copysign(360, laps)
        return degrees % way + way * (abs(laps) - 1)
    return degrees - 360 * math.ceil(degrees / 360 - 0.5)


def _shares(frame: Frame) -> list[float] | None:
    """How much of the way to the next key is done, at equal steps of time. None if it holds."""
    easing = frame.tween_easing
    if frame.curve:
        if len(frame.curve) % 6 != 4:
            raise AssetError(f"a curve has 4 numbers, and 6 more for each point on the way, not {len(frame.curve)}")
        points = np.reshape([0, 0, *frame.curve, 1, 1], (-1, 2))
        x, y = np.concatenate([_BEZIER @ points[at : at + 4] for at in range(0, len(points) - 1, 3)]).T
        time = np.linspace(0, 1, min(frame.duration + 2, _MOST_PIECES), endpoint=False)  # as the editor plays it
        return [0.0, *np.interp(time[1:], np.maximum.accumulate(x), y).tolist()]
    if easing is None or not math.isfinite(easing):
        return None
    if easing == 0:
        return [0.0]
    time = np.linspace(0, 1, _EASED_PIECES, endpoint=False)
    if easing > 1:
        eased, strength = (1 - np.cos(np.pi * time)) / 2, easing - 1
    else:
        eased, strength = time**2 if easing < 0 else 1 - (1 - time) ** 2, abs(easing)
    return [*(time + (eased - time) * min(strength, 1)).tolist()]
