"""`SkeletonRig`: a skeleton's description made ready to be posed."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import ClassVar, NamedTuple

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints, Points
from ecs_anim.core.errors import AnimationError, no_such
from ecs_anim.data.models.mixing import MOST_MASKS, Mix
from ecs_anim.data.skeletons.armatures import Armatures
from ecs_anim.data.skeletons.constraints import Follow, Ik, Solver
from ecs_anim.data.skeletons.description import (
    Animation,
    Constraint,
    IkConstraint,
    Inherit,
    Keys,
    PathAttachment,
    PathConstraint,
    SkeletonData,
    TransformConstraint,
)
from ecs_anim.data.skeletons.hierarchy import Hierarchy, Step
from ecs_anim.data.skeletons.parts import SlotRig
from ecs_anim.data.skeletons.paths import Path
from ecs_anim.data.skeletons.pose import BONE_FIELDS, INHERITS, Pose
from ecs_anim.data.skeletons.skins import DEFAULT_SKIN, Costume
from ecs_anim.data.skeletons.timelines import Channel, Curve, Timelines, switched
from ecs_anim.limits import MAX_SKELETON_BONES, MAX_SKELETON_CONSTRAINTS, MAX_SKELETON_PATH_POINTS

_ANGLES, _SWITCHES = ("rotation", "shear_x", "shear_y"), ("bend", "compress", "stretch")
_BLOCK = 70_000  # bones of all the entities that are solved together, so that they stay in the processor's cache
_MOST_PLANS = 64  # that are remembered


class Aims(NamedTuple):
    """Each is (aims, entities)."""

    bones: Ints  # -1 for none
    points: Points  # in the skeleton's space


class _Aim(Solver):
    """Puts one bone on a point. It is given whether it does, and the point's x and y."""

    is_local = True

    def __init__(self, bone: int, parent: int) -> None:
        self.bones, self.needs = (bone,), (parent,)

    def solve(self, pose: Pose, values: Floats) -> None:
        (bone,), (aimed, x, y) = self.bones, values
        np.copyto(pose.local[2, bone], pose.place(bone, x + y * 1j), where=aimed > 0)


