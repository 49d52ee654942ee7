"""The options that say how to read a file, and the way from a path and those options to a sheet or a map."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Any

import click

import ecs_anim
from ecs_anim.core.errors import AssetError, MissingNameError, no_such
from ecs_anim.data.clip import DEFAULT_FPS
from ecs_anim.data.clips import AnyClips, Clips
from ecs_anim.data.facing import Facing
from ecs_anim.data.region import Pair
from ecs_anim.data.sheet import Sheet, untimed_clips
from ecs_anim.loaders import ASEPRITE_SUFFIXES, BINARY_SKELETONS, IMAGE_SUFFIXES, MAP_SUFFIXES, MODEL_SUFFIXES
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.loaders.common.folding import fold
from ecs_anim.loaders.common.options import Pivot
from ecs_anim.loaders.described.atlas import atlas
from ecs_anim.loaders.sheet_file import load_sheet
from ecs_anim.tilemap import Tilemap
from ecs_anim.tools.map_scene import show_only
from ecs_anim.tools.wording import pixel_pair

_GRID_OPTIONS = ("cell", "margin", "spacing")
_BAKE_OPTIONS = ("size", "directions", "elevation", "forward", "antialias")
_LOAD_SKELETON_OPTIONS = ("armature", "atlas", "premultiplied")
_SKELETON_OPTIONS = (*_LOAD_SKELETON_OPTIONS, "skin", "without")
_SKELETON_SIZE = 384  # pixels; at its own size, a large one takes minutes to bake
_SHEET_OPTIONS = ("pivot", "facing", "layers", "image")


class _Path(click.Path):
    def convert(self, value: str | PathLike[str], param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":  # as from an unset shell variable; `Path` would take it for the working folder
            self.fail("the path is empty", param, ctx)
        return super().convert(value, param, ctx)


PATH = _Path(path_type=Path, readable=False)  # the loaders say what is wrong with one


@dataclass(frozen=True)
class SourceOptions:
    """`None` is an option that was not given."""

    asset: str | None = None
    cell: Pair | None = None
    margin: Pair | None = None
    spacing: Pair | None = None
    fps: float | None = None
    pivot: Pivot | None = None
    layers: tuple[str, ...] | None = None
    image: Path | None = None
    facing: Facing | None = None
    size: Pair | None = None
    directions: int | None = None
    elevation: float | None = None
    forward: str | None = None
    antialias: bool | None = None
    armature: str | None = None
    atlas: Path | None = None
    without: tuple[str, ...] | None = None
    premultiplied: bool | None = None
    skin: tuple[str, ...] | None = None

    def given(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}

    def suited_to(self, path: Path) -> "SourceOptions":
        """Without the options for other kinds of file, as when several files share one command line."""
        suffix = path.suffix.lower()
        if is_model(path):
            return SourceOptions(**self.given("fps", *_BAKE_OPTIONS))
        if is_skeleton(path):
            return SourceOptions(**self.given("fps", "size", "antialias", *_SKELETON_OPTIONS))
        if _is_map(path):
            return SourceOptions(**self.given("layers", "image"))
        unsuited = [*_BAKE_OPTIONS, *_SKELETON_OPTIONS]
        if suffix != ".toml":
            unsuited.append("asset")
        if suffix not in (*ASEPRITE_SUFFIXES, ".json"):
            unsuited.append("layers")
        if self.cell and not (suffix in IMAGE_SUFFIXES and len(load_sheet(path).frames) == 1):
            unsuited += _GRID_OPTIONS
        return replace(self, **dict.fromkeys(unsuited))


def is_model(path: Path) -> bool:
    return path.suffix.lower() in MODEL_SUFFIXES


def is_skeleton(path: Path) -> bool:
    return path.suffix.lower() in BINARY_SKELETONS or _type_by_content(path) == "skeleton"


def _is_map(path: Path) -> bool:
    return path.suffix.lower() in MAP_SUFFIXES or _type_by_content(path) == "tilemap"


def _type_by_content(path: Path) -> str | None:
    if path.suffix.lower() not in (".json", ".xml"):
        return None
    from ecs_anim.assets.registry import type_by_content  # here, so that other files do not wait for it

    try:
        return type_by_content(path)
    except (AssetError, OSError):  # reading it as a sheet then gives the cause
        return None


def _is_catalogue(path: Path, options: SourceOptions) -> bool:
    return options.asset is not None or path.suffix.lower() == ".toml"


def open_sheet_or_map(path: Path, options: SourceOptions) -> Sheet | Tilemap:
    """As `open_sheet`, for the commands that also show tile maps."""
    if _is_catalogue(path, options):
        found: Sheet | Tilemap = _from_catalogue(path, options, ("sheet", "tilemap"))
        return found
    if not _is_map(path):
        return open_sheet(path, options)
    _refuse(
        path,
        options.given("fps", "pivot", "facing", *_GRID_OPTIONS, *_BAKE_OPTIONS, *_SKELETON_OPTIONS),
        "is not for a map",
    )
    tilemap = ecs_anim.load_tilemap(path, image=options.image)
    if options.layers:
        try:
            show_only(tilemap, options.layers)
        except MissingNameError as error:
            raise AssetError(f"{path}: {error}") from None
    return tilemap


def open_to_view(path: Path, options: SourceOptions) -> Sheet | Tilemap:
    """As `open_sheet_or_map`, but a skeleton's frames are painted as they are shown."""
    if _is_catalogue(path, options) or not is_skeleton(path):
        return open_sheet_or_map(path, options)
    from ecs_anim.baking.baker import preview  # here, so that other files do not wait for it

    skeleton = open_skeleton(path, options)
    with error_context(path):
        return preview(skeleton, **options.given("size", "fps", "antialias", "skin"))


