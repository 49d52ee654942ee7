"""Paints meshes in software: numpy finds the texel of every pixel, and each part becomes a picture to blit."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pygame

from ecs_anim.core.colour import NORMAL
from ecs_anim.core.columns import Ints, Points, as_intp, groups
from ecs_anim.core.rasterising import covered, inside, spans
from ecs_anim.render.software.texels import Sampler, Texels, packed
from ecs_anim.sampling.meshes import Meshes
from ecs_anim.sampling.pictures import PICTURES

_AT_ONCE = 2**20  # pixels in the boxes of the triangles and parts that are worked on together, which bounds the memory
_CACHED_PIXELS = 2**14  # coloured at once, so that the work stays in the processor's cache
_WHITE, _BLACK = [255, 255, 255, 255], [0, 0, 0]

Box = tuple[int, int, int, int]  # left, top, width, height
Layer = tuple[int, Texels, Box]  # a part, and its pixels row by row


class Painted(NamedTuple):
    owner: int
    image: pygame.Surface  # premultiplied
    corner: tuple[int, int]
    blend: int


def painted(meshes: Meshes, view: pygame.Rect, smooth: bool) -> Iterator[Painted]:
    """What shows of each part within `view`, from back to front. One that is large, or folds, comes in pieces."""
    owners, polygons = meshes.owner.tolist(), meshes.polygons()
    lights = np.rint(meshes.light * 255).astype(np.int64).tolist()
    darks = None if meshes.dark is None else np.rint(meshes.dark * 255).astype(np.int64).tolist()
    for part, pixels, box in _layers(meshes, view, smooth):
        image = pygame.image.frombuffer(pixels.data, box[2:], "BGRA")
        if darks is not None and darks[part] != _BLACK:
            _tint_in_two_colours(image, pixels, lights[part], darks[part])
        elif lights[part] != _WHITE:
            _tint(image, *lights[part])
        if meshes.clip is not None and (clip := meshes.clip.item(part)) >= 0:
            pixels *= inside(polygons[clip], pygame.Rect(box)).ravel()
        yield Painted(owners[part], image, box[:2], NORMAL if meshes.blend is None else meshes.blend.item(part))


def _layers(meshes: Meshes, view: pygame.Rect, smooth: bool) -> Iterator[Layer]:
    corners = meshes.triangles.T
    points = meshes.vertices.take(corners).astype(np.complex128)
    left, right = covered(points.real.min(0), points.real.max(0), range(view.left, view.right))
    top, bottom = covered(points.imag.min(0), points.imag.max(0), range(view.top, view.bottom))
    parts = np.arange(len(meshes)).repeat(as_intp(meshes.triangle_counts))
    seen = (meshes.light[:, 3] > 0) & (PICTURES.serial.take(meshes.picture) > 0)
    sizes = (right - left) * (bottom - top) * seen.take(parts)
    if not (shown := sizes.nonzero()[0]).size:
        return
    sizes, parts, boxes = sizes.take(shown), parts.take(shown), np.array((left, top, right, bottom)).take(shown, 1)
    cuts, _, (width, height) = _boxes_of_parts(parts, boxes)
    sizes[cuts[:-1]] += width * height
    for start, stop in pairwise(_cuts(sizes.cumsum() // _AT_ONCE).tolist()):
        some, own = shown[start:stop], parts[start:stop]
        uvs = meshes.uvs.take(corners.take(some, 1)).astype(np.complex128)
        canvas = _Canvas(own, boxes[:, start:stop])
        strokes = canvas.strokes(points.take(some, 1), uvs, view, smooth)
        for picture, triangles, own_strokes in strokes.by_picture(meshes.picture.take(own)):
            canvas.paint(own_strokes, Sampler(picture, uvs[:, triangles], smooth))
        yield from canvas.layers()


class _Strokes(NamedTuple):
    """Runs of pixels along rows, in the order of their triangles. Each triangle has at least one, perhaps empty."""

    triangle: Ints
    place: Ints  # of its first pixel, on the canvas
    length: Ints
    uv: Ints  # of its first pixel, packed
    step: Ints  # on the picture, from one pixel to the next

    def by_picture(self, pictures: Ints) -> Iterator[tuple[int, slice, "_Strokes"]]:
        """Each run of triangles with one picture, as on a page of an atlas, and its strokes."""
        cuts = _cuts(pictures)
        bounds = self.triangle.searchsorted(cuts)
        for (first, stop), (begin, end) in zip(pairwise(cuts.tolist()), pairwise(bounds.tolist()), strict=True):
            yield pictures.item(first), slice(first, stop), _Strokes(*[column[begin:end] for column in self])

    def pixels(self, sampler: Sampler) -> Iterator[tuple[Ints, Texels]]:
        """The place and colour of each, some at a time."""
        ends = self.length.cumsum()
        starts = ends - self.length
        places, uvs = as_intp(self.place - starts), self.uv - self.step * starts
        for first, stop in pairwise(_cuts(starts // _CACHED_PIXELS).tolist()):
            counting, counts = np.arange(starts.item(first), ends.item(stop - 1)), self.length[first:stop]
            uv = self.step[first:stop].repeat(as_intp(counts))
            uv *= counting
            uv += uvs[first:stop].repeat(as_intp(counts))
            counting += places[first:stop].repeat(as_intp(counts))
            yield counting, sampler.colours(uv)


class _Canvas:
    """The boxes of some parts, end to end in one array. `parts` and `boxes` are those of each triangle."""

    def __init__(self, parts: Ints, boxes: Ints) -> None:
        cuts, (left, top), (width, height) = _boxes_of_parts(parts, boxes)
        firsts = cuts[:-1]
        self._ends = (width * height).cumsum()
        starts = self._ends - width * height
        self._parts = np.array((parts.take(firsts), starts, self._ends, left, top, width, height)).T.tolist()
        self._origins, self._widths = np.array((starts - top * width - left, width)).repeat(
            as_intp(cuts[1:] - firsts), 1
        )
        self._corners = boxes[:2]
        self._pixels = np.zeros(self._ends.item(-1), "<u4")
        self._folds: dict[int, list[tuple[Ints, Texels]]] = {}  # by box: what lies under its pixels, layer by layer

    def strokes(self, points: Points, uvs: Points, view: pygame.Rect, smooth: bool) -> _Strokes:
        """`points` and `uvs` are (3, triangles)."""
        columns, rows = range(view.left, view.right), range(view.top, view.bottom)
        triangle, y, x, end = spans(points.real, points.imag, columns, rows)
        (left, top), (across, down) = self._corners, _gradients(points, uvs)
        corner = uvs[0] + across * (left + 0.5 - points[0].real) + down * (top + 0.5 - points[0].imag)
        origin, step, row_step = packed(np.array((corner + Sampler.origin(smooth), across, down)))
        origin -= step * left + row_step * top
        steps = step.take(triangle)
        place = self._origins.take(triangle) + self._widths.take(triangle) * y + x
        return _Strokes(
            triangle, place, end - x, origin.take(triangle) + row_step.take(triangle) * y + steps * x, steps
        )

    def paint(self, strokes: _Strokes, sampler: Sampler) -> None:
        done, visible = [], 0
        for places, colours in strokes.pixels(sampler):
            self._pixels[places] = colours
            visible += int(np.count_nonzero(colours))
            done.append((places, colours))
        reached = self._pixels[strokes.place.min() : (strokes.place + strokes.length).max()]
        if np.count_nonzero(reached) < visible:  # so some were painted over
            self._unfold(*map(np.concatenate, zip(*done, strict=True)))

    def _unfold(self, places: Ints, colours: Texels) -> None:
        """Of several pixels on one place, the canvas has the last. The others go on layers under it."""
        order, last = np.arange(len(places), dtype=np.int32), np.empty(places.max() + 1, np.int32)
        last[places] = order
        hidden = (last.take(places) != order).nonzero()[0]
        hidden = hidden[colours.take(hidden) > 0]
        places, colours = places.take(hidden), colours.take(hidden)
        for key, some in groups(_depths(places) * len(self._ends) + self._ends.searchsorted(places, "right")):
            self._folds.setdefault(key % len(self._ends), []).append((places.take(some), colours.take(some)))

    def layers(self) -> Iterator[Layer]:
        for box, (part, start, stop, left, top, width, height) in enumerate(self._parts):
            for places, colours in self._folds.get(box, ()):
                rows = range((places.min() - start) // width, (places.max() - start) // width + 1)
                pixels = np.zeros(len(rows) * width, "<u4")
                pixels[places - (start + rows.start * width)] = colours
                yield part, pixels, (left, top + rows.start, width, len(rows))
            yield part, self._pixels[start:stop], (left, top, width, height)


def _depths(places: Ints) -> Ints:
    """How many of those before each are on the same place."""
    order = places.argsort(kind="stable")
    ordered, before = places.take(order), np.empty_like(order)
    before[order] = np.arange(len(order)) - ordered.searchsorted(ordered)
    return before


def _cuts(values: Ints) -> Ints:
    """Where each run of equal values starts, and then where the last ends."""
    changes = np.ones(len(values) + 1, np.bool_)
    np.not_equal(values[1:], values[:-1], changes[1:-1])
    return changes.nonzero()[0]


def _boxes_of_parts(parts: Ints, boxes: Ints) -> tuple[Ints, Ints, Ints]:
    """The `_cuts` between their triangles, their corners and their sizes."""
    cuts = _cuts(parts)
    corners = np.minimum.reduceat(boxes[:2], as_intp(cuts[:-1]), 1)
    return cuts, corners, np.maximum.reduceat(boxes[2:], as_intp(cuts[:-1]), 1) - corners


def _gradients(points: Points, uvs: Points) -> tuple[Points, Points]:
    """How far on its picture a pixel to the right is, and a pixel down, for each triangle."""
    (one, other), (uv_one, uv_other) = points[1:] - points[0], uvs[1:] - uvs[0]
    area = one.real * other.imag - one.imag * other.real
    area[np.abs(area) < 1e-9] = np.inf
    return (uv_one * other.imag - uv_other * one.imag) / area, (uv_other * one.real - uv_one * other.real) / area


def _tint(image: pygame.Surface, red: int, green: int, blue: int, alpha: int) -> None:
    colour = round(red * alpha / 255), round(green * alpha / 255), round(blue * alpha / 255), alpha
    image.fill(colour, None, pygame.BLEND_RGBA_MULT)


def _tint_in_two_colours(image: pygame.Surface, pixels: Texels, light: list[int], dark: list[int]) -> None:
    """Each channel goes from `dark` where the texel has none of it to `light` where it has all."""
    lacks = (pixels >> 24) * 0x01010101 - pixels
    shadow = pygame.image.frombuffer(lacks.data, image.size, "BGRA")
    _tint(shadow, dark[0], dark[1], dark[2], 255)
    _tint(image, light[0], light[1], light[2], 255)
    pixels += lacks
    if light[3] < 255:
        _tint(image, 255, 255, 255, light[3])