class SkeletonRig:
    KIND: ClassVar[str] = "skeleton"

    def __init__(self, data: SkeletonData, name: str) -> None:
        if not 0 < len(data.bones) <= MAX_SKELETON_BONES:
            raise AnimationError(f"a skeleton has from 1 to {MAX_SKELETON_BONES:,} bones, not {len(data.bones):,}")
        if (count := len(data.constraints)) > MAX_SKELETON_CONSTRAINTS:
            raise AnimationError(f"a skeleton has at most {MAX_SKELETON_CONSTRAINTS:,} constraints, not {count:,}")
        self.data, self.name = data, name
        self.nodes = {bone.name: index for index, bone in enumerate(data.bones)}
        self.variants = {(animation.name, animation.loop): index for index, animation in enumerate(data.animations)}
        self.animations: dict[str, int] = {}
        for (animation_name, _), index in self.variants.items():
            self.animations.setdefault(animation_name, index)
        self.durations = [animation.duration for animation in data.animations]
        self._channels = [
            Channel(getattr(bone, field) * _unit(field), index, is_angle=field in _ANGLES)
            for field in BONE_FIELDS
            for index, bone in enumerate(data.bones)
        ]
        self._modes: list[Inherit | int] = ["normal" if bone.parent < 0 else bone.inherit for bone in data.bones]
        for bone in sorted({bone for animation in data.animations for bone in animation.inherits}):
            self._modes[bone] = len(self._channels)
            self._channels.append(Channel(INHERITS.index(data.bones[bone].inherit), bone, is_switch=True))
        self._hierarchy = Hierarchy(data.bones, self._modes)
        self._solvers: dict[int, tuple[Solver, slice]] = {}  # by constraint, with the channels of each
        self._paths: dict[int, tuple[str, int, str]] = {}  # by constraint: the skin, slot and key of its path
        self._path_points = 0
        for index, constraint in enumerate(data.constraints):
            self._add_solver(index, constraint)
        mixes = [(at.start + mix, one) for one, (solver, at) in self._solvers.items() for mix in range(solver.MIXES)]
        self._mixes, self._mixers = np.array(mixes, np.int64).reshape(-1, 2).T
        sheared = {index for index, bone in enumerate(data.bones) if bone.shear_x or bone.shear_y}
        sheared |= {bone for one in data.animations for bone, field in one.bones if field.startswith("shear")}
        self._sheared = np.array(sorted(sheared), np.int64)
        self.skin_constraints = {skin.name: list(skin.constraints) for skin in data.skins if skin.constraints}
        self.slots = SlotRig(data, name)
        self.armatures = Armatures(data, self.slots)
        self._timelines = Timelines(self._channels, [[*self._curves(animation)] for animation in data.animations])
        self._plan, self._mask = lru_cache(_MOST_PLANS)(self._new_plan), lru_cache(MOST_MASKS)(self._new_mask)

    def bone(self, name: str) -> int:
        if not isinstance(name, str) or name not in self.nodes:
            raise AnimationError(f"{self.name} has {no_such('bone', name, self.nodes)}")
        return self.nodes[name]

    def mask(self, bones: tuple[str, ...]) -> frozenset[int]:
        """These bones, with all below them but those of nested armatures, which keep their own time."""
        return self._mask(bones)

    def idle(self, costumes: Sequence[Costume], worn: Ints | None, entities: int) -> Bools | None:
        """(constraints, entities): whether each belongs only to skins that are not worn. None if none can."""
        if not self.skin_constraints:
            return None
        idle = np.zeros((len(self.data.constraints), len(costumes)), np.bool_)
        idle[[one for some in self.skin_constraints.values() for one in some]] = True
        for place, costume in enumerate(costumes):
            for skin in DEFAULT_SKIN, *costume.skins:
                idle[self.skin_constraints.get(skin, []), place] = False
        return idle.take(np.zeros(entities, np.intp) if worn is None else worn, 1)

    def poses(self, mix: Mix, aims: Aims | None = None, idle: Bools | None = None) -> Points:
        """(3, bones, entities): each bone's x axis, y axis and origin in the skeleton's space, as x + y * 1j."""
        with np.errstate(all="ignore"):  # scales that multiply past any number only spoil their own bones
            blocks = [
                self._solve(
                    block,
                    aims and Aims(aims.bones[:, which], aims.points[:, which]),
                    None if idle is None else idle[:, which],
                )
                for which, block in mix.in_blocks(max(_BLOCK // len(self.data.bones), 64))
            ]
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=2)

    def _solve(self, mix: Mix, aims: Aims | None, idle: Bools | None) -> Points:
        values, aimed = self._timelines.mix(mix), tuple[int, ...]()
        if idle is not None:
            values[self._mixes] *= ~idle[self._mixers]
        if aims is not None:
            aimed = tuple(np.unique(aims.bones[aims.bones >= 0]).tolist())
            for bone in aimed:
                points = (aims.points * (on := aims.bones == bone)).sum(0)
                values = np.vstack((values, on.any(0), points.real, points.imag), dtype=np.float32)
        pose = Pose(
            values, self._hierarchy.parents, self._modes, self._hierarchy.rooted, self._hierarchy.spaces, self._sheared
        )
        at_work = self._mixers[values[self._mixes].any(1)]
        for step in self._plan(tuple(dict.fromkeys(at_work.tolist())), aimed):
            step(pose)
        return pose.world[:, :-1]

    def _new_plan(self, constraints: tuple[int, ...], aimed: tuple[int, ...]) -> list[Step]:
        firsts = {bone: len(self._channels) + 3 * place for place, bone in enumerate(aimed)}
        parents_first = sorted(aimed, key=lambda bone: -len(self._hierarchy.below([bone])))
        aims = [(_Aim(one, self.data.bones[one].parent), slice(firsts[one], firsts[one] + 3)) for one in parents_first]
        return self._hierarchy.plan([*aims, *(self._solvers[index] for index in constraints)])

    def _new_mask(self, bones: tuple[str, ...]) -> frozenset[int]:
        below, roots = self._hierarchy.below, {self.bone(one.root) for one in self.armatures.all}
        trees = [(bone, below([bone])) for bone in map(self.bone, bones)]
        return frozenset[int]().union(*[tree.difference(below((roots & tree) - {bone})) for bone, tree in trees])

    def _add_solver(self, index: int, constraint: Constraint) -> None:
        bones, first, more = self.data.bones, len(self._channels), list[Channel]()
        if not constraint.bones:
            return
        owner, solver = constraint.bones[0], Solver()
        if isinstance(constraint, IkConstraint):
            if [bones[bone].parent for bone in constraint.bones[1:]] not in ([], [owner]):
                raise AnimationError(f'IK constraint "{constraint.name}" must have one bone, or a bone and its child')
            solver = Ik(constraint, bones)
        elif isinstance(constraint, TransformConstraint):
            solver = Follow(constraint)
        elif found := self._path_of(constraint):
            (self._paths[index], path), slot = found, self.data.slots[constraint.slot]
            self._path_points += len(path.vertices.points)
            if self._path_points > MAX_SKELETON_PATH_POINTS:
                raise AnimationError(
                    f"a skeleton's constraints follow at most {MAX_SKELETON_PATH_POINTS:,} path points"
                )
            solver = Path(constraint, bones, path, slot.bone)
            more.append(Channel(slot.attachment == self._paths[index][2], owner, is_switch=True))
            more += [Channel(number, owner) for number in path.vertices.points.ravel().tolist()]
        else:
            return
        self._channels += [
            Channel(getattr(constraint, one), owner, is_switch=one in _SWITCHES) for one in solver.FIELDS
        ]
        self._channels += more
        self._solvers[index] = solver, slice(first, len(self._channels))

    def _path_of(self, constraint: PathConstraint) -> tuple[tuple[str, int, str], PathAttachment] | None:
        paths = [
            ((skin.name, slot, key), path)
            for skin in self.data.skins
            for (slot, key), path in skin.attachments.items()
            if slot == constraint.slot and isinstance(path, PathAttachment)
        ]
        if len(paths) > 1:
            raise AnimationError(f'path constraint "{constraint.name}": a slot with several paths is not played')
        for (_, _, key), path in paths:
            counts = path.vertices.counts
            knots, spare = divmod(len(path.vertices.points if counts is None else counts), 3)
            is_measured = path.constant_speed or len(path.lengths) >= knots - (not path.closed)
            if spare or knots < 2 or not is_measured or (counts is not None and not counts.all()):
                raise AnimationError(f'path "{key}" needs two knots or more, each with its two handles and a length')
        return paths[0] if paths else None

    def _curves(self, animation: Animation) -> Iterator[Curve]:
        for (bone, field), keys in animation.bones.items():
            channel = BONE_FIELDS.index(field) * len(self.data.bones) + bone
            setup = self._channels[channel].setup
            values = keys.values * setup if field.startswith("scale") else keys.values * _unit(field) + setup
            yield Curve(channel, Keys(keys.times, values, keys.stepped))
        for bone, modes in animation.inherits.items():
            yield switched(int(self._modes[bone]), modes.times, [INHERITS.index(mode) for mode in modes.values])
        for (index, field), keys in animation.constraints.items():
            if index in self._solvers:
                solver, channels = self._solvers[index]
                yield Curve(channels.start + solver.FIELDS.index(field), keys)
        for index, (skin, slot, key) in self._paths.items():
            shown = self._solvers[index][1].start + len(Path.FIELDS)
            if switches := animation.attachments.get(slot):
                yield switched(shown, switches.times, [value == key for value in switches.values])
            if deform := animation.deforms.get((skin, slot, key)):
                for channel, offsets in enumerate(deform.values.T, shown + 1):
                    yield Curve(channel, Keys(deform.times, offsets + self._channels[channel].setup, deform.stepped))


def _unit(field: str) -> float:
    return math.radians(1) if field in _ANGLES else 1