def open_sheet(path: Path, options: SourceOptions) -> Sheet:
    """Load a sheet, cut a grid or bake a model or skeleton. A bad file or an unsuited option raises `AssetError`."""
    if _is_catalogue(path, options):
        sheet: Sheet = _from_catalogue(path, options, ("sheet",))
        return sheet
    if is_model(path):
        model = _model(path, options)
        with error_context(path):
            return ecs_anim.bake(model, **options.given("fps", *_BAKE_OPTIONS))
    if is_skeleton(path):
        return baked_skeleton(path, open_skeleton(path, options), options)
    _refuse(path, options.given(*_SKELETON_OPTIONS), "is only for a skeleton")
    _refuse(path, options.given(*_BAKE_OPTIONS), "is only for a model")
    if options.cell:
        _refuse(path, options.given("layers", "image"), "is not for a grid")
        return _grid(path, options.cell, options)
    _refuse(path, options.given(*_GRID_OPTIONS), "needs --cell")
    return load_sheet(path, **options.given("fps", *_SHEET_OPTIONS))


def open_clips(path: Path, options: SourceOptions) -> AnyClips:
    """As `open_sheet`, but nothing is baked."""
    if is_skeleton(path):
        return open_skeleton(path, options).clips
    return (_model(path, options) if is_model(path) else open_sheet(path, options)).clips


def _from_catalogue(path: Path, options: SourceOptions, kinds: tuple[str, ...]) -> Any:
    """Loaded here and not by `Assets`, so that the catalogue and the sheet's files count as read by the caller."""
    # Imported here, so that other files do not wait for it.
    from ecs_anim.assets.catalogue import Assets
    from ecs_anim.assets.registry import TYPES, type_by_content

    _refuse(
        path,
        options.given("fps", *_GRID_OPTIONS, *_SHEET_OPTIONS, *_BAKE_OPTIONS, *_SKELETON_OPTIONS),
        "is not for a catalogue",
    )
    with error_context(path):
        is_graph = type_by_content(path) in ("graph", "overlays")
    if is_graph:
        raise AssetError(f"{path}: it is a graph, not a sheet; `ecs-anim graph` draws it")
    with Assets.from_file(path, workers=0) as assets, error_context(path):
        entries = {each: entry for each in assets if (entry := assets.entry(each)).type in kinds}
        sheets = [each for each, entry in entries.items() if entry.type == "sheet"]
        what, name = "sheet" if len(sheets) == len(entries) else "sheet or map", options.asset
        if name is None and len(sheets or entries) != 1:
            choice = f"give --asset and one of its {what.replace(' or', 's or')}s: {', '.join(entries)}"
            raise AssetError(choice if entries else "it has no sheet")
        name = next(iter(sheets or entries)) if name is None else name
        if name not in entries:
            raise AssetError(no_such(what, name, entries))
        with error_context(f'asset "{name}"'):
            return TYPES["sheet" if name in sheets else "tilemap"].load(entries[name])


def _model(path: Path, options: SourceOptions) -> "ecs_anim.Model":
    _refuse(path, options.given("asset", *_GRID_OPTIONS, *_SHEET_OPTIONS, *_SKELETON_OPTIONS), "is not for a model")
    return ecs_anim.load_model(path)


def open_skeleton(path: Path, options: SourceOptions) -> "ecs_anim.Skeleton":
    unsuited = options.given("asset", "directions", "elevation", "forward", *_GRID_OPTIONS, *_SHEET_OPTIONS)
    _refuse(path, unsuited, "is not for a skeleton")
    return ecs_anim.load_skeleton(path, ignore=options.without or (), **options.given(*_LOAD_SKELETON_OPTIONS))


def baked_skeleton(path: Path, skeleton: "ecs_anim.Skeleton", options: SourceOptions, clip: str | None = None) -> Sheet:
    with error_context(path):
        size = options.size or _SKELETON_SIZE
        return ecs_anim.bake(skeleton, size=size, clips=clip, **options.given("fps", "antialias", "skin"))


