"""The back end that draws on an ordinary surface."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from math import floor
from typing import Any

import numpy as np
import pygame

from ecs_anim.core.colour import ADD, NORMAL, SCREEN, WHITE
from ecs_anim.core.columns import Bools, Ints, Objects, Points, as_intp
from ecs_anim.core.lookup import hashed_one
from ecs_anim.render.layout import Layout
from ecs_anim.render.pixel_grid import SLACK, stepped, to_pixel, to_pixels
from ecs_anim.render.software.colouring import (
    BLIT_FLAGS,
    MIX,
    OPAQUE_WHITE,
    blend_onto,
    is_opaque,
    is_translucent,
    mixed,
)
from ecs_anim.render.software.enlarging import blacken_bars, blit_enlarged, fill, reduced
from ecs_anim.render.software.meshes import painted
from ecs_anim.render.software.plain import PlainCache
from ecs_anim.render.software.styled import ANGLE_STEPS, STYLED_CACHE, Recipe, Styles, scale_keys, style_of, way_of
from ecs_anim.render.software.tiling import tiles_in
from ecs_anim.sampling.meshes import Meshes
from ecs_anim.sampling.pictures import PICTURES
from ecs_anim.sampling.quads import FLIP_X, FLIP_Y, Quads

FURTHEST = 2**30  # pixels; pygame's positions are 32-bit
_MIXES_KEPT = 256  # within one draw
Blit = tuple[pygame.Surface, tuple[float, float]]
Mix = tuple[pygame.Surface, int, int]
_plain_caches: dict[tuple[object, ...], PlainCache] = {}


def plain_cache_for(target: pygame.Surface) -> PlainCache:
    pixel_format = target.get_masks(), target.get_bytesize(), is_opaque(target)
    return _plain_caches.get(pixel_format) or _plain_caches.setdefault(pixel_format, PlainCache(target))


def ready_to_blit(
    target: pygame.Surface, picture: int, style: tuple[int, complex, float, int], smooth: bool
) -> tuple[pygame.Surface, int, int] | None:
    """One picture and its corner from the pivot, without the fixed cost of `Quads`. None if its style is not cached."""
    flip, scale, angle, colour = style
    warped: tuple[pygame.Surface, complex] | None
    if scale == 1 + 1j and not angle and colour == OPAQUE_WHITE:
        warped = plain_cache_for(target).one(picture, flip)
    else:
        (across, down, mirror), way = _stepped_scale(scale), way_of(plain_cache_for(target), smooth)
        serial, steps = PICTURES.serial.item(picture), round(angle % 360 * ANGLE_STEPS) % (360 * ANGLE_STEPS)
        warped = STYLED_CACHE.kept(hashed_one(serial, way, flip ^ mirror, across, down, steps, OPAQUE_WHITE - colour))
    return warped and (warped[0], floor(warped[1].real + SLACK), floor(warped[1].imag + SLACK))


@lru_cache(1024)
def _stepped_scale(scale: complex) -> tuple[int, int, int]:
    """Its `scale_keys`, and its signs as a flip."""
    sizes: Points = np.array([complex(abs(scale.real), abs(scale.imag))])
    across, down = scale_keys(stepped(sizes))
    return across.item(), down.item(), (scale.real < 0) * FLIP_X + (scale.imag < 0) * FLIP_Y


class Software:
    def __init__(self, surface: pygame.Surface) -> None:
        self._surface = surface

    def size(self) -> tuple[int, int]:
        return self._surface.get_size()

    def clear(self, colour: pygame.Color, layout: Layout | None = None) -> None:
        if layout is None:
            fill(self._surface, colour, self._surface.get_rect())
        else:
            fill(self._surface, colour, layout.area.clip(layout.viewport))
            blacken_bars(self._surface, layout)

    def blit(self, image: pygame.Surface, position: tuple[int, int], layout: Layout | None = None) -> None:
        if layout is None:
            self._surface.blit(image, position)
        else:
            blit_enlarged(self._surface, image, position, layout)

    def screenshot(self) -> pygame.Surface:
        return self._surface.copy()

    def draw(self, quads: Quads, smooth: bool, layout: Layout | None = None, meshes: Meshes | None = None) -> None:
        if layout is None:
            _Painter(self._surface, smooth).draw(quads, meshes)
            return
        blacken_bars(self._surface, layout)
        with reduced(self._surface, layout) as corner:
            moved = replace(quads, position=quads.position + corner) if corner else quads
            _Painter(self._surface, smooth).draw(moved, meshes, corner)


class _Painter:
    """One draw. Most quads are one blit of a cached picture, and a run of those with one blend is one call."""

    def __init__(self, surface: pygame.Surface, smooth: bool) -> None:
        self._surface, self._plain, self._smooth = surface, plain_cache_for(surface), smooth
        self._apart: dict[int, Callable[[], None]] = {}  # by index: what draws each of the others
        STYLED_CACHE.draws += 1

    def draw(self, quads: Quads, meshes: Meshes | None, origin: complex = 0j) -> None:
        """`origin` is where on the surface the meshes count from."""
        if meshes is None:
            self._draw_quads(quads)
            return
        x, y, done = int(origin.real), int(origin.imag), 0
        pictured = quads.pictured()
        for owner, image, (left, top), blend in painted(meshes, self._surface.get_clip().move(-x, -y), self._smooth):
            if done < len(pictured) and pictured.item(done) < owner:
                self._draw_quads(quads.take(pictured[done : (done := int(pictured.searchsorted(owner)))]))
            blend_onto(self._surface, image, (left + x, top + y), blend)
        if done < len(pictured):
            self._draw_quads(quads.take(pictured[done:]))

    def _draw_quads(self, quads: Quads) -> None:
        surface = self._surface
        mixing = None if quads.weight is None else quads.weight < 1
        passes = quads.blend if quads.blend is not None and np.count_nonzero(quads.blend) else None
        if passes is not None:
            if is_translucent(surface, surface.get_clip()):
                mixing = passes != NORMAL if mixing is None else mixing | (passes != NORMAL)
            if np.count_nonzero(twice := passes == SCREEN if mixing is None else (passes == SCREEN) & ~mixing):
                which = np.arange(len(quads)).repeat(as_intp(twice + 1))
                quads, passes, mixing = quads.take(which), passes.take(which), None if mixing is None else mixing[which]
                passes[1:][which[1:] == which[:-1]] = ADD
        images, corners = self._looks(quads, quads.picture if mixing is None else quads.picture * ~mixing, passes)
        if mixing is not None and (which := mixing.nonzero()[0]).size:
            self._plan_mixes(quads.take(which), which)
        blits: Any = zip(images.flat, _places(corners + quads.position), strict=True)
        if passes is None and not self._apart:
            surface.fblits(blits)
            return
        flags, apart = np.zeros(len(quads), np.int64) if passes is None else BLIT_FLAGS.take(passes), self._apart
        cuts = np.ones(len(quads) + 1, np.bool_)
        np.not_equal(flags[1:], flags[:-1], out=cuts[1:-1])
        cuts[[*apart]] = True
        edges = cuts.nonzero()[0]
        starts, fblits = edges[:-1], surface.fblits
        runs = zip(starts.tolist(), (edges[1:] - starts).tolist(), flags[starts].tolist(), strict=True)
        for start, count, flag in runs:
            if start in apart:
                apart.pop(start)()
            fblits(islice(blits, count), flag)

    def _looks(self, quads: Quads, pictures: Ints, passes: Ints | None) -> tuple[Objects, Points]:
        """The image of each, and its corner from the pivot."""
        plain, styled = self._plain, _styled(quads)
        if styled is not None and 4 * np.count_nonzero(styled) > len(styled):
            styles = Styles.of(quads, pictures, quads.flip, passes)
            images, corners, large = STYLED_CACHE.find(styles, plain, self._smooth)
        else:
            rows = plain.rows(pictures if styled is None else pictures * ~styled, quads.flip)
            images, corners = plain.image.take(rows), plain.corner.take(rows)
            if styled is None or not (which := styled.nonzero()[0]).size:
                return images, corners
            some = quads.take(which)
            styles = Styles.of(some, pictures[which], some.flip, None if passes is None else passes[which])
            images[which], corners[which], large = STYLED_CACHE.find(styles, plain, self._smooth)
            large = {which.item(index): recipe for index, recipe in large.items()}
        for index, recipe in large.items():
            self._apart[index] = partial(self._draw_tiles, recipe, to_pixel(quads.position.item(index)))
        return images, corners

    def _plan_mixes(self, quads: Quads, indices: Ints) -> None:
        """Each crossfade as one premultiplied picture. Two blits at half alpha would let the background through."""
        passes, sides = np.full(len(quads), MIX), []
        new = Styles.of(quads, quads.picture, quads.flip, passes)
        both, large = (new, new._replace(picture=quads.full("out_picture"), flip=quads.out_flip)), set[int]()
        for styles in both:
            images, corners, recipes = STYLED_CACHE.find(styles, self._plain, self._smooth)
            sides.append(zip(images.tolist(), _places(corners + quads.position), strict=True))
            large.update(recipes)
        levels, blends = np.rint(quads.full("weight") * 255).astype(np.int64).tolist(), quads.full("blend").tolist()
        mix_of = lru_cache(_MIXES_KEPT)(mixed)  # those that began to fade together mostly look the same
        for index, *arguments in zip(indices.tolist(), *sides, levels, blends, strict=True):
            self._apart[index] = partial(self._draw_mix, mix_of, *arguments)
        if large:
            which, way = np.array([*large]), way_of(self._plain, self._smooth)
            for one, *pair in zip(large, *[styles.recipes(styles.keys(way), which) for styles in both], strict=True):
                pivot = to_pixel(quads.position.item(one))
                self._apart[indices.item(one)] = partial(self._draw_mixed_tiles, pair, pivot, levels[one], blends[one])

    def _draw_mix(self, mix_of: Callable[..., Mix], new: Blit, old: Blit, level: int, blend: int) -> None:
        (image, (x, y)), (old_image, (old_x, old_y)) = new, old
        mix, left, top = mix_of(image, old_image, old_x - x, old_y - y, level)
        blend_onto(self._surface, mix, (x + left, y + top), blend)

    def _draw_tiles(self, recipe: Recipe, pivot: complex) -> None:
        blits = (self._tile(recipe, corner, pivot) for corner in self._tiles(recipe, pivot))
        self._surface.fblits(blits, BLIT_FLAGS.item(recipe[-1]))

    def _draw_mixed_tiles(self, recipes: list[Recipe], pivot: complex, level: int, blend: int) -> None:
        new, old = recipes
        for corner in {*self._tiles(new, pivot), *self._tiles(old, pivot)}:
            self._draw_mix(mixed, self._tile(new, corner, pivot), self._tile(old, corner, pivot), level, blend)

    def _tiles(self, recipe: Recipe, pivot: complex) -> list[tuple[int, int]]:
        return tiles_in(self._surface.get_clip(), pivot, PICTURES.region[recipe[1]], style_of(recipe))

    def _tile(self, recipe: Recipe, corner: tuple[int, int], pivot: complex) -> Blit:
        image, place = STYLED_CACHE.tile(recipe, corner, self._plain, self._smooth)
        place = place + pivot if image.width else 0j
        return image, (place.real, place.imag)


def _styled(quads: Quads) -> Bools | None:
    """Which sprites are more than flipped."""
    styled = None
    columns = quads.scale, quads.angle, quads.tint, quads.alpha, quads.flash, quads.blend
    for values, default in zip(columns, (1 + 1j, 0, WHITE, 1, 0, NORMAL), strict=True):
        if values is not None:
            styled = values != default if styled is None else styled | (values != default)
    return styled


def _places(corners: Points) -> Iterator[tuple[float, float]]:
    """Their pixels, as floats, which Python makes faster than whole numbers."""
    parts = to_pixels(corners).view(np.float64)
    numbers: Any = iter(np.maximum(np.minimum(parts, FURTHEST, out=parts), -FURTHEST, out=parts).data)
    return zip(numbers, numbers, strict=False)
