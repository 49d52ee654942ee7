"""The bytes that an animator adds to what esper keeps for its entity.

By `tracemalloc`, spare capacity included.
"""

import gc
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import esper

from benchmarks.scenes import by_hand, engine, graphs
from benchmarks.scenes.crowd import Crowd
from benchmarks.table import Table, by_size
from benchmarks.timing import own_world
from ecs_anim import AnimationSystem, SpriteAnimator

SIZES = (10_000, 100_000)


def _bytes_each(size: int, components: Callable[[], Sequence[object]]) -> float:
    with own_world("memory"):
        system = AnimationSystem()
        tracemalloc.start()
        for _ in range(size):
            esper.create_entity(*components())
        for _ in range(3):
            system.process(1 / 60)
        gc.collect()
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    return held / size


def _added_bytes(size: int, components: Callable[[], Sequence[object]]) -> str:
    """Less what esper keeps for as many components that are shared, and so cost nothing themselves."""
    placeholders = [type("Placeholder", (), {})() for _ in components()]
    return f"{_bytes_each(size, components) - _bytes_each(size, partial(list, placeholders)):,.0f}"


def run(sizes: Sequence[int]) -> Iterator[Table]:
    (kind,) = Crowd(1, graphs.PLATFORMER_CLIPS).kinds
    clips = engine.clips_of(kind)
    entities: dict[str, Callable[[], Sequence[object]]] = {
        "hand-written": lambda: [by_hand.Animation(kind, 1.0, 0)],
        "flipbook": lambda: [clips, SpriteAnimator("idle")],
        "platformer": lambda: [clips, graphs.PLATFORMER, SpriteAnimator()],
    }
    rows = [[name, *(_added_bytes(size, components) for size in sizes)] for name, components in entities.items()]
    yield Table("Memory: bytes for each animator, beyond esper's own", by_size("animator", sizes), rows)
