"""Swaps new content into sheets, models, skeletons, regions and graphs that entities are already using.

The work that needs no world is done beforehand, on any thread. Several files can swap as one, all or nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from weakref import WeakKeyDictionary

import numpy as np

from ecs_anim.components.sprite_stage import StagedAnimator
from ecs_anim.core.columns import Rows
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.base_clip import Origin
from ecs_anim.data.clip import Clip
from ecs_anim.data.clips import AnyClips, Clips, remade
from ecs_anim.data.graph import AnimationGraph
from ecs_anim.data.models.model import Model
from ecs_anim.data.overlay import ArmatureOverlay
from ecs_anim.data.positions import Picture
from ecs_anim.data.recolouring import repainted_copies
from ecs_anim.data.region import Region
from ecs_anim.data.sheet import Frames, Sheet
from ecs_anim.data.skeletons.skeleton import Skeleton
from ecs_anim.ecs.animators import AnimatorTable
from ecs_anim.ecs.bindings import Binding, rules_of
from ecs_anim.ecs.overlays import apply_requests_of
from ecs_anim.ecs.world import World
from ecs_anim.playback import rebinding
from ecs_anim.playback.compile.controller import CompiledController, compile_controller
from ecs_anim.playback.compile.tables import STATES
from ecs_anim.sampling.pictures import PICTURES

_editions = count(1)

Commit = Callable[[], None]
_Move = tuple[AnimatorTable, Binding, CompiledController | None]  # with nothing compiled if nobody uses it


class ClipUpdate:
    """One file's new clips, from which the game's changed copies are made again. For any thread.

    `source` is the file's own `Clips`, and `kept` has the old regions that will take on the content of those of `new`.
    """

    def __init__(self, source: AnyClips, new: AnyClips, kept: Mapping[Region, Region]) -> None:
        def in_use(picture: Picture) -> Picture:
            return kept.get(picture, picture) if isinstance(picture, Region) else picture

        self.source, edition = source, next(_editions)
        self.new = {
            name: clip.with_pictures(in_use, Origin(source.serial, edition, name)) for name, clip in new.items()
        }
        self._made: WeakKeyDictionary[Origin, Clip] = WeakKeyDictionary()

    def remade(self, name: str, clip: Clip) -> Clip:
        assert clip.origin is not None
        if clip.origin not in self._made:
            self._made[clip.origin] = remade(name, clip, self.new)
        return self._made[clip.origin]


def _updated_clips(clips: Clips, updates: Mapping[int, ClipUpdate]) -> Clips:
    """`clips` after these updates, keyed by their `source.serial`. Raises if a change by the game no longer fits."""
    if clips.serial in updates:
        return Clips(updates[clips.serial].new)
    held, order, offered = dict(clips), list(clips), dict[str, Clip]()
    # Clips that have all of a file's names, as skins and merged sheets do, also gain and lose clips with it.
    for source, origins in _whole_files(held):
        now = updates[source.serial].new if source.serial in updates else source
        for name in origins.keys() - now.keys():
            if not origins[name].changed:
                del held[name]
        [(recolouring, _)] = Counter(origin.recolouring for origin in origins.values()).most_common(1)
        for name in now:
            if name not in origins and (name not in clips or _is_removed(clips[name], updates)):
                offered[name] = now[name].recoloured(recolouring) if recolouring else now[name]
        # The order counts, as a graph starts in the first clip.
        order = [*now, *order] if order[: len(source)] == list(source) else [*order, *now]
    for name, clip in held.items():
        if clip.origin and clip.origin.source in updates:
            held[name] = updates[clip.origin.source].remade(name, clip)
    both = offered | held
    return Clips({name: both[name] for name in order if name in both})


def _whole_files(clips: dict[str, Clip]) -> list[tuple[Clips, dict[str, Origin]]]:
    """Each file's own `Clips`, if `clips` has all its names, with the origins of the clips that came from it."""
    unrenamed: defaultdict[int, dict[str, Origin]] = defaultdict(dict)
    for name, clip in clips.items():
        if clip.origin and clip.origin.name == name:
            unrenamed[clip.origin.source][name] = clip.origin
    sources = filter(None, map(Clips.by_serial.get, unrenamed))
    return [(source, unrenamed[source.serial]) for source in sources if clips.keys() >= set(source)]


def _is_removed(clip: Clip, updates: Mapping[int, ClipUpdate]) -> bool:
    origin = clip.origin
    return origin is not None and origin.source in updates and origin.name not in updates[origin.source].new


def _clips_using(sources: Set[int]) -> list[Clips]:
    """The living `Clips` that have clips of these files."""
    living = (reference() for reference in Clips.by_serial.valuerefs()) if sources else ()  # other threads add to it
    return [clips for clips in living if clips is not None and not clips.sources.isdisjoint(sources)]


