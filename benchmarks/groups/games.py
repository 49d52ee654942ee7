"""A horde game's whole frame beside hand-written pygame: in software, and with Mesa discarding the GPU's drawing."""

import gc
import os
import statistics
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, product

import esper
import numpy as np
import pygame

from benchmarks import table
from benchmarks.scenes.flock import SCREEN
from benchmarks.scenes.horde import GROUND, VARIANTS, Inputs, inputs
from benchmarks.scenes.horde_by_engine import Batched, Lit, Looped
from benchmarks.scenes.horde_by_hand import ByHand
from benchmarks.timing import WITHOUT_RASTERISING, Comparison, Stopwatch, installed, own_world, require_same
from ecs_anim import open_gpu_window

Game = ByHand | Batched | Looped
SIZES = (30, 300, 3_000, 30_000)
DRIVERS: dict[str, type[Game]] = {"batch": Batched, "loops": Looped}
_BACK_ENDS = ("software", "gpu")
CHOICES = (*DRIVERS, *_BACK_ENDS, *VARIANTS, "slowest", "lit")
_USUAL_SIZE = 3_000
_MOST_BLOCKS, _MOST_SECONDS = 32, 3  # a comparison ends at whichever comes first
_LONG_RUN, _WARM_UP = 2_000, 100  # frames
_LIT_VIEWS = {"a quarter as much, at the same zoom": 1, "as much, zoomed out": 0.5}
_PATCH = 16  # pixels. Patches are compared, as the sides round scaled and turned pictures differently.
_MOST_DIFFERENCE = 0.2  # between the sides' patches, as a share of their difference from bare ground


def open_screen(back_end: str, size: tuple[int, int] = SCREEN) -> pygame.Surface:
    if back_end == "software":
        return pygame.Surface(size)
    os.environ.update(WITHOUT_RASTERISING)
    return open_gpu_window(size)


def back_ends() -> Sequence[str]:
    return _BACK_ENDS if installed("moderngl") else _BACK_ENDS[:1]


def _play(game: Game, frames: Sequence[Inputs]) -> tuple[float, list[list[int]]]:
    """The seconds a frame, and who was hit in each."""
    given = [frame.as_lists() for frame in frames] if game.takes_lists else frames
    with Stopwatch() as watch:
        hits = [game.frame(frame) for frame in given]
    return watch.seconds / len(frames), [*map(sorted, hits)]


def look_alike(one: pygame.Surface, other: pygame.Surface) -> bool:
    shape = one.width // _PATCH, _PATCH, one.height // _PATCH, _PATCH, 3
    ours, theirs = (pygame.surfarray.array3d(screen).reshape(shape).mean((1, 3)) for screen in (one, other))
    return bool(np.abs(ours - theirs).sum() <= _MOST_DIFFERENCE * np.abs(ours - GROUND).sum())


