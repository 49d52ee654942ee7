"""Every public call, made for each entity through its handles and once through a `Batch`.

Each figure is one call on every entity of the platformer plus a step; the best of up to five. The hand-written side
only stores or reads the fields that the call needs, inline, and its step ignores most of them, so the results are not
compared. The calls with no hand-written equivalent are timed alone, and their models are foxes.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import esper

from benchmarks import table
from benchmarks.groups.baking import FOX
from benchmarks.groups.skeletons import build_hero
from benchmarks.scenes import calls
from benchmarks.scenes.callers import ByHand, WithEngine, timer
from benchmarks.scenes.crowd import Crowd
from benchmarks.scenes.graphs import PLATFORMER_CLIPS
from benchmarks.timing import own_world
from ecs_anim import Batch, ModelAnimator, SkeletonAnimator, load_model

SIZES = (1, 100, 10_000)
CALLS = (*calls.REQUESTS, *calls.GETTERS, *calls.HITBOXES, *calls.OTHERS)
_ROUNDS, _ENOUGH_SECONDS = 5, 0.1
_ALONE_SIZE = 100
_REPEATED = "`play`, the same again"

_OUTFITS = {  # whether it has a scale track, and whether it has layers
    "plain": (False, False),
    "a layer": (False, True),
    "a scale track": (True, False),
    "both": (True, True),
}


def _best(measure: Callable[[], float]) -> float:
    seconds = [measure()]
    while len(seconds) < _ROUNDS and (sum(seconds) < _ENOUGH_SECONDS or (len(seconds) == 1 and seconds[0] < 0.5)):
        seconds.append(measure())
    return min(seconds)


def _with_a_step(side: ByHand | WithEngine, statement: str, call: calls.Call) -> float:
    work = timer(statement, side.names, then="step()")

    def measure() -> float:
        side.renew(call.before)
        if call.name == _REPEATED:
            work.timeit(1)
        return work.timeit(1)

    return _best(measure)


def _crowd(size: int) -> Crowd:
    return Crowd(size, PLATFORMER_CLIPS)


def _columns(size: int) -> tuple[list[str], list[str]]:
    """The cells for handles, and for a batch."""
    handles, batches = list[str](), list[str]()
    with own_world("by hand"):
        by_hand = ByHand(_crowd(size))
        with own_world("engine"):
            engine = WithEngine(_crowd(size))
            for call in CALLS:
                esper.switch_world("by hand")
                seconds = _with_a_step(by_hand, call.by_hand, call)
                esper.switch_world("engine")
                for cells, statement in (handles, call.handle), (batches, call.batch):
                    cells.append(statement and table.ratio(seconds / _with_a_step(engine, statement, call)))
    return handles, batches


def beside_by_hand(sizes: Sequence[int]) -> table.Table:
    handles, batches = zip(*map(_columns, sizes), strict=True)
    header = ["call", *(f"{way}, {size:,}" for way in ("handles", "`Batch`") for size in sizes)]
    rows = list(zip((call.name for call in CALLS), *handles, *batches, strict=True))
    return table.Table("A call on every entity, and a step: times as fast as by hand", header, rows)


def hitboxes(size: int) -> table.Table:
    """The hand-written loop is the same in every column: it has neither tracks nor layers."""
    with own_world("by hand"):
        by_hand = ByHand(_crowd(size))
        seconds = {call: _with_a_step(by_hand, call.by_hand, call) for call in calls.HITBOXES}
    columns = []
    for outfit in _OUTFITS.values():
        with own_world("engine"):
            engine = WithEngine(_crowd(size), *outfit)
            columns.append([table.ratio(seconds[call] / _with_a_step(engine, call.handle, call)) for call in seconds])
    rows = list(zip((call.name for call in seconds), *columns, strict=True))
    title = f"`Hitboxes` of {size:,} entities, and a step: times as fast as plain boxes by hand"
    return table.Table(title, ["call", *_OUTFITS], rows)


def _alone(statement: str, names: Mapping[str, Any]) -> list[str]:
    work = timer(statement, names)
    seconds = _best(lambda: work.timeit(1)) / (_ALONE_SIZE if statement.startswith("a.") else 1)
    return [f"`{statement}`", table.duration(seconds)]


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    yield beside_by_hand(sizes)
    with own_world("engine"):
        engine = WithEngine(_crowd(_ALONE_SIZE))
        engine.renew("")
        rows = [_alone(statement, engine.names) for statement in calls.ALONE]
    with own_world("models"):
        clips = load_model(FOX).clips
        foxes = [ModelAnimator(next(iter(clips))) for _ in range(_ALONE_SIZE)]
        batch = Batch([esper.create_entity(clips, fox) for fox in foxes])
        rows += [_alone(statement, {"a": foxes, "batch": batch}) for statement in calls.ON_MODELS]
        moves, heroes = build_hero().clips, [SkeletonAnimator("walk") for _ in range(_ALONE_SIZE)]
        batch = Batch([esper.create_entity(moves, hero) for hero in heroes])
        rows += [_alone(statement, {"a": heroes, "batch": batch}) for statement in calls.ON_SKELETONS]
    yield table.Table(f"One call, among {_ALONE_SIZE} entities", ["call", "time"], rows)
    yield hitboxes(max(sizes))
