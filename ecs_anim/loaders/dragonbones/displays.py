"""The displays of a DragonBones armature, as skins. The file picks a display by index, and a skin by key."""

from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Floats, Ints, as_intp
from ecs_anim.core.errors import AssetError, no_such
from ecs_anim.data.skeletons.description import (
    BoxAttachment,
    MeshAttachment,
    Picture,
    Skin,
    SlotAttachment,
    Vertices,
)
from ecs_anim.data.skeletons.skins import DEFAULT_SKIN
from ecs_anim.loaders.common.faults import error_context, log_flaw
from ecs_anim.loaders.common.naming import made_unique
from ecs_anim.loaders.dragonbones import records
from ecs_anim.loaders.dragonbones.atlas import Atlas, Texture
from ecs_anim.loaders.skeletons.layouts import CORNERS, QUAD, checked_triangles, weighted_starts
from ecs_anim.loaders.skeletons.tallies import Budget, Names

_ROUND = np.exp(np.arange(16) * (2j * np.pi / 16)).view(np.float64).reshape(-1, 2) / 2  # stands for an ellipse
_PER_BONE = 7  # numbers of `bonePose`: an index and a matrix


class Deformable(NamedTuple):
    """How a mesh's `ffd`, which has a pair for each vertex, moves its influences."""

    key: str
    size: int  # vertices
    vertices: Ints  # (influences,)
    matrices: Floats  # (influences, 2, 2), for row vectors


