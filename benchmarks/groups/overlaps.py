"""`overlaps` beside `Rect.collidelistall` in a loop, and for few boxes beside plain numpy.

Both must give the same pairs.
"""

from collections.abc import Callable, Iterator, Sequence
from time import thread_time
from timeit import Timer

import numpy as np
import pygame

from benchmarks import table
from benchmarks.scenes.boxes import LAYOUTS, scattered
from benchmarks.timing import Stopwatch, require_same
from ecs_anim import overlaps
from ecs_anim.core.columns import Floats

SIZES = (1_000, 10_000)
_FEW = (1, 3_000), (5, 30), (100, 100)


def _best(call: Callable[[], object], number: int) -> float:
    return min(Timer(call, timer=thread_time).repeat(5, number)) / number


def _beside_pygame(boxes: Floats, others: Floats) -> str:
    rects, other_rects = ([pygame.Rect(box) for box in some.tolist()] for some in (boxes, others))
    with Stopwatch() as loop:
        hits = [rect.collidelistall(other_rects) for rect in rects]
    pairs = [[first, second] for first, some in enumerate(hits) for second in some]
    require_same("the pairs", pairs, np.column_stack(overlaps(boxes, others)).tolist())
    seconds = _best(lambda: overlaps(boxes, others), 1)
    return f"{table.ratio(loop.seconds / seconds)} ({table.duration(seconds)}, {len(pairs):,} pairs)"


def _by_numpy(boxes: Floats, others: Floats) -> object:
    (x, y, wide, high), (left, top, across, down) = boxes.T[:, :, None], others.T
    return np.nonzero((x < left + across) & (left < x + wide) & (y < top + down) & (top < y + high))


def _beside_numpy(count: int, other_count: int) -> list[str]:
    boxes, others = scattered(other_count)
    boxes = boxes[:count]
    plain, ours = _best(lambda: _by_numpy(boxes, others), 200), _best(lambda: overlaps(boxes, others), 200)
    return [f"{count:,} with {other_count:,}", table.duration(plain), table.duration(ours)]


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    rows = [[name, *(_beside_pygame(*layout(size)) for size in sizes)] for name, layout in LAYOUTS.items()]
    title = "Overlaps of two sets: times as fast as `collidelistall` in a loop"
    yield table.Table(title, table.by_size("boxes in each", sizes), rows)
    yield table.Table("Few boxes", ("boxes", "plain numpy", "`overlaps`"), [_beside_numpy(*few) for few in _FEW])
