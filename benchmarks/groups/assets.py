"""What a catalogue costs the game's thread: frames lost while it loads, and a reload under a crowd of each size.

A 60 fps loop draws 1,000 sprites in software while 500 exports of 40 frames load. These are wall times, on all cores.

A reload runs under the real watcher; the median of nine saves. A repaint touches no entity, and changed timings carry
each one over.
"""

import json
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import esper
import numpy as np
import pygame
from PIL import Image, ImageOps

from benchmarks.groups.loading import aseprite, draw_page
from benchmarks.table import Table, by_size, duration, ratio
from benchmarks.timing import Stopwatch, own_world, require_same
from ecs_anim import AnimationSystem, Assets, AssetSystem, RenderSystem, Sheet, SpriteAnimator, Transform

SIZES = (10_000,)
ENTRIES = 500
FRAMES_IN_SHEET = 40
FRAME = 1 / 60
SCREEN = (960, 540)
SPRITES = 1_000  # on the screen, during the loading
IDLE_FRAMES = 120
RELOADS = 9


def save_sheet(folder: Path) -> None:
    folder.mkdir()
    (folder / "sheet.json").write_text(aseprite(draw_page(FRAMES_IN_SHEET, folder / "page.png")), encoding="utf-8")


def spawn(sheet: Sheet, count: int) -> list[SpriteAnimator]:
    random, names = np.random.default_rng(0), list(sheet.clips)
    animators = [SpriteAnimator(names[index % len(names)]).seek(random.random()) for index in range(count)]
    for animator in animators:
        esper.create_entity(sheet.clips, animator, Transform(*(random.random(2) * SCREEN).tolist()))
    return animators


def play(screen: pygame.Surface) -> Iterator[tuple[int, float]]:
    """A loop that shows a frame on the next tick of a 60 Hz clock. Gives the ticks so far, and each frame's time."""
    start, ticks = time.perf_counter(), 0
    while True:
        began = time.perf_counter()
        screen.fill(0)
        esper.process(FRAME)
        now = time.perf_counter()
        ticks = max(ticks, int((now - start) / FRAME)) + 1
        time.sleep(max(start + ticks * FRAME - now, 0))
        yield ticks, now - began


def frames_lost(folder: Path, workers: int | None) -> list[str]:
    """With no `workers`, nothing loads: that is what the machine loses by itself."""
    entries = {str(number): f"{number}/sheet.json" for number in range(ENTRIES)}
    with (
        own_world("loading"),
        Assets({"shown": "shown/sheet.json"} | entries, root=folder, workers=workers or 0) as assets,
    ):
        screen = pygame.Surface(SCREEN)
        spawn(assets["shown"], SPRITES)
        for processor in AssetSystem(assets), AnimationSystem(), RenderSystem(screen):
            esper.add_processor(processor)
        for _ in range(60):
            esper.process(FRAME)
        task, times = assets.load(*([] if workers is None else entries)), []
        for ticks, seconds in play(screen):  # noqa: B007 (the last count is the result)
            times.append(seconds)
            if task.done and (task.total or len(times) == IDLE_FRAMES):
                break
        require_same("loading", [FRAMES_IN_SHEET] * task.total, [len(each.frames) for each in task.result().values()])
    lost, took = f"{1 - len(times) / ticks:.0%}", f"{ticks * FRAME:.1f} s" if task.total else ""
    return [lost, duration(median(times)), duration(max(times)), took]


def repaint(folder: Path, _turn: int) -> None:
    with Image.open(folder / "page.png") as page:
        ImageOps.mirror(page).save(folder / "page.png")


def retime(folder: Path, turn: int) -> None:
    export = json.loads((folder / "sheet.json").read_bytes())
    for frame in export["frames"].values():
        frame["duration"] = 101 + turn
    (folder / "sheet.json").write_text(json.dumps(export), encoding="utf-8")


def reload_costs(folder: Path, count: int) -> list[str]:
    """The CPU time of `AssetSystem` from a save to its swap, plus what the next step takes above an ordinary one."""

    def frame() -> tuple[float, float]:
        time.sleep(FRAME)
        with Stopwatch() as swapping:
            system.process()
        with Stopwatch() as stepping:
            animation.process(FRAME)
        return swapping.seconds, stepping.seconds

    def reload(edit: Callable[[Path, int], None], turn: int) -> float:
        reloads.clear()
        edit(folder, turn)
        frames = []
        while not reloads:
            frames.append(frame())
        return sum(swapping for swapping, _ in frames) + max(frames[-1][1] - ordinary, 0)

    with own_world("reloading"), Assets({"sheet": "sheet.json"}, root=folder).watch() as assets:
        animation, system, reloads = AnimationSystem(), AssetSystem(assets), list[Sheet]()
        animators = spawn(assets["sheet"], count)
        assets.on_written("sheet", reloads.append)
        ordinary = median(frame()[1] for _ in range(60))
        states = [animator.state for animator in animators]
        costs = [median(reload(edit, turn) for turn in range(RELOADS)) for edit in (repaint, retime)]
        require_same("reloading", states, [animator.state for animator in animators])
        require_same("reloading", (100 + RELOADS) / 1000, assets["sheet"].clips[states[0]].frame_duration_at(0))
    return [duration(ordinary), *(f"{ratio(cost / ordinary)} ({duration(cost)})" for cost in costs)]


def run(sizes: Sequence[int]) -> Iterator[Table]:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        save_sheet(folder / "shown")
        for number in range(ENTRIES):
            shutil.copytree(folder / "shown", folder / str(number))
        ways = {"nothing loading": None, "1 worker (default)": 1, "2 workers": 2, "no threads": 0}
        yield Table(
            f"A 60 fps loop that draws {SPRITES:,} sprites while {ENTRIES} sheets of {FRAMES_IN_SHEET} frames load",
            ["", "frames lost", "median frame", "worst frame", "loaded in"],
            [[name, *frames_lost(folder, workers)] for name, workers in ways.items()],
        )
        columns = [reload_costs(folder / "shown", size) for size in sizes]
    rows = list(zip(["a step", "repainted PNG", "changed timings"], *columns, strict=True))
    yield Table("Reloading a sheet: its cost to the game's thread, in steps", by_size("entities", sizes), rows)