@dataclass(eq=False)
class Swap:
    """One file's new content, ready to go in. Call it to swap it in alone, or give several to `swap_in`."""

    # Old regions take on the content of new ones, so that sprites and clips which a game made of them follow.
    regions: dict[Region, Region] = field(default_factory=dict)
    update: ClipUpdate | None = None
    graphs: dict[AnimationGraph, AnimationGraph] = field(default_factory=dict)  # the new one for each old one
    plan: Callable[[], Commit] | None = None  # on the game's thread; it may refuse, or returns what does the rest
    then: Commit | None = None  # once all the files are in

    def __post_init__(self) -> None:
        """Recolour the copies and remake the clips now, on the worker, so that the game's thread finds them cached."""
        self.copies = repainted_copies(self.regions, {})
        if update := self.update:
            for clips in _clips_using({update.source.serial}):
                with suppress(AnimationError):  # the swap raises it again, if these clips are still in use then
                    _updated_clips(clips, {update.source.serial: update})

    def __call__(self) -> None:
        for cause in swap_in([self]).values():
            raise AnimationError(cause)


def reloadable(value: Sheet | Model | Skeleton) -> None:
    """From now on, whatever is made of its clips follows its reloads."""
    value.clips.make_reloadable()


def prepare_swap(old: object, new: object) -> Swap:
    """After the swap, `old` has the content of `new`."""
    if isinstance(old, Sheet | Model | Skeleton):
        reloadable(old)
    if isinstance(old, Region) and isinstance(new, Region):
        return Swap({old: new})
    if isinstance(old, AnimationGraph) and isinstance(new, AnimationGraph):
        return Swap(graphs={old: new})
    if isinstance(old, Model | Skeleton) and isinstance(new, type(old)):
        return Swap(update=ClipUpdate(old.clips, new.clips, {}), plan=_setting(old, "rig", new.rig))
    if isinstance(old, Sheet) and isinstance(new, Sheet):
        regions = dict(_matching(old.frames, new.frames))
        kept = {new_region: old_region for old_region, new_region in regions.items()}
        frames = Frames((kept.get(region, region) for region in new.frames), new.frames.names)
        return Swap(regions, ClipUpdate(old.clips, new.clips, kept), plan=_setting(old, "frames", frames))
    raise AnimationError(f"a {type(old).__name__} cannot be reloaded as a {type(new).__name__}")


def _setting(frozen: object, name: str, value: object) -> Callable[[], Commit]:
    return lambda: partial(object.__setattr__, frozen, name, value)


def _matching(old: Frames, new: Frames) -> Iterator[tuple[Region, Region]]:
    """Frames of the same name; of the same index if names are missing, doubled or all new."""
    shared = {*old.names} & {*new.names}
    if shared and len(set(old.names)) == len(old) and len(set(new.names)) == len(new):
        return ((old[name], new[name]) for name in old.names if name in shared)
    return zip(old, new, strict=False)


def swap_in(swaps: Sequence[Swap]) -> dict[Swap, str]:
    """Swap in together as many as fit each other and the game. Returns the others, each with the cause."""
    refused: dict[Swap, str] = {}
    groups, swept = [list(swaps)], False
    while groups:
        group = groups.pop()
        try:
            _swap_together(group)
        except _RefusedError as error:
            if not swept:  # the clips that do not fit may be ones that only deleted entities had
                _tidy_tables()
                groups, swept = [*groups, group], True
                continue
            refused = dict.fromkeys(error.swaps, str(error)) | refused
            if len(group) > 1:  # try the others together, and then each refused swap alone
                groups += [[swap] for swap in error.swaps]
                groups.append([swap for swap in group if swap not in error.swaps])
        else:
            refused = {swap: cause for swap, cause in refused.items() if swap not in group}
    return refused


def _tidy_tables() -> None:
    for table in list(AnimatorTable.all):
        if table.unsettled:
            table.settle()
        table.tidy()


class _RefusedError(Exception):
    def __init__(self, cause: str, swaps: list[Swap]) -> None:
        super().__init__(cause)
        self.swaps = swaps


@contextmanager
def _caused_by(swaps: list[Swap]) -> Iterator[None]:
    try:
        yield
    except AnimationError as error:
        raise _RefusedError(str(error), swaps) from None


