"""`AnimatorTable`, which lends rows of a store to handles, and `Handle`, an animator's tie to its row.

A row is a playhead. It names its entity, and any number of rows may name the same one.
"""

import weakref
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, Protocol, Self

import numpy as np

from ecs_anim.core.columns import NO_ROWS, TRUE, Objects, Rows
from ecs_anim.core.errors import AnimationError
from ecs_anim.core.esper_hooks import NO_ENTITY, Role
from ecs_anim.data.clips import AnyClips
from ecs_anim.data.graph import AnimationGraph
from ecs_anim.ecs.allocation import Detached, LeftRows, RowAllocator
from ecs_anim.ecs.bindings import UNBOUND, Binding, BoundStore, Graphs
from ecs_anim.ecs.events import Events, Listeners, OverlayColumns
from ecs_anim.ecs.keys import Key, key_number
from ecs_anim.ecs.overlays import Slot, apply_requests_of, armatures_of, played_clips, with_armatures
from ecs_anim.ecs.pools import LAYER_POOL, LAYERS, row_in_pool
from ecs_anim.ecs.time_groups import DEFAULT_GROUP, GroupLease
from ecs_anim.limits import MAX_KEPT_QUEUE
from ecs_anim.playback import blending, clock, codes, copying, features, freezing, phases, rebinding, requests, speeds
from ecs_anim.playback.compile.controller import CompiledController
from ecs_anim.playback.compile.tables import BACKWARDS, DESPAWNS, STATES
from ecs_anim.playback.pending import of_rows
from ecs_anim.playback.store import OWES_ENTER, SINK, UNSEEN, Repeaters

NOT_ASKED = "\0"  # equal to no name
NO_NAME: Any = object()  # in place of a state or a marker, for a request that takes none
_SPARE_ROWS = 48
_STEPS_BETWEEN_CHECKS = 64
_FEW_CALLS = 64

Member = tuple[int, "Handle", AnyClips, AnimationGraph | None]  # its entity comes first
Breed = tuple[AnyClips, str | None]  # clips, and the state to start in


class Options(NamedTuple):
    """What an animator was made with, besides its first state."""

    speed: float = 1.0
    despawn: bool = False
    key: Key | None = None
    group: GroupLease = DEFAULT_GROUP
    overlays: tuple[Slot, ...] = ()
    slot: Slot | None = None  # if it is an overlay itself

    @property
    def graphs(self) -> Graphs:
        """Those of its overlays."""
        return tuple([slot.overlay.graph for slot in self.overlays if slot.overlay.graph]) if self.overlays else ()


USUAL_OPTIONS = Options()


class Overlays:
    """The handles of an animator's overlays, by name. They are admitted and dismissed with it."""

    __slots__ = ("__weakref__", "_entity", "_unsettled", "handles")

    def __init__(self, handles: dict[str, Any]) -> None:
        self.handles, self._entity, self._unsettled = handles, NO_ENTITY, set[int]()

    def follow(self, table: "AnimatorTable", entity: int, layers: int | None) -> None:
        """Have the table settle the entity when one of its layers gets other clips."""
        self._entity, self._unsettled = entity, table.unsettled
        if layers:
            if LAYER_POOL.wearers[layers] is None:
                LAYER_POOL.wearers[layers] = weakref.WeakSet()
            LAYER_POOL.wearers[layers].add(self)

    def unsettle(self) -> None:
        self._unsettled.add(self._entity)


