"""Finds the files to check, tells what each is meant to be even if it is damaged, and loads it for its errors."""

from collections.abc import Iterator, Set
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path, PurePath
from typing import NamedTuple

from ecs_anim.assets.catalogue import Assets
from ecs_anim.assets.entry import pop_version, read_entry
from ecs_anim.assets.registry import TYPE_BY_SUFFIX, TYPES
from ecs_anim.core.errors import AnimationError, AssetError, no_such
from ecs_anim.data.clips import Clips
from ecs_anim.loaders import IMAGE_SUFFIXES
from ecs_anim.loaders.common.documents import read_document
from ecs_anim.loaders.common.faults import error_context
from ecs_anim.loaders.common.files import read_text
from ecs_anim.loaders.common.typed_json import top_keys
from ecs_anim.loaders.graph_file import GRAPH_KEYS, OVERLAYS, GraphFile, has_masks
from ecs_anim.loaders.image_files import walk
from ecs_anim.tools.cli.check.partial_graph import PartialGraph
from ecs_anim.tools.cli.check.problems import Problem, collecting, faults_as_problems, flaws_as_problems
from ecs_anim.tools.cli.sources import SourceOptions, open_clips

_GRAPH_FILES = ("graph", "overlays")
_LOADED_AS_ASSETS = ("tilemap", "bitmapfont", "palette", "sound")

_SHEET_KEYS = {"frames", "textures"}
_CUTTING_KEYS = {"clips", "columns", "rows", "regions", "slice_x", "slice_y", "frame_width", "frame_height"}
_TOLD_BY_CONTENT = (".json", ".toml", ".xml")

_ART = ("sheet", "model", "skeleton", "graph", "overlays", "tilemap", "bitmapfont")


class Location(NamedTuple):
    """A file on the command line, or an entry of a catalogue."""

    path: Path | None
    catalogue: Path | None = None
    name: str | None = None

    def __str__(self) -> str:
        return str(self.path) if self.catalogue is None else f'{self.catalogue}: asset "{self.name}"'

    @property
    def title(self) -> str:
        return str(self.path) if self.name is None else f'asset "{self.name}"'

    @property
    def short_name(self) -> str:
        """The asset's name, or else the file's with no suffix."""
        return self.name or (self.path.stem if self.path else "")

    def answers_to(self, word: str) -> bool:
        return word == self.name or (self.path is not None and self.path.resolve() == Path(word).resolve())


@dataclass
class Findings:
    own_types: tuple[str, ...] = ()
    problems: list[Problem] = field(default_factory=list)
    own_data: list[Path] = field(default_factory=list)  # a game's, which only has to parse
    sheets: dict[Location, Clips | None] = field(default_factory=dict)  # None if it did not load
    graphs: dict[Location, PartialGraph | None] = field(default_factory=dict)

    def add_file(self, path: Path, options: SourceOptions) -> None:
        with flaws_as_problems(self.problems), collecting(self.problems):
            kind = _kind_of(path)
            if kind in _GRAPH_FILES:
                self._add_graph(Location(path), path)
            elif kind == "catalogue":
                self._add_catalogue(path)
            elif kind == "json":
                self.own_data.append(path)
            elif kind in _LOADED_AS_ASSETS:
                _load_alone(path, kind)
            else:
                self.sheets[Location(path)] = None
                with faults_as_problems(self.problems):
                    self.sheets[Location(path)] = open_clips(path, options.suited_to(path))

    def leave_to_catalogues(self, found: Set[Path]) -> None:
        """A graph that was `found` in a folder, and that a catalogue names, goes only with that catalogue's sheets."""
        named = {graph.path.resolve() for graph in self.graphs if graph.catalogue and graph.path}
        for path in found:
            if path.resolve() in named:
                self.graphs.pop(Location(path), None)

    def _add_graph(self, location: Location, path: Path, kind: str | None = None) -> None:
        self.graphs[location] = None
        with collecting(self.problems, path if location.catalogue is None else f"{location}: {path}"):
            self.graphs[location] = parsed = PartialGraph(file := GraphFile(read_document(path)))
            if kind and not parsed.problems:  # the file may lack the part that its entry asks for
                file.own_graph() if kind == "graph" else file.some_overlays()

    def _add_catalogue(self, path: Path) -> None:
        with error_context(path):
            entries = read_document(path)
        with collecting(self.problems, path):
            pop_version(entries)
        for name, entry in entries.items():
            if isinstance(entry, dict) and entry.get("type") in self.own_types:
                entry = {"path": entry.get("path"), "type": "binary"}
            with collecting(self.problems, path):
                self._add_entry(Assets({name: entry}, root=path.parent, workers=0), path, name)

    def _add_entry(self, assets: Assets, catalogue: Path, name: str) -> None:
        with error_context(f'asset "{name}"'):
            entry = assets.entry(name)
        location = Location(entry.path, catalogue, name)
        if entry.type in _GRAPH_FILES:
            self.problems += [Problem(no_such("option", key, ())).at(location) for key in entry.options]
            self._add_graph(location, entry.file, entry.type)
        elif entry.type in ("sheet", "model", "skeleton"):
            self.sheets[location] = None
            with faults_as_problems(self.problems, location):
                self.sheets[location] = assets[name].clips
        else:
            assets[name]


