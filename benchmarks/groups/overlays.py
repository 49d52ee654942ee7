"""What one overlay on every entity adds to a step, and to a draw.

In the platformer, the batch sets three params and raises a trigger in each step.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import esper
import numpy as np
import pygame

from benchmarks.scenes import engine, graphs
from benchmarks.scenes.crowd import Crowd, Member, Tick
from benchmarks.table import Table, by_size, duration
from benchmarks.timing import Stopwatch, own_world, require_same
from ecs_anim import (
    AnimationGraph,
    AnimationSystem,
    Batch,
    Clip,
    Clips,
    Layers,
    Overlay,
    RenderSystem,
    SpriteAnimator,
    Transform,
    Transition,
)

SIZES = (1_000, 10_000)
_BLOCKS, _STEPS, _DRAWS = 7, 40, 4
_SHOOTING = AnimationGraph(
    params={"grounded": True},
    triggers=["shoot"],
    transitions=[
        Transition("*", "shoot", trigger="shoot", when="grounded"),
        Transition("shoot", "idle", finished=True),
    ],
    initial="idle",
)


class _Scene(NamedTuple):
    game: type[engine.Batched]
    overlay: Overlay
    plays: str | None = None  # all the time
    acts: bool = False  # now and then


_BASE = Overlay(["base"])
_SCENES = {
    "flipbook, overlay loops": _Scene(engine.Batched, _BASE, plays="run"),
    "platformer, overlay empty": _Scene(engine.Platformer, _BASE),
    "platformer, overlay loops": _Scene(engine.Platformer, _BASE, plays="run"),
    "platformer, overlay plays actions": _Scene(engine.Platformer, _BASE, acts=True),
    "platformer, overlay has a graph": _Scene(engine.Platformer, Overlay(["base"], _SHOOTING)),
}


def _stepper(scene: _Scene, crowd: Crowd, overlaid: bool) -> Callable[[Tick], None]:
    class Game(scene.game):  # type: ignore[name-defined,misc]
        def spawn(self, member: Member) -> int:
            animator = SpriteAnimator(self.first, overlays={"upper": scene.overlay} if overlaid else None)
            return esper.create_entity(*self.shared[member.kind], animator.seek(member.phase / 1000))

    game = Game(crowd)
    if not overlaid:
        return game.step  # type: ignore[no-any-return]
    upper = game.batch.overlay("upper")
    if scene.plays:
        upper.play(scene.plays)
    upper.randomize(1)

    def step(tick: Tick) -> None:
        if scene.acts:
            upper[tick.acting_array].play_once("shoot")
        game.step(tick)

    return step


def _compared(sides: Sequence[Callable[[Tick], None]], ticks: Iterator[Tick], steps: int) -> str:
    """Each side has been made in the world of its number. They take turns, so that both meet the same disturbances."""
    best = [np.inf, np.inf]
    for _ in range(_BLOCKS):
        block = [*islice(ticks, steps)]
        for number, side in enumerate(sides):
            esper.switch_world(f"overlays {number}")
            with Stopwatch() as watch:
                for tick in block:
                    side(tick)
            best[number] = min(best[number], watch.seconds / steps)
    return f"{best[1] / best[0]:.2f}× ({duration(best[0])}, {duration(best[1])})"


def _measure(make: Callable[[bool], Callable[[Tick], None]], crowd: Crowd, steps: int) -> str:
    with own_world("overlays 0"):
        plain = make(False)
        with own_world("overlays 1"):
            compared = _compared([plain, make(True)], crowd.ticks(), steps)
            overlaid = _bodies()
        require_same("the bodies under overlays", _bodies(), overlaid)
    return compared


def _bodies() -> list[tuple[str | None, int]]:
    return [(animator.current, animator.frame) for _, animator in sorted(esper.get_component(SpriteAnimator))]


def _stepping(scene: _Scene, size: int) -> str:
    crowd = Crowd(size, graphs.PLATFORMER_CLIPS)
    return _measure(lambda overlaid: _stepper(scene, crowd, overlaid), crowd, _STEPS)


def _layer(top: int) -> Clips:
    frames = [pygame.Surface((16, 16), pygame.SRCALPHA) for _ in range(12)]
    for number, frame in enumerate(frames):
        frame.fill((20 * number, 128, 16 * top), (2, top, 12, 8))
    return Clips({"run": Clip(frames[:6], fps=10), "aim": Clip(frames[6:], fps=8)})


def _drawer(size: int, overlaid: bool) -> Callable[[Tick], None]:
    legs, torso, overlays = _layer(8), _layer(0), {"upper": Overlay(["torso"])} if overlaid else None
    made = [(SpriteAnimator("run", overlays=overlays), Layers({"torso": torso}), Transform()) for _ in range(size)]
    crowd = Batch(esper.create_entity(legs, *own) for own in made).randomize(0)
    crowd.move_to(np.random.default_rng(0).uniform(0, 512, (size, 2)))
    if overlaid:
        crowd.overlay("upper").play("aim").randomize(1)
    system, renderer = AnimationSystem(), RenderSystem(pygame.Surface((512, 512)))

    def frame(tick: Tick) -> None:
        system.process(tick.ms / 1000)
        renderer.process()

    return frame


def _drawing(size: int) -> str:
    return _measure(lambda overlaid: _drawer(size, overlaid), Crowd(1, ["idle"]), _DRAWS)


def run(sizes: Sequence[int]) -> Iterator[Table]:
    rows = [[name, *(_stepping(scene, size) for size in sizes)] for name, scene in _SCENES.items()]
    rows.append(["a step and a draw of two layers", *map(_drawing, sizes)])
    yield Table("An overlay on each: times the cost without (without, with)", by_size("scene", sizes), rows)