class Handle:
    """It records requests for its row. Until it has one, it keeps the calls that are made on it."""

    __slots__ = (
        *("__weakref__", "_asked", "_binding", "_detached", "_first", "_kept"),
        *("_listeners", "_options", "_overlays", "_phase", "_row", "_store", "_table"),
    )

    def __init__(self, first: str | None = None, options: Options = USUAL_OPTIONS) -> None:
        self._table, self._store, self._binding = NOWHERE, NOWHERE.store, UNBOUND
        self._row = SINK  # once it has left a table, the row that it had there
        self._first, self._options = first, options
        self._asked = NOT_ASKED  # the name of its last `play`, while playing that again would change nothing
        self._kept: list[tuple[Any, ...]] | None = None  # each call is a function and its arguments
        self._phase: float | None = None  # the flicks of a `seek` that came first, which is too common for `_kept`
        self._detached: Detached | None = None
        self._listeners: Listeners | None = None
        self._overlays: Overlays | None = None

    def _first_state(self, binding: Binding, must_exist: bool = True) -> int:
        if self._first is not None and (must_exist or self._first in binding.states or binding.parent(self._first)):
            return binding.state(self._first)
        if self._options.slot and not binding.compiled.logic.rules.initial:
            return binding.compiled.logic.no_base
        if self._options.despawn and binding.graph is None:
            return binding.states[binding.compiled.first_clip]
        return binding.initial

    def _new_overlay(self, slot: Slot) -> "Handle":
        raise NotImplementedError

    def _keep(self, *call: Any) -> bool:
        """If it is unbound, keep the call for later and return True."""
        if self._binding is not UNBOUND and self._table.unsettled:  # it may have just left its entity
            self._table.settle()
        if self._binding is not UNBOUND:
            return False
        self._kept = kept = self._kept or []
        kept.append(call)
        if len(kept) >= _FEW_CALLS and len(kept).bit_count() == 1:  # each time that the list has doubled
            self._kept = _without_repeats(kept)
        return True

    def _request(self, code: int, name: Any = NO_NAME, marker: Any = NO_NAME, number: Any = 0.0) -> Self:
        self._asked = NOT_ASKED
        state = 0 if name is NO_NAME else self._binding.states.get(name) if isinstance(name, str) else None
        if self._binding is UNBOUND or state is None or marker is not NO_NAME:
            if self._keep(request, code, name, marker, number):
                return self
            state = self._binding.state(name)
            if marker is not NO_NAME:
                number = self._binding.marker(name, marker)
        self._store.pending.add(code, self._row, state, number)
        return self

    def _fault(self, error: AnimationError) -> str:
        return str(error) if self._options.slot is None else f'overlay "{self._options.slot.name}": {error}'

    def _kept_requests(self) -> list[int]:
        return [call[1] for call in self._kept or () if call[0] is request]

    def _listen(self) -> None:
        self._store.listens[self._row] = self._listeners.kinds if self._listeners else 0
        self._table.has_listeners = True

    def _left_with(self, column: str) -> list[Any]:
        """Its value in a column when it left its entity, if it has had one."""
        if self._detached is None:
            return []
        left = self._detached[0]
        return getattr(left.store, column)[left.find(np.array([self._row]))].tolist()  # type: ignore[no-any-return]


request, keep_call = Handle._request, Handle._keep  # for those who act on a handle from outside


def copy_into(twin: Handle, other: Handle, copies: dict[int, Any]) -> None:
    """Make `twin`, which is new and has the same overlays, a copy of `other` that plays on once it binds."""
    twin._first, twin._options = other._first, other._options
    if twin._overlays and other._overlays:
        for name, overlay in twin._overlays.handles.items():
            copies[id(other._overlays.handles[name])] = overlay
            copy_into(overlay, other._overlays.handles[name], copies)
    twin._phase, twin._kept = other._phase, other._kept and [*other._kept]
    twin._listeners = other._listeners and other._listeners.copy(copies)
    rows = np.array([other._row])
    if other._binding is not UNBOUND:
        speeds.apply_new_paces(store := other._store)
        copy = requests.preview(store, other._row)
        twin._row, twin._detached = 1, (LeftRows(copy), store.flicks, other._binding.compiled)
    elif other._detached is not None:
        left, then, compiled = other._detached
        twin._row, twin._detached = 1, (LeftRows(left.store.extract(left.find(rows))), then, compiled)