def _load_alone(path: Path, kind: str) -> None:
    asset_type = TYPES[kind]
    if asset_type.before:
        asset_type.before()
    try:
        asset_type.load(read_entry(path.name, path, Path()))
    except AssetError as error:  # some loaders name the file themselves
        raise AssetError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None


def _kind_of(path: Path) -> str | None:
    """An asset type, "catalogue", or "json" for a game's own data."""
    suffix = path.suffix.lower()
    with error_context(path):
        kind = Assets({"file": path}, workers=0).entry("file").type
        if path.is_dir() or suffix not in (".toml", ".json") or kind not in ("json", None):
            return kind
        if suffix == ".json":
            if not (keys := top_keys(path)):
                return "json"
            if keys & _SHEET_KEYS and (keys <= _SHEET_KEYS or '"frame"' in read_text(path)):
                return "sheet"
        document = read_document(path)
    keys = document.keys() - {"version"}
    known = keys & GRAPH_KEYS
    if has_masks(document) or (known and keys - known == {OVERLAYS}):  # a catalogue may have an entry of that name
        known.add(OVERLAYS)
    has_list = any(isinstance(value, list) for value in document.values())  # which no entry is
    if known == keys or len(known) > 1 or (known and has_list):
        return "graph"
    return "catalogue" if 2 * sum(_is_like_an_entry(document[key]) for key in keys) >= len(keys) else "json"


def _is_like_an_entry(value: object) -> bool:
    """Whether it gives a file as a catalogue does, perhaps with a slip."""
    if isinstance(value, str):
        return value.endswith("/") or PurePath(value).suffix.lower() in (*TYPE_BY_SUFFIX, *_TOLD_BY_CONTENT)
    if not isinstance(value, dict):
        return False
    paths = get_close_matches("path", value, cutoff=0.75)
    is_cut = bool(value.keys() & {"image", "json"} and value.keys() & _CUTTING_KEYS)
    return is_cut or str(value.get("type")) in TYPES or any(isinstance(value[key], str) for key in paths)


def files_to_check(path: Path) -> list[Path]:
    """A folder gives the art and the catalogues at any depth, and itself as the sheet of its images."""
    inside: list[Path] = []
    with suppress(AnimationError, OSError):  # loading it says what is wrong
        inside = list(_files_in(path)) if path.is_dir() else []
    has_images = any(file.suffix.lower() in IMAGE_SUFFIXES for file in inside)
    ours = [file for file in inside if file.suffix.lower() not in IMAGE_SUFFIXES and _is_ours(file)]
    return [path, *ours] if has_images or not ours else ours


def _files_in(root: Path) -> Iterator[Path]:
    for folder, names in walk(root):
        yield from (root.joinpath(*folder, name) for name in names)


def _is_ours(file: Path) -> bool:
    try:
        kind = _kind_of(file)
    except AnimationError:  # a document that is too damaged to tell may well be, but a JSON list is not
        return file.suffix.lower() == ".toml" or (file.suffix.lower() == ".json" and not _is_a_list(file))
    return _names_art(file) if kind == "catalogue" else kind in _ART


def _is_a_list(document: Path) -> bool:
    with suppress(AnimationError, OSError):
        return read_text(document).lstrip().startswith("[")
    return False


def _names_art(document: Path) -> bool:
    """Tells a catalogue from a game's settings."""
    with suppress(AnimationError):
        for name, entry in read_document(document).items():
            with suppress(AnimationError):
                found = Assets({name: entry}, root=document.parent, workers=0).entry(name)
                if found.type in _ART:
                    return True
    return False