def compare(variant: str, driver: str, back_end: str, size: int) -> Comparison:
    """The sides take turns with blocks of frames. The first half of the blocks fills their caches."""
    rules, what = VARIANTS[variant], f"{variant} horde of {size:,}, {driver}, {back_end}"
    frames, block, screen = inputs(rules, size), min(max(24_000 // size, 2), 8), open_screen(back_end)
    blocks: list[tuple[float, float]] = []
    with own_world("horde"):
        by_hand, engine = ByHand(rules, size, open_screen("software")), DRIVERS[driver](rules, size, screen)
        while len(blocks) < 2 or (len(blocks) < _MOST_BLOCKS and block * np.sum(blocks) < _MOST_SECONDS):
            given = list(islice(frames, block))
            (hand_seconds, hand_hits), (seconds, hits) = _play(by_hand, given), _play(engine, given)
            require_same(what, hand_hits, hits)
            blocks.append((hand_seconds, seconds))
    if back_end == "software":
        require_same(f"the picture of the {what}", True, look_alike(by_hand.screen, screen))
    return Comparison(*map(statistics.median, zip(*blocks[len(blocks) // 2 :], strict=True)))


def _by_size(variant: str, ways: Iterable[tuple[str, str]], sizes: Sequence[int]) -> table.Table:
    results = {", ".join(way): [compare(variant, *way, size) for size in sizes] for way in ways}
    by_hand = [table.duration(result.by_hand) for result in next(iter(results.values()))]
    rows = [["by hand", *by_hand], *([name, *map(str, row)] for name, row in results.items())]
    title = f"A frame of the {variant} horde: times as fast as hand-written pygame (the engine's time)"
    return table.Table(title, table.by_size("driven by", sizes), rows)


def _by_variant(ways: Sequence[tuple[str, str]], size: int) -> table.Table:
    rows = [[variant, *(str(compare(variant, *way, size)) for way in ways)] for variant in VARIANTS]
    title = f"Other hordes of {size:,}: times as fast as hand-written pygame (the engine's time)"
    return table.Table(title, ["variant", *map(", ".join, ways)], rows)


def lit_cost(back_end: str, size: int, zoom: float) -> str:
    """The plain and the lit horde take turns with blocks of frames, each in its own world."""
    rules, screen = VARIANTS["plain"], open_screen(back_end)
    frames, blocks = inputs(rules, size), list[list[float]]()
    with own_world("plain"):
        plain = Batched(rules, size, screen)
        with own_world("lit"):
            lit = Lit(rules, size, screen)
            lit.camera.zoom = zoom
            for _ in range(_MOST_BLOCKS):
                given = list(islice(frames, 8))
                blocks.append([])
                for world, game in ("plain", plain), ("lit", lit):
                    esper.switch_world(world)
                    blocks[-1].append(_play(game, given)[0])
    without, seconds = np.median(blocks[len(blocks) // 2 :], axis=0)
    return f"{seconds / without:.2f} ({table.duration(seconds)})"


def _lit(ends: Sequence[str], size: int) -> table.Table:
    rows = [[name, *(lit_cost(end, size, zoom) for end in ends)] for name, zoom in _LIT_VIEWS.items()]
    title = f"The horde of {size:,} with flashes and glows, at half the resolution: times the plain frame (its time)"
    return table.Table(title, ["in view", *ends], rows)


def _long_run(kind: type[Game], variant: str, back_end: str, size: int) -> list[str]:
    with own_world("horde"):
        game = kind(VARIANTS[variant], size, open_screen(back_end))
        gc.collect()
        frames = islice(inputs(VARIANTS[variant], size), _WARM_UP + _LONG_RUN)
        seconds = np.array([_play(game, [frame])[0] for frame in frames][_WARM_UP:])
    median = float(np.median(seconds))
    slow = (f"{table.ratio(one / median)} ({table.duration(one)})" for one in np.percentile(seconds, [99, 100]))
    return [table.duration(median), *slow, str(np.count_nonzero(seconds > 3 * median))]


def _slowest(variant: str, ways: Iterable[tuple[str, str]], size: int) -> table.Table:
    rows = [[f"{driver}, {end}", *_long_run(DRIVERS[driver], variant, end, size)] for driver, end in ways]
    title = f"{_LONG_RUN:,} frames of the {variant} horde of {size:,}, collector on: times the median (the time)"
    return table.Table(title, ["driven by", "median", "99th percentile", "slowest", "frames over 3×"], rows)


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    ends, usual = back_ends(), min(sizes, key=lambda size: abs(size - _USUAL_SIZE))
    batched = [*product(["batch"], ends)]
    yield _by_size("plain", product(DRIVERS, ends), sizes)
    yield _by_variant([*batched, ("loops", "software")], usual)
    yield _lit(ends, usual)
    yield _slowest("plain", batched, usual)


def run_only(sizes: Sequence[int], chosen: Sequence[str]) -> Iterator[table.Table]:
    """The chosen drivers, back ends and variants; with "slowest", their long runs; with "lit", the lit horde."""

    def among(names: Iterable[str]) -> list[str]:
        return [name for name in names if name in chosen]

    ways = [*product(among(DRIVERS) or DRIVERS, among(_BACK_ENDS) or back_ends())]
    for variant in among(VARIANTS) or ["plain"]:
        if "lit" in chosen:
            yield from (_lit(among(_BACK_ENDS) or back_ends(), size) for size in sizes)
        elif "slowest" in chosen:
            yield from (_slowest(variant, ways, size) for size in sizes)
        else:
            yield _by_size(variant, ways, sizes)
