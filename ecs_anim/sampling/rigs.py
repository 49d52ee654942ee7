"""From rows to the model or skeleton that their clips move, and to the animations of it that they show."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from ecs_anim.core.columns import Arena, Floats, Ints, Rows, column, groups
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.clips import AnyClips
from ecs_anim.data.continuous_clip import Animated, ContinuousClip, animation_seconds
from ecs_anim.data.models.mixing import Layer, Mix, Part
from ecs_anim.data.overlay import ArmatureOverlay
from ecs_anim.ecs.bindings import Binding, BoundStore
from ecs_anim.playback import blending, clip_time
from ecs_anim.playback.compile.tables import CELLS, ROUTES
from ecs_anim.sampling.overlays import overlaid

AnyRig = TypeVar("AnyRig", bound=Animated)


class Animations(Arena):
    """A block for each `Clips`, with a row for each position, laid out as `CELLS.place` counts them."""

    animation: Ints = column(np.int64)
    pace: Floats = column(np.float64)
    turn: Floats = column(np.float64, np.inf)


ANIMATIONS = Animations()


class ClipIndex:
    """The model or skeleton that the clips of one `Clips` belong to, and their block of `ANIMATIONS`."""

    def __init__(self, clips: AnyClips) -> None:
        rigs: dict[Animated, str] = {}
        self.first = at = ANIMATIONS.claim(self, sum(clip.timeline.positions for clip in clips.values()))
        for name, clip in clips.items():
            if not isinstance(clip, ContinuousClip):
                raise AnimationError(f"clip \"{name}\" is not a model's or a skeleton's")
            rig = clip.source[0]
            rigs.setdefault(rig, name)
            positions, animation = slice(at, at + clip.timeline.positions), clip.animation
            ANIMATIONS.animation[positions] = animation
            ANIMATIONS.pace[positions], ANIMATIONS.turn[positions] = clip.pace, clip.turn
            at = positions.stop
        if len(rigs) > 1:
            first, second, *_ = rigs.values()
            raise AnimationError(f'clips "{first}" and "{second}" are of different {rig.KIND}s')
        (self.rig,) = rigs


def _first_entry(binding: Binding) -> int:
    return binding.clips.derived(ClipIndex).first


def _is_retimed(binding: Binding) -> int:
    return any(isinstance(one, ContinuousClip) and (one.pace != 1 or one.ping_pong) for one in binding.clips.values())


def _rig_id(binding: Binding) -> int:
    return id(binding.clips.derived(ClipIndex).rig)


def _rig(store: BoundStore, row: int) -> Animated:
    return store.binding_of(row).clips.derived(ClipIndex).rig


def rig_of(store: BoundStore, row: int, kind: type[AnyRig]) -> AnyRig:
    try:
        clips = store.binding_of(row).clips
        if not isinstance(next(iter(clips.values())), ContinuousClip) or not isinstance(
            rig := clips.derived(ClipIndex).rig, kind
        ):
            raise AnimationError(f'clip "{next(iter(clips))}" is not a {kind.KIND}\'s')
        return rig
    except AnimationError as error:
        raise AnimationError(f"entity {store.entity[row]}: {error}" if store.entity[row] else str(error)) from None


def rig_ids(store: BoundStore, rows: Rows) -> Ints:
    """Alike for rows that have the same rig, and above 0 for all that have one."""
    return store.ask(rows, _rig_id)


def by_rig(store: BoundStore, rows: Rows, kind: type[AnyRig]) -> Iterator[tuple[AnyRig, Ints]]:
    """Each rig of this kind, and which of the rows have it."""
    for rig_id, which in groups(rig_ids(store, rows)):
        if rig_id > 0 and isinstance(rig := _rig(store, rows[which[0]]), kind):
            yield rig, which


def sole_rig(store: BoundStore, rows: Rows, kind: type[AnyRig]) -> AnyRig:
    """Raises unless all the rows have the same."""
    rig = rig_of(store, rows[0], kind)
    for row in rows[rig_ids(store, rows) != id(rig)][:1]:
        other = rig_of(store, row, kind)
        hint = "load the file once, and share it" if other.name == rig.name else f"use a batch for each {kind.KIND}"
        raise AnimationError(
            f"entities {store.entity[rows[0]]} and {store.entity[row]} have different {kind.KIND}s, "
            f"{rig.name} and {other.name}; {hint}"
        )
    return rig


def mix_of(store: BoundStore, rows: Rows) -> Mix:
    """All that the rows show, which must have one rig."""
    shown = overlaid(store, rows)
    shown.sort(key=lambda one: not isinstance(one.overlay, ArmatureOverlay))  # a game's own go over those
    layers = [
        Layer(which, _parts_of(store, own), weight, _rig(store, own[0]).mask(tuple(overlay.mask)), overlay.additive)
        for which, own, overlay, weight in shown
    ]
    return Mix(_parts_of(store, rows), layers)


def entries_of(store: BoundStore, rows: Rows) -> Ints:
    """The rows of `ANIMATIONS` for the clips that they are in, whatever they fade from."""
    entries: Ints = store.ask(rows, _first_entry) + CELLS.place.take(store.cell.take(rows))
    return entries


def _parts_of(store: BoundStore, rows: Rows) -> list[Part]:
    firsts, parts = store.ask(rows, _first_entry), []
    for part in blending.parts(store, rows):
        which, routes, _, share, _ = part
        entries = (firsts if len(which) == len(rows) else firsts[which]) + CELLS.place.take(ROUTES.first.take(routes))
        seconds = clip_time.seconds_of(store, rows, part)
        if store.bindings.any((_is_retimed,)):
            seconds = animation_seconds(seconds, ANIMATIONS.pace.take(entries), ANIMATIONS.turn.take(entries))
        parts.append(Part(which, ANIMATIONS.animation.take(entries), seconds, share))
    return parts
