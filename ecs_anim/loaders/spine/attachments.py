"""The skins of a Spine file: regions, meshes, paths, clipping, boxes and points."""

from dataclasses import replace

import numpy as np

from ecs_anim.core.columns import Floats
from ecs_anim.core.errors import AssetError, no_such
from ecs_anim.data.region import Region
from ecs_anim.data.skeletons.description import (
    BoxAttachment,
    ClippingAttachment,
    MeshAttachment,
    PathAttachment,
    Picture,
    PointAttachment,
    Skin,
    SlotAttachment,
    Vertices,
)
from ecs_anim.data.skeletons.skins import DEFAULT_SKIN
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.loaders.skeletons.layouts import QUAD, checked_triangles, weighted_starts
from ecs_anim.loaders.skeletons.tallies import Budget, Names
from ecs_anim.loaders.spine import records
from ecs_anim.loaders.spine.atlas import Atlas, kept_corners, on_page
from ecs_anim.loaders.spine.values import rgba

Y_DOWN = (1, -1)
_PER_INFLUENCE = 4  # bone, x, y and weight
_PER_PICTURE = 100  # what one costs besides its uvs, as numbers


class SkinReader:
    def __init__(self, file: records.File, slots: Names, atlas: Atlas, budget: Budget) -> None:
        self._file, self._slots, self._atlas, self._budget = file, slots, atlas, budget
        self._skins = Names("skin", [skin.name for skin in file.skins])

    def skin(self, skin: records.Skin) -> Skin:
        attachments = {}
        with error_context(f'skin "{skin.name}"'):
            for slot, by_key in skin.attachments.items():
                index = self._slots[slot]
                for key, record in by_key.items():
                    with error_context(f'attachment "{key}" of slot "{slot}"'):
                        attachments[index, key] = self._attachment(record, slot, record.name or key)
        return Skin(skin.name, attachments)

    def _attachment(self, record: records.Attachment, slot: str, name: str) -> SlotAttachment:
        match record.type:
            case "region":
                return self._region(record, name)
            case "mesh" | "linkedmesh":
                return self._mesh(record, record, name) if record.parent is None else self._linked(record, slot, name)
            case "point":
                return PointAttachment(name, record.x, -record.y, -record.rotation)
        vertices = self._vertices(record.vertices, record.vertex_count)
        if record.type == "boundingbox":
            return BoxAttachment(name, vertices)
        if record.type == "clipping":
            return ClippingAttachment(name, vertices, None if record.end is None else self._slots[record.end])
        knots, over = divmod(record.vertex_count, 3)
        curves = knots - (not record.closed)
        if over or curves < 1 or len(record.lengths) < curves:
            raise AssetError("a path needs a curve, with three vertices for each knot and `lengths` for each curve")
        return PathAttachment(name, vertices, np.array(record.lengths[:curves]), record.closed, record.constant_speed)

    def _regions(self, record: records.Attachment, name: str, vertices: int) -> list[Region]:
        """Its picture, or those of its sequence."""
        path, frames = record.path or name, record.sequence
        self._budget.spend((frames.count if frames else 1) * (2 * vertices + _PER_PICTURE))
        if frames is None:
            return [self._atlas.region(path)]
        return [self._atlas.region(f"{path}{frames.start + at:0{frames.digits}}") for at in range(frames.count)]

    def _region(self, record: records.Attachment, name: str) -> MeshAttachment:
        """Its size is the file's, as the atlas may have been packed at another scale."""
        cos, sin = np.cos(turn := np.radians(record.rotation)), np.sin(turn)
        size = record.width * record.scale_x, record.height * record.scale_y
        pictures = []
        for region in self._regions(record, name, 4):
            points = ((kept_corners(region) - 0.5) * size) @ np.array([(cos, -sin), (sin, cos)]) + (record.x, -record.y)
            pictures.append(Picture(self._atlas.page_of(region), np.array(region.uv()), points))
        shown = _setup_picture(record)
        points = np.asarray(pictures[shown].points)
        if all(np.array_equal(np.asarray(picture.points), points) for picture in pictures):
            pictures = [replace(picture, points=None) for picture in pictures]
        return MeshAttachment(name, Vertices(points), QUAD, tuple(pictures), rgba(record.color), shown)

    def _mesh(self, record: records.Attachment, shape: records.Attachment, name: str) -> MeshAttachment:
        """With the pictures and colour of `record`, and the geometry of `shape`."""
        count = len(shape.uvs) // 2
        if len(shape.uvs) % 2 or len(shape.triangles) % 3:
            raise AssetError("`uvs` must come in twos, and `triangles` in threes")
        uvs, triangles = np.reshape(shape.uvs, (-1, 2)), checked_triangles(shape.triangles, count)
        self._budget.spend(len(shape.triangles))
        regions = self._regions(record, name, count)
        pictures = tuple(Picture(self._atlas.page_of(region), on_page(region, uvs)) for region in regions)
        vertices = self._vertices(shape.vertices, count)
        return MeshAttachment(name, vertices, triangles, pictures, rgba(record.color), _setup_picture(record))

    def _linked(self, record: records.Attachment, slot: str, name: str) -> MeshAttachment:
        skin, key = record.skin or DEFAULT_SKIN, record.parent or ""
        siblings = self._file.skins[self._skins[skin]].attachments.get(slot, {})
        meshes = {key: one for key, one in siblings.items() if one.type == "mesh" and one.parent is None}
        if key not in meshes:
            raise AssetError(f'it is linked to skin "{skin}", which has {no_such("mesh", key, meshes)}')
        mesh = self._mesh(record, meshes[key], name)
        return replace(mesh, keyed_as=(skin, key)) if record.deform and record.timelines else mesh

    def _vertices(self, numbers: list[float], count: int) -> Vertices:
        """Weighted ones have more than two numbers each: how many influences, and then those."""
        self._budget.spend(len(numbers))
        if len(numbers) == 2 * count:
            return Vertices(np.reshape(numbers, (-1, 2)) * Y_DOWN)
        starts = weighted_starts(numbers, _PER_INFLUENCE)
        if starts is None or len(starts) != count:
            raise AssetError(f"the {len(numbers)} numbers of `vertices` do not describe {count} vertices")
        influences: Floats = np.delete(numbers, starts).reshape(-1, _PER_INFLUENCE)
        bones = influences[:, 0].astype(np.int64)
        for bone in bones[(bones < 0) | (bones >= len(self._file.bones))][:1]:
            raise AssetError(f"a vertex is weighted to bone {bone}, but there are {len(self._file.bones)}")
        counts = np.take(numbers, starts).astype(np.int64)
        return Vertices(influences[:, 1:3] * Y_DOWN, counts, bones, influences[:, 3])


def _setup_picture(record: records.Attachment) -> int:
    return min(record.sequence.setup, record.sequence.count - 1) if record.sequence else 0
