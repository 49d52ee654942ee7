"""From entities to quads: what their animators show, under their own flips, scale, angle and colours."""

from typing import NamedTuple, Self

import numpy as np

from ecs_anim.core.colour import NO_COLOUR, NORMAL, WHITE, multiplied
from ecs_anim.core.columns import AnyArray, Ints, Points, Rows, any_among
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.index import EntityIndex
from ecs_anim.ecs.pools import LAYERS, SPRITE, SPRITES, TRANSFORM, TRANSFORMS
from ecs_anim.ecs.world import ANIMATOR
from ecs_anim.sampling.playing import Playing
from ecs_anim.sampling.quads import FLIP_X, FLIP_Y, Quads, stretched

_TURNS_BACK = np.array([1.0, -1, -1, 1])  # for each flip


class Subjects(NamedTuple):
    """The rows of some entities' components. They are valid until the world changes."""

    store: BoundStore
    entity: Ints
    animator: Rows
    transform: Rows
    sprite: Rows
    layers: Rows

    @classmethod
    def of(cls, store: BoundStore, index: EntityIndex, entries: Ints) -> Self:
        columns = index.entities, index.rows(ANIMATOR), index.rows(TRANSFORM), index.rows(SPRITE), index.rows(LAYERS)
        return cls(store, *[column.take(entries, mode="wrap") for column in columns])  # the fastest mode

    def take(self, which: Ints) -> Self:
        return type(self)(self.store, *(rows[which] for rows in self[1:]))


def pose(subjects: Subjects, positions: Points, shown: Playing) -> Quads:
    """As they would be drawn at these positions, with no camera and without their layers."""
    quads = frames_of(shown, positions, subjects.entity)
    if np.count_nonzero(sprites := subjects.sprite):
        quads.picture += SPRITES.picture.take(sprites) * (subjects.animator == 0)
        if any_among(SPRITES.styled, sprites):
            _add_styles(quads, sprites)
        if any_among(SPRITES.effects, sprites):
            _add_effects(quads, sprites)
    if any_among(TRANSFORMS.warped, subjects.transform):
        quads.set_scale(TRANSFORMS.scale.take(subjects.transform))
        quads.angle = _unless_all(0, TRANSFORMS.angle.take(subjects.transform))
    apply_tracks(quads, shown)
    return quads


def frames_of(shown: Playing, positions: Points, entities: Ints) -> Quads:
    """Only the frames, what they are fading from, and the way that they face."""
    picture, mirrored, out_picture, out_mirrored, weight = shown[:5]
    return Quads(
        picture,
        positions,
        entities,
        flip=mirrored,
        mirrored=mirrored,
        out_picture=out_picture,
        out_flip=out_mirrored,
        weight=weight,
    )


def _add_styles(quads: Quads, sprites: Rows) -> None:
    flip = SPRITES.flip_x.take(sprites) * FLIP_X + SPRITES.flip_y.take(sprites) * FLIP_Y
    if np.count_nonzero(flip):
        quads.flip_by(flip)
    quads.tint = _unless_all(WHITE, SPRITES.tint.take(sprites))
    quads.alpha = _unless_all(1, SPRITES.alpha.take(sprites))


def _add_effects(quads: Quads, sprites: Rows) -> None:
    quads.blend = _unless_all(NORMAL, SPRITES.blend.take(sprites))
    quads.flash = _unless_all(0, SPRITES.flash.take(sprites))
    quads.flash_color = _unless_all(WHITE, SPRITES.flash_color.take(sprites))
    quads.outline = _unless_all(NO_COLOUR, SPRITES.outline.take(sprites))


def _unless_all(default: float, values: AnyArray) -> AnyArray | None:
    return values if np.count_nonzero(values != default) else None


def apply_tracks(quads: Quads, shown: Playing) -> None:
    """Call once the quads have their flips, scales, angles and colours. Tracks apply on top of those."""
    if shown.offset is not None:
        if shown.mirrored is not None:  # which is in the quads' flips too
            shown.offset.real *= 1 - 2 * shown.mirrored
        quads.anchor, quads.position = quads.position, quads.placed(shown.offset)
    if shown.angle is not None:
        own_flips = quads.full("flip") ^ quads.full("mirrored")
        quads.angle = quads.full("angle") + shown.angle * _TURNS_BACK.take(own_flips)
    if shown.scale is not None:
        quads.set_scale(shown.scale if quads.scale is None else stretched(shown.scale, quads.scale))
    if shown.alpha is not None:
        quads.alpha = shown.alpha if quads.alpha is None else shown.alpha * quads.alpha
    if shown.tint is not None:
        quads.tint = shown.tint if quads.tint is None else multiplied(quads.tint, shown.tint)
    if shown.flash is not None:
        quads.flash = shown.flash if quads.flash is None else 1 - (1 - shown.flash) * (1 - quads.flash)
