"""A large tile map beside a small one that shows the same picture, beside a hand-written loop, and beside pyscroll.

The median of 15 draws. The hand-written loop calls `fblits` over the visible cells. The isometric map shows twice as
many tiles. In the town the camera moves by 2 of the map's pixels a frame, and each figure is the mean of 400 draws, so
it includes baking the chunks that come into view.
"""

import base64
import json
import math
import statistics
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import esper
import numpy as np
import pygame

from benchmarks import table
from benchmarks.timing import Stopwatch, installed, own_world, require_same
from ecs_anim import Camera, RenderSystem, load_tilemap

SIZES = (1_000,)  # cells a side
_SCREEN, _TILE, _KINDS = (1280, 720), 16, 64
_SMALL = 200  # cells a side, which is enough to fill the screen in every scene
_WARM_UP_FRAMES, _TIMED_FRAMES = 45, 15  # chunks are baked once a view has lasted
_ZOOMS, _TOWN, _WALK_FRAMES = (1, 2, 5), 100, 400  # the town's side is in cells
_SCENES = {
    "orthogonal": ("orthogonal", False, 1.0),
    "zoomed to 0.9": ("orthogonal", False, 0.9),
    "infinite": ("orthogonal", True, 1.0),
    "isometric": ("isometric", False, 1.0),
    "hexagonal": ("hexagonal", False, 1.0),
}


