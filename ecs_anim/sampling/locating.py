"""Where boxes and points are in the world. Handles, batches and attachments all read them here."""

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import product
from typing import NamedTuple, get_args

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints, Points, Rows
from ecs_anim.core.errors import AnimationError, is_slip, no_such
from ecs_anim.data.clips import AnyClips, Clips
from ecs_anim.data.skeletons.pose import determinant
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.pools import LAYER_POOL, SPRITES, TRANSFORMS
from ecs_anim.sampling import layers, models, skeletons, slots
from ecs_anim.sampling.layer_frames import layer_frames
from ecs_anim.sampling.overlay_layers import rows_on_bases, show_overlays
from ecs_anim.sampling.pictures import PICTURES
from ecs_anim.sampling.playing import playing
from ecs_anim.sampling.posing import Subjects, pose
from ecs_anim.sampling.quads import FLIP_X, FLIP_Y, Quads
from ecs_anim.sampling.shapes import Kind, Names, ShapeTable, names_on_frames

_PAYLOADS = (models, skeletons, slots)  # samplers of clips with no pictures; each has `shape_names` and `place_shapes`


class Locator:
    """Finds the boxes and points of some entities. It is valid for as long as their `Subjects` are."""

    def __init__(self, subjects: Subjects) -> None:
        self.subjects, self._store = subjects, subjects.store

    @property
    def follows_by_phase(self) -> bool:
        """Whether a layer's picture may change while the base's does not."""
        return bool(np.count_nonzero(self.subjects.layers) and layer_frames().cuts.size)

    def check_name(self, table: ShapeTable, needed: bool = False) -> None:
        """Raise for a misspelt name, or with `needed` for any unknown one. With layers, a later one may bring it."""
        if table.name is None:
            return
        layer_rows = self.subjects.layers[self.subjects.layers > 0]
        rows = self.subjects.animator, self.subjects.sprite, layer_rows
        check_name(self._store, table.kind, table.name, *rows, needed=needed and not layer_rows.size)

    def may_be_slip(self, table: ShapeTable) -> bool:
        """False if `check_name` would pass for each of them alone."""
        if table.name is None:
            return False
        layer_rows = self.subjects.layers[self.subjects.layers > 0]
        known = _names(self._store, table.kind, self.subjects.animator, self.subjects.sprite, layer_rows)
        return any(is_slip(table.name, other) for names in known if table.name not in names for other in names)

    def pose(self, at_origin: bool = False, animated: bool = True) -> Quads:
        """As they would be drawn, with no camera. If not `animated`, without their tracks."""
        rows = self.subjects.transform
        positions = np.zeros(len(rows), np.complex128) if at_origin else TRANSFORMS.position.take(rows)
        shown = playing(self._store, self.subjects.animator)
        return pose(self.subjects, positions, shown if animated else shown.without_tracks())

    def spots(self, quads: Quads, table: ShapeTable, every: int = 1) -> Points:
        """A point or four corners of each, in the shape (spots, entities); NaN where there is none.

        Of the layers that are visible and have the name on their picture, the last counts; with none, the base.
        """
        store, animators, layer_rows = self._store, self.subjects.animator, self.subjects.layers
        spots = table.of(quads.picture, every)
        if store.has_overlays:
            self._place_on_masked_bases(quads, table, every, spots)
        if table.name is None:
            return quads.placed(spots)
        for sampler in _PAYLOADS if store.has_mixes else ():
            sampler.place_shapes(store, animators, table.kind, table.name, spots)
        if np.count_nonzero(layer_rows):
            layers.summarize()
            if (owners := (LAYER_POOL.shape_bits.take(layer_rows) & table.bit).nonzero()[0]).size:
                pictures, flips, _, _ = self._shown(quads, owners)
                pictures *= LAYER_POOL.visible.take(layer_rows[owners], 0)[:, : pictures.shape[1]]
                for number in range(1, pictures.shape[1]):
                    own = table.of(pictures[:, number], every)
                    if (has := (~np.isnan(own[0].real)).nonzero()[0]).size:
                        own = own.take(has, 1)
                        spots[:, owners[has]] = np.where(flips[has, number], -own.conj(), own)
        return quads.placed(spots)

    def _shown(self, quads: Quads, owners: Ints) -> layers.Shown:
        who = layers.layered(self._store, self.subjects.animator[owners], self.subjects.layers[owners])
        shown = layers.shown(self._store, who)
        if self._store.has_overlays:
            shown.picture[:, 0] = quads.picture[owners]
            show_overlays(self._store, who, shown)
        return shown

    def _place_on_masked_bases(self, quads: Quads, table: ShapeTable, every: int, spots: Points) -> None:
        animators = self.subjects.animator
        if (owners := (rows_on_bases(self._store, animators) != animators).nonzero()[0]).size:
            pictures, flips, _, _ = self._shown(quads, owners)
            own = table.of(pictures[:, 0], every)
            spots[:, owners] = np.where(flips[:, 0], -own.conj(), own)

    def boxes(self, quads: Quads, table: ShapeTable) -> Floats:
        """x, y, width and height of the upright rectangle round each one's box; NaN where there is none."""
        return bounds(self.spots(quads, table, 2 if quads.angle is None and not self._store.has_mixes else 1))


