"""`ecs-anim view`."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import click
import pygame

from ecs_anim.data.sheet import Sheet
from ecs_anim.tilemap import Tilemap
from ecs_anim.tools.cli.sources import PATH, SourceOptions, open_sheet, open_to_view, source_options

_UNSEEN_DRIVERS = "dummy", "offscreen", "evdev"  # they open a window that nobody can see


@click.command("view")
@click.argument("file", type=PATH)
@click.option("--graph", type=PATH, help="A graph file to play it with.")
@click.option(
    "--wear", nargs=2, multiple=True, metavar="LAYER SHEET", help="A layer to show over it, by path or asset name."
)
@source_options
def command(file: Path, graph: Path | None, wear: tuple[tuple[str, str], ...], options: SourceOptions) -> None:
    """Play a sheet or a map in a window, which reloads it when it is saved. There, ? lists the keys."""
    if not find_spec("pygame_gui"):
        raise click.ClickException(
            "the viewer needs pygame_gui: install the extra ecs-anim[viewer], or pip install 'pygame-gui>=0.6.14'"
        )
    if not _has_display():
        raise click.ClickException("there is no display to open a window on; `ecs-anim render` writes a file instead")
    # Imported here, so that `--help` does not load pygame_gui.
    from ecs_anim.tools.viewer.app import Viewer
    from ecs_anim.tools.viewer.files import Files

    def read_dropped(path: Path) -> Sheet | Tilemap:
        """Layers and an image belong to FILE alone."""
        is_file = path.resolve() == file.resolve()
        return open_to_view(
            path, options if is_file else replace(options, asset=None, layers=None, image=None).suited_to(path)
        )

    def source_of(word: str) -> tuple[Path, Callable[[Path], Sheet]]:
        if options.asset is not None and not Path(word).exists():
            return file, partial(open_sheet, options=replace(options, asset=word))
        own = replace(options, asset=None, layers=None, image=None).suited_to(Path(word))
        return Path(word), partial(open_sheet, options=own)

    width, height = pygame.display.get_desktop_sizes()[0]
    size = min(1280, width * 19 // 20), min(800, height * 9 // 10)
    files = Files(partial(open_to_view, options=options), file, graph, {layer: source_of(word) for layer, word in wear})
    with closing(files), closing(Viewer(files, read_dropped, size)) as viewer:
        viewer.run()


def _has_display() -> bool:
    standard_error = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:  # Wayland's library prints a line of its own as SDL tries it
            os.dup2(nowhere.fileno(), 2)
        pygame.display.init()
    except pygame.error:
        return False
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
    return pygame.display.get_driver() not in _UNSEEN_DRIVERS
