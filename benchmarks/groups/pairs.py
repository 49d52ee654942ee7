"""Whether features are dearer in company than alone, and whether one costs the entities that do not use it.

A pair's parts are two frames with one feature each. Both include the bare frame, so two features that cost nothing give
0.5. The column that counts the bare frame once has 1 as the mark of features that do not touch each other. The time of
a feature on one entity includes the game's calls for that entity, through a `Batch` of its own.
"""

import statistics
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from benchmarks.scenes.features import FEATURES, Stage
from benchmarks.table import Table, duration
from benchmarks.timing import Stopwatch, in_own_process, own_world
from ecs_anim.core.columns import Floats

SIZES = (3_000,)
CHOICES = (*FEATURES, "lone")
TARGET = 1.3
_CHURNS = (0, 0.01)
_WORST = 12  # pairs that are listed
_LONE_FRAMES = 40
_SWEEP_STEPS = 64  # within which the engine clears what has fallen out of use


def _median_frame(stage: Stage, churn: float, untimed: int, timed: int) -> float:
    seconds = []
    for _ in range(untimed + timed):
        with Stopwatch() as watch:
            stage.frame(churn)
        seconds.append(watch.seconds)
    return statistics.median(seconds[untimed:])


def _seconds(names: Sequence[str], size: int, frames: int) -> Floats:
    """Of a frame, at each churn."""
    with own_world("pairs"):
        stage = Stage()
        stage.enter(size, names)
        return np.array([_median_frame(stage, churn, 1 if churn else frames, frames) for churn in _CHURNS])


def _over(seconds: float, yardstick: float) -> str:
    return f"{seconds / yardstick:.2f}× ({duration(seconds)})"


def _pairs(names: Sequence[str], size: int, frames: int) -> Iterator[Table]:
    churns = [f"{churn:.0%} churn" if churn else "no churn" for churn in _CHURNS]
    bare = _seconds((), size, 3 * frames)
    alone = {name: _seconds([name], size, 3 * frames) for name in names}
    rows = [["none", *map(duration, bare)], *([name, *map(_over, alone[name], bare)] for name in names)]
    title = f"A frame of {size:,} entities with one feature: times the cost with none (its time)"
    yield Table(title, ["feature", *churns], rows)
    if len(names) < 2:
        return

    together = {pair: _seconds(pair, size, frames) for pair in combinations(names, 2)}
    parts = {(one, other): alone[one] + alone[other] for one, other in together}
    excess = {pair: np.max(together[pair] / parts[pair]) for pair in together}
    worst = sorted(excess, key=excess.__getitem__, reverse=True)
    over = int(sum(times > TARGET for times in excess.values()))
    rows = []
    for pair in worst[: max(_WORST, over)]:
        strictly = np.max(together[pair] / (parts[pair] - bare))
        rows.append([" + ".join(pair), *map(_over, together[pair], parts[pair]), f"{strictly:.2f}×"])
    title = (
        f"The worst of {len(worst)} pairs, of which {over} are over {TARGET}×: times the sum of its parts (its time)"
    )
    yield Table(title, ["pair", *churns, "bare frame once"], rows)

    def cell(row: int, column: int) -> str:
        if row == column:
            return ""
        pair, churn = (names[min(row, column)], names[max(row, column)]), int(row > column)
        return f"{together[pair][churn] / parts[pair][churn]:.1f}"

    numbers = range(len(names))
    rows = [[f"{row + 1} {names[row]}", *(cell(row, column) for column in numbers)] for row in numbers]
    title = f"Every pair over the sum of its parts: with {churns[0]} above the diagonal, and {churns[1]} below"
    yield Table(title, ["feature", *(str(number + 1) for number in numbers)], rows)


def _lone_row(name: str, size: int) -> list[str]:
    stage = Stage()
    stage.enter(size - 1)
    before = _median_frame(stage, 0, _LONE_FRAMES // 2, _LONE_FRAMES)
    stage.enter(1, [name])
    used = _median_frame(stage, 0, _LONE_FRAMES // 2, _LONE_FRAMES)
    stage.leave()
    return [name, _over(used, before), _over(_median_frame(stage, 0, _SWEEP_STEPS, _LONE_FRAMES), before)]


def _lone(names: Sequence[str], size: int) -> Table:
    # A process for each, as what one feature leaves switched on would count in the next one's bare frame.
    rows = [in_own_process(_lone_row, name, max(size, 2)) for name in names if FEATURES[name].per_entity]
    title = f"A feature that one entity of {size:,} uses: times the frame before it came (the frame's time)"
    return Table(title, ["feature", "while it lives", "after it is deleted"], rows)


def run(sizes: Sequence[int]) -> Iterator[Table]:
    for size in sizes:
        yield from _pairs([*FEATURES], size, frames=11)
        yield _lone([*FEATURES], size)


def run_only(sizes: Sequence[int], chosen: Sequence[str]) -> Iterator[Table]:
    """The pairs among the chosen features, timed for longer; or with "lone", what they cost on one entity."""
    names = [name for name in FEATURES if name in chosen] or [*FEATURES]
    for size in sizes:
        yield from [_lone(names, size)] if "lone" in chosen else _pairs(names, size, frames=25)
