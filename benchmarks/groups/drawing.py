"""Drawing in software, beside `pygame.sprite.Group`. Only the draw call is timed.

The median of nine. The plain scene's pixels must match those of `Group.draw`. The sprites are half opaque, and `Group`
blits them without `RLEACCEL`. The large worlds cull most sprites. A small spinning crowd is still filling the cache of
turned frames, and a large crowd's tints overflow it.
"""

import statistics
from collections.abc import Iterator, Sequence

import pygame

from benchmarks import table
from benchmarks.scenes import drawn
from benchmarks.scenes.flock import SCREEN
from benchmarks.timing import Comparison, Stopwatch, own_world, require_same

SIZES = (100, 10_000)
_WARM_UP_FRAMES, _TIMED_FRAMES = 15, 9
_SCENES = {
    "flips, y-sort, camera; world of 10 screens": drawn.World,
    "the same; world of 1,000 screens": drawn.Sparse,
    "camera zoomed to 0.9": drawn.Zoomed,
    "camera zooming": drawn.Zooming,
    "all spinning": drawn.Spinning,
    "each in a tint of its own": drawn.Tinted,
    "anim.draw in a loop": drawn.OneByOne,
    "anim.draw in a loop, scale 2": drawn.OneByOneScaled,
}
_BESIDE_COPIES = "each in a tint of its own, beside Group.draw of tinted copies"


def measure(kind: type[drawn.Plain], size: int) -> tuple[float, bytes]:
    """The median seconds of a draw, and the last picture."""
    surface, seconds = pygame.Surface(SCREEN), []
    with own_world("drawing"):
        scene = kind(size, surface)
        for _ in range(_WARM_UP_FRAMES + _TIMED_FRAMES):
            scene.change()
            surface.fill(0)
            with Stopwatch() as watch:
                scene.draw()
            seconds.append(watch.seconds)
    return statistics.median(seconds[_WARM_UP_FRAMES:]), pygame.image.tobytes(surface, "RGB")


def _column(size: int) -> Iterator[str]:
    (group, by_group), (plain, by_engine) = measure(drawn.Group, size), measure(drawn.Plain, size)
    require_same(f"drawing {size:,} sprites", by_group, by_engine)
    yield table.duration(group)
    yield str(Comparison(group, plain))
    measured = {kind: measure(kind, size) for kind in _SCENES.values()}
    yield from (str(Comparison(group, seconds)) for seconds, _ in measured.values())
    (copies, by_group), (tinted, by_engine) = measure(drawn.TintedGroup, size), measured[drawn.Tinted]
    require_same(f"drawing {size:,} tinted sprites", by_group, by_engine)
    yield str(Comparison(copies, tinted))


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    rows = list(zip(["Group.draw, plain", "plain", *_SCENES, _BESIDE_COPIES], *map(_column, sizes), strict=True))
    title = "Drawing in software: times as fast as Group.draw of the plain scene (the engine's time)"
    yield table.Table(title, table.by_size("scene", sizes), rows)
