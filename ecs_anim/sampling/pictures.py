"""The shared table of all pictures that can be drawn."""

import itertools
import zlib
from collections.abc import Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np
import pygame

from ecs_anim.core.checks import pair
from ecs_anim.core.columns import Arena, Floats, Ints, Objects, Points, column
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.clip import Clip
from ecs_anim.data.clips import AnyClips
from ecs_anim.data.facing import COMPASSES
from ecs_anim.data.region import Region

NO_PICTURE = 0
_LEAST_STEPS, _MOST_DOUBLINGS = 120, 7  # a step moves no edge by over half a texel, and keeps simple fractions
_FURTHEST_PIVOT = 1e6
Pivot = tuple[float, float] | None
Runs = Sequence[Sequence[Region | None]]

_serials: WeakKeyDictionary[Region, int] = WeakKeyDictionary()
_next_serial = itertools.count(1)
_stills: WeakValueDictionary[tuple[int, Pivot], "Still"] = WeakValueDictionary()


class Pictures(Arena):
    region: Objects = column(object, None)
    serial: Ints = column(np.int64)  # of the region, never used again; back ends key their caches by it
    reach: Floats = column(np.float64, -np.inf)  # the furthest that any picture of its block gets from the pivot
    scale_steps: Points = column(np.complex128, 1 + 1j)  # in 1, across and down, for the scale that a track gives
    compass: Ints = column(np.int64)  # of a directional clip; run i is `first_run + i * run_length` further on
    first_run: Ints = column(np.int64)
    run_length: Ints = column(np.int64)
    block: Ints = column(np.int64)  # the first picture of its block
    edition: Ints = column(np.int64)  # changes with the row's content, even if it has no region
    given: Objects = column(object, None)  # its clip's `Shapes`, with its run and position
    generation = 0  # rises when pictures change in place
    furthest = 0.0  # the greatest `reach` that there has been
    releases = 0  # rises when some are let go

    def steps_of(self, pictures: Ints) -> Floats | int:
        """Their `scale_steps`, across and down in turn; or one number, while no picture is large."""
        return _LEAST_STEPS if 2 * self.furthest < _LEAST_STEPS else self.scale_steps.take(pictures).view(np.float64)

    def repaint(self, regions: Iterable[Region]) -> None:
        """These regions have new pixels."""
        self.generation += 1
        for kept in list(_stills.values()):
            if isinstance(kept.image, Region):
                kept.refresh()
        changes = sorted((_serials[region], next(_next_serial), region) for region in regions if region in _serials)
        if not changes:
            return
        _serials.update((region, serial) for _, serial, region in changes)
        old, new = np.array([change[:2] for change in changes]).T
        places = old.searchsorted(self.serial).clip(max=len(old) - 1)
        rows = (old[places] == self.serial).nonzero()[0]
        self.serial[rows], self.edition[rows] = new[places[rows]], next(_next_serial)
        blocks = np.unique(self.block[rows])
        self.reach[blocks] = np.maximum(self.reach[blocks], reach := max(_reach(region) for _, _, region in changes))
        self.furthest = max(self.furthest, reach)

    def release(self, first: int, size: int) -> None:
        self.clear(slice(first, first + size))  # so that the pixels can go now
        super().release(first, size)
        self.releases += 1


PICTURES = Pictures()


