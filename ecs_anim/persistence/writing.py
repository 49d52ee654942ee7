"""From rows to saved state."""

import math
from typing import Any

import numpy as np

from ecs_anim.core.columns import NO_ROWS, Bools, Floats, Ints, Objects, Rows, groups
from ecs_anim.ecs.animators import AnimatorTable
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.time_groups import GROUP_NAMES
from ecs_anim.limits import MAX_SAVED_QUEUE
from ecs_anim.persistence import skeletons
from ecs_anim.persistence.form import ACTIONS, EXACT_LAPS, LONGEST_TIME, VERSION
from ecs_anim.persistence.saved_columns import BY_NAME, Columns, MemberError, each, record_at
from ecs_anim.playback import (
    actions,
    blend_spaces,
    blend_states,
    blending,
    clock,
    log,
    markers,
    placing,
    reading,
    rebinding,
    requests,
    speeds,
)
from ecs_anim.playback.compile.tables import (
    BACKWARDS,
    CELLS,
    DESPAWNS,
    EVENTS,
    EXIT,
    FINISHED,
    NO_MARKER,
    PAUSED,
    ROUTES,
    STATES,
)
from ecs_anim.playback.store import OWES_ENTER, OWES_MARKERS, UNSEEN, Store
from ecs_anim.playback.triggers import RAISED

_ACTIONS = np.array(ACTIONS, object)


def describe(table: AnimatorTable, row: int) -> dict[str, Any]:
    """One animator's saved state."""
    saved = record_at(columns_for(table, np.array([row])), 0)
    numbers = table.store.binding_of(row).numbers
    return {
        "version": VERSION,
        **saved,
        "params": {name: _param(value, name in numbers) for name, value in saved["params"].items()},
        "triggers": [name for name, raised in saved["triggers"].items() if raised],
        "buffered": {name: int(left) for name, left in saved["buffered"].items() if left},
    }


def _param(value: float, is_number: bool) -> Any:
    return bool(value) if not is_number else str(value) if math.isinf(value) else value


def columns_for(table: AnimatorTable, live_rows: Rows) -> Columns:
    """Some distinct rows, as they are once their pending requests are applied."""
    live = table.store
    speeds.apply_new_paces(live)
    sources: Sources = ((live, live_rows),)  # of what a store keeps outside its columns; the later comes first
    if live.pending.rounds:
        sources = (requests.preview(live, live_rows), np.arange(1, len(live_rows) + 1)), *sources
    store, rows = sources[0]
    base, stage, cells, offsets = store.base[rows], store.stage[rows], store.cell[rows], store.mode_offset[rows]
    showing = _showing(cells, clock.route_time(store, rows), placing.on_edge(store, rows))
    seen, owes_markers = stage & UNSEEN == 0, stage & OWES_MARKERS > 0
    first_states, keys = table.origins(live_rows)
    is_body = store.peek("slot_number", rows) == 0  # an overlay has its body's group and facing
    return {
        "key": keys,
        "group": each(GROUP_NAMES.__getitem__, store.peek("group", rows) * is_body, dtype=object),
        "first_state": first_states,
        "first_speed": store.peek("first_speed", rows),
        "despawn": offsets & DESPAWNS > 0,
        "state": _names(base),
        "state_finished": base & FINISHED > 0,
        "action": _ACTIONS[store.action[rows]],
        "awaited": store.peek("awaited", rows),
        "showing": showing,
        "seen": seen,
        "jumped_from": _jumped_from(sources, seen),
        "earlier_laps": np.minimum(np.maximum(store.peek("earlier_laps", rows), -EXACT_LAPS), EXACT_LAPS).astype(
            np.int64
        ),
        "queue": _queues(store, rows),
        "last_completed": _names(store.peek("reached", rows)),
        "paused": base & PAUSED > 0,
        "at_marker_stop": store.at_marker[rows],
        "stop_at": _stops(live, live_rows, showing["state"], store.peek("stop", rows)),
        "hold": np.full(len(rows), reading.hold_left(store, rows)).astype(np.int64),
        "owes_exit": _exits(sources),
        "owes_enter": stage & OWES_ENTER > 0,
        "owes_markers": owes_markers,
        "owes_despawn": _despawning(sources),
        "speed": store.speed[rows],
        "backwards": offsets & BACKWARDS > 0,
        "facing": store.facing[rows] * is_body,
        **_values(live, live_rows, store.values[rows]),
        "fade": _fades(store, rows, seen),
        "lean": blend_states.lean(store, rows, CELLS.route[cells]) if store.has_mixes else np.zeros(len(rows)),
        "state_loops": rebinding.base_loops(offsets, base).astype(object),
        "markers": each(_tally, np.where(owes_markers & (showing["time"] == 0), 0, cells), dtype=object),
        "on_marker": (store.at_marker[rows] | owes_markers) & CELLS.has_marker[cells],
        "hold_is_new": store.peek("hold_is_new", rows),
        **dict(zip(("blend_x", "blend_y"), blend_spaces.noted_points(store, rows, CELLS.route[cells]), strict=True)),
        "goal": _names(store.peek("goal", rows)),
        "circling": _names(store.peek("circling", rows)),
        "root_motion": store.peek("motion", rows),
        "skeleton": skeletons.columns_for(live, live_rows),
    }


Sources = tuple[tuple[Store, Rows], ...]