def _refuse(path: Path, options: dict[str, Any], why: str) -> None:
    for name in options:
        raise AssetError(f"{path}: --{name} {why}")


def _grid(path: Path, cell: Pair, options: SourceOptions) -> Sheet:
    """The clips `row_0`, `row_1` and so on, less blank cells and blank rows."""
    pictures = load_sheet(path).frames
    with error_context(path):
        if path.suffix.lower() not in IMAGE_SUFFIXES or len(pictures) != 1:
            raise AssetError("--cell cuts a still image, and this has frames of its own")
    frames = atlas(path, width=cell[0], height=cell[1], **options.given("margin", "spacing", "pivot"))
    columns = sum(frame.rect[1] == frames[0].rect[1] for frame in frames)
    rows: dict[str, list[int]] = {}
    for index, frame in enumerate(frames):
        if frame.piece().get_bounding_rect():
            rows.setdefault(f"row_{index // columns}", []).append(index)
    with error_context(path):
        if not rows:
            raise AssetError("every cell is blank")
        clips = untimed_clips(rows, frames, DEFAULT_FPS if options.fps is None else options.fps)
        return Sheet(frames, Clips(fold(clips, options.facing)))


def _pixels(_context: click.Context, _option: click.Parameter, text: str | None) -> Pair | None:
    if text is None:
        return None
    try:
        return pixel_pair(text)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _fractions(_context: click.Context, _option: click.Parameter, text: str | None) -> Pivot | None:
    if text is None:
        return None
    try:
        across, down = map(float, text.strip("()[] ").split(","))
    except ValueError:
        raise click.BadParameter(f"give two fractions of the frame, such as 0.5,1 for the feet, not {text!r}") from None
    return across, down


_OPTIONS = (
    click.option("--asset", metavar="NAME", help="Which one, if the file is a catalogue of several."),
    click.option("--cell", metavar="WxH", callback=_pixels, help="Cut an image into cells; each row is a clip."),
    click.option("--margin", metavar="WxH", callback=_pixels, help="Pixels round that grid."),
    click.option("--spacing", metavar="WxH", callback=_pixels, help="Pixels between its cells."),
    click.option("--fps", type=float, help="The rate of frames with no duration, and of a model's."),
    click.option("--pivot", metavar="X,Y", callback=_fractions, help="As fractions of a frame; 0.5,1 is the feet."),
    click.option(
        "--layers", metavar="NAME", multiple=True, help="A layer of Aseprite or of a map to show; repeat it for more."
    ),
    click.option("--image", type=PATH, help="In place of the image that an atlas or a map names."),
    click.option("--facing", is_flag=True, help="Fold walk_up, walk_left... or walk_0, walk_1... into one clip."),
    click.option("--facing-first", metavar="TURNS", type=float, help="Which way run 0 faces; 0 is right, 0.25 up."),
    click.option("--facing-step", metavar="TURNS", type=float, help="From one run to the next; by default 0.25."),
    click.option("--mirror", is_flag=True, help="Flipped runs serve the opposite side."),
    click.option("--size", metavar="WxH", callback=_pixels, help="Of the frames that a model or skeleton is baked to."),
    click.option("--directions", type=int, help="How many ways a baked model faces."),
    click.option("--elevation", metavar="DEGREES", type=float, help="By which the camera looks down on it."),
    click.option("--forward", type=click.Choice(["+z", "+x", "-z", "-x"], False), help="The axis that it faces."),
    click.option("--antialias/--no-antialias", default=None, help="Whether its edges are soft."),
    click.option("--armature", metavar="NAME", help="Which one of a DragonBones file."),
    click.option("--atlas", type=PATH, help="In place of the one beside a skeleton."),
    click.option("--without", metavar="FEATURE", multiple=True, help="A skeleton's `ignore`, such as physics."),
    click.option("--premultiplied", is_flag=True, default=None, help="For a skeleton's atlas that does not say so."),
    click.option("--skin", metavar="NAME", multiple=True, help="Of a skeleton; repeat it to combine several."),
)


def source_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command these options, which it receives as `options: SourceOptions`."""

    @wraps(command)
    def gathering(facing_first: float | None, facing_step: float | None, mirror: bool, **given: Any) -> None:
        turns = {key: value for key, value in (("first", facing_first), ("step", facing_step)) if value is not None}
        given["facing"] = Facing(**turns, mirror=mirror) if given["facing"] or turns or mirror else None
        given |= {name: given[name] or None for name in ("layers", "without", "skin", "premultiplied")}
        options = SourceOptions(**{field.name: given.pop(field.name) for field in fields(SourceOptions)})
        command(options=options, **given)

    decorated: Callable[..., None] = gathering
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated
