"""Baking the demo's fox with the default options. A size is a frame's side.

It has three clips, baked at 12 fps in eight directions.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.table import Table, duration
from benchmarks.timing import Stopwatch
from ecs_anim import Model, bake, load_model

SIZES = (64, 128)
LARGEST = 256
FOX = Path(__file__).parents[2] / "demo" / "art" / "fox.glb"


def measure(fox: Model, side: int) -> list[str]:
    with Stopwatch() as watch:
        count = len(bake(fox, size=side).frames)
    return [f"{side}×{side}", f"{count}", duration(watch.seconds), duration(watch.seconds / count)]


def run(sizes: Sequence[int]) -> Iterator[Table]:
    fox = load_model(FOX)
    rows = [measure(fox, side) for side in dict.fromkeys(min(max(size, 2), LARGEST) for size in sizes)]
    yield Table(f"Baking a fox of {len(fox.triangles)} triangles", ["size", "frames", "in all", "a frame"], rows)
