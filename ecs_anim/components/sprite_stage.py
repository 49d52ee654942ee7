"""`Stage`: what a world is to entities, for the sprites of one `AnimatedGroup`, or for one sprite that is in none."""

from collections.abc import Callable, Mapping
from itertools import count
from typing import Any, Self

import numpy as np

from ecs_anim.components.overlay_playhead import attach_overlays
from ecs_anim.components.sprite_animator import SpriteAnimator
from ecs_anim.components.stepping import Audience, deliver, step
from ecs_anim.core.columns import Floats, Ints, Rows, view
from ecs_anim.core.errors import AnimationError
from ecs_anim.core.esper_hooks import NO_ENTITY, Role
from ecs_anim.data.clips import AnyClips, ClipsLike, as_clips
from ecs_anim.data.graph import AnimationGraph
from ecs_anim.data.overlay import Overlay
from ecs_anim.ecs.animators import NOWHERE, AnimatorTable, Handle, Member, Options, copy_into, row_of
from ecs_anim.ecs.bindings import Binding, BoundStore
from ecs_anim.ecs.events import NO_EVENTS, Events, with_owners
from ecs_anim.ecs.overlays import follow_facing
from ecs_anim.ecs.reshapes import RESHAPES
from ecs_anim.playback import starting
from ecs_anim.playback.compile.tables import CELLS
from ecs_anim.sampling.looks import Look, look_of
from ecs_anim.sampling.overlay_layers import cells_on_bases, rows_on_bases
from ecs_anim.sampling.pictures import PICTURES, pictures_of, turn
from ecs_anim.sampling.playing import first_picture

_NO_CELL = -1
_NOBODY: list[Any] = []
_serials = count(1)

Show = Callable[[list[Any], list[int], list[int]], None]  # takes the sprites by row, some rows, and their places


class StagedAnimator(SpriteAnimator):
    """The animator of an `AnimatedSprite`. It gets its row with the other newcomers, or as soon as it needs one."""

    __slots__ = ("clips", "graph", "serial", "sprite", "stage")

    def __init__(
        self,
        sprite: Callable[[], Any],
        clips: AnyClips,
        graph: AnimationGraph | None,
        play: str | None,
        options: Options,
    ) -> None:
        Handle.__init__(self, play, options)
        if options.overlays:
            attach_overlays(self)
        self.sprite: Callable[[], Any] = sprite  # a weak reference, so that a killed sprite goes at once
        self.clips, self.graph = clips, graph
        self.serial = next(_serials)  # in place of an entity's id
        self.stage: Stage | None = None

    def _settled(self) -> tuple[BoundStore, int]:
        if self._table.unsettled:
            if self._table is not NOWHERE:
                self._table.settle()
            if self._table is NOWHERE:
                self.staged().table.settle()
        return self._store, row_of(self)

    def _keep(self, *call: Any) -> bool:
        kept = super()._keep(*call)
        if kept and str in map(type, call):  # a wrong name raises at the call
            self.check()
        return kept

    def staged(self) -> "Stage":
        """Its group's stage, or else one of its own."""
        if (stage := self.stage) is None:
            (stage := Stage(alone=True)).join(self, self.sprite())
        return stage

    def check(self) -> None:
        """Bind it now, and raise if that or a kept call fails."""
        self._settled()
        if (table := self.staged().table).faults or table.lost_states:
            raise_faults(table)

    def look(self) -> Look:
        if self._overlays:
            store, row = self._settled()
            if (shown := rows_on_bases(store, np.array([row])).item()) != row:
                follow_facing(store, shown)
                return look_of(store, shown)
        return self._look()

    def bind(self, clips: ClipsLike, graph: AnimationGraph | None = None, *, layers: object = None) -> Self:
        """Give the sprite other clips, keeping its state and phase."""
        if layers is not None:
            raise AnimationError("an AnimatedSprite has no layers")
        self.check()
        self._table.rebind([(self.serial, self, as_clips(clips, "bind"), checked_graph(graph))])
        self.clips, self.graph = self._binding.clips, self._binding.graph
        if (sprite := self.sprite()) is not None:
            sprite.anim = self  # which shows the new clips
        self.check()
        return self

    @property
    def root_motion(self) -> tuple[float, float]:
        (x, y), sprite = super().root_motion, self.sprite()
        return (x, y) if sprite is None else (-x if sprite.flip_x else x, -y if sprite.flip_y else y)

    def track(self, name: str, default: Any = None) -> Any:
        try:
            return super().track(name, default)
        except AnimationError as error:  # its serial means nothing to the game
            raise AnimationError(str(error).removeprefix(f"entity {self.serial}: ")) from None

    def step(self, dt: float) -> Any:
        raise AnimationError("the animator is on an AnimatedSprite: call update on the sprite, or on its AnimatedGroup")

    def until(self, name: str) -> Any:
        raise AnimationError("scripts can await only an entity's animator; for a sprite, use on_marker or on_complete")

    def _copy(self, copies: dict[int, Any], deep: bool) -> Any:
        """A plain animator, on no sprite."""
        self._settled()
        twin = copies[id(self)] = SpriteAnimator(overlays=self.overlays)
        copy_into(twin, self, copies)
        return twin

    @classmethod
    def from_json(cls, data: dict[str, Any], *, overlays: Mapping[str, Overlay] | None = None) -> Any:
        return SpriteAnimator.from_json(data, overlays=overlays)

    def __repr__(self) -> str:
        return f"<SpriteAnimator of a sprite: {super().__repr__().partition(': ')[2] or 'not bound>'}"


