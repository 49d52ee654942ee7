"""Path constraints: bones laid along Bézier curves, for many entities at once."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from ecs_anim.core.columns import Floats, Ints, Points, as_intp
from ecs_anim.data.skeletons.constraints import Solver
from ecs_anim.data.skeletons.description import Bone, PathAttachment, PathConstraint
from ecs_anim.data.skeletons.pose import TINY, Pose, angle, apply, handedness, points, turned, unit, wrapped

# Straight pieces by which a curve's length is measured, and by which a place on it is found. So few fall short of the
# true length by a hundredth, but they put bones where the editor shows them.
_ROUGH, _FINE = 4, 10


def _bernstein(t: Floats) -> Floats:
    rest = 1 - t
    return np.stack((rest * rest * rest, 3 * rest * rest * t, 3 * rest * t * t, t * t * t))


@cache
def _chord_weights(pieces: int) -> Points:
    return np.diff(_bernstein(np.linspace(0, 1, pieces + 1))).T.astype(np.complex64)


def _chords(controls: Points, pieces: int) -> Floats:
    """(curves, pieces, entities): their lengths."""
    lengths: Floats = np.abs(_chord_weights(pieces) @ controls.transpose(1, 0, 2))
    return lengths


class Path(Solver):
    """After its `FIELDS` it is given whether the path is shown, and then x and y of each of the path's points."""

    FIELDS, MIXES = ("mix_rotate", "mix_x", "mix_y", "position", "spacing"), 3
    is_local = False

    def __init__(self, constraint: PathConstraint, bones: Sequence[Bone], path: PathAttachment, carrier: int) -> None:
        self.bones, self._constraint, self._path, self._carrier = constraint.bones, constraint, path, carrier
        self._bones = np.array(self.bones)
        self._lengths = np.array([bones[bone].length for bone in self.bones], np.float32)[:, None]
        counts, self._movers, weights = path.vertices.influences(carrier)
        self._firsts = counts.cumsum() - counts
        self._weights = weights.astype(np.float32)[:, None]
        curves = len(counts) // 3 - (not path.closed)
        self._controls = (np.arange(1, 5)[:, None] + 3 * np.arange(curves)) % len(counts)
        self.needs = (*self.bones, carrier, *np.unique(self._movers).tolist())

    def solve(self, pose: Pose, values: Floats) -> None:
        (mix_rotate, mix_x, mix_y), (position, spacing) = values[:3] * values[5], values[3:5]
        constraint, movers, own = self._constraint, pose.world[:, self._movers], pose.world[:, self._bones]
        vertices = (apply(movers, points(values[6::2], values[7::2])) + movers[2]) * self._weights
        controls = np.add.reduceat(vertices, as_intp(self._firsts))[self._controls]  # (4, curves, entities)
        marks = self._marks(controls)
        sizes = np.abs(own[0]) * self._lengths
        gaps = self._gaps(sizes, spacing, marks[-1])
        start = position * marks[-1] if constraint.position_mode == "percent" else position
        places, tangents = self._along(controls, marks, np.vstack((start, gaps)).cumsum(0))
        move = places[:-1] - own[2]
        own[2] += points(move.real * mix_x, move.imag * mix_y)
        heading, axis = tangents[:-1], np.where(own[0] == 0, -own[1], own[0])  # a flat bone turns by what it has left
        if constraint.rotate_mode != "tangent":
            chords = np.diff(places, axis=0)
            if constraint.rotate_mode == "chain_scale":
                own[0] *= 1 + (np.abs(chords) / (sizes + TINY) - 1) * (mix_rotate * (sizes > 1e-5))
            elif not constraint.rotation:
                self._join(own, places, chords, sizes, (mix_rotate, mix_x, mix_y))
            heading = np.where(np.abs(chords) < 1e-5, heading, chords)
        offset = math.radians(constraint.rotation) * handedness(pose.world[:, self._carrier])
        own[:2] *= turned(wrapped(angle(heading * axis.conj()) + offset) * mix_rotate)
        pose.world[:, self._bones] = own

    def _join(self, own: Points, places: Points, chords: Points, sizes: Floats, mixes: Sequence[Floats]) -> None:
        """In a rigid chain, each bone starts at the tip of the one before, and points at the next place."""
        mix_rotate, mix_x, mix_y = mixes
        for bone in range(1, len(chords)):
            shift = (unit(chords[bone - 1]) * sizes[bone - 1] - chords[bone - 1]) * mix_rotate
            own[2, bone] += points(shift.real * mix_x, shift.imag * mix_y)
            chords[bone] -= shift

    def _marks(self, controls: Points) -> Floats:
        """(pieces + 1, entities): the distance along the path at which each piece starts, and the last ends."""
        _, curves, entities = controls.shape
        if not self._path.constant_speed:
            return np.tile(np.append(0, self._path.lengths[:curves]).astype(np.float32)[:, None], entities)
        chords = _chords(controls, _FINE)
        chords *= (_chords(controls, _ROUGH).sum(1) / (chords.sum(1) + TINY))[:, None]
        return np.vstack((np.zeros(entities, np.float32), chords.reshape(-1, entities).cumsum(0)))

    def _gaps(self, sizes: Floats, spacing: Floats, total: Floats) -> Floats:
        """(bones, entities): from each bone's place to the next."""
        mode, lengths = self._constraint.spacing_mode, self._lengths
        gaps: Floats
        if mode == "percent":
            gaps = np.broadcast_to(spacing * total, sizes.shape)
        elif mode == "proportional":
            shares = np.where(lengths > 0, sizes, spacing)
            counted = shares[:-1] if self._constraint.rotate_mode == "tangent" and len(shares) > 1 else shares
            gaps = shares * (spacing * total / (counted.sum(0) + TINY))
        else:
            scale = np.where(lengths > 0, sizes / (lengths + TINY), 1)
            gaps = (spacing + lengths if mode == "length" else spacing) * scale
        return gaps

    def _along(self, controls: Points, marks: Floats, distances: Floats) -> tuple[Points, Points]:
        """Places and directions. An open path goes straight on past its ends."""
        total, entities = marks[-1], np.arange(marks.shape[1])
        within = distances % (total + TINY) if self._path.closed else distances.clip(0, total)
        pieces: Ints = np.stack([(marks[1:-1] < one).sum(0) for one in within])
        start, end = marks[pieces, entities], marks[pieces + 1, entities]
        each = (len(marks) - 1) // controls.shape[1]
        curves, piece = np.divmod(pieces, each)
        t = ((piece + (within - start) / (end - start + TINY)) / each).astype(np.float32)
        near = controls[:, curves, entities]
        places = (near * _bernstein(t)).sum(0)
        t = t.clip(1e-3, 1 - 1e-3)  # a handle may lie on its knot
        first, second, third = np.diff(near, axis=0)
        tangents = first * (1 - t) ** 2 + second * (2 * t * (1 - t)) + third * t**2
        return places if self._path.closed else places + unit(tangents) * (distances - within), tangents
