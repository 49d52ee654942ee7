"""The slowest of 1,000 steady steps, against the median.

Each step counts with the better of two runs, to leave out the machine's own hiccups. The second column includes the
step in which the engine resets its clocks, once in 26 minutes. The spike under churn is Python's collector: replacing
objects does not count towards a collection, so young ones pile up until one pass looks at them all.
"""

import gc
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

import numpy as np

from benchmarks import table
from benchmarks.groups.step import SCENES
from benchmarks.scenes.scene import Scene
from benchmarks.timing import Stopwatch, own_world
from ecs_anim.core.flicks import FLICKS
from ecs_anim.playback.clock import RENEWAL

SIZES = (10_000,)
STEPS, _WARM_UP_STEPS, _RUNS = 1_000, 200, 2


def _seconds(scene: Scene, size: int, uptime: float, collecting: bool) -> list[float]:
    crowd, seconds = scene.crowd(size), []
    with own_world("spikes"):
        side = scene.engine(crowd)
        side.system.process(uptime)
        gc.collect()
        for tick in islice(crowd.ticks(), _WARM_UP_STEPS + STEPS):
            with Stopwatch() as watch:
                side.step(tick)
                if collecting:
                    gc.collect(0)
            seconds.append(watch.seconds)
    return seconds[_WARM_UP_STEPS:]


def _cell(scene: Scene, size: int, uptime: float = 0, collecting: bool = False) -> str:
    """Each step counts with the best of its runs, as the machine's own hiccups fall on other steps each time."""
    seconds = np.min([_seconds(scene, size, uptime, collecting) for _ in range(_RUNS)], axis=0)
    return f"{table.ratio(seconds.max() / np.median(seconds))} ({table.duration(seconds.max())})"


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    ways: dict[str, Callable[[Scene, int], str]] = {
        "from the start": _cell,
        "across a wind-back": partial(_cell, uptime=RENEWAL / FLICKS - 10),
        "with `gc.collect(0)` in each": partial(_cell, collecting=True),
    }
    for size in sizes:
        rows = [[scene.name, *(cell(scene, size) for cell in ways.values())] for scene in SCENES]
        title = f"The slowest of {STEPS:,} steps of {size:,} entities: times the median (its time)"
        yield table.Table(title, ["scene", *ways], rows)
