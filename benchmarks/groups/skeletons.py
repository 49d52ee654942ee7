"""A step plus the poses of a crowd of 2D skeletons, on a rig the size of a game's hero."""

from collections.abc import Iterator, Sequence

import esper
import numpy as np
import pygame

from benchmarks import table
from benchmarks.timing import BLOCKS, Stopwatch, own_world
from demo.robot import ROBOT
from ecs_anim import AnimationSystem, Batch, Overlay, RenderSystem, Skeleton, SkeletonAnimator, Transform, load_skeleton
from ecs_anim.data.skeletons.description import Animation, Bone, IkConstraint, Keys, SkeletonData

SIZES = (1, 100, 1_000, 10_000)
_KINDS = ("one clip", "all in a fade", "with an overlay")
_LIMBS, _JOINTS, _REACHING, _KEYS = 8, 8, 4, 80


def build_hero() -> Skeleton:
    bones, constraints = [Bone("root")], []
    for limb in range(_LIMBS):
        first = len(bones)
        bones += [Bone(f"{limb}.{at}", first + at - 1 if at else 0, 20, x=20, rotation=10) for at in range(_JOINTS)]
        if limb < _REACHING:
            constraints.append(IkConstraint(f"reach {limb}", (first, first + 1), len(bones), softness=2))
            bones.append(Bone(f"target {limb}", 0, x=40, y=20))
    random = np.random.default_rng(0)

    def keys() -> Keys:
        return Keys(np.sort(random.random(_KEYS)), random.uniform(-9, 9, _KEYS), np.zeros(_KEYS, np.bool_))

    keyed = [(bone, field) for bone in range(len(bones)) for field in ("rotation", "x")]
    animations = [Animation(name, 1, bones={one: keys() for one in keyed}) for name in ("walk", "run")]
    return Skeleton(SkeletonData(tuple(bones), constraints=tuple(constraints), animations=tuple(animations)))


def _seconds(hero: Skeleton, size: int, kind: str) -> float:
    overlays, steps = {"arm": Overlay(["0.0"])} if kind == "with an overlay" else {}, 2 + min(2_000 // size, 100)
    with own_world("skeletons"):
        esper.add_processor(AnimationSystem())
        crowd = Batch(
            [esper.create_entity(hero.clips, SkeletonAnimator("walk", overlays=overlays)) for _ in range(size)]
        )
        crowd.seek(np.random.default_rng(0).random(size))
        esper.process(0)
        if overlays:
            crowd.overlay("arm").play("run")
        elif kind == "all in a fade":
            crowd.play("run", fade=1_000)
        seconds = []
        for _ in range(BLOCKS):
            with Stopwatch() as watch:
                for _ in range(steps):
                    esper.process(1 / 60)
                    crowd.bones()
            seconds.append(watch.seconds / steps)
    return min(seconds)


def _frame_seconds(robot: Skeleton, count: int, smooth: bool) -> float:
    with own_world("skeletons"):
        esper.add_processor(AnimationSystem())
        esper.add_processor(RenderSystem(pygame.Surface((800, 448)), smooth=smooth))
        for index in range(count):
            anim = SkeletonAnimator("walk", skin="copper").seek(index / count)
            esper.create_entity(robot.clips, anim, Transform(150 + 120 * index, 400, scale=1.5))
        seconds = []
        for _ in range(8 * BLOCKS):
            with Stopwatch() as watch:
                esper.process(1 / 60)
            seconds.append(watch.seconds)
    return min(seconds)


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    hero = build_hero()
    rows = [[kind, *(table.duration(_seconds(hero, size, kind)) for size in sizes)] for kind in _KINDS]
    title = f"A step plus the poses of {len(hero.bones)} bones, with {_REACHING} limbs on IK"
    yield table.Table(title, table.by_size("skeletons", sizes), rows)
    robot = load_skeleton(ROBOT)
    rows = [
        [f"smooth={smooth}", *(table.duration(_frame_seconds(robot, count, smooth)) for count in (1, 5))]
        for smooth in (False, True)
    ]
    yield table.Table(
        "A frame in software of the demo's robot, 300 pixels tall", ["drawing", "1 robot", "5 robots"], rows
    )