def _among(rows: Rows, listed: Rows) -> tuple[Ints, Ints]:
    """For those of `listed` that are in `rows`: where they are in each, the last first."""
    order = rows.argsort()
    places = order.take(rows.searchsorted(listed, sorter=order), mode="clip")
    which = (rows[places] == listed).nonzero()[0][::-1]  # so that the first is written last
    return places[which], which


def _names(states: Ints) -> Objects:
    names = STATES.name[states]
    names[names == ""] = None
    return names


def _tally(cell: int) -> tuple[Any, ...]:
    return tuple(markers.tally(cell).items())


def _queues(store: Store, rows: Rows) -> Objects:
    queues = np.empty(len(rows), object)
    queues.fill(())
    if store.queued_rows.size:
        entries = actions.queue_entries(store, rows)
        names = STATES.name[store.queued_states[entries]]
        for place, own in groups(_among(rows, store.queued_rows[entries])[0][::-1]):
            if len(own) > MAX_SAVED_QUEUE:
                message = f"it has {len(own):,} queued actions; saved state holds at most {MAX_SAVED_QUEUE:,}"
                raise MemberError(message, place)
            queues[place] = tuple(names[own].tolist())
    return queues


def _stops(live: BoundStore, live_rows: Rows, states: Objects, stops: Ints) -> Objects:
    def name(binding: int, state: str, stop: int) -> str:
        return list(live.bindings.all[binding].compiled.markers[state])[stop]

    names = np.empty(len(stops), object)
    if (which := (stops != NO_MARKER).nonzero()[0]).size:
        names[which] = each(name, live.binding[live_rows[which]], states[which], stops[which], dtype=object)
    return names


def _values(live: BoundStore, live_rows: Rows, values: Floats) -> Columns:
    found: Columns = {kind: {} for kind in BY_NAME}

    def put(kind: str, name: str, which: Ints, some: Any) -> None:
        if name not in found[kind]:
            found[kind][name] = np.full(len(values), BY_NAME[kind])
        found[kind][name][which] = some

    for _, which in groups(STATES.logic[live.base[live_rows]]):
        binding, own = live.binding_of(live_rows[which[0]]), values[which].T
        for name, index in binding.params.items():
            put("params", name, which, own[index])
        for name, index in binding.triggers.items():
            left = np.trunc(own[index]) - RAISED
            put("triggers", name, which, left == 0)
            put("buffered", name, which, np.maximum(left, 0))
    return found


def _exits(sources: Sources) -> Objects:
    names = np.empty(len(sources[0][1]), object)
    for store, rows in sources:
        if store.log:
            sent = log.sent(store.log, 1 << EXIT)
            places, which = _among(rows, sent.rows)
            names[places] = EVENTS.name[sent.events[which]]
    return names


def _despawning(sources: Sources) -> Bools:
    owed = np.zeros(len(sources[0][1]), np.bool_)
    for store, rows in sources:
        for listed in store.despawned:
            owed[_among(rows, listed)[0]] = True
    return owed


def _jumped_from(sources: Sources, seen: Bools) -> Columns:
    cells, times = np.zeros(len(seen), np.int64), np.zeros(len(seen))
    for store, rows in sources:
        for moved, from_cells, from_times in reversed(store.jumps):
            places, which = _among(rows, moved)
            cells[places], times[places] = from_cells[which], from_times[which]
    owners = (cells * seen).nonzero()[0]
    return _showing_at(CELLS.route[cells[owners]], times[owners]) | {"owner": owners}


def _fades(store: Store, rows: Rows, seen: Bools) -> Columns:
    over = seen & (reading.weight(store, rows) == 1) if store.has_fades else seen
    owners = ((store.out_cell[rows] > 0) & ~over).nonzero()[0]
    if not owners.size:
        return {"owner": owners}
    rows = rows[owners]
    length = store.fade_length[rows]
    return {
        "owner": owners,
        "source": _showing_at(CELLS.route[store.out_cell[rows]], store.out_time[rows]),
        "speed": reading.outgoing_speed(store, rows),
        "length": length.astype(np.int64),
        "done": np.minimum(clock.fade_progress(store, rows, store.now), length).astype(np.int64),
        "mix": _mixes(store, rows) if store.has_mixes else {"owner": NO_ROWS},
        "still": store.peek("out_still", rows),
    }


def _mixes(store: Store, rows: Rows) -> Columns:
    routes, time, speed, weight = blending.kept(store, rows)
    used = weight.nonzero()
    source = _showing_at(routes[used], time[used])
    return {"owner": used[0], "source": source, "speed": speed[used], "weight": weight[used]}


def _showing_at(routes: Ints, time: Floats) -> Columns:
    if not routes.size:
        return {"owner": NO_ROWS}
    time = np.minimum(time, ROUTES.total[routes])
    return _showing(placing.locate(routes, time)[0], time, np.zeros(len(routes), np.bool_))


def _showing(cells: Ints, time: Floats, on_edge: Bools) -> Columns:
    routes = CELLS.route[cells]
    phase = placing.phase_of(routes, time - on_edge)
    return {
        "owner": np.arange(len(cells)),
        "state": STATES.name[ROUTES.state[routes]],
        "clip": ROUTES.clip[routes],
        "stopped": CELLS.state[cells] == 0,
        "loops": ROUTES.loops[routes],
        "backwards": ROUTES.backwards[routes],
        "finished": CELLS.ended[cells],
        "time": np.minimum(time, LONGEST_TIME).astype(np.int64),
        "on_edge": on_edge,
        "lap": np.minimum(phase.laps, LONGEST_TIME).astype(np.int64),
        "progress": np.minimum(np.maximum(phase.share, 0.0), 1.0),
    }
