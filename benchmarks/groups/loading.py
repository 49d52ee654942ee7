"""Loading a packed atlas, beside only decoding its PNG and its JSON. A size is a number of frames.

The frames are trimmed; the best of seven. Smaller frames raise the ratio.
"""

import json
from collections.abc import Iterator, Sequence
from math import isqrt
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from benchmarks.table import Table, by_size, duration, ratio
from benchmarks.timing import Stopwatch, require_same
from ecs_anim import load_sheet

SIZES = (200, 2_000, 20_000)
MOST_FRAMES = 20_000
SIDE = 48  # of a trimmed frame
CANVAS = 64
TRIM = 8
FRAMES_IN_CLIP = 10
ROUTES = 7


class Frame(NamedTuple):
    clip: str
    number: int
    x: int
    y: int


def draw_page(count: int, path: Path) -> list[Frame]:
    """Save a page of dithered discs, no two alike."""
    columns = isqrt(count - 1) + 1
    frames = [
        Frame(f"move{i // FRAMES_IN_CLIP}x", i % FRAMES_IN_CLIP, i % columns * SIDE, i // columns * SIDE)
        for i in range(count)
    ]
    page = np.zeros((frames[-1].y + SIDE, columns * SIDE, 4), np.uint8)
    distance = np.hypot(*np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j])
    random = np.random.default_rng(0)
    for frame in frames:
        shades = np.column_stack([random.integers(0, 256, (6, 3)), np.full(6, 255)])
        shade = (distance * 5 + random.random(distance.shape) * 0.3).astype(int).clip(0, 5)
        page[frame.y : frame.y + SIDE, frame.x : frame.x + SIDE] = shades[shade] * (distance < 1)[..., None]
    Image.fromarray(page).save(path)
    return frames


def _json_frame(frame: Frame, **more: Any) -> dict[str, Any]:
    return {
        "frame": {"x": frame.x, "y": frame.y, "w": SIDE, "h": SIDE},
        "rotated": False,
        "trimmed": True,
        "spriteSourceSize": {"x": TRIM, "y": TRIM, "w": SIDE, "h": SIDE},
        "sourceSize": {"w": CANVAS, "h": CANVAS},
        **more,
    }


def aseprite(frames: list[Frame]) -> str:
    tags = [
        {"name": frame.clip, "from": i, "to": min(i + FRAMES_IN_CLIP, len(frames)) - 1, "direction": "forward"}
        for i, frame in enumerate(frames)
        if frame.number == 0
    ]
    listed = {f"page {i}.aseprite": _json_frame(frame, duration=100) for i, frame in enumerate(frames)}
    meta = {"app": "https://www.aseprite.org/", "image": "page.png", "frameTags": tags}
    return json.dumps({"frames": listed, "meta": meta})


def texture_packer(frames: list[Frame]) -> str:
    listed = {f"{frame.clip}_{frame.number}.png": _json_frame(frame, pivot={"x": 0.5, "y": 1}) for frame in frames}
    return json.dumps({"frames": listed, "meta": {"image": "page.png"}})


def sparrow(frames: list[Frame]) -> str:
    lines = "".join(
        f'<SubTexture name="{clip}_{number}" x="{x}" y="{y}" width="{SIDE}" height="{SIDE}" '
        f'frameX="{-TRIM}" frameY="{-TRIM}" frameWidth="{CANVAS}" frameHeight="{CANVAS}"/>\n'
        for clip, number, x, y in frames
    )
    return f'<TextureAtlas imagePath="page.png">\n{lines}</TextureAtlas>'


def libgdx(frames: list[Frame]) -> str:
    return "page.png\n" + "".join(
        f"{clip}\nindex:{number}\nbounds:{x},{y},{SIDE},{SIDE}\noffsets:{TRIM},{TRIM},{CANVAS},{CANVAS}\n"
        for clip, number, x, y in frames
    )


FORMATS = {
    "Aseprite JSON": ("aseprite.json", aseprite),
    "TexturePacker JSON": ("packer.json", texture_packer),
    "Sparrow XML": ("sparrow.xml", sparrow),
    "libGDX": ("libgdx.atlas", libgdx),
}


def _decoding(folder: Path) -> float:
    with Stopwatch() as watch:
        json.loads((folder / "packer.json").read_bytes())
        with Image.open(folder / "page.png") as image:
            image.load()
    return watch.seconds


def _loading(path: Path, frames: list[Frame]) -> float:
    """The sheet is dropped on return, so the next load decodes the page again."""
    with Stopwatch() as watch:
        sheet = load_sheet(path)
    shown = [(name, *region.rect[:2]) for name, clip in sheet.clips.items() for region in clip.frames]
    require_same(path.name, [(frame.clip, frame.x, frame.y) for frame in frames], shown)
    return watch.seconds


def measure(count: int, folder: Path) -> list[str]:
    frames = draw_page(count, folder / "page.png")
    for name, describe in FORMATS.values():
        (folder / name).write_text(describe(frames), encoding="utf-8")
    turns = [
        [_decoding(folder), *(_loading(folder / name, frames) for name, _ in FORMATS.values())] for _ in range(ROUTES)
    ]
    decoding, *loadings = map(min, zip(*turns, strict=True))
    return [duration(decoding), *(f"{ratio(loading / decoding)} ({duration(loading)})" for loading in loadings)]


def run(sizes: Sequence[int]) -> Iterator[Table]:
    counts = list(dict.fromkeys(min(size, MOST_FRAMES) for size in sizes))
    with TemporaryDirectory() as folder:
        columns = [measure(count, Path(folder)) for count in counts]
    rows = list(zip(["decoding the PNG and JSON", *FORMATS], *columns, strict=True))
    title = f"Loading an atlas of {SIDE}×{SIDE} frames: times the cost of only decoding it (load_sheet's time)"
    yield Table(title, by_size("frames", counts), rows)
