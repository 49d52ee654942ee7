"""The bones of many entities while they are solved, and how each takes after its parent.

A point is x + y * 1j. A transform is three of them along the first axis: its x axis, its y axis and its origin.
"""

from typing import get_args

import numpy as np

from ecs_anim.core.columns import Floats, Ints, Points
from ecs_anim.data.skeletons.description import Inherit

BONE_FIELDS = ("x", "y", "rotation", "scale_x", "scale_y", "shear_x", "shear_y")
INHERITS: tuple[Inherit, ...] = get_args(Inherit)
TINY = np.float32(1e-12)  # stands in for a divisor of 0
Bones = Ints | int


def points(x: Floats, y: Floats) -> Points:
    made = np.empty(x.shape, np.complex64)
    made.real, made.imag = x, y
    return made


def turned(radians: Floats) -> Points:
    return points(np.cos(radians), np.sin(radians))


def angle(vectors: Points) -> Floats:
    radians: Floats = np.arctan2(vectors.imag, vectors.real)
    return radians


def wrapped(radians: Floats) -> Floats:
    """The same turns, the short way."""
    short: Floats = radians - np.rint(radians / (2 * np.pi)) * (2 * np.pi)
    return short


def unit(vectors: Points) -> Points:
    """One of no length points along x."""
    vectors = vectors + TINY
    return vectors * (1 / np.maximum(np.abs(vectors), TINY))


def determinant(axes: Points) -> Floats:
    area: Floats = (axes[0].conj() * axes[1]).imag
    return area


def handedness(axes: Points) -> Floats:
    """-1 where the axes are reflected, and else 1."""
    return np.where(determinant(axes) < 0, np.float32(-1), np.float32(1))


def apply(axes: Points, vectors: Points) -> Points:
    moved: Points = axes[0] * vectors.real
    moved += axes[1] * vectors.imag
    return moved


def undo(axes: Points, vectors: Points) -> Points:
    """The inverse of `apply`. Axes that have collapsed give 0."""
    area, mirrored = determinant(axes), vectors.conj()
    scale = area / (area * area + TINY * TINY)
    return points((mirrored * axes[1]).imag * scale, (mirrored * axes[0]).imag * -scale)


def inherited(mode: Inherit, parent: Points, turn: Points, parent_scale_x: Floats) -> Points:
    """The axes in which a bone's own are laid out, given its parent's axes and its own rotation."""
    if mode == "normal":
        return parent
    if mode == "only_translation":
        return _square(np.ones_like(turn), 1)
    if mode == "no_rotation_or_reflection":
        width = np.abs(parent[0])
        height = np.where(width > 1e-4, np.abs(determinant(parent)) / (width + TINY), np.abs(parent[1]))
        along = unit(np.where(width > 1e-4, parent[0], parent[1] * -1j))  # it is still stretched along these axes
        return apply(np.stack((along * width, along * 1j * height)), _square(along.conj(), 1))
    if mode == "no_scale_or_reflection":
        return _square(unit(apply(parent, turn)) * turn.conj(), 1)
    side = handedness(parent)
    if mode == "no_scale":
        return _square(unit(apply(parent, turn)) * points(turn.real, turn.imag * -side), side)
    along = unit(parent[0])
    if mode == "scale":
        return apply(parent, _square(along.conj() * np.copysign(1, parent_scale_x), 1))
    if mode == "rotation":
        return _square(along, side)
    return _square(np.where(side < 0, along * (turn * turn).conj(), along), 1)


def _square(along: Points, side: Floats | int) -> Points:
    return np.array((along, along * 1j * side))


class Pose:
    """`local` and `world` are (3, bones, entities). `world` has one more bone, last, that stands for no parent."""

    def __init__(
        self, values: Floats, parents: Ints, modes: list[Inherit | int], rooted: Ints, spaces: Ints, sheared: Ints
    ) -> None:
        """A mode that is keyed is given as its channel. `rooted` are the bones from which each is placed."""
        self.values, self.parents, self._modes, self._rooted = values, parents, modes, rooted
        self._spaces = spaces
        count, entities = len(parents), values.shape[1]
        self.fields = values[: len(BONE_FIELDS) * count].reshape(-1, count, entities)
        x, y, rotation, scale_x, scale_y, shear_x, shear_y = self.fields
        cos, sin = np.cos(rotation), np.sin(rotation)
        self.rotation = rotation
        # In one piece, which the allocator keeps for the next step instead of giving it back to the system.
        both = np.empty((2, 3, count + 1, entities), np.complex64)
        self.local: Points = both[0, :, :-1]
        self.world: Points = both[1]
        local = self.local
        np.multiply(cos, scale_x, out=local[0].real)
        np.multiply(sin, scale_x, out=local[0].imag)
        np.multiply(sin, -scale_y, out=local[1].real)
        np.multiply(cos, scale_y, out=local[1].imag)
        local[2].real, local[2].imag = x, y
        if sheared.size:
            local[:2, sheared] *= turned(np.stack((shear_x[sheared], shear_y[sheared])))
        self.world[:, -1] = ((1,), (1j,), (0,))

    def frame(self, bones: Bones) -> Points:
        """The axes that these bones inherit, which must all do so in one way."""
        mode = self._modes[bones if isinstance(bones, int) else bones[0]]
        parent = self.world[:2, self.parents[bones]]
        if mode == "normal":
            return parent
        turn, scale_x = turned(self.rotation[bones]), self.fields[3, self.parents[bones]]
        if isinstance(mode, str):
            if np.count_nonzero((spaces := self._spaces[bones]) >= 0):
                space = self.world[:2, spaces]
                return apply(space, inherited(mode, undo(space, parent), turn, scale_x))
            return inherited(mode, parent, turn, scale_x)
        axes, keyed = parent.copy(), self.values[mode]
        for number in np.unique(keyed).tolist():
            np.copyto(axes, inherited(INHERITS[int(number)], parent, turn, scale_x), where=keyed == number)
        return axes

    def origin(self, bones: Bones) -> Points:
        """Where their local transforms put them in the world."""
        parent = self.world[:, self._rooted[bones]]
        origins: Points = apply(parent, self.local[2, bones]) + parent[2]
        return origins

    def place(self, bone: int, origins: Points) -> Points:
        """The inverse of `origin`."""
        parent = self.world[:, self._rooted[bone]]
        return undo(parent, origins - parent[2])

    def descend(self, bones: Bones, parents: Bones) -> None:
        """Work out the world transforms of bones that inherit everything."""
        parent = self.world[:, parents] if type(parents) is int else self.world.take(parents, 1)
        world = apply(parent, self.local[:, bones])
        world[2] += parent[2]
        self.world[:, bones] = world

    def descend_partly(self, bones: Ints) -> None:
        self.world[:2, bones] = apply(self.frame(bones), self.local[:2, bones])
        self.world[2, bones] = self.origin(bones)

    def localise(self, bone: int) -> None:
        """Make a bone's local transform agree with the one that it was given in the world."""
        self.rotation[bone] = angle(undo(self.world[:, self.parents[bone]], self.world[0, bone]))
        self.local[:2, bone] = undo(self.frame(bone), self.world[:2, bone])
        self.local[2, bone] = self.place(bone, self.world[2, bone])

    def rotate(self, bone: int, radians: Floats) -> None:
        """Add to its local rotation."""
        self.local[:2, bone] *= turned(radians)
        self.rotation[bone] += radians
