"""From the animations that entities show to their local poses: a row for each number that can be keyed."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Floats, Ints, groups
from ecs_anim.data.models.mixing import MOST_MASKS, Mix, Part
from ecs_anim.data.skeletons.description import Keys
from ecs_anim.data.skeletons.pose import wrapped
from ecs_anim.playback.blending import mixed

_BAND = 64  # curves that share one search; a band's tables take its width times all its keys
EARLY = 1e-6  # seconds by which a key may be missed, since files round their times


class Channel(NamedTuple):
    setup: float
    bone: int  # by which an overlay's mask takes it or leaves it
    is_angle: bool = False  # mixes the short way round
    is_switch: bool = False  # the heavier clip decides


class Curve(NamedTuple):
    channel: int
    keys: Keys  # which replace the channel's setup value


def switched(channel: int, times: Floats, values: Sequence[float]) -> Curve:
    return Curve(channel, Keys(times, np.array(values, np.float64), np.ones(len(times), np.bool_)))


class _Band:
    """Some curves, cut at each other's keys, so that one search finds the straight piece of each."""

    def __init__(self, curves: Sequence[Curve], setup: Floats) -> None:
        self.channels = np.array([curve.channel for curve in curves])
        cuts = np.unique(np.concatenate([[0.0], *(curve.keys.times for curve in curves)]))
        self._starts, self._bounds = cuts, cuts[1:] - EARLY
        self._values, self._slopes = np.zeros((2, len(cuts), len(curves)), np.float32)
        for place, (channel, keys) in enumerate(curves):
            spans, slopes = np.diff(keys.times), np.zeros(len(keys.times))
            np.divide(np.diff(keys.values), spans, out=slopes[:-1], where=(spans > EARLY) & ~keys.stepped[:-1])
            key = keys.times.searchsorted(cuts, "right") - 1
            values = keys.values[key] + slopes[key] * (cuts - keys.times[key])
            self._values[:, place] = np.where(key < 0, setup[channel], values)
            self._slopes[:, place] = slopes[key]

    def sample(self, seconds: Floats) -> Floats:
        """(curves, entities)."""
        pieces = self._bounds.searchsorted(seconds, "right")
        values: Floats = self._slopes.take(pieces, 0)
        values *= np.maximum(seconds - self._starts.take(pieces), 0).astype(np.float32)[:, None]
        values += self._values.take(pieces, 0)
        return values.T


class Timelines:
    def __init__(self, channels: Sequence[Channel], animations: Sequence[Sequence[Curve]]) -> None:
        setup, bones, angles, switches = np.array(channels, np.float64).reshape(-1, 4).T
        self._setup, self._bones = setup.astype(np.float32)[:, None], bones.astype(np.int64)
        self._is_angle, self._is_switch = angles > 0, switches > 0
        self._channels, self._animations = channels, animations
        self._within = lru_cache(MOST_MASKS)(self._new_within)
        self._bands: dict[int, list[_Band]] = {}  # of each animation that has been played
        moved = np.zeros(len(channels), np.bool_)
        moved[[curve.channel for curves in animations for curve in curves]] = True
        self._moved = moved.nonzero()[0]

    def mix(self, mix: Mix) -> Floats:
        """(channels, entities)."""
        values = self._mixed(mix.parts)
        for which, parts, weight, bones, additive in mix.layers:
            channels, masked = self._within(bones)
            if not channels.size:
                continue
            over, at = masked._mixed(parts), channels if len(which) == mix.entities else (channels[:, None], which)
            if additive:
                values[at] += (over - self._setup[channels]) * (weight * ~self._is_switch[channels, None])
            elif np.count_nonzero(weight != 1):
                values[at] = self._between(values[at], over, weight, channels)
            else:
                values[at] = over
        return values

    def _new_within(self, bones: frozenset[int]) -> tuple[Ints, "Timelines"]:
        """The channels of these bones that are ever keyed, and the timelines of only those."""
        channels = self._moved[np.isin(self._bones[self._moved], list(bones))]
        return channels, _Masked(self._channels, self._animations, channels.tolist())

    def _curves(self, animation: int) -> Sequence[Curve]:
        return self._animations[animation]

    def _mixed(self, parts: Sequence[Part]) -> Floats:
        return mixed(parts, self._sample, self._blend)

    def _sample(self, part: Part) -> Floats:
        values = np.repeat(self._setup, len(part.seconds), 1)
        for animation, which in groups(part.animations):
            for band in self._bands_of(animation):
                if len(which) == len(part.seconds):
                    values[band.channels] = band.sample(part.seconds)
                else:
                    values[band.channels[:, None], which] = band.sample(part.seconds[which])
        return values

    def _bands_of(self, animation: int) -> list[_Band]:
        if animation not in self._bands:
            self._bands[animation] = [_Band(some, self._setup[:, 0]) for some in _banded(self._curves(animation))]
        return self._bands[animation]

    def _blend(self, values: Floats, others: Floats, share: Floats) -> None:
        values[self._moved] = self._between(values[self._moved], others[self._moved], share, self._moved)

    def _between(self, values: Floats, others: Floats, share: Floats, channels: Ints) -> Floats:
        change, angles, switches = others - values, self._is_angle[channels], self._is_switch[channels]
        change[angles] = wrapped(change[angles])
        between: Floats = values + change * share.astype(np.float32)
        between[switches] = np.where(share >= 0.5, others[switches], values[switches])
        return between


class _Masked(Timelines):
    """Only some channels. It picks their curves as animations play, for there may be hundreds of masks."""

    def __init__(self, channels: Sequence[Channel], animations: Sequence[Sequence[Curve]], kept: list[int]) -> None:
        super().__init__([channels[channel] for channel in kept], ())
        self._animations, self._moved = animations, np.arange(len(kept))
        self._places = {channel: place for place, channel in enumerate(kept)}

    def _curves(self, animation: int) -> Sequence[Curve]:
        return [Curve(self._places[at], keys) for at, keys in self._animations[animation] if at in self._places]


def _banded(curves: Sequence[Curve]) -> Iterator[Sequence[Curve]]:
    return (curves[first : first + _BAND] for first in range(0, len(curves), _BAND))