def row_of(handle: Handle) -> int:
    """Its row; the sink while it is unbound."""
    return SINK if handle._binding is UNBOUND else handle._row


def give_overlays(handle: Handle, overlays: Sequence[Handle]) -> None:
    """One for each of its slots."""
    if overlays:
        handle._overlays = Overlays(
            {slot.name: one for slot, one in zip(handle._options.overlays, overlays, strict=True)}
        )


def options_of(handle: Handle) -> Options:
    return handle._options


def store_of(handle: Handle) -> BoundStore:
    return handle._store


def listeners_of(handle: Handle) -> Listeners | None:
    return handle._listeners


def _without_repeats(calls: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """The last call of each kind, in order, so that calls on an animator that never binds do not pile up."""
    last: dict[object, tuple[Any, ...]] = {}
    queued = 0
    for call in reversed(calls):
        function, *arguments = call
        kind = [function, *(name for name in arguments if isinstance(name, str))]
        if function is request and arguments[0] == codes.QUEUE:  # these add up
            queued += 1
            if queued > MAX_KEPT_QUEUE:
                continue
            kind.append(-queued)
        elif function is request:
            kind.append(arguments[0])
        elif arguments and isinstance(arguments[0], float):  # a speed of 0 keeps the direction of the one before
            kind.append(arguments[0] == 0)
        last.setdefault(tuple(kind), call)
    return [*reversed(last.values())]


class _Repeaters(Repeaters):
    def __init__(self, handles: list[Any]) -> None:
        self._handles = handles

    def forget(self, rows: Rows) -> None:
        for row in self.intersection(rows.tolist()):
            self._handles[row]._asked = NOT_ASKED
            self.remove(row)


class Host(Protocol):
    """The world of a table."""

    touched: set[int]

    def settle(self, suspect: int = NO_ENTITY) -> None: ...
    def component(self, entity: int, role: Role) -> Any: ...


class AnimatorTable:
    """The playheads of one world. An animator that `bind` has bound has a table to itself."""

    all: ClassVar[weakref.WeakSet["AnimatorTable"]] = weakref.WeakSet()  # for reloads, which reach every one

    def __init__(self, world: Host | None = None) -> None:
        AnimatorTable.all.add(self)
        self.store = BoundStore(1)
        self.handles: list[Any] = [None]  # by row
        self.store.repeaters = self.repeaters = _Repeaters(self.handles)
        self.world, self.in_world = world, world is not None
        self.unsettled = set() if world is None else world.touched  # not empty while rows may be out of date
        self._rows = RowAllocator(self.store, _SPARE_ROWS if self.in_world else 0)
        self.has_listeners = False
        self.layers: Any = None  # of an animator that `bind` has bound
        self.newcomers: list[Rows] = []  # the rows that have been admitted since the last step
        self.faults: dict[int, str] = {}  # by entity, for the next step to raise
        self.lost_states: dict[int, str] = {}  # by row: a state in use that its new clips lacked
        self._failed_calls: set[int] = set()  # the rows with a kept call that raised
        self.steps, self.replay_until = 0, -1  # the second is the step that had been reached before a restore
        self._untidy, self._tidied_at = False, -_STEPS_BETWEEN_CHECKS

    @property
    def replaying(self) -> bool:
        """Whether the present step was already taken once, before a restore."""
        return self.steps <= self.replay_until

    def settle(self, suspect: int = NO_ENTITY) -> None:
        """Bring the rows up to date. A `suspect` that is only marked for deletion counts as gone."""
        if self.world is None:
            self.unsettled.clear()
            self.refit_overlays()
        else:
            self.world.settle(suspect)
        if self.store.turning:
            speeds.apply_new_paces(self.store)

    def _make_room(self, count: int) -> None:
        if len(self._rows.free) < count:
            self._rows.make_room(count)
            self.store.bindings.sweep_if_many(self.store)
            self.handles += [None] * (self.store.capacity - len(self.handles))

    def admit(self, members: Sequence[Member]) -> list[int]:
        """Give each handle a row that plays these clips. Returns the entities of those that cannot have one."""
        store, handles = self.store, self.handles
        self._make_room(len(members))
        fresh: list[int] = []
        refused: list[int] = []
        phases: dict[int, float] = {}
        unusual: list[Handle] = []
        returning: defaultdict[tuple[Detached, Binding], list[tuple[int, Handle]]] = defaultdict(list)
        all_have_a_state, take_row = True, self._rows.free.pop
        entity_view, live_view, binding_view = store.entity_view, store.live_view, store.binding_view
        mode_offset_view, first_view = store.mode_offset_view, store.first_view
        last_clips, last_graph, last_options, binding, nests = None, None, None, UNBOUND, False
        for entity, handle, clips, graph in members:
            try:
                if (
                    (options := handle._options) is not last_options
                    or clips is not last_clips
                    or graph is not last_graph
                ):
                    binding = store.bindings.find(
                        store, clips, graph, options.graphs if options.overlays else (), options.slot is not None
                    )
                    last_clips, last_graph, last_options = clips, graph, options
                    nests = store.has_mixes and bool(armatures_of(clips))
                if handle._row != SINK:
                    returning[_detach(handle), binding].append((entity, handle))
                    handle._binding = binding  # so that it cannot be claimed twice
                    continue
                first = binding.states.get(handle._first)  # type: ignore[arg-type]
                if first is None:
                    first = handle._first_state(binding)
                    all_have_a_state &= first != binding.compiled.logic.no_base
            except AnimationError as error:
                self.faults[entity] = handle._fault(error)
                refused.append(entity)
                continue
            handle._row = row = take_row()
            handle._table, handle._store, handle._binding, handles[row] = self, store, binding, handle
            entity_view[row], live_view[row], binding_view[row] = entity, True, binding.index
            mode_offset_view[row], first_view[row] = binding.compiled.mode_offset, first
            fresh.append(row)
            if handle._phase is not None:
                phases[row], handle._phase = handle._phase, None
            if options is not USUAL_OPTIONS:
                self._apply_options(row, options)
            if handle._kept or handle._listeners or handle._overlays or nests:
                unusual.append(handle)
        if fresh:
            self._begin(np.array(fresh), phases, all_have_a_state)
        for (detached, binding), group in returning.items():
            unusual += self._readmit(detached, binding, group)
        if not self.in_world:  # the handle owns the table, and a cycle would keep its sheets until a full collection
            handles[:] = [weakref.proxy(one) if issubclass(type(one), Handle) else one for one in handles]
        self._fit_overlays(unusual)
        for handle in unusual:
            self._catch_up(handle)
        if refused:
            self._note_unused_bindings()
        return refused

    def admit_new(
        self,
        kind: type[Handle],
        count: int,
        breeds: list[Breed],
        which: list[int] | None,
        graph: AnimationGraph | None,
        options: Options,
    ) -> tuple[list[Handle], Rows]:
        """Make handles that have rows from the start. `which` is each one's breed. The caller sets their `entity`."""
        store, all_handles = self.store, self.handles
        self._make_room(count)
        self._untidy = True  # a binding may go unused
        starts = [(name, store.bindings.find(store, clips, graph, options.graphs)) for clips, name in breeds]
        firsts = [Handle(name, options)._first_state(binding) for name, binding in starts]
        if not count:
            return [], NO_ROWS
        listed, handles, new, prepare = self._rows.free[: -count - 1 : -1], [], object.__new__, Handle.__init__
        del self._rows.free[-count:]
        for row, number in zip(listed, which or [0] * count, strict=True):
            name, binding = starts[number]
            all_handles[row] = handle = new(kind)
            prepare(handle, name, options)
            handle._row, handle._table, handle._store = row, self, store
            handle._binding = binding
            handles.append(handle)
        rows = np.array(listed)
        values = [(one.index, one.compiled.mode_offset, first) for (_, one), first in zip(starts, firsts, strict=True)]
        each = values[0] if which is None else np.array(values).take(which, 0).T
        store.binding[rows], store.mode_offset[rows], store.first[rows] = each
        store.live[rows] = TRUE
        if options is not USUAL_OPTIONS:
            self._apply_options(rows, options)
        self._begin(rows, {}, graph is not None or options.despawn or all(name for name, _ in starts))
        return handles, rows

    def _begin(self, rows: Rows, phases: dict[int, float], all_have_a_state: bool) -> None:
        store = self.store
        if store.has_defaults:
            store.set_defaults(rows)
        requests.begin_first(store, rows, all_have_a_state)
        self.newcomers.append(rows)
        if phases:
            seeking = rows if len(phases) == len(rows) else np.array([*phases])
            if all_have_a_state and not any(phases.values()):
                store.stage[seeking] = OWES_ENTER | UNSEEN  # a seek to 0 only drops the first markers
            else:
                store.pending.add_round({codes.SEEK: (seeking, seeking, np.fromiter(phases.values(), np.float64))})

    def _apply_options(self, row: Rows | int, options: Options) -> None:
        store, (speed, despawn, key, group, _, slot) = self.store, options
        if slot is not None:
            store.has_overlays = True
            store.slot[row], store.slot_number[row], store.overlay_key[row] = slot, slot.number, slot.key
            store.strength[row] = slot.overlay.strength
        if key is not None:
            store.need("key", "key_name")
            store.key[row], store.key_name[row] = key_number(key), key if isinstance(key, str) else None
        if group.number:
            freezing.use_groups(store, group.number)
            store.group[row], store.group_lease[row] = group.number, group
        if speed != 1:
            store.speed[row] = store.first_speed[row] = speed
        store.mode_offset[row] += (speed < 0) * BACKWARDS + despawn * DESPAWNS
        store.uniform &= abs(speed) == 1
        store.has_despawners |= despawn

    def origins(self, rows: Rows) -> tuple[Objects, Objects]:
        """The first states and the keys that these rows' handles were given."""
        handles = list(map(self.handles.__getitem__, rows.tolist()))
        firsts, keys = [handle._first for handle in handles], [handle._options.key for handle in handles]
        return np.fromiter(firsts, object, len(rows)), np.fromiter(keys, object, len(rows))

    def renew(self, rows: Rows, firsts: list[str | None], options: list[Options]) -> None:
        """Start rows afresh, as if their handles had just been made with these arguments. Callbacks stay."""
        store = self.store
        speeds.apply_new_paces(store)
        copying.wipe(store, rows)
        for row, first, own in zip(rows.tolist(), firsts, options, strict=True):
            handle = self.handles[row]
            if handle._overlays or handle._options.slot:
                own = own._replace(overlays=handle._options.overlays, slot=handle._options.slot)
            handle._first, handle._options = first, own
            store.mode_offset_view[row] = handle._binding.compiled.mode_offset
            store.first_view[row] = handle._first_state(handle._binding, must_exist=False)
            self._apply_options(row, own)
            self.lost_states.pop(row, None)
        store.set_defaults(rows)
        requests.begin_first(store, rows)

    def _readmit(self, detached: Detached, new: Binding, group: list[tuple[int, Handle]]) -> list[Handle]:
        """Give rows to handles that have had one before, so that they carry on from where they left."""
        store, (left, then, old) = self.store, detached
        handles = [handle for _, handle in group]
        old_rows = np.array([handle._row for handle in handles])
        for handle in handles:
            handle._table, handle._store, handle._row, handle._detached = self, store, self._rows.free.pop(), None
            self.handles[handle._row] = handle
        rows = np.array([handle._row for handle in handles])
        store.take_in(rows, left.store, left.find(old_rows))
        store.entity[rows], store.live[rows] = [entity for entity, _ in group], True
        if "overlay_rows" in store.columns:
            store.overlay_rows[rows] = store.body[rows] = SINK
        if "motion" in store.columns:
            store.motion[rows] = 0
        clock.carry_from(store, rows, then)
        self._carry_over(handles, old, new)
        return handles

    def _fit_armatures(self, body: Handle) -> None:
        """Give it an overlay for each nested armature of its skeleton, in place of those of an earlier one."""
        old = body._options.overlays
        if (slots := with_armatures(old, armatures_of(body._binding.clips))) == old:
            return
        handles = body._overlays.handles.values() if body._overlays else ()
        had = {(slot.name, slot.overlay): handle for slot, handle in zip(old, handles, strict=True)}
        kept = [had.pop((slot.name, slot.overlay), None) or body._new_overlay(slot) for slot in slots]
        for slot, handle in zip(slots, kept, strict=True):  # its place among them may be another
            handle._options = handle._options._replace(slot=slot)
        body._options, body._overlays = body._options._replace(overlays=slots), None
        give_overlays(body, kept)
        if self.store.has_overlays:
            self.store.overlay_rows[body._row] = SINK
        if leaving := [handle for handle in had.values() if handle._table is self]:
            self.dismiss(leaving)

    def _fit_overlays(self, handles: list[Handle]) -> None:
        """Admit the overlays of handles that have rows, or carry them over to the clips that they can play now."""
        handles = [handle for handle in handles if handle._options.slot is None]
        for handle in handles:
            if handle._overlays or armatures_of(handle._binding.clips):
                self._fit_armatures(handle)
        if not (bodies := [handle for handle in handles if handle._overlays]):
            return
        store, known = self.store, dict[object, AnyClips]()
        joining, staying, ties = list[Member](), list[Member](), list[tuple[Handle, int, Slot]]()
        for body in bodies:
            assert body._overlays is not None
            entity, own = store.entity_view[body._row], body._binding.clips
            layers = self.layers_of(entity)
            body._overlays.follow(self, entity, layers)
            outfit = layers and (LAYER_POOL.stack[layers], LAYER_POOL.serial[layers].tobytes())
            for slot, handle in zip(body._options.overlays, body._overlays.handles.values(), strict=True):
                try:
                    if (clips := known.get(key := (slot, own.serial, outfit))) is None:
                        clips = known[key] = played_clips(slot.overlay, own, layers)
                except AnimationError as error:
                    self.faults.setdefault(entity, handle._fault(error))
                    continue
                (staying if handle._table is self else joining).append((entity, handle, clips, slot.overlay.graph))
                ties.append((handle, body._row, slot))
        self.rebind(staying)
        self.admit(joining)
        if ties := [tie for tie in ties if tie[0]._table is self]:
            tied = [(handle._row, body, slot.place, slot.number) for handle, body, slot in ties]
            rows, body_rows, places, numbers = np.array(tied).T
            store.slot[rows], store.slot_number[rows] = [slot for _, _, slot in ties], numbers
            store.widen("overlay_rows", int(places.max()) + 1)
            store.overlay_rows[body_rows, places], store.body[rows] = rows, body_rows
            store.dirty[body_rows] = TRUE  # so that the step brings their params over

    def layers_of(self, entity: int) -> int | None:
        """A row of the pool of layers: 0 for none, and None if they are not known."""
        worn = self.layers if self.world is None else self.world.component(entity, LAYERS)
        return row_in_pool(worn) if worn is not None else 0 if self.in_world else None

    def refit_overlays(self) -> None:
        """Call when the clips of any layer or model may have changed."""
        if self.store.has_overlays or self.store.has_mixes or self.layers is not None:
            self._fit_overlays([handle for handle in self.handles if handle is not None])

    def _catch_up(self, handle: Handle) -> None:
        """Make the kept calls. One that fails is kept until the step, as a graph may yet come."""
        kept, handle._kept, handle._asked = handle._kept or (), None, NOT_ASKED
        if handle._listeners:
            handle._listen()
        for call in kept:
            try:
                call[0](handle, *call[1:])
            except AnimationError as error:
                self.faults.setdefault(self.store.entity_view[handle._row], handle._fault(error))
                handle._kept = [*(handle._kept or ()), call]
                self._failed_calls.add(handle._row)

    def rebind(self, members: Sequence[Member]) -> None:
        """Carry handles that have a row over to these clips and graphs."""
        store = self.store
        changes: defaultdict[tuple[Binding, Binding], list[Handle]] = defaultdict(list)
        for entity, handle, clips, graph in members:
            try:
                new = store.bindings.find(store, clips, graph, handle._options.graphs, handle._binding.is_overlay)
                if new is not handle._binding or handle._kept:
                    changes[handle._binding, new].append(handle)
            except AnimationError as error:
                self.faults[entity] = handle._fault(error)
        for (old, new), handles in changes.items():
            if old.compiled is new.compiled:
                self._relabel(handles, new)
            else:
                self._carry_over(handles, old.compiled, new)
            for handle in handles:
                self._catch_up(handle)
        self._fit_overlays([handle for _, handle, _, _ in members if handle._overlays or store.has_mixes])
        if changes:
            self._note_unused_bindings()

    def _relabel(self, handles: list[Handle], binding: Binding) -> None:
        self.store.readings.clear()  # the new clips may have other tracks
        for handle in handles:
            handle._binding, handle._asked = binding, NOT_ASKED
            self.store.binding_view[handle._row] = binding.index

    def _carry_over(self, handles: list[Handle], old: CompiledController, new: Binding) -> None:
        rows = np.array([handle._row for handle in handles])
        apply_requests_of(self.store, rows)
        if old.logic.rules is new.compiled.logic.rules:
            lost = rebinding.Renaming(old, new.compiled).lost(self.store, rows)
            if self.store.has_overlays:  # a layer can be swapped at any time
                lost *= self.store.slot_number[rows] == 0
            self.lost_states.update(zip(rows[lost > 0].tolist(), STATES.name[lost[lost > 0]].tolist(), strict=True))
        self.carry_rows(rows, old, new, np.array([handle._first_state(new, must_exist=False) for handle in handles]))
        self._relabel(handles, new)

    def carry_rows(self, rows: Rows, old: CompiledController, new: Binding, first: Rows | None = None) -> None:
        """Carry rows over to the tables that a binding has now. They keep their first state unless it is given."""
        apply_requests_of(self.store, rows)
        renamed = rebinding.Renaming(old, new.compiled)
        if first is None:
            first = renamed(self.store.first[rows])
            first = np.where(first, first, new.initial)
        rebinding.carry_over(self.store, rows, renamed, first)
        self.store.bindings.pinned.append(old)
        self._untidy = True

    def dismiss(self, handles: list[Handle]) -> None:
        """Unbind handles. The list is used up. Their rows stay as they are until rows run short."""
        if self.store.has_overlays:
            handles += [
                overlay
                for handle in handles
                if handle._overlays
                for overlay in handle._overlays.handles.values()
                if overlay._table is self
            ]
        store, listed = self.store, self._unbind(handles)
        if self.repeaters or self.lost_states or self._failed_calls:
            self.repeaters.difference_update(listed)
            self._failed_calls.difference_update(listed)
            self.lost_states = {row: state for row, state in self.lost_states.items() if self.handles[row] is not None}
        rows = np.array(listed)
        speeds.apply_new_paces(store)
        # Most handles go with their entities. Then nobody can see their last requests, and their rows need no copy.
        rounds = store.pending.drop(rows) if store.pending.rounds else None
        references = list(map(weakref.ref, handles)) if rounds else []
        handles.clear()
        if rounds and any(reference() is not None for reference in references):
            requests.apply_requests(store, of_rows(rounds, rows))
        if store.has_groups:  # their pace may be another when they come back
            clock.settle_fade(store, rows)
        self._rows.vacate(rows)
        self._untidy = True

    def _unbind(self, handles: list[Handle]) -> list[int]:
        """Returns their rows."""
        rows, binding, left, nowhere = [], UNBOUND, self._rows.left_rows(), NOWHERE.store
        for handle in handles:
            rows.append(row := handle._row)
            if handle._binding is not binding:
                binding = handle._binding
                detached = left, self.store.flicks, binding.compiled
            handle._detached, handle._table, handle._store, handle._binding = detached, NOWHERE, nowhere, UNBOUND
            handle._asked, self.handles[row] = NOT_ASKED, None
        return rows

    def excuse_lost_states(self) -> None:
        """Losing a state is no fault in an animator that has since been told what to do."""
        for by_code in self.store.pending.select(np.array([*self.lost_states])):
            for rows, _, _ in by_code.values():
                for row in rows.tolist():
                    self.lost_states.pop(row, None)

    def take_faults(self) -> dict[int, str]:
        faults, self.faults = self.faults, {}
        while self._failed_calls:
            self.handles[self._failed_calls.pop()]._kept = None
        while self.lost_states:
            row, state = self.lost_states.popitem()
            fault = f'its new Clips lack "{state}", which it was playing; it has started afresh'
            faults.setdefault(self.store.entity_view[row], fault)
        return faults

    def coast(self, row: int, flicks: int) -> bool:
        """Take a step in which nothing happens to the table's only row. False, with nothing done, for any other."""
        if not (self.steps + 1) % _STEPS_BETWEEN_CHECKS or self.store.flicks > clock.RENEWAL:  # `end_step` has work
            return False
        if not phases.coast(self.store, row, flicks):
            return False
        self.steps += 1
        return True

    def end_step(self) -> Events:
        """Take the step's events, and now and then tidy up."""
        store = self.store
        overlays = (
            OverlayColumns(store.slot, store.slot_number, store.overlay_key, store.body) if store.has_overlays else None
        )
        events = Events(store.log, store.entity, store.has_double_markers, store.bindings.pinned, overlays)
        store.log = []
        self.newcomers.clear()
        self.steps += 1
        if self._untidy and abs(self.steps - self._tidied_at) >= _STEPS_BETWEEN_CHECKS:  # a restore turns steps back
            self._tidied_at = self.steps
            self.tidy()
            features.retire_unused(store, store.bindings.needs)
        if store.flicks > clock.RENEWAL:
            self._rows.recycle()
            clock.shift_time(store, store.live, 0.0)
        if self.steps % _STEPS_BETWEEN_CHECKS == 0:
            if not store.uniform:
                clock.check_uniform(store)
            if store.has_fades:
                blending.end_fades(store)
            if not self._untidy:
                features.retire_unused(store, store.bindings.needs)
        return events

    def tidy(self) -> None:
        """Let go of all that only departed animators and replaced clips were using."""
        self._untidy = bool(self.store.log)
        self._rows.recycle()
        self.store.bindings.sweep(self.store)

    def _note_unused_bindings(self) -> None:
        self._untidy = True
        self.store.bindings.sweep_if_many(self.store)


def _detach(handle: Handle) -> Detached:
    """Free a handle that has had a row, or raise if another entity still has it."""
    table = handle._table
    if table is not NOWHERE:
        owner = table.store.entity_view[handle._row]
        table.settle(owner)  # its world may never be processed again
        if handle._table is table and table.in_world:
            raise AnimationError(f"its animator is already on entity {owner}; each entity needs one of its own")
        if handle._table is table:
            table.dismiss([handle])
    if handle._binding is not UNBOUND or handle._detached is None:
        raise AnimationError("its animator is also on another entity; each entity needs one of its own")
    return handle._detached


NOWHERE = AnimatorTable()  # the table of all unbound handles
NOWHERE.unsettled.add(NO_ENTITY)  # so that their getters take the slow way, and look for a binding
AnimatorTable.all.discard(NOWHERE)
