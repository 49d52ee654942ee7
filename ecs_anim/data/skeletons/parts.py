"""`SlotRig`: from the bones of many entities to their parts, from back to front, laid end to end.

Python runs once for each attachment that is shown, and once for all the plain quads, but never for an entity.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecs_anim.core.colour import blend_number
from ecs_anim.core.columns import Floats, Ints, Points
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.models.mixing import Mix
from ecs_anim.data.skeletons.description import (
    WHITE,
    ArmatureAttachment,
    BoxAttachment,
    ClippingAttachment,
    Keys,
    MeshAttachment,
    PointAttachment,
    SkeletonData,
    Vertices,
)
from ecs_anim.data.skeletons.skinning import Shape, playing
from ecs_anim.data.skeletons.skins import Costume, View, Wardrobe
from ecs_anim.data.skeletons.slots import ALPHA, SlotPose, SlotTimelines
from ecs_anim.limits import MAX_SKELETON_NUMBERS

_CORNERS = 4
_FEW = 200  # quads that are placed in the time that it takes to start on another attachment


class Showing(NamedTuple):
    """Some entities of one skeleton, at one moment."""

    mix: Mix
    world: Points  # (3, bones, entities)
    slots: SlotPose
    animations: set[int]  # all that are in the mix, if the skeleton has deforms


class Parts(NamedTuple):
    """The slots that have a picture, and are not wholly transparent."""

    views: Ints
    owner: Ints
    cells: Ints  # of each, in an array of the shape (slots, entities)
    shown: Ints  # (slots, entities): the view of each part, and 0 elsewhere
    quads: Ints  # the views that are worked out for all entities in one go
    others: list[tuple[int, Ints]]  # the rest, each with its entities


class Clipping(NamedTuple):
    polygon: Ints  # of each part; -1 for none
    vertices: Points  # of all polygons, end to end
    counts: Ints


class SlotRig:
    """Its arrays have a row for each view."""

    def __init__(self, data: SkeletonData, name: str) -> None:
        self.wardrobe = Wardrobe(data, name)
        self._timelines, self._bones = SlotTimelines(data, self.wardrobe), [slot.bone for slot in data.slots]
        self._deforms: dict[tuple[str, int, str], dict[int, Keys]] = {}  # by attachment and animation
        for index, animation in enumerate(data.animations):
            for key, keys in animation.deforms.items():
                self._deforms.setdefault(key, {})[index] = keys
        views, size = self.wardrobe.views, len(self.wardrobe.views) + 1
        self._shapes = {at: Shape(one, self._bones[views[at].slot]) for at, one in _vertices(views)}
        if self._is_too_large(exact=False) and self._is_too_large(exact=True):
            raise AnimationError(f"its meshes and deforms hold too many numbers; the limit is {MAX_SKELETON_NUMBERS:,}")
        self.slot = np.array([0, *(view.slot for view in views.values())], np.intp)
        self.blend = np.array([0, *(blend_number(data.slots[view.slot].blend) for view in views.values())], np.intp)
        self.vertex_count, self.triangle_count, self._quad_bones = np.zeros((3, size), np.intp)
        self._colors = np.array([WHITE] * size, np.float32)
        self._uvs, self._triangles = dict[int, Points](), dict[int, Ints]()
        self._last_topology: tuple[Ints, tuple[Points, Ints]] | None = None
        self._is_quad, self._quad_matrices = np.zeros(size, np.bool_), np.zeros((size, 6, 8), np.float32)
        self._quad_uvs, self._quad_triangles = np.zeros((size, 4), np.complex64), np.zeros((size, 6), np.int32)
        self._clippings: dict[int, int | None] = {}  # the last slot of each
        self.shapes: dict[str, dict[str, list[int]]] = {"box": {}, "point": {}}  # their views, by kind and name
        for at, view in views.items():
            self._add(at, view)
        self._setup_colors = np.vstack((np.zeros(7, np.float32), self._timelines.colors[self.slot[1:]]))
        self._tints = np.append(-1, self._timelines.tint_of_slot[self.slot[1:]])  # -1 if its colour is never keyed
        may_show = (self._setup_colors[:, ALPHA] > 0) | (self._tints >= 0)
        self._drawn = np.arange(size) * (may_show & (self.vertex_count > 0))
        self._has_dark = any(slot.dark for slot in data.slots) or any(
            channel > ALPHA for animation in data.animations for _, channel in animation.colors
        )

    def _is_too_large(self, exact: bool) -> bool:
        views = self.wardrobe.views
        sizes = (
            shape.numbers(self._deforms.get(views[at].keyed_as, {}).values(), exact)
            for at, shape in self._shapes.items()
        )
        return any(total > MAX_SKELETON_NUMBERS for total in accumulate(sizes))

    def _add(self, at: int, view: View) -> None:
        attachment = view.attachment
        if at not in self._shapes or not (shape := self._shapes[at]).bones.size:
            return
        if isinstance(attachment, ClippingAttachment):
            self._clippings[at] = attachment.end
        elif isinstance(attachment, BoxAttachment | PointAttachment):
            for kind in ("box", "point") if isinstance(attachment, BoxAttachment) else ("point",):
                self.shapes[kind].setdefault(attachment.name, []).append(at)
        elif isinstance(attachment, MeshAttachment) and view.picture and attachment.triangles.size:
            self._uvs[at] = (view.picture.uvs * view.picture.region.size @ (1, 1j)).astype(np.complex64)
            self._triangles[at], self._colors[at] = attachment.triangles.astype(np.int32).ravel(), attachment.color
            self.vertex_count[at], self.triangle_count[at] = shape.count, len(attachment.triangles)
            is_rigid = len(shape.bones) == 1 and view.keyed_as not in self._deforms
            if is_rigid and (shape.count, len(attachment.triangles)) == (_CORNERS, 2):
                self._is_quad[at], self._quad_bones[at], self._quad_matrices[at] = True, shape.bones[0], shape.matrix
                self._quad_uvs[at], self._quad_triangles[at] = self._uvs[at], self._triangles[at]

    def showing(self, mix: Mix, world: Points, costumes: Sequence[Costume], worn: Ints | None) -> Showing:
        parts = [*mix.parts, *[part for layer in mix.layers for part in layer.parts]] if self._deforms else []
        animations = {one for part in parts for one in np.bincount(part.animations).nonzero()[0].tolist()}
        return Showing(mix, world, self._timelines.pose(mix, costumes, worn), animations)

    def views(self, mix: Mix, costumes: Sequence[Costume], worn: Ints | None) -> Ints:
        """(slots, entities): what each shows. This needs no bones."""
        return self._timelines.pose(mix, costumes, worn).views

    def parts(self, showing: Showing) -> Parts:
        (views, tints, orders), timelines = showing.slots, self._timelines
        slots, entities = views.shape
        shown = self._drawn.take(views)
        shown[timelines.tinted] *= tints[:, ALPHA] > 0
        in_order = timelines.orders.take(orders, 0) if orders.any() else timelines.orders[0]
        cells = in_order * entities + np.arange(entities)[:, None]
        kept = np.flatnonzero((listed := shown.take(cells)) > 0)
        listed = listed.take(kept)
        uses = np.bincount(listed, minlength=len(self.slot))
        is_batched = self._is_quad & (uses > 0) & (4 * uses + _FEW > entities)
        single = np.flatnonzero(uses * ~is_batched).tolist()
        others: list[tuple[int, Ints]] = [(view, (shown[self.slot[view]] == view).nonzero()[0]) for view in single]
        return Parts(listed, kept // max(slots, 1), cells.take(kept), shown, np.flatnonzero(is_batched), others)

    def vertices(self, showing: Showing, parts: Parts) -> Points:
        laid, world = self._laid(parts, self.vertex_count, np.complex64), showing.world
        bones = world[:, self._quad_bones[parts.quads]].transpose(1, 2, 0).copy().view(np.float32)
        laid.write_quads((bones @ self._quad_matrices[parts.quads]).view(np.complex64))
        for view, which in parts.others:
            laid.write(view, which, self.placed(showing, view, which))
        return laid.values

    def placed(self, showing: Showing, view: int, which: Ints) -> Points:
        """(which, vertices): of one view."""
        slot, _, keyed_as, _ = self.wardrobe.views[view]
        keyed = self._deforms.get(keyed_as, {})
        is_still = showing.animations.isdisjoint(keyed)
        deforms = () if is_still else playing(keyed, showing.mix, self._bones[slot], which)
        return self._shapes[view].placed(showing.world, which, deforms)

    def topology(self, parts: Parts) -> tuple[Points, Ints]:
        """The uvs of the vertices, in pixels, and the triangles. They are shared for as long as the same parts show."""
        if (last := self._last_topology) is None or not np.array_equal(last[0], parts.views):
            last = self._last_topology = parts.views, self._new_topology(parts)
        return last[1]

    def _new_topology(self, parts: Parts) -> tuple[Points, Ints]:
        uvs = self._laid(parts, self.vertex_count, np.complex64)
        corners = self._laid(parts, 3 * self.triangle_count, np.int32)
        uvs.write_quads(self._quad_uvs[parts.quads, None])
        corners.write_quads(self._quad_triangles[parts.quads, None] + uvs.quad_starts.astype(np.int32)[..., None])
        for view, which in parts.others:
            uvs.write(view, which, self._uvs[view])
            corners.write(view, which, self._triangles[view] + uvs.starts(view, which).astype(np.int32)[:, None])
        return uvs.values, corners.values.reshape(-1, 3)

    def _laid(self, parts: Parts, counts: Ints, dtype: type) -> "_EndToEnd":
        return _EndToEnd(parts, counts.take(parts.views), self.slot, dtype)

    def colors(self, showing: Showing, parts: Parts) -> tuple[Floats, Floats | None]:
        """(parts, 4) and (parts, 3): what white and black become."""
        setup, places, tints = self._setup_colors, self._tints, showing.slots.tints
        light = (setup[:, :4] * self._colors).take(parts.views, 0)
        dark = setup[:, 4:].take(parts.views, 0) if self._has_dark else None
        if (keyed := np.flatnonzero((places >= 0).take(parts.views))).size:
            views = parts.views.take(keyed)
            own = tints[places.take(views), :, parts.owner.take(keyed)]
            light[keyed] = own[:, :4] * self._colors.take(views, 0)
            if dark is not None:
                dark[keyed] = own[:, 4:]
        return light, dark

    def clipping(self, showing: Showing, parts: Parts) -> Clipping | None:
        """A polygon clips from its slot to its last, or to the front if that is not after it. They do not nest."""
        views, _, orders = showing.slots
        used = [(at, which) for at in self._clippings if (which := np.flatnonzero(views[self.slot[at]] == at)).size]
        if not used:
            return None
        polygons, outlines, count = np.full(views.shape, -1), [], 0
        for view, which in sorted(used, key=lambda one: self.slot[one[0]]):
            ranks, end = self._timelines.ranks[orders[which]].T, self._clippings[view]
            first = ranks[self.slot[view]]
            last = first if end is None else ranks[end]
            within = (ranks > first) & ((ranks <= last) | (last <= first)) & (polygons[self.slot[view], which] < 0)
            polygons[:, which] = np.where(within, count + np.arange(len(which)), polygons[:, which])
            outlines.append(self.placed(showing, view, which))
            count += len(which)
        counts = np.repeat([outline.shape[1] for outline in outlines], [len(outline) for outline in outlines])
        return Clipping(polygons.take(parts.cells), np.concatenate(outlines, axis=None), counts)


class _EndToEnd:
    """An array with a run of values for each part. Past them is room that takes the quads of slots that show none."""

    def __init__(self, parts: Parts, counts: Ints, slots: Ints, dtype: type) -> None:
        ends, self._slots = counts.cumsum(), slots
        total = int(ends[-1]) if ends.size else 0
        self._starts = np.empty(parts.shown.shape, np.intp)
        self._starts.reshape(-1)[parts.cells] = ends - counts
        own = slots[parts.quads]
        self.quad_starts = np.where(parts.shown[own] == parts.quads[:, None], self._starts[own], total)
        self._all: NDArray[Any] = np.empty(total + 2 * _CORNERS, dtype)
        self.values = self._all[:total]

    def starts(self, view: int, which: Ints) -> Ints:
        starts: Ints = self._starts[self._slots[view]].take(which)
        return starts

    def write(self, view: int, which: Ints, runs: NDArray[Any]) -> None:
        self._write(self.starts(view, which), runs)

    def write_quads(self, runs: NDArray[Any]) -> None:
        self._write(self.quad_starts, runs)

    def _write(self, starts: Ints, runs: NDArray[Any]) -> None:
        """A run that is seen as one item is copied at once, which is several times as fast as value by value."""
        width, step = runs.shape[-1], self._all.itemsize
        run = np.dtype((np.void, width * step))
        np.ndarray(len(self._all) - width + 1, run, self._all, strides=(step,))[starts] = runs.view(run)[..., 0]


def _vertices(views: dict[int, View]) -> Iterator[tuple[int, Vertices]]:
    for at, (_, attachment, _, picture) in views.items():
        if isinstance(attachment, PointAttachment):
            yield at, Vertices(np.array([(attachment.x, attachment.y)]))
        elif not isinstance(attachment, ArmatureAttachment):
            points = None if picture is None else picture.points
            yield at, attachment.vertices if points is None else replace(attachment.vertices, points=points)
