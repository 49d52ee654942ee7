"""Which pixels triangles and polygons cover. Software drawing and the baker both find them here.

A pixel is covered if its middle is. One on an edge that two triangles share belongs to exactly one.
"""

from typing import NamedTuple

import numpy as np
import pygame

from ecs_anim.core.columns import Bools, Floats, Ints, Points, spread

_STARTS, _ENDS = np.array([[0, 1, 0], [1, 2, 2]])  # of the upper, lower and long edges, with the corners from the top


class Spans(NamedTuple):
    """The pixels of each triangle on each row, from `left` up to `right`. They are in the order of the triangles."""

    triangle: Ints
    y: Ints
    left: Ints
    right: Ints


def covered(low: Floats, high: Floats, within: range) -> tuple[Ints, Ints]:
    """The first pixel whose middle is in each interval, and the one after the last."""
    ends = np.array((low, high))
    ends -= 0.5
    np.minimum(np.maximum(ends, within.start, out=ends), within.stop, out=ends)  # `clip` is slower
    first, stop = np.ceil(ends, ends).astype(np.int64)
    return first, stop


def spans(x: Floats, y: Floats, columns: range, rows: range) -> Spans:
    """The corners are (3, triangles)."""
    triangles = np.arange(x.shape[1])
    order = y.argsort(axis=0) * len(triangles) + triangles  # so both triangles work out a shared edge from the same end
    x, y = x.take(order), y.take(order)
    which, lines = spread(*covered(y[0], y[2], rows))
    heights = y.take(_ENDS, 0) - y.take(_STARTS, 0)
    slopes = (x.take(_ENDS, 0) - x.take(_STARTS, 0)) / np.where(heights > 1e-12, heights, 1)
    middles = lines + 0.5
    edges = which + len(triangles) * (middles >= y[1].take(which))
    short = x.take(edges) + slopes.take(edges) * (middles - y.take(edges))
    long = x[0].take(which) + slopes[2].take(which) * (middles - y[0].take(which))
    return Spans(which, lines, *covered(np.minimum(short, long), np.maximum(short, long), columns))


def inside(polygon: Points, box: pygame.Rect) -> Bools:
    """For each pixel of the box, by row: whether an odd number of the polygon's edges pass to its left."""
    start = polygon - complex(*box.topleft)
    end = np.roll(start, 1)
    edges, lines = spread(*covered(np.minimum(start.imag, end.imag), np.maximum(start.imag, end.imag), range(box.h)))
    start, along = start.take(edges), (end - start).take(edges)
    x = start.real + along.real * (lines + 0.5 - start.imag) / along.imag
    crossings = np.zeros((box.h, box.w + 1), np.uint8)
    np.add.at(crossings, (lines, covered(x, x, range(box.w))[0]), 1)
    odd: Bools = (crossings[:, :-1].cumsum(1, np.uint8) & 1).view(np.bool_)
    return odd