class Anchors(NamedTuple):
    """All that an attachment needs of its parent."""

    quads: Quads  # whose position is the point, and whose flip, scale and angle can be inherited
    found: Bools  # false where the frame lacks the point; there the position is the pivot


def anchors(parents: Locator, table: ShapeTable | None, animated: bool = True) -> Anchors:
    quads = parents.pose(animated=animated)
    if table is None:
        return Anchors(quads, np.ones(len(quads), np.bool_))
    points = parents.spots(quads, table)[0]
    found = ~np.isnan(points.real)
    quads.position = np.where(found, points, quads.position)
    return Anchors(quads, found)


def take_on_axes(parents: Locator, table: ShapeTable | None, quads: Quads, offsets: Points) -> Points:
    """Where the point is on a skeleton's bone, add that bone's turn, scale and reflection to the quad's own.

    Gives where the offsets from the points then lie. They take a bone's shear too, which a quad cannot have.
    """
    store, places = parents.subjects.store, quads.placed(offsets) if np.count_nonzero(offsets) else quads.position
    if table is None or table.name is None or not store.has_mixes:
        return places
    axes = slots.point_axes(store, parents.subjects.animator, table.name)
    if not np.count_nonzero(on_bone := ~np.isnan(axes[0].real)):
        return places
    reflection = np.where(axes[0].real < 0, FLIP_X, FLIP_Y) * (determinant(axes) < 0)  # the one that turns it less
    x, y = quads.placed(axes) - quads.position
    quads.flip = flip = quads.full("flip") ^ reflection
    quads.angle = np.where(on_bone, -np.angle(np.where(flip & FLIP_X, -x, x), deg=True), quads.full("angle"))
    quads.scale = np.where(on_bone, np.abs(x) + 1j * np.abs(y), quads.full("scale"))
    return np.where(on_bone, quads.position + x * offsets.real + y * offsets.imag, places)


def bounds(corners: Points) -> Floats:
    """x, y, width and height of the upright box round each entity's corners."""
    parts = corners.view(np.float64)
    low, high = reduce(np.minimum, parts).view(np.complex128), reduce(np.maximum, parts).view(np.complex128)
    rectangles = np.empty((len(low), 2), np.complex128)
    rectangles[:, 0], rectangles[:, 1] = low, high - low
    return rectangles.view(np.float64)


def _on_payloads(clips: AnyClips) -> dict[Kind, Names]:
    return {
        kind: frozenset[str]().union(
            *(sampler.shape_names(clip, kind) for sampler, clip in product(_PAYLOADS, clips.values()))
        )
        for kind in get_args(Kind)
    }


def _distinct(numbers: Ints) -> list[int]:
    """The distinct numbers, less 0, which stands for none."""
    return [number for number in np.bincount(numbers).nonzero()[0].tolist() if number]


def _names(store: BoundStore, kind: Kind, animators: Rows, sprites: Rows, layer_rows: Rows) -> Iterator[Names]:
    for binding in _distinct(store.binding.take(animators)):
        yield names_on_frames(clips := store.bindings.all[binding].clips, kind)
        yield clips.derived(_on_payloads)[kind]
    for serial in np.unique(LAYER_POOL.serial.take(layer_rows, 0)).tolist() if layer_rows.size else ():
        if serial:
            yield names_on_frames(Clips.by_serial[serial], kind)
    for picture in _distinct(SPRITES.picture.take(sprites)):
        yield frozenset(region.slices if (region := PICTURES.region[picture]) else ())


def check_name(
    store: BoundStore, kind: Kind, name: str, animators: Rows, sprites: Rows, layer_rows: Rows, needed: bool
) -> None:
    """Raises if no frame of these entities has the name, and it looks like a misspelling of one that they have.

    Other unknown names pass, so that a crate can be asked for a fighter's boxes, unless the name is `needed`.
    """
    check_among(_names(store, kind, animators, sprites, layer_rows), kind, name, needed)


def check_among(found: Iterable[Names], kind: Kind, name: str, needed: bool = False) -> None:
    known = set[str]()
    for names in found:
        if name in names:
            return
        known |= names
    if meant := sorted(other for other in known if needed or is_slip(name, other)):
        raise AnimationError(no_such(kind, name, meant))
