"""The command, as a whole process: its start, and each subcommand. A size is a number of frames.

By the clock: the best of nine for the start, and of three for each subcommand, on sheets of 48x48 frames.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.groups.loading import FRAMES_IN_CLIP, MOST_FRAMES, aseprite, draw_page
from benchmarks.table import Table, by_size, duration, ratio

SIZES = (20, 5_000)
START_RUNS, ROUTES = 9, 3
COMMAND = ("-m", "ecs_anim")
LINES = {
    "info --json": "info sheet.json --json",
    "check, with a graph": "check sheet.json graph.json",
    "graph": "graph graph.json",
    "render, all frames as a GIF": "render long.json -o out.gif",
    "render, a contact sheet": "render sheet.json -o out.png",
    "pack": "pack sheet.json -o atlas.json",
}


def _seconds(arguments: Sequence[str], folder: Path | None = None) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def _graph(clips: list[str]) -> str:
    """Each state leads to the next, and any to each of the first ten."""
    chosen = [{"source": "*", "target": clip, "when": f"mode == {i + 1}"} for i, clip in enumerate(clips[:10])]
    onward = [{"source": clips[i - 1], "target": clip, "finished": True} for i, clip in enumerate(clips)]
    return json.dumps({"params": {"mode": 0}, "transitions": chosen + onward})


def measure(count: int, folder: Path) -> list[str]:
    frames = draw_page(count, folder / "page.png")
    untagged = json.loads(aseprite(frames))
    del untagged["meta"]["frameTags"]
    (folder / "long.json").write_text(json.dumps(untagged), encoding="utf-8")
    (folder / "sheet.json").write_text(aseprite(frames), encoding="utf-8")
    (folder / "graph.json").write_text(_graph([frame.clip for frame in frames[::FRAMES_IN_CLIP]]), encoding="utf-8")
    return [
        duration(min(_seconds([*COMMAND, *line.split()], folder) for _ in range(ROUTES))) for line in LINES.values()
    ]


def run(sizes: Sequence[int]) -> Iterator[Table]:
    turns = [(_seconds(["-c", "import numpy, pygame"]), _seconds([*COMMAND, "--help"])) for _ in range(START_RUNS)]
    libraries, help_ = map(min, zip(*turns, strict=True))
    starts = [
        ["import numpy, pygame", duration(libraries)],
        ["ecs-anim --help", f"{ratio(help_ / libraries)} ({duration(help_)})"],
    ]
    yield Table("Starting a process", ["", "wall time"], starts)
    counts = list(dict.fromkeys(min(max(size, 2 * FRAMES_IN_CLIP), MOST_FRAMES // 4) for size in sizes))
    with TemporaryDirectory() as folder:
        columns = [measure(count, Path(folder)) for count in counts]
    rows = list(zip(LINES, *columns, strict=True))
    yield Table(f"Each subcommand, on clips of {FRAMES_IN_CLIP} frames: wall time", by_size("frames", counts), rows)