class PictureBlock:
    """A block of pictures, which lasts as long as this object.

    It starts with the first run of every clip, laid end to end. All the runs of clips with several follow.
    """

    def __init__(self, clips: Sequence[tuple[Runs, int]]) -> None:
        """Each clip is its runs and its compass."""
        regions = [region for runs, _ in clips for region in runs[0]]
        turned = [region for runs, _ in clips if len(runs) > 1 for run in runs for region in run]
        self.first = PICTURES.claim(self, len(regions) + len(turned))
        self.directional = any(compass for _, compass in clips)
        self.has_gaps = None in regions
        self._write(regions + turned)
        at, runs_at = self.first, self.first + len(regions)
        for runs, compass in clips:
            count = len(runs[0])
            PICTURES.compass[at : at + count] = compass
            if len(runs) > 1:
                PICTURES.first_run[at : at + count], PICTURES.run_length[at : at + count] = runs_at - at, count
                runs_at += count * len(runs)
            at += count

    def add_shapes(self, at: int, count: int, runs: int, shapes: object) -> None:
        """Note the boxes and points of the clip whose `count` positions start `at` pictures into the block."""
        PICTURES.reach[self.first] = max(PICTURES.reach[self.first], 0)  # with no pictures, the overlay still wants it
        for position, picture in enumerate(range(self.first + at, self.first + at + count)):
            PICTURES.given[picture] = shapes, 0, position
            for run in range(runs if runs > 1 else 0):
                PICTURES.given[picture + PICTURES.first_run[picture] + run * count] = shapes, run, position

    def _write(self, regions: Sequence[Region | None]) -> None:
        serials = [_serials.setdefault(region, next(_next_serial)) if region else 0 for region in regions]
        PICTURES.write(self.first, region=regions, serial=serials, block=[self.first] * len(regions))
        PICTURES.edition[self.first : self.first + len(regions)] = next(_next_serial)
        reach = max((_reach(region) for region in set(regions) if region), default=-np.inf)
        PICTURES.reach[self.first : self.first + len(regions)] = reach
        PICTURES.furthest = max(PICTURES.furthest, reach)
        steps = _LEAST_STEPS << min(int(max(2 * reach, 0) / _LEAST_STEPS).bit_length(), _MOST_DOUBLINGS)
        PICTURES.scale_steps[self.first : self.first + len(regions)] = steps * (1 + 1j)


def _reach(region: Region) -> float:
    left, right, up, down = region.reach()
    return abs(complex(max(left, right), max(up, down)))


def turn(pictures: Any, turns: Any) -> tuple[Any, Any]:
    """The picture that shows for each when facing `turns`, and whether it is mirrored."""
    runs, mirrored = COMPASSES.pick(PICTURES.compass.take(pictures), turns)
    return pictures + PICTURES.first_run.take(pictures) + runs * PICTURES.run_length.take(pictures), mirrored


def pictures_of(clips: AnyClips) -> PictureBlock:
    return clips.derived(_block_of)


def _block_of(clips: AnyClips) -> PictureBlock:
    """A clip of another kind has no pictures, but keeps its places, as `CELLS.place` counts them."""
    block = PictureBlock(
        [
            (clip.regions, clip.compass) if isinstance(clip, Clip) else ([[None] * clip.timeline.positions], 0)
            for clip in clips.values()
        ]
    )
    at = 0
    for clip in clips.values():
        if isinstance(clip, Clip) and clip.shapes is not None:
            block.add_shapes(at, clip.frame_count, len(clip.runs), clip.shapes)
        at += clip.timeline.positions
    return block


class Still(PictureBlock):
    """The one picture of a `Sprite`."""

    def __init__(self, image: Region | pygame.Surface, pivot: Pivot) -> None:
        self.image, self.pivot = image, pivot
        self._seen: object = None
        super().__init__([([[image if isinstance(image, Region) and pivot is None else None]], 0)])

    def refresh(self) -> None:
        """A game may have drawn on its surface since it was last given, and a reload may have changed its region."""
        image = self.image
        if isinstance(image, pygame.Surface):
            pixels = zlib.crc32(pygame.image.tobytes(image, "RGBA")) if 0 not in image.get_size() else 0
            if self._seen != (seen := (pixels, image.get_alpha(), image.get_colorkey())):
                self._seen = seen
                self._show(Region.from_surface(image.copy()))
        elif self.pivot is not None and self._seen != (
            region := (image.page, image.rect, image.size, image.offset, image.slices)
        ):
            self._seen = region
            self._show(Region(image.page, image.rect, image.turn, image.size, image.offset, None, image.slices))

    def _show(self, region: Region) -> None:
        if self.pivot is not None:
            region.pivot = region.size[0] * self.pivot[0], region.size[1] * self.pivot[1]
        self._write([region])


def checked_pivot(pivot: object) -> Pivot:
    checked = None if pivot is None else pair(pivot, "pivot")
    if checked and max(map(abs, checked)) > _FURTHEST_PIVOT:
        raise AnimationError(f"pivot is a fraction of the size, such as (0.5, 1), not {pivot!r}")
    return checked


def still(image: Region | pygame.Surface, pivot: Pivot = None) -> Still:
    if not isinstance(image, (Region, pygame.Surface)):
        raise AnimationError(f"a sprite's image must be a region or a pygame surface, not {image!r}")
    kept = _stills.get(key := (id(image), pivot)) or _stills.setdefault(key, Still(image, pivot))
    kept.refresh()
    return kept
