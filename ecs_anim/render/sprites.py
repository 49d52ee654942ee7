"""The draw source of sprites: every entity with a `Transform`, culled, in order and on the screen's pixels."""

from math import ceil

import numpy as np

from ecs_anim.core.columns import Floats, Ints, Points, any_among
from ecs_anim.ecs.bindings import Binding, BoundStore
from ecs_anim.ecs.index import EntityIndex
from ecs_anim.ecs.pools import ATTACHMENT, ATTACHMENTS, LAYER_POOL, LAYERS, SPRITE, SPRITES, TRANSFORM, TRANSFORMS
from ecs_anim.ecs.world import ANIMATOR
from ecs_anim.render.ordering import ordered
from ecs_anim.render.outfits import OUTFITS
from ecs_anim.render.outlines import OUTLINE_REACH, OUTLINES
from ecs_anim.render.pixel_grid import in_steps, offset_from, stepped, to_pixels
from ecs_anim.render.skeletons import has_skeletons, skeleton_reach, skeleton_rows
from ecs_anim.render.sources import Frame, View
from ecs_anim.sampling import layers
from ecs_anim.sampling.pictures import PICTURES, pictures_of
from ecs_anim.sampling.playing import Playing, first_picture, playing
from ecs_anim.sampling.posing import Subjects, pose
from ecs_anim.sampling.quads import Quads

_ROUNDING = 3  # pixels that rounding can add to a reach: one each for the pivot, an offset and the edge
_MANY = 300  # sprites, from which a step with a higher fixed cost pays
_PARTS = 256  # of a pixel, in what bindings answer


def sprite_quads(frame: Frame, singly: bool = False) -> Quads:
    """Only those that may show are posed. With `singly`, each layer has a quad of its own."""
    index, view, nudges = frame.world.index(), frame.view, frame.attached.nudges
    positions = TRANSFORMS.position.take(index.rows(TRANSFORM))
    if view.zoom != 1:
        positions *= view.zoom
    if view.shift:
        positions += view.shift
    entries = _in_view(frame, index, positions if nudges is None else positions + nudges)
    if not len(entries):
        return Quads(entries, positions[:0], entries)
    entries, z, feet = ordered(frame, index, entries, positions.imag)
    subjects = Subjects.of(frame.store, index, entries)
    shown = to_draw(frame.store, subjects.animator)
    quads = pose(subjects, positions.take(entries), shown)
    quads.z, quads.feet = z, feet
    if has_skeletons(frame.store):
        quads.skeleton = skeleton_rows(frame.store, subjects.animator)
    frames = _show_images(subjects, quads) if frame.store.bindings.any((_lacks_pictures,)) and not singly else None
    put_on_pixels(quads, view.zoom, None if nudges is None else nudges.take(entries), quads.scale is shown.scale)
    return OUTFITS.dress(subjects, quads, singly=True) if singly else dressed(subjects, quads, frames)


def begin_draw(is_frame: bool) -> None:
    """Pictures that have been made stay until this is next called."""
    for cache in OUTFITS, OUTLINES:
        cache.make_room()
        if is_frame:
            cache.next_frame()


def dressed(subjects: Subjects, quads: Quads, frames: Ints | None = None) -> Quads:
    """With their layers and outlines."""
    quads = OUTFITS.dress(subjects, quads, frames)
    return quads if quads.outline is None else OUTLINES.add_to(quads)


def to_draw(store: BoundStore, rows: Ints) -> Playing:
    """A track's scale is new in every frame. In coarse steps, sprites share their cached pictures."""
    shown = playing(store, rows)
    if shown.scale is not None:
        in_steps(shown.scale, PICTURES.steps_of(shown.picture))
    return shown


def _lacks_pictures(binding: Binding) -> int:
    return pictures_of(binding.clips).has_gaps


def _show_images(subjects: Subjects, quads: Quads) -> Ints | None:
    """Where a clip has no pictures, the `Sprite`'s image shows. Gives the pictures as they were, if any has changed."""
    if not np.count_nonzero(images := SPRITES.picture.take(subjects.sprite)):
        return None
    frames = quads.picture
    quads.picture = np.where((PICTURES.serial.take(frames) == 0) & (images > 0), images, frames)
    if (old := quads.out_picture) is not None:
        quads.out_picture = np.where((PICTURES.serial.take(old) == 0) & (old * images > 0), images, old)
    return frames


