"""Loading a layered `.aseprite` file, beside only inflating its cels. A size is a number of frames.

The best of five loads.
"""

import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import aseprite_writer as write
from benchmarks.table import Table, duration, ratio
from benchmarks.timing import Stopwatch
from ecs_anim import load_sheet
from ecs_anim.loaders.aseprite.parsing import parse

SIZES = (200, 2_000)
MOST_FRAMES = 2_000
SIDE = 128
ROUTES = 5
FRAMES_IN_TAG = 10
SCREEN = 2


class Part(NamedTuple):
    """An oval of a character, on a layer of its own."""

    name: str
    centre: tuple[int, int]
    radii: tuple[int, int]
    colour: tuple[int, int, int]
    soft: bool = False  # see-through all over; any other is only at its rim
    mode: int = 0


PARTS = (
    Part("shadow", (64, 114), (40, 9), (20, 15, 40), soft=True),
    Part("cape", (54, 70), (36, 42), (170, 40, 60)),
    Part("legs", (64, 96), (22, 22), (70, 70, 120)),
    Part("body", (64, 66), (27, 32), (90, 150, 200)),
    Part("head", (66, 30), (21, 21), (240, 190, 150)),
    Part("arm", (84, 66), (22, 11), (220, 170, 130)),
    Part("sword", (106, 46), (7, 38), (200, 210, 220)),
    Part("glow", (100, 46), (18, 24), (255, 210, 90), soft=True, mode=SCREEN),
)


def drawn(part: Part, phase: float) -> NDArray[np.uint8]:
    """An outlined oval in dithered shades, whose shape and lighting change with `phase`."""
    across, down = (round(radius * (1 + 0.08 * np.sin(phase + turn))) for turn, radius in enumerate(part.radii))
    rows, columns = np.mgrid[-down : down + 1, -across : across + 1]
    distance = np.hypot(columns / across, rows / down)
    depth = (1 - distance) * min(across, down)  # pixels in from the rim
    folds = np.sin(columns / 4 + phase) * np.cos(rows / 6)
    shade = np.floor(5 * (1 - distance) + folds + 0.4 * ((rows + columns) % 2)) / 12 + 0.6
    colour = np.multiply.outer(np.where((depth < 2) & (not part.soft), 0.3, shade), part.colour)
    alpha = np.clip(1 - distance if part.soft else depth, 0, 1) * 255
    pixels: NDArray[np.uint8] = np.dstack([colour.clip(0, 255) * (alpha >= 1)[..., None], alpha]).astype(np.uint8)
    return pixels


def character(frame_count: int) -> bytes:
    """Every cel of every frame is drawn anew: none is linked."""
    starts = range(0, frame_count, FRAMES_IN_TAG)
    setup = [
        *(write.layer(part.name, mode=part.mode) for part in PARTS),
        write.tags(*((f"move {first}", first, min(first + FRAMES_IN_TAG, frame_count) - 1, 0, 0) for first in starts)),
    ]
    frames = []
    for index in range(frame_count):
        chunks = [] if index else setup
        for layer, part in enumerate(PARTS):
            pixels = drawn(part, 0.37 * index + layer)
            x, y = part.centre[0] - pixels.shape[1] // 2, part.centre[1] - pixels.shape[0] // 2
            chunks.append(write.cel(layer, pixels, x, y))
        frames.append(write.frame(*chunks))
    return write.sprite((SIDE, SIDE), frames)


def seconds(work: Callable[[], object]) -> float:
    with Stopwatch() as watch:
        work()
    return watch.seconds


def measure(frame_count: int, path: Path) -> list[str]:
    path.write_bytes(content := character(frame_count))
    streams = [cel.image.stored for frame in parse(content).frames for cel in frame.cels.values()]

    def inflate() -> None:
        for stream in streams:
            zlib.decompress(stream)

    turns = [(seconds(inflate), seconds(lambda: load_sheet(path))) for _ in range(ROUTES)]
    inflating, loading = map(min, zip(*turns, strict=True))
    return [f"{frame_count:,}", duration(inflating), duration(loading), ratio(loading / inflating)]


def run(sizes: Sequence[int]) -> Iterator[Table]:
    with TemporaryDirectory() as folder:
        counts = dict.fromkeys(min(size, MOST_FRAMES) for size in sizes)
        rows = [measure(count, Path(folder) / "character.aseprite") for count in counts]
    title = f"An .aseprite file of {len(PARTS)} layers, {SIDE}×{SIDE}"
    yield Table(title, ["frames", "inflating its cels", "load_sheet", "cost"], rows)
