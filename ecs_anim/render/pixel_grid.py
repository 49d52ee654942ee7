"""Where things land on the screen's pixels. Sprites, layers, attachments, tiles and the camera all round here.

Placing has two halves, and neither looks at the other:

- A pivot rounds down, and so does the camera, each by itself. What hangs on a pivot adds its own rounded offset.
- A picture is laid round its rounded pivot. How depends only on the picture, its flips, scale and angle.

At a whole scale a frame has exactly its size. At any other, it is scaled exactly about the pivot, so that layers,
trimmed frames and both sides of a crossfade line up. Its outermost texels then reach on to the next whole pixel,
which makes up for the rounding of pivots, so that frames which touch leave no gap.

A tile's edges round as pivots do. It has its pivot on a corner, and the scale that fits it between them.

The vertex shader lays pictures in the same way. Pairs are x + y * 1j.
"""

from math import ceil, floor
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import AnyArray, Floats, Ints, Points

SLACK = 2**-14  # pixels; so that a position which is whole on paper is not rounded down to the one before
TIE = 0.001  # texels; so that a pixel exactly between two takes the later, in 32-bit floats too
_NOISE = 1e-7  # pixels by which a frame may pass a whole one and not take the next; more would open gaps
_SCALE_STEPS = 15360  # in 1; halves, thirds, fifths and tenths stay exact
_LARGEST_SCALE = 1e9  # which keeps sizes in the range where floats count whole pixels


def to_pixels(points: AnyArray) -> AnyArray:
    """The pixel that each point is on. It takes pairs or plain numbers."""
    parts = points.view(np.float64) + SLACK
    return np.floor(parts, out=parts).view(points.dtype)


def to_pixel(point: complex) -> complex:
    return complex((point.real + SLACK) // 1, (point.imag + SLACK) // 1)


def offset_from(pivots: Points, offsets: Points) -> Points:
    """The pixels of what hangs on these pivots. Rounding the sum would make it shake against them."""
    return to_pixels(pivots) + to_pixels(offsets)


def between_pixels(centres: Points, sizes: Points) -> tuple[Points, Points]:
    """The centres and sizes of boxes once their edges are rounded, so that neighbours share an edge."""
    half: Points = sizes * 0.5
    low, high = to_pixels(centres - half), to_pixels(centres + half)
    return (low + high) * 0.5, high - low


def stepped(scales: AnyArray) -> AnyArray:
    """Scales in steps, so that sprites which grow share their cached pictures. Upwards, as less could leave a gap."""
    parts = np.minimum(scales.view(np.float64), _LARGEST_SCALE)
    _round_up(parts, _SCALE_STEPS)
    return parts.view(scales.dtype)


def in_steps(scales: Points, steps: Floats | int) -> None:
    """The same in place, with each one's own steps."""
    _round_up(scales.view(np.float64), steps)


def _round_up(parts: Floats, steps: Floats | int) -> None:
    parts *= steps
    parts -= SLACK
    np.ceil(parts, out=parts)
    parts /= steps


class Span(NamedTuple):
    """The pixels that a scaled frame covers along one axis, from its pivot, before it is flipped or turned.

    Where `start` is not whole, the corner rounds down on screen, after the flips and the turn.
    """

    start: float
    pixels: int
    origin: float  # where the frame would start if nothing were rounded
    scale: float
    length: int  # in texels, untrimmed

    def texels(self, pixels: range) -> Ints:
        """Which texel each of these of its pixels shows."""
        at = np.arange(pixels.start, pixels.stop, dtype=np.float64)
        at += self.start - self.origin + 0.5 + min(TIE * self.scale, 0.25)
        at /= self.scale
        texels = at.astype(np.int64)
        for end in (0, -1) if pixels else ():  # only these can lie outside the frame
            texels[end] = min(max(texels.item(end), 0), self.length - 1)
        return texels


def span_of(length: int, pivot: float, scale: float, slanted: bool = False) -> Span:
    """A `slanted` frame has no edge along the pixels, so nothing is gained by rounding it outwards."""
    low, high = -pivot * scale, (length - pivot) * scale
    if slanted or scale % 1 == 0:
        pixels = round(length * scale)
        return Span((low + high - pixels) / 2, pixels, low, scale, length)
    start = floor(low + _NOISE)
    return Span(start, ceil(high - _NOISE) - start, low, scale, length)
