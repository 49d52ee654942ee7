"""Tweens beside a hand-written loop, pytweening and tween.js; starting one; and a world that has none.

The group installs tween.js with npm.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any

import esper

from benchmarks import node
from benchmarks.scenes import gliding
from benchmarks.scenes.gliding import DT, VARIANTS, ByEngine, ByHand, Ending, Mover, Rules, ScalarEases
from benchmarks.table import Table, by_size, duration
from benchmarks.timing import BLOCKS, Comparison, Stopwatch, compare_steps, installed, own_world, require_same
from ecs_anim import AnimationSystem, Clip, Clips, Sprite, SpriteAnimator, Transform, tween

SIZES = (300, 3_000, 30_000)
_STEPS = 24  # in a block, so that the first goals are being reached before the timing starts
_CALLS = 500
_STARTS: dict[str, Callable[[int], object]] = {
    "an entity, one field": lambda entity: tween(entity, 1, x=5),
    "an entity, position and alpha": lambda entity: tween(entity, 1, "out_back", position=(5, 5), alpha=0),
    "an entity, with on_complete": lambda entity: tween(entity, 1, x=5).on_complete(list),
    "an entity, two legs": lambda entity: tween(entity, 1, x=5).then(1, x=0),
    "a plain object, one field": lambda _: tween(Mover(), 1, x=5),
}


def compare(rules: Rules, size: int, eases: ScalarEases = gliding.EASES) -> Comparison:
    sides = partial(ByHand, rules, size, eases), partial(ByEngine, rules, size)
    return compare_steps(f"{size:,} tweens, {rules}", *sides, gliding.inputs(rules, size), _STEPS)


def _beside_pytweening(size: int) -> Comparison:
    import pytweening

    eases = {"linear": pytweening.linear, "in_quad": pytweening.easeInQuad, "out_cubic": pytweening.easeOutCubic}
    return compare(Rules(), size, eases)


def _beside_tween_js(size: int) -> Comparison:
    frames, untimed = [*islice(gliding.inputs(Rules(), size), 5 * _STEPS)], 2 * _STEPS
    orders = [given.lists for given in frames]
    theirs = node.ask("tweenjs/gliding.mjs", {"size": size, "dt": DT, "untimed": untimed, "orders": orders})
    seconds = []
    for _ in range(BLOCKS):
        with own_world("tweens"):
            game = ByEngine(Rules(), size)
            for given in frames[:untimed]:
                game.step(given)
            with Stopwatch() as watch:
                for given in frames[untimed:]:
                    game.step(given)
            seconds.append(watch.seconds / (len(frames) - untimed))
            require_same(f"{size:,} tweens on tween.js", Ending(theirs["values"]), game.outcome())
    return Comparison(theirs["seconds"], min(seconds))


def _seconds_each(call: Callable[[Any], object], arguments: Sequence[object]) -> float:
    with Stopwatch() as watch:
        for argument in arguments:
            call(argument)
    return watch.seconds / len(arguments)


def _starting(start: Callable[[int], object]) -> float:
    with own_world("tweens"):
        system, seconds = AnimationSystem(), []
        entities = [esper.create_entity(Transform(), Sprite()) for _ in range(_CALLS)]
        for _ in range(BLOCKS):
            system.process(DT)
            seconds.append(_seconds_each(start, entities))
        return min(seconds)


def _idle_steps() -> list[list[str]]:
    """Of a single animator, so that any fixed cost shows."""
    with own_world("tweens"):
        system = AnimationSystem()
        entity = esper.create_entity(Clips({"idle": Clip(4)}), SpriteAnimator("idle"), Transform())

        def step() -> str:
            return duration(min(_seconds_each(system.process, [DT] * _CALLS) for _ in range(BLOCKS)))

        rows = [["there has never been a tween", step()]]
        running = tween(entity, 3600, x=5)
        rows.append(["one tween runs", step()])
        running.finish()
        return [*rows, ["the last tween is over", step()]]


def run(sizes: Sequence[int]) -> Iterator[Table]:
    rows = [[name, *(str(compare(rules, size)) for size in sizes)] for name, rules in VARIANTS.items()]
    yield Table("A frame of tweens: times as fast as a hand-written loop (our time)", by_size("scene", sizes), rows)

    rows = []
    if installed("pytweening"):
        rows.append(["a loop on pytweening", *(str(_beside_pytweening(size)) for size in sizes)])
    if not (lack := node.why_not("tweenjs")):
        rows.append(["tween.js under node", *(str(_beside_tween_js(size)) for size in sizes)])
    title = "The plain scene: times as fast as another library (our time)"
    yield Table(f"{title}; without tween.js, as {lack}" if lack else title, by_size("library", sizes), rows)

    rows = [[name, duration(_starting(start))] for name, start in _STARTS.items()]
    yield Table("Starting one tween", ["target", "time"], rows)
    yield Table("A step of a world with one animator", ["when", "time"], _idle_steps())
