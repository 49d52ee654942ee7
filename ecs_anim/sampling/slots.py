"""The sampler of skeletons' slots: the meshes, boxes and points that rows show."""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ecs_anim.core.columns import Floats, Points, Rows
from ecs_anim.data.base_clip import BaseClip
from ecs_anim.data.skeletons.description import PointAttachment, Rgba
from ecs_anim.data.skeletons.parts import Showing, SlotRig
from ecs_anim.data.skeletons.pose import apply
from ecs_anim.data.skeletons.rig import SkeletonRig
from ecs_anim.data.skeletons.skeleton import SkeletonClip
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.sampling.costumes import costumes_of
from ecs_anim.sampling.meshes import Meshes
from ecs_anim.sampling.pictures import PictureBlock
from ecs_anim.sampling.rigs import by_rig, rig_of
from ecs_anim.sampling.skeletons import kept_mix, poses


class Part(NamedTuple):
    """A slot that is drawn."""

    slot: str
    attachment: str
    color: Rgba  # the slot's, times the attachment's own
    vertices: Floats  # (n, 2), before any clipping


def showing_of(store: BoundStore, rig: SkeletonRig, rows: Rows) -> Showing:
    return rig.slots.showing(kept_mix(store, rows), poses(store, rows), *costumes_of(store, rows))


class _Pictures:
    """The row of `PICTURES` for each view of a skeleton."""

    def __init__(self, slots: SlotRig) -> None:
        shown = {at: view.picture.region for at, view in slots.wardrobe.views.items() if view.picture}
        places = {region: place for place, region in enumerate(dict.fromkeys(shown.values()))}
        self._block = PictureBlock([([[*places] or [None]], 0)])
        self.rows = np.zeros(len(slots.slot), np.int64)
        self.rows[list(shown)] = [self._block.first + places[region] for region in shown.values()]


_pictures: WeakKeyDictionary[SlotRig, _Pictures] = WeakKeyDictionary()


def meshes_of(store: BoundStore, rows: Rows) -> Meshes:
    """All that some rows draw. They must have one skeleton, as `by_rig` groups them."""
    rig = rig_of(store, rows[0], SkeletonRig)
    return meshes_shown(rig.slots, showing_of(store, rig, rows))


def meshes_shown(slots: SlotRig, showing: Showing) -> Meshes:
    parts = slots.parts(showing)
    pictures = _pictures.get(slots) or _pictures.setdefault(slots, _Pictures(slots))
    (uvs, triangles), (light, dark) = slots.topology(parts), slots.colors(showing, parts)
    meshes = Meshes(
        vertices=slots.vertices(showing, parts),
        uvs=uvs,
        triangles=triangles,
        vertex_counts=slots.vertex_count.take(parts.views),
        triangle_counts=slots.triangle_count.take(parts.views),
        owner=parts.owner,
        picture=pictures.rows.take(parts.views),
        light=light,
        dark=dark,
        blend=blends if (blends := slots.blend.take(parts.views)).any() else None,
    )
    if clipping := slots.clipping(showing, parts):
        meshes.clip, meshes.clip_vertices, meshes.clip_counts = clipping
    return meshes


def parts_of(store: BoundStore, row: int) -> list[Part]:
    rig = rig_of(store, row, SkeletonRig)
    slots, showing = rig.slots, showing_of(store, rig, np.array([row]))
    parts = slots.parts(showing)
    vertices = slots.vertices(showing, parts).view(np.float32).reshape(-1, 2)
    runs = np.split(vertices, slots.vertex_count[parts.views].cumsum())[:-1]
    views = [slots.wardrobe.views[view] for view in parts.views.tolist()]
    return [
        Part(rig.data.slots[view.slot].name, view.attachment.name, tuple(color), own)
        for view, color, own in zip(views, slots.colors(showing, parts)[0].tolist(), runs, strict=True)
    ]


def shape_names(clip: BaseClip, kind: str) -> Iterable[str]:
    return clip.source[0].slots.shapes[kind] if isinstance(clip, SkeletonClip) else ()


def place_shapes(store: BoundStore, rows: Rows, kind: str, name: str, spots: Points) -> None:
    """A bounding box is the upright rectangle round its polygon, and its point is the middle of that."""
    for rig, which in by_rig(store, rows, SkeletonRig):
        if name not in rig.slots.shapes[kind]:
            continue
        showing = showing_of(store, rig, rows[which])
        for view in rig.slots.shapes[kind][name]:
            if (some := np.flatnonzero(showing.slots.views[rig.slots.slot[view]] == view)).size:
                polygon = rig.slots.placed(showing, view, some)
                x, y = polygon.real, polygon.imag
                left, right, top, bottom = x.min(1), x.max(1), y.min(1) * 1j, y.max(1) * 1j
                corners = np.array([left + top, right + top, right + bottom, left + bottom])
                spots[:, which[some]] = corners[:: 4 // len(spots)] if kind == "box" else corners.mean(0)


def point_axes(store: BoundStore, rows: Rows, name: str) -> Points:
    """(2, rows): the x and y axes of a bone or a point attachment, in the skeleton's space; NaN where it has none.

    A bounding box has those of its bone.
    """
    axes = np.full((2, len(rows)), np.nan, np.complex128)
    for rig, which in by_rig(store, rows, SkeletonRig):
        if name in rig.nodes:
            axes[:, which] = poses(store, rows[which], rig.nodes[name])[:2]
        if name not in rig.slots.shapes["point"]:
            continue
        showing = showing_of(store, rig, rows[which])
        for view in rig.slots.shapes["point"][name]:
            slot, point, _, _ = rig.slots.wardrobe.views[view]
            some = np.flatnonzero(showing.slots.views[slot] == view)
            turn = np.exp(1j * np.radians(point.rotation if isinstance(point, PointAttachment) else 0))
            axes[:, which[some]] = apply(
                showing.world[:2, rig.data.slots[slot].bone, some], np.array([[turn], [turn * 1j]])
            )
    return axes