def _swap_together(swaps: list[Swap]) -> None:
    """Every step that can raise comes before any change, so a refusal leaves all as it was."""
    commits, changes = [], _Changes(swaps)
    for swap in swaps:
        with _caused_by([swap]):
            commits += [swap.plan()] if swap.plan else []
    moves = changes.moves()

    for commit in commits:
        commit()
    for swap in swaps:
        for old_graph, new_graph in swap.graphs.items():
            vars(old_graph).update(vars(new_graph))
        if swap.regions or swap.update:
            _repaint(swap.regions | repainted_copies(swap.regions, swap.copies))
    for old, new in changes.clips.values():
        old.become(new)
    for table, binding, compiled in moves:
        if compiled is not None:
            old_compiled = binding.compiled
            binding.use(compiled)
            table.carry_rows(_rows(table, binding), old_compiled, binding)
    moved = {table for table, _, _ in moves}
    for table in list(AnimatorTable.all):
        table.store.bindings.forget_readings(table.store)
        if table in moved or any(id(binding.clips) in changes.clips for binding in table.store.bindings.all[1:]):
            table.store.bindings.renew(table.store)
        if changes.clips:  # a layer may have gained a clip, or a model lost a bone
            table.refit_overlays()
            if isinstance(table.world, World):
                table.world.version += 1  # nested armatures may have come or gone, and snapshots keep a list of rows
    for swap in swaps:
        if swap.then:
            swap.then()


def _repaint(regions: dict[Region, Region]) -> None:
    for old, new in regions.items():
        old.become(new)
    PICTURES.repaint(regions)


class _Changes:
    """What some swaps would make of each `Clips`, and of the entities that play them."""

    def __init__(self, swaps: list[Swap]) -> None:
        self._by_source = {swap.update.source.serial: swap for swap in swaps if swap.update}
        self._updates = {swap.update.source.serial: swap.update for swap in swaps if swap.update}
        self._by_graph = {id(graph): swap for swap in swaps for graph in swap.graphs}
        self.clips = {id(clips): (clips, self._updated(clips)) for clips in _clips_using(self._by_source.keys())}

    def _swaps_of(self, clips: Clips) -> list[Swap]:
        return [self._by_source[source] for source in sorted(clips.sources) if source in self._by_source]

    def _updated(self, clips: Clips) -> Clips:
        with _caused_by(self._swaps_of(clips)):
            return _updated_clips(clips, self._updates)

    def moves(self) -> list[_Move]:
        """The bindings that change, each with its new tables."""
        retimed = {key: new for key, (old, new) in self.clips.items() if new.timelines is not old.timelines}
        if not retimed and not self._by_graph:
            return []
        World.current()  # so that entities which have not been stepped yet count too
        moves = []
        for table in list(AnimatorTable.all):
            if table.unsettled:
                table.settle()
            for binding in table.store.bindings.all[1:]:
                clips, graphs = retimed.get(id(binding.clips)), dict.fromkeys(map(id, (binding.graph, *binding.shared)))
                graph_swaps = [*dict.fromkeys(self._by_graph[graph] for graph in graphs if graph in self._by_graph)]
                if clips or graph_swaps:
                    with _caused_by((self._swaps_of(binding.clips) if clips else []) + graph_swaps):
                        new_graphs = {old: new for swap in graph_swaps for old, new in swap.graphs.items()}
                        moves.append((table, binding, _recompiled(table, binding, clips, new_graphs)))
        return moves


def _recompiled(
    table: AnimatorTable, binding: Binding, new_clips: Clips | None, new_graphs: dict[AnimationGraph, AnimationGraph]
) -> CompiledController | None:
    """Raises if an entity would lose a state that it is using, unless its clips and its graph both let go of it."""
    rows = _rows(table, binding)
    if not rows.size:
        return None
    new_graph = binding.graph and new_graphs.get(binding.graph)
    shared = tuple(new_graphs.get(graph, graph) for graph in binding.shared)
    rules = rules_of(new_graph or binding.graph, shared, binding.is_overlay)
    compiled = compile_controller((new_clips or binding.clips).timelines, rules)
    if new_clips is None or new_graph is None:
        apply_requests_of(table.store, rows)
        lost = rebinding.Renaming(binding.compiled, compiled).lost(table.store, rows)
        if binding.is_overlay:  # a nested armature starts afresh, or goes
            lost *= [not isinstance(slot.overlay, ArmatureOverlay) for slot in table.store.slot[rows]]
        if (index := lost.argmax()) or lost[0]:
            state = STATES.name[lost[index]]
            raise AnimationError(f'it lacks "{state}", which {_player(table, rows[index])} is playing')
    return compiled


def _player(table: AnimatorTable, row: int) -> str:
    entity = table.store.entity[row]
    for animator in table.handles:  # the row may be that of an overlay
        if isinstance(animator, StagedAnimator) and animator.serial == entity:
            return f"a sprite of class {type(animator.sprite()).__name__}"
    return f"entity {entity}" if table.in_world else "an animator"


def _rows(table: AnimatorTable, binding: Binding) -> Rows:
    return np.flatnonzero((table.store.binding == binding.index) & table.store.live)