def checked_graph(graph: AnimationGraph | None) -> AnimationGraph | None:
    if not isinstance(graph, AnimationGraph | None):
        raise AnimationError(f"graph must be an AnimationGraph, not {graph!r}")
    return graph


def no_sprite() -> None:
    """In place of a weak reference to one."""


def raise_faults(table: AnimatorTable) -> None:
    for fault in table.take_faults().values():
        raise AnimationError(f"an AnimatedSprite: {fault}")


class Stage:
    """Sprites come and go at no more cost than a note, and the table catches up with all of them at once."""

    def __init__(self, alone: bool = False) -> None:
        self.alone = alone
        self.touched: set[int] = set()
        self.table = AnimatorTable(self)
        self.sprites: list[Any] = [None]  # by row
        self._joining: dict[StagedAnimator, Any] = {}
        self._leaving: list[Handle] = []
        self._events, self._events_sprites = NO_EVENTS, _NOBODY
        self._events_are_out = self._list_is_out = False  # the last step's events; any that refer to `sprites`
        # What each row's sprite shows.
        self._cells: Ints = np.zeros(1, np.int64)
        self._facings: Floats = np.zeros(1)
        self._cell_view, self._facing_view = view(self._cells), view(self._facings)
        self._generation, self._reshapes = PICTURES.generation, RESHAPES.count

    def join(self, animator: StagedAnimator, sprite: Any) -> None:
        if animator.stage is not None:
            animator.stage.leave(animator)
        animator.stage, self._joining[animator] = self, sprite
        self.touched.add(NO_ENTITY)

    def leave(self, animator: StagedAnimator) -> None:
        animator.stage = None
        if animator in self._joining:
            del self._joining[animator]
        elif row_of(animator):
            self._leaving.append(animator)
            self.touched.add(NO_ENTITY)

    def settle(self, suspect: int = NO_ENTITY) -> None:
        self.touched.clear()
        if self._leaving:
            if self._list_is_out or self._events_sprites is self.sprites:  # events keep the list, and so their sprites
                self.sprites, self._list_is_out = self.sprites.copy(), False
            for row in map(row_of, self._leaving):
                self.sprites[row] = None
            self.table.dismiss(self._leaving)
        if self._joining:
            self._admit()

    def _admit(self) -> None:
        joining, self._joining = self._joining, {}
        members: list[Member] = [(each.serial, each, each.clips, each.graph) for each in joining]
        self.table.admit(members)
        if more := self.table.store.capacity - len(self._cells):
            self.sprites += [None] * more
            self._cells, self._facings = np.pad(self._cells, (0, more)), np.pad(self._facings, (0, more))
            self._cell_view, self._facing_view = view(self._cells), view(self._facings)
        sprites, cells, facings, store = self.sprites, self._cell_view, self._facing_view, self.table.store
        for animator, sprite in joining.items():
            if row := row_of(animator):
                sprites[row], cells[row], facings[row] = sprite, _NO_CELL, store.facing_view[row]

    def component(self, entity: int, role: Role) -> None:
        """A sprite has none."""

    @property
    def events(self) -> Events:
        if not self._events_are_out:
            self._events, self._events_are_out = with_owners(self._events, self._events_sprites), True
            self._list_is_out = True
        return self._events

    def step(self, flicks: int, show: Show) -> None:
        table, store = self.table, self.table.store
        self._events, self._events_sprites = NO_EVENTS, _NOBODY
        if self.touched:
            self.settle()
        if table.lost_states:
            table.excuse_lost_states()
        self._events, self._events_sprites = step(table, flicks), self.sprites
        self._events_are_out = False
        if (table.has_listeners and self._events.log) or store.despawned:
            self._send(show)
        else:
            starting.show(store)
            self.show_changes(show)
        if table.faults or table.lost_states:
            raise_faults(table)

    def _send(self, show: Show) -> None:
        """Run callbacks, which find the sprites as the step left them, and then despawn."""
        store = self.table.store
        ended = [self.sprites[row] for rows in store.despawned for row in rows.tolist()]
        store.despawned.clear()
        self.show_changes(show)
        # A sprite that is in no group at all is not `alive`, and still hears its events.
        in_groups = not self.alone or any(sprite is not None and sprite.alive() for sprite in self.sprites)
        try:
            deliver(self.table, self.events, _Living() if in_groups else Audience())
        finally:
            starting.show(store)
            self.show_changes(show)
            for sprite in ended:
                if sprite.alive() or not in_groups:
                    sprite.kill()

    def coast(self, row: int, flicks: int) -> bool:
        """Take a step that leaves its only sprite as it is. False, with nothing done, for any other."""
        if self.touched or self._generation != PICTURES.generation:
            return False
        store = self.table.store
        if self._cell_view[row] != store.cell_view[row] or self._facing_view[row] != store.facing_view[row]:
            return False
        return self.table.coast(row, flicks)

    def show_changes(self, show: Show) -> None:
        """Pass on the rows that may have another picture."""
        store, shown = self.table.store, self._cells
        if self._generation != PICTURES.generation:
            self._generation = PICTURES.generation
            shown.fill(_NO_CELL)
        if self._reshapes != RESHAPES.count:
            self._reshapes = RESHAPES.count
            self._note_turns((store.facing != self._facings).nonzero()[0])
        cells = cells_on_bases(store) if store.has_overlays else store.cell
        if (rows := (cells != shown).nonzero()[0]).size:
            shown[rows] = cells = cells[rows]
            show(self.sprites, rows.tolist(), self._places(rows, cells, store.facing).tolist())

    def _places(self, rows: Rows, cells: Ints, facings: Floats) -> Ints:
        """Which of its clips' pictures each row shows. A mirror image has a number below 0."""
        store = self.table.store
        places: Ints = CELLS.place[cells]
        if not store.bindings.any(_IS_DIRECTIONAL):
            return places
        first = store.ask(rows, first_picture)
        pictures, mirrored = turn((first + places) * store.live[rows], facings[rows])
        turned: Ints = np.where(mirrored, first - pictures - 1, pictures - first)
        return turned

    def _note_turns(self, rows: Rows) -> None:
        store = self.table.store
        if rows.size and store.bindings.any(_IS_DIRECTIONAL):
            cells = cells_on_bases(store)[rows]
            turned = self._places(rows, cells, self._facings) != self._places(rows, cells, store.facing)
            self._cells[rows[turned]] = _NO_CELL
        self._facings[rows] = store.facing[rows]


def _is_directional(binding: Binding) -> int:
    return pictures_of(binding.clips).directional


_IS_DIRECTIONAL = (_is_directional,)


class _Living(Audience):
    """A sprite that a callback has killed hears no more."""

    def enter(self, entity: Any) -> bool:
        return bool(entity.alive())