class Displays:
    def __init__(self, armature: records.Armature, slots: Names, atlas: Atlas, budget: Budget) -> None:
        self._armature, self._slots, self._atlas, self._budget = armature, slots, atlas, budget
        Names("skin", [skin.name or DEFAULT_SKIN for skin in armature.skin])
        self._listed = {
            (skin.name or DEFAULT_SKIN, slots[slot.name]): slot.display for skin in armature.skin for slot in skin.slot
        }
        names: dict[int, dict[int, str]] = {}
        for (_, slot), displays in sorted(self._listed.items(), key=lambda item: item[0][0] == DEFAULT_SKIN):
            names.setdefault(slot, {}).update({at: one.name for at, one in enumerate(displays) if one})
        self._keys = {slot: dict(zip(own, made_unique([*own.values()]), strict=True)) for slot, own in names.items()}
        self._meshes = {
            (skin, one.name): (slot, self._keys[slot][at], one)
            for (skin, slot), displays in self._listed.items()
            for at, one in enumerate(displays)
            if one and one.type == "mesh" and one.share is None
        }
        self.deformables: dict[tuple[str, int, str], Deformable] = {}  # by skin, slot and the display's name
        self.nested: dict[tuple[str, int, str], records.Display] = {}  # by skin, slot and key
        self.skins = self._skins()

    def key(self, slot: int, index: int) -> str | None:
        return self._keys.get(slot, {}).get(index)

    def _skins(self) -> tuple[Skin, ...]:
        skins: dict[str, dict[tuple[int, str], SlotAttachment]] = {DEFAULT_SKIN: {}}
        for (skin, slot), displays in self._listed.items():
            held = skins.setdefault(skin, {})
            for at, display in enumerate(displays):
                if display is None:
                    continue
                key = self._keys[slot][at]
                with error_context(f'display "{display.name}" of slot "{self._armature.slot[slot].name}"'):
                    if display.type == "armature":
                        self.nested[skin, slot, key] = display
                    elif display.type == "mesh":
                        held[slot, key] = self._mesh(display, skin, slot, key)
                    else:
                        held[slot, key] = self._image(display) if display.type == "image" else _box(display)
        return tuple(Skin(name, held) for name, held in skins.items())

    def _texture(self, display: records.Display) -> Texture | None:
        """The editor exports displays whose pictures a game is to supply, so a missing one is only a flaw."""
        name, textures = display.path or display.name, self._atlas.textures
        if name not in textures:
            log_flaw(f"it is not drawn, as the atlas has {no_such('region', name, textures)}")
        return textures.get(name)

    def _image(self, display: records.Display) -> MeshAttachment:
        if (texture := self._texture(display)) is None:
            return MeshAttachment(display.name, Vertices(np.zeros((4, 2))), QUAD, ())
        region, pivot = texture.region, (display.pivot.x, display.pivot.y)
        corners = CORNERS * region.piece_size + region.offset - np.multiply(pivot, region.size)
        points = _moved(corners / texture.scale, _matrix(display.transform))
        return MeshAttachment(display.name, Vertices(points), QUAD, (Picture(texture.page, np.array(region.uv())),))

    def _mesh(self, display: records.Display, skin: str, slot: int, key: str) -> MeshAttachment:
        shape, keyed_as = display, None
        if display.share is not None:
            source = display.skin or DEFAULT_SKIN
            if (source, display.share) not in self._meshes:
                raise AssetError(no_such("mesh", display.share, [name for own, name in self._meshes if own == source]))
            its_slot, its_key, shape = self._meshes[source, display.share]
            if its_slot == slot and display.inherit_deform and display.inherit_ffd:
                keyed_as = source, its_key
        count = len(shape.uvs) // 2
        if len(shape.vertices) != len(shape.uvs) or len(shape.uvs) % 2 or len(shape.triangles) % 3:
            raise AssetError("`vertices` and `uvs` must have a pair for each vertex, and `triangles` come in threes")
        triangles = checked_triangles(shape.triangles, count)
        self._budget.spend(8 * count + len(shape.triangles) + 4 * len(shape.weights))
        points = np.reshape(shape.vertices, (-1, 2))
        if shape.weights:
            vertices, matrices = self._weighted(shape, points)
        else:
            matrix = _matrix(display.transform)
            vertices, matrices = Vertices(_moved(points, matrix)), np.broadcast_to(matrix[:2], (count, 2, 2))
        owners = np.arange(count).repeat(
            as_intp(np.ones(count, np.int64) if vertices.counts is None else vertices.counts)
        )
        self.deformables[skin, slot, display.name] = Deformable(key, count, owners, matrices)
        pictures: tuple[Picture, ...] = ()
        if texture := self._texture(display):
            first, right, _, below = np.array(texture.region.uv())
            uvs = _moved(np.reshape(shape.uvs, (-1, 2)), np.array([right - first, below - first, first]))
            pictures = (Picture(texture.page, uvs),)
        return MeshAttachment(display.name, vertices, triangles, pictures, keyed_as=keyed_as)

    def _weighted(self, mesh: records.Display, points: Floats) -> tuple[Vertices, Floats]:
        """From the pose in which it was bound to the space of each bone."""
        starts = weighted_starts(mesh.weights, 2)
        if starts is None or len(starts) != len(points) or len(mesh.bone_pose) % _PER_BONE:
            raise AssetError(f"`weights` and `bonePose` do not describe {len(points)} vertices")
        counts = np.take(mesh.weights, starts).astype(np.int64)
        bones, weights = np.delete(mesh.weights, starts).reshape(-1, 2).T
        poses = {int(row[0]): row[1:].reshape(3, 2) for row in np.reshape(mesh.bone_pose, (-1, _PER_BONE))}
        for bone in set(bones.tolist()):
            if bone not in poses or not 0 <= bone < len(self._armature.bone):
                raise AssetError(f"a vertex is weighted to bone {bone:g}, which has no pose or does not exist")
        bound, slot_pose = np.array([poses[bone] for bone in bones.tolist()]), np.reshape(mesh.slot_pose, (3, 2))
        inverses = np.linalg.pinv(bound[:, :2].round(9))  # a bone may have been bound at a scale of 0
        local = (_moved(points, slot_pose).repeat(as_intp(counts), 0) - bound[:, 2])[:, None] @ inverses
        return Vertices(local[:, 0], counts, bones.astype(np.int64), weights), slot_pose[:2] @ inverses


def _box(display: records.Display) -> BoxAttachment:
    if display.sub_type != "polygon":
        points = (_ROUND if display.sub_type == "ellipse" else CORNERS - 0.5) * (display.width, display.height)
    elif len(display.vertices) % 2 or not display.vertices:
        raise AssetError("`vertices` must have a pair for each corner")
    else:
        points = np.reshape(display.vertices, (-1, 2))
    return BoxAttachment(display.name, Vertices(_moved(points, _matrix(display.transform))))


def _matrix(transform: records.Transform) -> Floats:
    """Its rows are the x axis, the y axis and the origin."""
    angles = np.radians([transform.sk_y, transform.sk_x + 90])
    axes = np.column_stack((np.cos(angles), np.sin(angles))) * [[transform.sc_x], [transform.sc_y]]
    return np.vstack((axes, (transform.x, transform.y)))


def _moved(points: Floats, matrix: Floats) -> Floats:
    moved: Floats = points @ matrix[:2] + matrix[2]
    return moved
