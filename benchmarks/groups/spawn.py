"""The cost of creating a crowd, up to the end of its first step, and of a batch that spawns and deletes.

It includes building the clips; the best of three.
"""

from collections.abc import Iterator, Sequence

import esper

from benchmarks import table
from benchmarks.scenes import by_hand, engine
from benchmarks.scenes.crowd import Crowd
from benchmarks.timing import Stopwatch, own_world, require_same
from ecs_anim import Batch, Clip, Clips

SIZES = (1_000, 10_000, 100_000)
_TRIES = 3
_AT_A_TIME = (1, 20, 200, 10_000)
_FEWEST = 400  # entities in one timing
_CLIPS = Clips({"run": Clip(4)})


class _Look:
    __slots__ = ()


class _Playhead:
    __slots__ = ()


class _Place:
    __slots__ = ()


def _by_esper(count: int, calls: int) -> tuple[float, float]:
    look = _Look()
    with Stopwatch() as spawning:
        made = [[esper.create_entity(look, _Playhead(), _Place()) for _ in range(count)] for _ in range(calls)]
    with Stopwatch() as deleting:
        for entities in made:
            for entity in entities:
                esper.delete_entity(entity, immediate=True)
    return spawning.seconds, deleting.seconds


def _by_batch(count: int, calls: int) -> tuple[float, float]:
    batch = Batch()
    with Stopwatch() as spawning:
        made = [batch.spawn(count, _CLIPS, play="run") for _ in range(calls)]
    with Stopwatch() as deleting:
        for some in made:
            some.delete()
        batch.compact()  # which unbinds them
    return spawning.seconds, deleting.seconds


def _batch_costs(count: int) -> list[str]:
    calls, best = max(_FEWEST // count, 1), []
    for side in _by_esper, _by_batch:
        with own_world("spawn"):
            best.append([min(times) for times in zip(*[side(count, calls) for _ in range(2 * _TRIES)], strict=True)])
    return [f"{table.ratio(ours / bare)} ({table.duration(ours / calls)})" for bare, ours in zip(*best, strict=True)]


def _spawn(side: type[by_hand.Flipbook | engine.Flipbook], crowd: Crowd) -> tuple[float, object]:
    with own_world("spawn"):
        with Stopwatch() as watch:
            spawned = side(crowd)
            spawned.advance(17)
        return watch.seconds, spawned.outcome()


def _cost(size: int, kinds: int, varied: bool) -> str:
    crowd = Crowd(size, ["idle", "run"], kinds=kinds, varied=varied)
    times = []
    for _ in range(_TRIES):
        seconds, outcomes = zip(_spawn(by_hand.Flipbook, crowd), _spawn(engine.Flipbook, crowd), strict=True)
        require_same(f"spawning {size:,} entities", *outcomes)
        times.append(seconds)
    hand_seconds, engine_seconds = map(min, zip(*times, strict=True))
    return f"{table.ratio(engine_seconds / hand_seconds)} ({table.duration(engine_seconds)})"


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    crowds = {"one kind": (1, False), "30 kinds, varied rates": (30, True)}
    rows = [[name, *(_cost(size, *options) for size in sizes)] for name, options in crowds.items()]
    title = "Spawning: times the cost of the hand-written code (the engine's time)"
    yield table.Table(title, table.by_size("crowd", sizes), rows)
    costs = zip(("spawn", "delete"), *map(_batch_costs, _AT_A_TIME), strict=True)
    title = "A batch, binding and unbinding included: times the cost of esper with bare components (a call's time)"
    yield table.Table(title, table.by_size("at a time", _AT_A_TIME), list(costs))
