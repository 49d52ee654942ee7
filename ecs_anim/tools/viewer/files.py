"""The sheet or map and the graph that are open, as a catalogue watches them."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ecs_anim import (
    AnimationError,
    AnimationGraph,
    Assets,
    Clip,
    Clips,
    Layers,
    Overlay,
    Sheet,
    SpriteAnimator,
    Tilemap,
)
from ecs_anim.assets.registry import type_by_content
from ecs_anim.baking.previews import SkeletonSheet
from ecs_anim.data.sheet import Frames
from ecs_anim.loaders import MODEL_SUFFIXES
from ecs_anim.loaders.graph_file import load_graph_and_overlays

ReadSheet = Callable[[Path], Sheet | Tilemap]
_TYPE = "ecs-anim view"


class Outfit(NamedTuple):
    """The overlays of the graph file, and the layers that are worn over the sheet."""

    overlays: dict[str, Overlay]
    layers: Layers | None = None


class Files:
    """`sheet` and `graph` always fit each other. A save that is broken, or does not fit, only sets `problem`.

    While a `tilemap` is open in the sheet's place, there is no graph, and the sheet has one clip with no pictures.
    `worn` gives each layer's file, and how to read it.
    """

    def __init__(
        self,
        read_sheet: ReadSheet,
        sheet: Path,
        graph: Path | None = None,
        worn: Mapping[str, tuple[Path, ReadSheet]] | None = None,
    ) -> None:
        Assets.register(_TYPE, _value_or_error)
        self._assets = Assets()
        self._names = {"sheet": "", "graph": ""}  # in the catalogue; "" for none
        self._worn: dict[str, str] = {}
        self._opened = 0
        self.sheet_path, self.graph_path = sheet, graph
        self.problem = self.news = ""
        self.revision = 0  # counts the changes of `sheet` and `graph`
        try:
            self._names["sheet"] = self._load(sheet, read_sheet)
            self._names["graph"] = self._load(graph, load_graph_and_overlays) if graph else ""
            self._worn = {layer: self._load(*source) for layer, source in (worn or {}).items()}
            self.sheet, self.graph, self.tilemap, self.outfit = self._fitting(self._names, sheet, graph)
        except AnimationError:
            self.close()
            raise
        self._assets.watch()

    def update(self) -> None:
        self._assets.update()

    def close(self) -> None:
        self._assets.close()

    def drop(self, paths: list[Path], read_sheet: ReadSheet) -> None:
        """Sheets go first, so that a graph which comes with one is tried against it."""
        for path in sorted(paths, key=_is_graph):
            try:
                if _is_graph(path):
                    self._open({"graph": self._load(path, load_graph_and_overlays)}, self.sheet_path, path)
                    self.news = f"Opened {path.name}"
                else:
                    self._open_sheet(path, self._load(path, read_sheet))
            except AnimationError as error:
                self.problem = str(error)
        for name in {*self._assets} - {*self._names.values(), *self._worn.values()}:
            self._assets.remove(name)

    def _open_sheet(self, path: Path, name: str) -> None:
        self._value(name)
        if path.resolve() != self.sheet_path.resolve():  # the layers were drawn for the other
            self._worn = {}
        try:
            self._open({"sheet": name}, path, self.graph_path)
            self.news = f"Opened {path.name}"
        except AnimationError:
            self._open({"sheet": name, "graph": ""}, path, None)
            self.news = f"Opened {path.name}, and closed the graph, which does not fit it"

    def _open(self, changes: dict[str, str], sheet_path: Path, graph_path: Path | None) -> None:
        self.sheet, self.graph, self.tilemap, self.outfit = self._fitting(self._names | changes, sheet_path, graph_path)
        self._names |= changes
        self.sheet_path, self.graph_path, self.problem = sheet_path, graph_path, ""
        self.revision += 1

    def _load(self, path: Path, read: Callable[[Path], object]) -> str:
        self._opened += 1
        name = str(self._opened)
        # A partial equals only itself, so a file that is dropped again is read again.
        self._assets.add(name, {"type": _TYPE, "path": path, "read": partial(read)})
        self._assets.on_written(name, lambda _value: self._saved(path))
        return name

    def _saved(self, path: Path) -> None:
        try:
            self._open({}, self.sheet_path, self.graph_path)
            self.news = f"Reloaded {path.name}"
        except AnimationError as error:
            self.problem = str(error)

    def _value(self, name: str) -> Any:
        if isinstance(value := self._assets[name], AnimationError):
            raise type(value)(*value.args)
        return value

    def _fitting(
        self, names: dict[str, str], sheet_path: Path, graph_path: Path | None
    ) -> tuple[Sheet, AnimationGraph | None, Tilemap | None, Outfit]:
        sheet: Sheet | Tilemap = self._value(names["sheet"])
        graph, overlays = self._value(names["graph"]) if names["graph"] else (None, {})
        if isinstance(sheet, Tilemap):
            if graph or overlays:
                raise AnimationError(f"{graph_path}: a graph plays a sheet, not a map")
            return Sheet(Frames([]), Clips({"map": Clip(1)})), None, sheet, Outfit({})
        if sheet_path.suffix.lower() in MODEL_SUFFIXES or isinstance(sheet, SkeletonSheet):  # no bones to mask
            overlays = {}
        layers = Layers({layer: self._value(name).clips for layer, name in self._worn.items()})
        for name, overlay in overlays.items():
            for layer in [each for each in overlay.mask if each not in ("base", *layers)]:
                raise AnimationError(f'{graph_path}: overlay "{name}" masks "{layer}": give --wear {layer} SHEET')
        try:
            SpriteAnimator(overlays=overlays).bind(sheet.clips, graph, layers=layers)
        except AnimationError as error:
            raise AnimationError(f"{graph_path}: {error}") from None
        # Params and triggers are shown with a graph, and those of overlays need showing too.
        if graph is None and any(overlay.graph for overlay in overlays.values()):
            graph = AnimationGraph()
        return sheet, graph, None, Outfit(overlays, layers if self._worn else None)


def _value_or_error(path: Path, *, read: Callable[[Path], object]) -> object:
    """The catalogue only logs a failed reload. As a value, the error comes to the window."""
    try:
        return read(path)
    except AnimationError as error:
        return error


def _is_graph(path: Path) -> bool:
    try:
        return path.suffix.lower() == ".toml" or type_by_content(path) in ("graph", "overlays")
    except (AnimationError, OSError):  # reading it as a sheet then gives the cause
        return False
