"""A step plus skin matrices for a crowd of foxes, beside three.js under node; and loading a character.

The fox is the Khronos one, of 24 joints; the best of six blocks. three.js runs its mixer, `updateMatrixWorld` and
`Skeleton.update` for each, and both must end with the same matrices. An overlay is on the spine, and three.js plays it
as filtered tracks; the blend mixes all three clips. The group installs three with npm; without node it gives our times
alone.

The models that it loads are written as Blender does, with a channel for each property of each joint; the best of five
loads.
"""

import base64
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import esper
import numpy as np

from benchmarks import node, table
from benchmarks.timing import BLOCKS, Stopwatch, own_world
from demo.draw_art.model.glb import Glb
from ecs_anim import AnimationGraph, AnimationSystem, Batch, Model, ModelAnimator, Overlay, State, load_model
from ecs_anim.core.columns import Floats

SIZES = (1, 100, 1_000, 10_000)
_ROOT = Path(__file__).parents[2]
_TOLERANCE = 0.001  # of the model's size
_KINDS = ("three clips", "all in a fade", "with an overlay", "with an additive one", "in a two-param blend")
_CALLS = 300  # in a block
_CORNER = ((0, 0), (1, 0), (0, 1))
_CHARACTERS = {  # animations, joints, and keys of a rotation
    "a prop": (1, 4, 30),
    "a game character": (66, 44, 30),
    "motion capture": (2, 66, 9_000),
}


class _Scene(NamedTuple):
    file: str
    phases: list[float]  # seconds; each fox plays the clip after its neighbour's
    fade: float  # into its next clip; 0 for none
    steps: int  # in a block
    weights: list[list[float]] | None = None  # of every clip, for each fox in a blend state on two params
    mask: str | None = None  # the bone of an overlay that plays its next clip
    additive: float = 0  # that overlay's strength, if it is additive
    blocks: int = BLOCKS + 1  # as the first warms up
    dt: float = 1 / 60