def _in_view(frame: Frame, index: EntityIndex, positions: Points) -> Ints:
    """The entries of the sprites that may show."""
    half_width, half_height = frame.view.size[0] / 2, frame.view.size[1] / 2
    away = np.abs((positions - complex(half_width, half_height)).view(np.float64))
    outside = np.maximum(away[::2] - (half_width - half_height), away[1::2])  # plus half the height
    shown = index.rows(TRANSFORM) > 0
    if frame.attached.on_screen is not None:
        shown &= frame.attached.on_screen == frame.on_screen
    if (
        len(shown) > _MANY
        and not any_among(TRANSFORMS.warped, index.rows(TRANSFORM))
        and not has_skeletons(frame.store)
    ):
        shown &= outside < _furthest(frame.store) * frame.view.zoom + half_height + _ROUNDING
    if (near := ((outside > half_height) & shown).nonzero()[0]).size:
        shown[near] = outside.take(near) < _reach(frame.store, index, near, frame.view) + (half_height + _ROUNDING)
    if SPRITES.lent and not SPRITES.visible.item(SPRITES.visible.argmin()):
        shown &= SPRITES.visible.take(index.rows(SPRITE))
    if ATTACHMENTS.lent and np.count_nonzero(ATTACHMENTS.hidden):
        shown &= ~ATTACHMENTS.hidden.take(index.rows(ATTACHMENT))
    if dying := frame.world.dying:
        shown[index.entries_of(np.array([*dying]))] = False
    return shown.nonzero()[0]


def _growth(binding: Binding) -> int:
    return ceil(binding.clips.track_index.spread[0] * _PARTS)


def _shift(binding: Binding) -> int:
    return ceil(binding.clips.track_index.spread[1])


def _furthest(store: BoundStore) -> float:
    """A reach that no entity with an unscaled `Transform` has more than."""
    ask = store.bindings.ask
    ask((first_picture,))  # so that the table of pictures has them all
    layers.summarize()
    return (PICTURES.furthest + OUTLINE_REACH) * max(1, max(ask((_growth,)).tolist()) / _PARTS) + int(
        max(ask((_shift,)).tolist())
    )


def _reach(store: BoundStore, index: EntityIndex, entries: Ints, view: View) -> Floats:
    """How far on screen any picture of each entity can get from its position."""
    ask, bindings = store.bindings.ask, store.binding.take(index.rows(ANIMATOR).take(entries)).astype(np.intp)
    firsts = ask((first_picture,))  # which may grow the table of pictures
    reach = PICTURES.reach.take(firsts).take(bindings)
    if has_skeletons(store):
        np.maximum(reach, skeleton_reach(store, index.rows(ANIMATOR).take(entries)), out=reach)
    if LAYER_POOL.lent and np.count_nonzero(rows := index.rows(LAYERS).take(entries)):
        layers.summarize()
        np.maximum(reach, LAYER_POOL.reach.take(rows), out=reach)
    if SPRITES.lent:
        np.maximum(reach, PICTURES.reach.take(SPRITES.picture.take(index.rows(SPRITE).take(entries))), out=reach)
        reach += OUTLINE_REACH
    if store.has_tracks:
        reach *= np.maximum(ask((_growth,)) / _PARTS, 1).take(bindings)
        reach += ask((_shift,)).take(bindings)
    if any_among(TRANSFORMS.warped, transforms := index.rows(TRANSFORM).take(entries)):
        scale = np.abs(TRANSFORMS.scale.take(transforms).view(np.float64))
        reach *= np.maximum(np.maximum(scale[::2], scale[1::2]), 1e-9)  # as one with no picture has -inf
    return reach if view.zoom == 1 else reach * view.zoom


def put_on_pixels(quads: Quads, zoom: float = 1, nudges: Points | None = None, is_in_steps: bool = False) -> None:
    """Round pivots to pixels, and zoom scales and track offsets. Entities' positions are in screen space already."""
    if quads.anchor is None:
        quads.position = to_pixels(quads.position)
    else:
        quads.position, quads.anchor = offset_from(quads.anchor, (quads.position - quads.anchor) * zoom), None
    if nudges is not None:
        quads.position += nudges
    if zoom != 1 or not (is_in_steps or quads.scale is None):
        quads.scale = stepped(quads.full("scale") * zoom if zoom != 1 else quads.full("scale"))
