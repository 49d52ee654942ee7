"""What the slots of many entities show: attachments, frames of sequences, colours and draw order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args, get_type_hints

import numpy as np

from ecs_anim.core.columns import Floats, Ints, as_intp
from ecs_anim.data.models.mixing import Mix
from ecs_anim.data.skeletons.description import WHITE, Animation, Keys, SequenceKey, SkeletonData, Slot, Switches
from ecs_anim.data.skeletons.skins import Costume, Wardrobe
from ecs_anim.data.skeletons.timelines import Channel, Curve, Timelines, switched

ALPHA = 3
_MODES = get_args(get_type_hints(SequenceKey)["mode"])
_NO_MODE = -1  # before a sequence's first key
_NO_BONE = -1  # in no overlay's mask
_SLACK = 1e-3  # of a frame, for the rounding of times


class SlotPose(NamedTuple):
    views: Ints  # (slots, entities): of the `Wardrobe`
    tints: Floats  # (tinted slots, 7, entities): RGBA and the dark colour
    orders: Ints  # (entities,): rows of `SlotTimelines.orders`


class SlotTimelines:
    """Only what some animation keys has a channel: the draw order, and then colours, attachments and sequences."""

    def __init__(self, data: SkeletonData, wardrobe: Wardrobe) -> None:
        self._wardrobe, slots, animations = wardrobe, data.slots, data.animations
        self.colors = np.array([_color(slot) for slot in slots], np.float32).reshape(-1, 7)
        self._setup_keys = np.array([wardrobe.key(at, slot.attachment) for at, slot in enumerate(slots)], np.intp)
        self._orders = {tuple(range(len(slots))): 0}
        channels = [Channel(0, _NO_BONE, is_switch=True)]

        keyed = {slot for animation in animations for slot, _ in animation.colors}
        tinting = [
            (slot, one.slots) for _, slot, one in wardrobe.armatures if slot in keyed or slots[slot].color != WHITE
        ]
        tinted = sorted(keyed.union(*[(slot, *inner) for slot, inner in tinting]))
        self._tinting = [(tinted.index(slot), np.searchsorted(tinted, inner)) for slot, inner in tinting[::-1]]
        self._tints = {slot: len(channels) + 7 * place for place, slot in enumerate(tinted)}
        channels += [Channel(value, slots[slot].bone) for slot in tinted for value in _color(slots[slot])]
        switching = sorted({slot for animation in animations for slot in animation.attachments})
        self._switches = {slot: channel for channel, slot in enumerate(switching, len(channels))}
        channels += [Channel(self._setup_keys[slot], slots[slot].bone, is_switch=True) for slot in switching]
        self._sequences: dict[tuple[str, int, str], int] = {}  # the channel of the mode, before that of the progress
        for key in dict.fromkeys(key for animation in animations for key in animation.sequences):
            self._sequences[key] = len(channels)
            channels += [Channel(_NO_MODE, slots[key[1]].bone, is_switch=True)] * 2

        self.tinted, self._switching = np.array(tinted, np.intp), np.array(switching, np.intp)
        self._timelines = Timelines(channels, [[*self._curves(animation)] for animation in animations])
        self.orders = np.array([*self._orders], np.intp)  # (orders, slots), from back to front
        self.ranks = self.orders.argsort(1)  # each slot's place in them
        self.tint_of_slot = np.full(len(slots), -1)
        self.tint_of_slot[self.tinted] = np.arange(len(tinted))

    def pose(self, mix: Mix, costumes: Sequence[Costume], worn: Ints | None) -> SlotPose:
        """`worn` is each entity's index among `costumes`; None if there is only one."""
        values, count, first_switch = self._timelines.mix(mix), mix.entities, 1 + 7 * len(self.tinted)
        keys = self._setup_keys[:, None].repeat(len(values[0]), 1)
        keys[self._switching] = values[first_switch : first_switch + len(self._switching)]
        if worn is not None:
            keys += worn * len(self._wardrobe.keys)
        views = np.concatenate([self._wardrobe.views_by_key(costume) for costume in costumes]).take(keys)
        for first, mesh in self._wardrobe.sequences:
            view = self._wardrobe.views[first]
            if (channel := self._sequences.get(view.keyed_as)) is not None:
                modes, progress = values[channel : channel + 2]
                which = np.flatnonzero((views[view.slot] == first + mesh.setup_picture) & (modes != _NO_MODE))
                if which.size:
                    views[view.slot, which] = first + _frames(modes[which], progress[which], len(mesh.pictures))
        for shown, slot, armature in self._wardrobe.armatures:
            views[armature.slots.start : armature.slots.stop] *= views[slot] == shown
        tints = values[1:first_switch].clip(0, 1).reshape(-1, 7, count)
        for host, inner in self._tinting:  # a slot tints the armature that it shows
            tints[inner, :4] *= tints[host, :4]
        return SlotPose(views, tints, values[0].astype(np.intp))

    def _curves(self, animation: Animation) -> Iterator[Curve]:
        if orders := animation.draw_order:
            yield switched(0, orders.times, [self._orders.setdefault(one, len(self._orders)) for one in orders.values])
        for (slot, channel), keys in animation.colors.items():
            yield Curve(self._tints[slot] + channel, keys)
        for slot, names in animation.attachments.items():
            yield switched(self._switches[slot], names.times, [self._wardrobe.key(slot, one) for one in names.values])
        for key, runs in animation.sequences.items():
            yield switched(self._sequences[key], runs.times, [_MODES.index(run.mode) for run in runs.values])
            yield Curve(self._sequences[key] + 1, _progress(runs, animation.duration))


def _color(slot: Slot) -> tuple[float, ...]:
    return *slot.color, *(slot.dark or (0, 0, 0))


def _progress(runs: Switches[SequenceKey], duration: float) -> Keys:
    """In frames: from each key's index, at its pace, until the next key."""
    ends = np.append(runs.times[1:], max(duration, runs.times[-1]))
    starts = np.array([run.index for run in runs.values], np.float64)
    paces = [1 / max(run.delay, 1e-6) if run.delay and run.mode != "hold" else 0 for run in runs.values]
    times, values = np.column_stack((runs.times, ends)), np.column_stack((starts, starts + (ends - runs.times) * paces))
    return Keys(times.ravel(), values.ravel(), np.zeros(times.size, np.bool_))


def _frames(modes: Floats, progress: Floats, count: int) -> Ints:
    steps, last = (progress + _SLACK).astype(np.int64), count - 1
    once, loop, pingpong = np.minimum(steps, last), steps % count, last - np.abs(steps % (2 * last) - last)
    by_mode = {"hold": once, "once": once, "loop": loop, "pingpong": pingpong}
    by_mode |= {f"{mode}_reverse": last - frames for mode, frames in by_mode.items()}
    frames: Ints = as_intp(modes.astype(np.int64)).choose([by_mode[mode] for mode in _MODES])
    return frames
