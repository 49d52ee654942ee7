"""The frames of a skeleton for the viewer, which cannot wait for a bake: each is painted when it first shows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pygame

from ecs_anim.baking.flattening import flattened, pixels_round
from ecs_anim.baking.painter import Picture
from ecs_anim.core.columns import Points
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.region import Page, Pair, Region
from ecs_anim.data.sheet import Sheet
from ecs_anim.data.skeletons.rig import SkeletonRig
from ecs_anim.limits import MAX_BAKED_SIDE, MAX_SKELETON_NUMBERS
from ecs_anim.sampling.meshes import Meshes

_TYPICAL_SIDE = 480  # pixels
_SAMPLES = 2  # to a side of a pixel
_THUMBNAIL_SAMPLES = 3


@dataclass(frozen=True, slots=True, eq=False)
class SkeletonSheet(Sheet):
    """Its frames are `SkeletonFrame`s."""


class _LazyPage(Page):
    def __init__(self, size: Pair, paint: Callable[[], Picture]) -> None:
        self.size, self._paint = size, paint

    @cached_property
    def surface(self) -> pygame.Surface:  # type: ignore[override]
        return _as_surface(self._paint())


class Posed(NamedTuple):
    rig: SkeletonRig  # the pictures of the meshes last only as long as it does
    meshes: Meshes
    bones: Points  # (bones, 2): the root and tip of each


class SkeletonFrame(Region):
    """`canvas` and `bones` are in its pixels, from the skeleton's origin."""

    __slots__ = ("_posed", "_scale", "bones")

    def __init__(self, posed: Posed, scale: float, canvas: pygame.Rect, antialias: bool) -> None:
        box = _box(posed.meshes, scale) or pygame.Rect(canvas.topleft, (0, 0))
        page = _LazyPage(box.size, partial(flattened, posed.meshes, scale, _SAMPLES if antialias else 1))
        offset, pivot = (box.x - canvas.x, box.y - canvas.y), (float(-canvas.x), float(-canvas.y))
        super().__init__(page, (0, 0, *box.size), 0, canvas.size, offset, pivot)
        self._posed, self._scale, self.bones = posed, scale, posed.bones * scale

    def thumbnail(self, zoom: float) -> pygame.Surface:
        """The whole canvas. Painting it small is quicker than painting the frame."""
        image = pygame.Surface([max(round(side * zoom), 1) for side in self.size], pygame.SRCALPHA, 32)
        picture = flattened(self._posed.meshes, self._scale * zoom, _THUMBNAIL_SAMPLES)
        image.blit(_as_surface(picture), round(pygame.Vector2(self.pivot) * zoom + picture.corner))
        return image


def kept(poses: Iterable[Meshes]) -> list[Meshes]:
    shown, numbers = [], 0
    for meshes in poses:
        shown.append(meshes)
        if (numbers := numbers + 4 * meshes.vertices.size + meshes.triangles.size) > MAX_SKELETON_NUMBERS:
            raise AnimationError(f"its frames have over {MAX_SKELETON_NUMBERS:,} numbers; lower the fps")
    return shown


def typical_scale(poses: Sequence[Meshes], longest_side: float) -> float:
    """At which the usual pose fills a window, though one clip may fly far."""
    points = [meshes.vertices for meshes in poses if len(meshes.triangles)]
    typical = np.median([max(np.ptp(each.real), np.ptp(each.imag)) for each in points])
    return float(1 / max(typical / _TYPICAL_SIDE, longest_side / (MAX_BAKED_SIDE - 3)))


def canvas_round(poses: Iterable[Meshes], scale: float) -> pygame.Rect:
    first, *others = [box for meshes in poses if (box := _box(meshes, scale))] or [pygame.Rect(0, 0, 1, 1)]
    return first.unionall(others)


def _box(meshes: Meshes, scale: float) -> pygame.Rect | None:
    return pixels_round(meshes.vertices.astype(np.complex128) * scale) if len(meshes.triangles) else None


def _as_surface(picture: Picture) -> pygame.Surface:
    if not picture.pixels.size:
        return pygame.Surface((0, 0), pygame.SRCALPHA, 32)
    return pygame.image.frombytes(picture.pixels.tobytes(), picture.pixels.shape[::-1], "RGBA")
