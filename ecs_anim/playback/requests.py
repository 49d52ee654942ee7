"""Phase 1: applies requests. Each is a function of rows, with a state and a number for each, which it may ignore."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ecs_anim.core.columns import AnyArray, Bools, Floats, Ints, Rows, all_true
from ecs_anim.playback import actions, clock, codes, freezing, journeys, markers, placing, seeking, speeds, starting
from ecs_anim.playback.compile.tables import (
    AS_ACTION,
    AS_LOOPING_ACTION,
    BACKWARDS,
    CELLS,
    COVERED,
    NO_MARKER,
    ONCE_TO_LOOPING,
    PAUSED,
    ROUTES,
    STATE,
    STATES,
    STOPPED,
    WAITING,
)
from ecs_anim.playback.pending import Group, of_rows
from ecs_anim.playback.store import FORCED, NO_ACTION, ONE_SHOT, OWES_MARKERS, TERMINAL, Store

_STATE_OR_STOPPED, _NOT_WAITING, _COVERED = np.array(STATE | STOPPED), np.array(~WAITING), np.array(COVERED)
_FORCED, _AS_ACTION = np.array(FORCED, np.int8), np.array(AS_ACTION)


def apply_pending(store: Store) -> None:
    if store.new_speeds or store.new_groups:
        speeds.apply_new_paces(store)
    if store.pending.rounds:
        apply_requests(store, store.pending.take_all())


def apply_those_of(store: Store, rows: Rows) -> None:
    speeds.apply_new_paces(store)
    if store.pending.rounds:
        with store.as_of(store.pending.lags() if store.pending.lags else None):
            apply_requests(store, of_rows(store.pending.drop(rows), rows))


def apply_requests(store: Store, rounds: list[dict[int, Group]]) -> None:
    for by_code in rounds:
        for code, (rows, states, numbers) in by_code.items():
            if store.has_mixes:  # a start unpauses, and then reads how far the last fade had got
                clock.settle_fade(store, np.compress(store.base[rows] & PAUSED > 0, rows))
            _REQUESTS[code](store, np.asarray(rows), np.asarray(states), np.asarray(numbers))


def preview(store: Store, which: Rows | int) -> Store:
    """A copy of one row or of distinct rows, from row 1 on, with their pending requests applied."""
    rows = np.array(which, ndmin=1)
    copy, order = store.extract(rows), rows.argsort()
    for by_code in store.pending.select(rows):
        moved = {
            code: (order[rows.searchsorted(group[0], sorter=order)] + 1, *group[1:]) for code, group in by_code.items()
        }
        apply_requests(copy, [moved])
    return copy


def _only(which: Bools, rows: Rows, states: Ints, numbers: AnyArray) -> tuple[Rows, Ints, AnyArray]:
    if all_true(which):
        return rows, states, numbers
    kept = which.nonzero()[0]
    return rows[kept], states[kept], numbers[kept]


def _start(store: Store, rows: Rows, modes: Ints, fades: Floats) -> None:
    if not store.has_fades and fades.item(fades.argmax()) > 0:
        store.has_fades = True
    if store.has_fades:
        fades = np.where(fades == codes.GRAPH_FADE, STATES.fade[store.base[rows]], fades)
    journeys.end(store, rows)
    starting.switch(store, rows, modes, fades, store.now)
    starting.owe_start(store, rows)


def _start_action(store: Store, rows: Rows, modes: Ints, fades: Floats, kind: int) -> None:
    if rows.size:
        store.has_actions = True
        actions.clear_queue(store, rows)
        store.base[rows] = store.base[rows] & _NOT_WAITING | _COVERED
        store.action[rows], store.reached[rows] = kind, 0
        _start(store, rows, modes, fades)


def _showing(store: Store, rows: Rows, states: Ints) -> Bools:
    showing: Bools = CELLS.state[store.cell[rows]] == states
    return showing


def _play(store: Store, rows: Rows, states: Ints, fades: Floats, restart: bool = False) -> None:
    if not restart:
        rows, states, fades = _only(store.base[rows] & _STATE_OR_STOPPED != states, rows, states, fades)
    if store.has_actions:
        covered = store.action[rows] != NO_ACTION
        if np.count_nonzero(covered):
            below = rows[covered]
            store.base[below] = states[covered] | store.base[below] & (COVERED | PAUSED)
            store.dirty[below] = True
            actions.stop_awaiting(store, below)
            rows, states, fades = _only(~covered, rows, states, fades)
    if rows.size:
        store.base[rows] = states
        _start(store, rows, states, fades)


def travel(store: Store, rows: Rows, goals: Ints, _: object = None) -> None:
    direct = ~journeys.set_out(store, rows, goals)
    _play(store, rows[direct], goals[direct], np.full(np.count_nonzero(direct), codes.GRAPH_FADE))


def _force(store: Store, rows: Rows, states: Ints, fades: Floats, terminal: bool, loop: bool) -> None:
    kind = TERMINAL if terminal else FORCED
    action = store.action[rows]
    allowed = action <= kind
    if terminal or loop:
        allowed &= ~((action == kind) & _showing(store, rows, states) & (ROUTES.loops[_routes(store, rows)] == loop))
    rows, states, fades = _only(allowed, rows, states, fades)
    _start_action(store, rows, states + (AS_LOOPING_ACTION if loop else AS_ACTION), fades, kind)


def _play_once(store: Store, rows: Rows, states: Ints, fades: Floats, restart: bool = True) -> Rows:
    action = store.action[rows]
    allowed = action < _FORCED
    if not restart:
        allowed &= (action == NO_ACTION) | ~_showing(store, rows, states)
    rows, states, fades = _only(allowed, rows, states, fades)
    _start_action(store, rows, states + _AS_ACTION, fades, ONE_SHOT)
    return rows


def _play_once_by_graph(store: Store, rows: Rows, states: Ints) -> None:
    _play_once(store, rows, states, np.full(len(rows), codes.GRAPH_FADE))


def _queue(store: Store, rows: Rows, states: Ints, _: Floats) -> None:
    action = store.action[rows]
    actions.enqueue(store, rows[action == ONE_SHOT], states[action == ONE_SHOT])
    _play_once_by_graph(store, rows[action == NO_ACTION], states[action == NO_ACTION])


def _release(store: Store, rows: Rows) -> None:
    base = store.base[rows]
    goes_back = STATES.is_state[base] & (base & (COVERED | STOPPED) > 0)
    stops = ~STATES.is_state[base]
    if store.has_overlays:  # what is under them shows again
        emptying = stops & (store.slot_number[rows] > 0)
        goes_back, stops = goes_back | (emptying & (base & COVERED > 0)), stops & ~emptying
    _stop(store, rows[stops])
    rows = rows[goes_back]
    actions.clear_queue(store, rows)
    store.base[rows] &= ~WAITING
    actions.hand_over(store, rows, store.now)


def _stop(store: Store, rows: Rows) -> None:
    actions.clear_queue(store, rows)
    actions.stop_awaiting(store, rows)
    journeys.end(store, rows)
    starting.leave(store, rows)
    store.base[rows] = store.base[rows] & STATE | STOPPED
    if store.has_overlays:  # one with no base may now take a transition
        store.dirty[rows] = True
    store.action[rows], store.fade_length[rows] = NO_ACTION, 0
    store.stop[rows], store.at_marker[rows] = NO_MARKER, False
    starting.rest(store, rows)
    clock.retime(store, rows)


def _reset(store: Store, rows: Rows) -> None:
    freezing.end_holds(store, rows)
    _stop(store, rows)
    store.reached[rows] = store.out_cell[rows] = 0
    store.mode_offset[rows[store.speed[rows] == 0]] &= ~BACKWARDS  # or speed 0 would keep the old direction
    begin_first(store, rows)


def begin_first(store: Store, rows: Rows, all_have_one: bool = False) -> None:
    """Start rows in their first state. Those with none rest on the first clip."""
    store.base[rows] = base = store.first[rows]
    resting = None
    if not all_have_one and np.count_nonzero(has_base := STATES.is_state[base]) < len(rows):
        resting = rows[~has_base]
        store.base[resting] |= STOPPED
        base = np.where(has_base, base, STATES.first_state[base])
    starting.begin(store, rows, base, store.now)
    starting.owe_start(store, rows)
    if resting is not None:
        starting.rest(store, resting)


def _pause(store: Store, rows: Rows) -> None:
    rows = rows[store.base[rows] & WAITING == 0]
    clock.settle_fade(store, rows)
    store.base[rows] |= PAUSED
    clock.retime(store, rows)


def _resume(store: Store, rows: Rows) -> None:
    paused = rows[store.base[rows] & PAUSED > 0]
    clock.settle_fade(store, paused)
    store.base[paused] &= ~PAUSED
    store.dirty[paused] = True
    store.arrivals.append(paused)
    store.stop[rows], store.at_marker[rows] = NO_MARKER, False
    clock.retime(store, rows)
    placing.aim(store, rows)


def _pause_at(store: Store, rows: Rows, states: Ints, stops: Ints) -> None:
    unfinished = ~CELLS.ended[store.cell[rows]]
    rows, states, stops = _only(
        _showing(store, rows, states) & unfinished & ~store.at_marker[rows], rows, states, stops
    )
    store.has_limits = True
    store.stop[rows] = stops
    placing.aim(store, rows)


def _play_until(store: Store, rows: Rows, states: Ints, stops: Ints) -> None:
    cells, routes = store.cell[rows], _routes(store, rows)
    in_outro = markers.find(stops, np.maximum(cells, placing.outro(routes)), ROUTES.last[routes]) > 0
    on_its_way = _showing(store, rows, states) & (markers.ahead(stops, cells) | in_outro)
    _resume(store, rows[on_its_way])
    _play_once_by_graph(store, rows[~on_its_way], states[~on_its_way])
    _pause_at(store, rows, states, stops)


def _play_from(store: Store, rows: Rows, states: Ints, marker_ids: Ints, after: bool) -> None:
    running = _showing(store, rows, states) & (store.action[rows] != NO_ACTION)
    allowed = running | (store.action[rows] < FORCED)
    _resume(store, rows[running])
    _play_once_by_graph(store, rows[~running], states[~running])
    rows, states, marker_ids = _only(allowed, rows, states, marker_ids)
    store.has_opening_markers = True  # any position may now be the first to play
    store.stage[rows] |= OWES_MARKERS
    store.arrivals.append(rows)
    seeking.jump(store, rows, seeking.to_marker(_routes(store, rows), marker_ids, after))


def _seek(
    store: Store, rows: Rows, states: Ints, amounts: Floats, find: Callable[[Ints, Floats], seeking.Landing]
) -> None:
    rows, states, amounts = _only(CELLS.state[store.cell[rows]] > 0, rows, states, amounts)
    store.stage[rows] &= ~OWES_MARKERS
    seeking.jump(store, rows, find(_routes(store, rows), amounts))


def _finish_lap_then(store: Store, rows: Rows, states: Ints, fades: Floats) -> None:
    """The rest of the lap becomes an action over the new base, which hands over at the exact moment."""
    _set_looping(store, rows, False)
    journeys.end(store, rows)
    cells = store.cell[rows]
    playing = rows[(CELLS.state[cells] > 0) & ~CELLS.ended[cells] & (store.action[rows] == NO_ACTION)]
    store.has_actions = True
    store.action[playing] = ONE_SHOT
    store.base[playing] |= COVERED
    store.dirty[playing] = True
    _play(store, rows, states, fades)
    store.awaited[rows] = store.action[rows] != NO_ACTION  # or a `finished` transition would skip the new base


def _set_looping(store: Store, rows: Rows, loops: bool) -> None:
    """Turned off, the lap in play becomes the last, even of a clip with `repeat`. In an outro, nothing changes."""
    cells = store.cell[rows]
    routes = CELLS.route[cells]
    changes = ~ROUTES.loops[routes] if loops else ROUTES.laps[routes] > 1
    rows = rows[(CELLS.state[cells] > 0) & ~CELLS.ended[cells] & changes]
    old, edge = CELLS.route[store.cell[rows]], placing.on_edge(store, rows)
    time = clock.route_time(store, rows) - edge
    new = old + ONCE_TO_LOOPING * (int(loops) - ROUTES.loops[old])
    laps, lap = placing.laps_played(old, time)[0], ROUTES.lap[old]
    into_section = time - ROUTES.opening[old] - laps * lap
    new_laps = laps if loops else np.where(into_section < 0, 0, ROUTES.laps[new] - 1)
    time = np.maximum(ROUTES.opening[new] + new_laps * lap + into_section, 0)
    edge &= ROUTES.opening[new] + into_section >= 0  # not on a ping-pong's closing position, which a loop lacks
    which = (into_section < lap).nonzero()[0]
    store.has_earlier_laps = store.has_limits = True
    store.earlier_laps[rows[which]] += (laps - new_laps)[which]
    placing.move(store, rows[which], new[which], time[which], edge[which])


def _routes(store: Store, rows: Rows) -> Ints:
    return CELLS.route[store.cell[rows]]


def _plain(request: Callable[[Store, Rows], None]) -> Callable[[Store, Rows, Ints, Floats], None]:
    return lambda store, rows, _states, _numbers: request(store, rows)


_REQUESTS: dict[int, Callable[[Store, Rows, Ints, Any], object]] = {  # numbers are Ints for markers, else Floats
    codes.PLAY: _play,
    codes.PLAY + codes.RESTART: partial(_play, restart=True),
    codes.PLAY_ONCE: partial(_play_once, restart=False),
    codes.PLAY_ONCE + codes.RESTART: _play_once,
    codes.FORCE: partial(_force, terminal=False, loop=False),
    codes.FORCE + codes.LOOPING: partial(_force, terminal=False, loop=True),
    codes.FORCE + codes.TERMINAL: partial(_force, terminal=True, loop=False),
    codes.FORCE + codes.TERMINAL + codes.LOOPING: partial(_force, terminal=True, loop=True),
    codes.TRAVEL: travel,
    codes.QUEUE: _queue,
    codes.CLEAR_QUEUE: _plain(actions.clear_queue),
    codes.RELEASE: _plain(_release),
    codes.RESET: _plain(_reset),
    codes.PAUSE: _plain(_pause),
    codes.RESUME: _plain(_resume),
    codes.STOP: _plain(_stop),
    codes.PAUSE_AT: _pause_at,
    codes.PLAY_UNTIL: _play_until,
    codes.RESUME_AT: partial(_play_from, after=False),
    codes.PLAY_AFTER: partial(_play_from, after=True),
    codes.SEEK: partial(_seek, find=seeking.to_time),
    codes.SEEK_FRAME: partial(_seek, find=seeking.to_frame),
    codes.SEEK_PROGRESS: partial(_seek, find=seeking.to_progress),
    codes.HOLD: lambda store, rows, _, flicks: freezing.hold(store, rows, flicks),
    codes.FINISH_LAP: _plain(partial(_set_looping, loops=False)),
    codes.FINISH_LAP_THEN: _finish_lap_then,
    codes.KEEP_LOOPING: _plain(partial(_set_looping, loops=True)),
}