def _scene(file: Path, model: Model, size: int, kind: str) -> _Scene:
    durations = np.resize([clip.duration for clip in model.clips.values()], size)
    scene = _Scene(
        str(file), (np.random.default_rng(0).random(size) * durations).tolist(), 0, 2 + min(12_000 // size, 400)
    )
    spine = next(name for name in model.nodes if "spine" in name.lower())
    x, y = _params(size)
    bands = np.column_stack((1 - np.maximum(x, y), np.minimum(x, (1 + x - y) / 2), np.minimum(y, (1 + y - x) / 2)))
    scenes = (
        scene,
        scene._replace(fade=2 * scene.blocks * scene.steps * scene.dt),
        scene._replace(mask=spine),
        scene._replace(mask=spine, additive=0.7),
        scene._replace(weights=(bands / bands.sum(axis=1, keepdims=True)).tolist()),
    )
    return scenes[_KINDS.index(kind)]


def _params(size: int) -> Floats:
    """Within `_CORNER`, where all three clips have a weight."""
    return np.random.default_rng(1).uniform(0.05, 0.5, (2, size))


def _crowd(model: Model, scene: _Scene) -> Batch:
    size = len(scene.phases)
    if scene.weights:
        move = State(blend=("x", "y"), clips=dict(zip(model.clips, _CORNER, strict=True)))
        graph = AnimationGraph(params={"x": 0.0, "y": 0.0}, states={"move": move}, initial="move")
        crowd, (x, y) = (
            Batch([esper.create_entity(model.clips, graph, ModelAnimator()) for _ in range(size)]),
            _params(size),
        )
        return crowd.set("x", x).set("y", y)
    names = np.resize([*model.clips], size + 1).tolist()
    additive, strength = bool(scene.additive), scene.additive or 1
    overlays = {"upper": Overlay([scene.mask], additive=additive, strength=strength)} if scene.mask else {}
    crowd = Batch([esper.create_entity(model.clips, ModelAnimator(name, overlays=overlays)) for name in names[:-1]])
    crowd.seek(scene.phases)
    esper.process(0)
    if scene.fade:
        crowd.play(names[1:], fade=scene.fade)
    if scene.mask:
        crowd.overlay("upper").play(names[1:])
    return crowd


def _by_engine(model: Model, scene: _Scene) -> tuple[float, Floats]:
    with own_world("models"):
        esper.add_processor(AnimationSystem())
        crowd = _crowd(model, scene)
        seconds = []
        for _ in range(scene.blocks):
            with Stopwatch() as watch:
                for _ in range(scene.steps):
                    esper.process(scene.dt)
                    matrices = crowd.skin_matrices()
            seconds.append(watch.seconds / scene.steps)
    return min(seconds), matrices


def _by_three(scene: _Scene) -> tuple[float, Floats]:
    answer = node.ask("three/crowd.mjs", scene._asdict())
    columns_first = np.frombuffer(base64.b64decode(answer["matrices"]), np.float32)
    return answer["seconds"], columns_first.reshape(len(scene.phases), -1, 4, 4).swapaxes(2, 3)


def _cell(file: Path, model: Model, size: int, kind: str, with_three: bool) -> str:
    scene = _scene(file, model, size, kind)
    seconds, matrices = _by_engine(model, scene)
    if not with_three:
        return table.duration(seconds)
    their_seconds, theirs = _by_three(scene)
    difference = np.abs(matrices - theirs)
    extent = np.ptp(model.vertices(next(iter(model.clips)), 0)[0], axis=0).max()
    if not (difference[..., :3].max() < _TOLERANCE and difference[..., 3].max() < _TOLERANCE * extent):
        raise SystemExit(f"{size:,} foxes: the engine and three.js gave different matrices")
    return f"{their_seconds / seconds:.2g}× ({table.duration(seconds)})"


def _single_rows(model: Model) -> list[list[str]]:
    anim = ModelAnimator("Walk").bind(model.clips)
    anim.step(0.2)
    rows = []
    for name, call in {"pose()": anim.pose, "skin_matrices()": anim.skin_matrices}.items():
        seconds = []
        for _ in range(BLOCKS + 1):
            with Stopwatch() as watch:
                for _ in range(_CALLS):
                    call()
            seconds.append(watch.seconds / _CALLS)
        rows.append([name, table.duration(min(seconds))])
    return rows


def _write_character(file: Path, animations: int, joints: int, keys: int) -> None:
    """As Blender exports it: each property of each joint has a channel, which has two keys if it does not move."""
    glb, dice = Glb(), np.random.default_rng(0)
    for joint in range(joints):
        glb.add("nodes", translation=[0, 1, 0], **{"children": [joint + 1]} if joint + 1 < joints else {})
    glb.add("scenes", nodes=[0])
    for animation in range(animations):
        tracks = {}
        for joint in range(joints):
            turns = dice.normal(size=(keys, 4))
            tracks[joint, "rotation"] = turns / np.linalg.norm(turns, axis=1, keepdims=True)
            tracks[joint, "translation"] = np.tile([0, 1 + joint % 2, 0], (2, 1))
            tracks[joint, "scale"] = np.ones((2, 3))
        glb.animation(f"move {animation}", np.arange(keys) / 30, tracks)
    glb.save(file)


def _loading_row(name: str, animations: int, joints: int, keys: int) -> list[str]:
    seconds = []
    with TemporaryDirectory() as folder:
        _write_character(file := Path(folder, "character.glb"), animations, joints, keys)
        for _ in range(BLOCKS):
            with Stopwatch() as watch:
                model = load_model(file)
            seconds.append(watch.seconds)
    channels = [channel for animation in model.data.animations for channel in animation.channels]
    return [name, f"{len(channels):,}", f"{sum(len(one.times) for one in channels):,}", table.duration(min(seconds))]


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    corpus = os.environ.get("ECS_ANIM_CORPUS")
    file = Path(corpus, "gltf", "Fox", "Fox.glb") if corpus else _ROOT / "demo" / "art" / "fox.glb"
    model, lack = load_model(file), node.why_not("three")
    rows = [[kind, *(_cell(file, model, size, kind, lack is None) for size in sizes)] for kind in _KINDS]
    beside = f"without three.js, as {lack}" if lack else "times as fast as three.js (our time)"
    yield table.Table(f"A step plus skin matrices of {file.name}: {beside}", table.by_size("foxes", sizes), rows)
    rows = [_loading_row(name, *shape) for name, shape in _CHARACTERS.items()]
    yield table.Table("Loading a model", ["model", "channels", "keys", "load_model"], rows)
    yield table.Table(f"One call for one fox of {file.name}, after a step", ["call", "time"], _single_rows(model))