def _write(folder: Path, side: int, orientation: str, infinite: bool) -> Path:
    """A map whose middle is the same, whatever its side."""
    dice = np.random.default_rng(0)
    pygame.image.save(
        pygame.surfarray.make_surface(dice.integers(0, 256, (_KINDS * _TILE, _TILE, 3))), folder / "a.png"
    )
    pattern = (np.arange(side) - side // 2) % _SMALL
    gids = dice.integers(1, _KINDS + 1, (_SMALL, _SMALL))[np.ix_(pattern, pattern)].astype("<u4")
    size = {"width": side, "height": side}
    cells = {**size, "data": base64.b64encode(zlib.compress(gids.tobytes())).decode()}
    layer = {"type": "tilelayer", "name": "ground", "encoding": "base64", "compression": "zlib"}
    tile_size = {"tilewidth": _TILE, "tileheight": _TILE}
    fields = {
        **size,
        **tile_size,
        "orientation": orientation,
        "hexsidelength": _TILE // 2,
        "infinite": infinite,
        "tilesets": [{"firstgid": 1, "image": "a.png", **tile_size}],
        "layers": [{**layer, "chunks": [{"x": 0, "y": 0, **cells}]} if infinite else {**layer, **cells}],
    }
    (path := folder / "map.tmj").write_text(json.dumps(fields))
    return path


def _timed(draw: Callable[[], object], surface: pygame.Surface) -> tuple[float, bytes]:
    """The median seconds of a draw, and the picture."""
    seconds = []
    for _ in range(_WARM_UP_FRAMES + _TIMED_FRAMES):
        with Stopwatch() as watch:
            draw()
        seconds.append(watch.seconds)
    return statistics.median(seconds[_WARM_UP_FRAMES:]), pygame.image.tobytes(surface, "RGB")


def _by_engine(path: Path, zoom: float) -> tuple[float, bytes]:
    surface, tilemap = pygame.Surface(_SCREEN), load_tilemap(path)
    width, height = tilemap.pixel_size
    with own_world("tilemaps"):
        esper.create_entity(tilemap)
        renderer = RenderSystem(surface, camera=Camera(width / 2, height / 2, zoom=zoom))
        return _timed(lambda: renderer.process(1 / 60), surface)


def _by_hand(path: Path) -> tuple[float, bytes]:
    """`fblits` over the visible cells of lists, with tiles in the screen's format."""
    surface, tilemap = pygame.Surface(_SCREEN), load_tilemap(path)
    images = {gid: pygame.Surface((_TILE, _TILE)) for gid in tilemap.tiles}
    for gid, image in images.items():
        image.blit(tilemap.tiles[gid].region.surface())
    gids = tilemap.layer("ground").gids.tolist()
    left, top = (int(whole - seen) // 2 for whole, seen in zip(tilemap.pixel_size, _SCREEN, strict=True))
    columns, rows = (
        range(at // _TILE, (at + seen - 1) // _TILE + 1) for at, seen in zip((left, top), _SCREEN, strict=True)
    )

    def draw() -> None:
        surface.fblits([(images[gids[y][x]], (x * _TILE - left, y * _TILE - top)) for y in rows for x in columns])

    return _timed(draw, surface)


def _write_town(folder: Path) -> Path:
    """Ground, and three sparse layers of cut-out tiles. It is XML, which pytmx needs."""
    dice = np.random.default_rng(0)
    pixels = dice.integers(0, 256, (_TILE, _KINDS * _TILE, 4), np.uint8)
    pixels[..., 3] = 255
    pixels[: _TILE // 3, _KINDS * _TILE // 2 :, 3] = 0
    pygame.image.save(pygame.image.frombytes(pixels.tobytes(), (_KINDS * _TILE, _TILE), "RGBA"), folder / "town.png")
    shape, size = (_TOWN, _TOWN), f'width="{_TOWN}" height="{_TOWN}"'
    layers = [dice.integers(1, _KINDS // 2 + 1, shape)]
    layers += [dice.integers(_KINDS // 2 + 1, _KINDS + 1, shape) * (dice.random(shape) < 0.05) for _ in range(3)]
    tile_size = f'tilewidth="{_TILE}" tileheight="{_TILE}"'
    lines = [
        f'<map orientation="orthogonal" {size} {tile_size}>',
        f'<tileset firstgid="1" name="town" {tile_size}>',
        f'<image source="town.png" width="{_KINDS * _TILE}" height="{_TILE}"/></tileset>',
        *(
            f'<layer name="{number}" {size}><data encoding="csv">{",".join(map(str, gids.flat))}</data></layer>'
            for number, gids in enumerate(layers)
        ),
        "</map>",
    ]
    (path := folder / "town.tmx").write_text("\n".join(lines))
    return path


def _walked(draw: Callable[[tuple[int, int]], object], surface: pygame.Surface, zoom: int) -> tuple[float, bytes]:
    """The mean seconds of a draw, baking included, and the last picture. It goes round the town at 2 pixels a frame."""
    middle = _TOWN * _TILE // 2
    across, down = (middle - side / zoom / 2 - _TILE for side in _SCREEN)
    turns = (2 * frame / max(across, down) for frame in range(_WARM_UP_FRAMES + _WALK_FRAMES))
    places = [(round(middle + across * math.cos(turn)), round(middle + down * math.sin(turn))) for turn in turns]
    for place in places[:_WARM_UP_FRAMES]:
        draw(place)
    with Stopwatch() as watch:
        for place in places[_WARM_UP_FRAMES:]:
            draw(place)
    return watch.seconds / _WALK_FRAMES, pygame.image.tobytes(surface, "RGB")


def _town_by_engine(path: Path, zoom: int) -> tuple[float, bytes]:
    surface, camera = pygame.Surface(_SCREEN), Camera(zoom=zoom)
    with own_world("tilemaps"):
        esper.create_entity(load_tilemap(path))
        renderer = RenderSystem(surface, camera=camera)

        def draw(place: tuple[int, int]) -> None:
            camera.position = place
            renderer.process(1 / 60)

        return _walked(draw, surface, zoom)


def _town_by_pyscroll(path: Path, zoom: int) -> tuple[float, bytes]:
    import pyscroll
    import pytmx

    surface = pygame.display.set_mode(_SCREEN)  # pytmx converts its tiles to the window's format
    renderer = pyscroll.BufferedRenderer(pyscroll.TiledMapData(pytmx.load_pygame(str(path))), _SCREEN, zoom=zoom)

    def draw(place: tuple[int, int]) -> None:
        renderer.center(place)
        renderer.draw(surface, surface.get_rect())

    return _walked(draw, surface, zoom)


def _town_table() -> table.Table:
    with tempfile.TemporaryDirectory() as folder:
        path = _write_town(Path(folder))
        results = {"ecs-anim": [_town_by_engine(path, zoom) for zoom in _ZOOMS]}
        if installed("pyscroll") and installed("pytmx"):
            theirs = results[f"pyscroll {version('pyscroll')}"] = [_town_by_pyscroll(path, zoom) for zoom in _ZOOMS]
            for zoom, (_, picture), (_, ours) in zip(_ZOOMS, theirs, results["ecs-anim"], strict=True):
                require_same(f"the town at zoom {zoom}", picture, ours)
    rows = [[name, *(table.duration(seconds) for seconds, _ in each)] for name, each in results.items()]
    header = ["library", *(f"zoom {zoom}" for zoom in _ZOOMS)]
    return table.Table("Walking round a town of four layers on 1280 × 720, in software", header, rows)


def run(sizes: Sequence[int]) -> Iterator[table.Table]:
    # Sides that differ by a multiple of 10 put the middle on the same part of a pixel at every zoom here.
    sides = sorted({_SMALL, *(min(max(size - size % 10, _SMALL), 8_000) for size in sizes)})
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        by_hand = [_by_hand(_write(Path(folder), side, "orthogonal", False)) for side in sides]
        rows.append(["by hand, orthogonal", *(table.duration(seconds) for seconds, _ in by_hand)])
        for name, (orientation, infinite, zoom) in _SCENES.items():
            results = [_by_engine(_write(Path(folder), side, orientation, infinite), zoom) for side in sides]
            for _, picture in results:
                require_same(name, (by_hand if (orientation, zoom) == ("orthogonal", 1) else results)[0][1], picture)
            rows.append([name, *(table.duration(seconds) for seconds, _ in results)])
    header = ["map", *(f"{side:,} × {side:,}" for side in sides)]
    yield table.Table("Drawing one layer of 16-pixel tiles on 1280 × 720, in software", header, rows)
    yield _town_table()
