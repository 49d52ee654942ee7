"""Paints the poses of a 2D skeleton as pictures, as software draws them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import pygame

from ecs_anim.baking.nesting import mixes
from ecs_anim.baking.painter import Picture
from ecs_anim.core.colour import ADD, NORMAL, SCREEN
from ecs_anim.core.columns import Floats, Ints, Points
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.skeletons.rig import SkeletonRig
from ecs_anim.data.skeletons.skins import Costume
from ecs_anim.limits import MAX_BAKED_SIDE
from ecs_anim.loaders.common.packing import Rgba
from ecs_anim.render.software.colouring import BLIT_FLAGS, DIM, for_pass
from ecs_anim.render.software.meshes import painted
from ecs_anim.sampling.meshes import Meshes
from ecs_anim.sampling.slots import meshes_shown

_MOST_SAMPLES = 8  # to a side of a pixel


class Flattener:
    """Each pose is an animation, and a second of it."""

    def __init__(self, rig: SkeletonRig, skins: tuple[str, ...], poses: Sequence[tuple[int, float]]) -> None:
        for name in skins:
            rig.slots.wardrobe.check_skin(name)
        self._rig, self._costume, self._mixes = rig, Costume(skins), mixes(rig, skins, poses)

    def meshes(self) -> Iterator[Meshes]:
        rig = self._rig
        for mix in self._mixes:
            with np.errstate(over="ignore", invalid="ignore"):
                world = rig.poses(mix, idle=rig.idle([self._costume], None, 1))
                meshes = meshes_shown(rig.slots, rig.slots.showing(mix, world, [self._costume], None))
            if not all(each is None or np.isfinite(each).all() for each in (meshes.vertices, meshes.clip_vertices)):
                raise AnimationError("its transforms take it past the range of a 32-bit float")
            yield meshes

    def bones(self) -> Points:
        """(poses, bones, 2): the root and tip of each."""
        along, _, roots = np.concatenate([self._rig.poses(mix) for mix in self._mixes], 2).transpose(0, 2, 1)
        return np.dstack((roots, roots + along * [bone.length for bone in self._rig.data.bones]))

    def pictures(self, scale: float, antialias: bool) -> Iterator[Picture]:
        """The smaller they are, the more samples a pixel takes, so that no texel is passed over."""
        samples = max(ceil(min(1 / scale, _MOST_SAMPLES)), 2) if antialias else 1
        return (flattened(meshes, scale, samples) for meshes in self.meshes())


def bounds_of(poses: Iterable[Meshes]) -> tuple[Floats, Floats]:
    """The top left and bottom right of all."""
    low, high = np.full(2, np.inf), np.full(2, -np.inf)
    for meshes in poses:
        if len(points := np.column_stack((meshes.vertices.real, meshes.vertices.imag))):
            low, high = np.minimum(low, points.min(0)), np.maximum(high, points.max(0))
    if not (high > low).all():
        raise AnimationError("these clips show nothing in this skin")
    return low, high


def pixels_round(points: Points) -> pygame.Rect:
    left, top = int(np.floor(points.real.min())), int(np.floor(points.imag.min()))
    width, height = max(int(np.ceil(points.real.max())) - left, 1), max(int(np.ceil(points.imag.max())) - top, 1)
    return pygame.Rect(left, top, width, height)


def flattened(meshes: Meshes, scale: float, samples: int) -> Picture:
    """A pixel has up to `samples` to a side."""
    from PIL import Image  # here, so that a game which bakes nothing does not load it

    if not len(meshes.triangles):
        return Picture(np.zeros((0, 0), np.uint32), (0, 0))
    points = meshes.vertices.astype(np.complex128) * scale
    left, top, width, height = pixels_round(points)
    samples = min(samples, 2 * MAX_BAKED_SIDE // max(width, height))
    zoom, shift = scale * samples, complex(left, top) * samples
    polygons = None if meshes.clip_vertices is None else meshes.clip_vertices * zoom - shift
    canvas = pygame.Surface((width * samples, height * samples), pygame.SRCALPHA, 32)  # premultiplied
    fine = replace(meshes, vertices=points * samples - shift, clip_vertices=polygons, light=meshes.light.clip(0, 1))
    for _, image, corner, blend in painted(fine, canvas.get_rect(), smooth=samples > 1):
        if blend == NORMAL:
            canvas.blit(image, corner, None, pygame.BLEND_PREMULTIPLIED)
        for which in {NORMAL: (), SCREEN: (DIM, ADD)}.get(blend, (blend,)):
            canvas.blit(for_pass(image, which), corner, None, BLIT_FLAGS.item(which))
    reduced = Image.frombuffer("RGBa", canvas.size, canvas.get_buffer().raw, "raw", "BGRa").reduce(samples)
    return Picture(_straightened(np.asarray(reduced)), (left, top))


def _straightened(premultiplied: Ints) -> Rgba:
    channels = premultiplied.transpose(2, 0, 1).astype(np.float32, order="C")
    channels[3] = alpha = channels.max(0)  # light that is added to nothing needs some alpha to show in a sprite
    channels[:3] *= 255 / np.maximum(alpha, 1)
    return np.dstack([*np.rint(channels).astype(np.uint8)]).view("<u4")[..., 0]
