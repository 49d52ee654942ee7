"""`ecs-anim render`."""

from pathlib import Path

import click
import pygame

from ecs_anim.core.checks import finite
from ecs_anim.core.errors import AssetError, no_such
from ecs_anim.data.facing import Facing
from ecs_anim.data.skeletons.skeleton import Skeleton
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.tilemap import Tilemap
from ecs_anim.tools.cli.outputs import Outputs
from ecs_anim.tools.cli.render.animation import CONTAINERS, RenderOptions, write_animation
from ecs_anim.tools.cli.render.contact_sheet import contact_sheet
from ecs_anim.tools.cli.render.maps import write_map
from ecs_anim.tools.cli.sources import (
    PATH,
    SourceOptions,
    baked_skeleton,
    is_skeleton,
    open_sheet_or_map,
    open_skeleton,
    source_options,
)
from ecs_anim.tools.wording import counted, milliseconds, one_line


def _colour(_context: click.Context, _option: click.Parameter, text: str | None) -> tuple[int, ...] | None:
    try:
        return None if text is None else tuple(pygame.Color(text))
    except ValueError:
        raise click.BadParameter(f"give a colour such as white or #203040, not {text!r}") from None


def _turns(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return finite(float(text), "--direction")
    except ValueError:
        return Facing().angle(text)


@click.command()
@click.argument("file", type=PATH)
@click.option("-o", "--output", type=PATH, required=True, help="A .gif, .apng, .webp or .png file.")
@click.option("--clip", "name", metavar="NAME", help="By default the first, or all on a contact sheet.")
@click.option("--scale", type=click.IntRange(1), default=1, metavar="N", help="Enlarge each pixel N times.")
@click.option("--contact-sheet", "as_sheet", is_flag=True, help="Implied by a .png with no --clip.")
@click.option("--background", metavar="COLOUR", callback=_colour, help="In place of transparency.")
@click.option("--direction", "turns", metavar="WAY", callback=_turns, help="To face: down, up_left... or turns.")
@click.option("--loop", is_flag=True, help="Loop a clip that finishes.")
@source_options
def command(
    file: Path,
    output: Path,
    name: str | None,
    scale: int,
    as_sheet: bool,
    background: tuple[int, ...] | None,
    turns: float | None,
    loop: bool,
    options: SourceOptions,
) -> None:
    """Write a clip of FILE as a GIF, APNG or WebP, or all its clips as a labelled contact sheet.

    A map becomes a picture in a .png, and otherwise an animation of its tiles.
    """
    for_clips = name is not None or as_sheet or loop or turns is not None
    suffix = output.suffix.lower()
    as_sheet = as_sheet or (suffix == ".png" and name is None)
    if suffix not in CONTAINERS:
        raise click.UsageError(f"{output}: the output must end in {', '.join(CONTAINERS)}")
    if as_sheet and (suffix != ".png" or loop or turns is not None):
        raise click.UsageError(
            "a contact sheet is a .png, with no --loop or --direction; for an animation, give --clip"
        )
    outputs = Outputs(output)
    with outputs.reading(file):
        found = open_skeleton(file, options) if is_skeleton(file) else open_sheet_or_map(file, options)
    if isinstance(found, Tilemap):
        if for_clips:
            raise click.UsageError("a map takes no --clip, --contact-sheet, --direction or --loop")
        container = None if suffix == ".png" else CONTAINERS[suffix]
        with outputs.writing() as [draft], draft.open("wb") as stream:
            made = write_map(stream, found, container, RenderOptions(scale, background))
        click.echo(one_line(f"{output}: {made}"))
        return
    with error_context(file):
        if name is not None and name not in found.clips:
            raise AssetError(no_such("clip", name, found.clips))
    names = [*found.clips] if name is None else [name]
    if isinstance(found, Skeleton):  # only what will show is baked
        found = baked_skeleton(file, found, options, name if as_sheet else names[0])
    name, clip = names[0], found.clips[names[0]]
    with error_context(file):
        if turns is not None and clip.facing is None:
            raise AssetError(f'clip "{name}" has no directions; --facing makes them')
    with outputs.writing() as [draft], draft.open("wb") as stream:
        if as_sheet:
            contact_sheet({each: found.clips[each] for each in names}, scale, background).save(stream, "PNG")
        else:
            write_animation(stream, clip, CONTAINERS[suffix], RenderOptions(scale, background, turns, loop))
    others = f" (the first of {len(names):,}; --clip picks another)" if len(names) > 1 else ""
    made = f'clip "{name}", {milliseconds(clip.duration)} ms{others}'
    click.echo(one_line(f"{output}: {'a contact sheet of ' + counted(len(names), 'clip') if as_sheet else made}"))
