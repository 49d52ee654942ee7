"""The demo's game, played by a script, beside the hand-written frame of the plain horde."""

import gc
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice

import numpy as np

from benchmarks import table
from benchmarks.groups import games
from benchmarks.timing import Stopwatch, own_world
from demo.controls import play_script
from demo.stage import SCREEN_SIZE
from demo.survivors.scene import STEP, Survivors

SIZES = (3_000,)
FRAMES, _WARM_UP = 2_000, 200


def _frames(back_end: str, size: int) -> list[float]:
    """The script's way past the menu and the cutscene, and then its fight over and over."""
    with own_world("survivors"):
        game, seconds = Survivors(games.open_screen(back_end, SCREEN_SIZE), size), []
        script = [(length, controls) for length, controls in game.script if not controls.pause]
        gc.collect()
        for controls in islice(play_script(chain(script, cycle(script[3:])), round(1 / STEP)), _WARM_UP + FRAMES):
            with Stopwatch() as watch:
                game.advance(controls, STEP)
            seconds.append(watch.seconds)
    return seconds[_WARM_UP:]


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    for size in sizes:
        by_hand, rows = games.compare("plain", "batch", "software", size).by_hand, []
        for back_end in games.back_ends():
            seconds = np.array(_frames(back_end, size))
            median = float(np.median(seconds))
            steady, slowest = f"{np.mean(seconds <= 2 * median):.1%}", table.duration(seconds.max())
            rows.append([back_end, table.duration(median), f"{median / by_hand:.2f}", steady, slowest])
        header = ["back end", "median", "of the hand-written horde", "within twice the median", "slowest"]
        yield table.Table(f"{FRAMES:,} frames of the demo's game with {size:,} monsters", header, rows)
