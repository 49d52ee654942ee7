"""From saved state to rows. Clips may have been added, reordered or retimed since it was saved."""

from itertools import chain
from typing import Any

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints, Objects, Rows, as_intp
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.track import ROOT_MOTION
from ecs_anim.ecs.bindings import MISSING, Binding, BoundStore
from ecs_anim.persistence import skeletons
from ecs_anim.persistence.form import ACTIONS
from ecs_anim.persistence.saved_columns import (
    BY_NAME,
    NO_LAP,
    Columns,
    MemberError,
    each,
    is_given,
    lengths,
    only,
    refuse,
)
from ecs_anim.playback import actions, blending, clock, cycles, freezing, markers, placing, requests, starting
from ecs_anim.playback.compile.controller import first_cells, routes_of
from ecs_anim.playback.compile.tables import (
    AS_ACTION,
    BACKWARDS,
    CELLS,
    COVERED,
    FINISHED,
    LOGICS,
    NO_INDEX,
    NO_MARKER,
    ONCE_TO_LOOPING,
    PAUSED,
    ROUTES,
    ROUTES_PER_CLIP,
    STATES,
    STOPPED,
)
from ecs_anim.playback.log import EXITED
from ecs_anim.playback.store import OWES_ENTER, OWES_MARKERS, RESTING, UNSEEN
from ecs_anim.playback.triggers import RAISED

_TWO_INTS = np.dtype((np.int64, 2))


def load_one(store: BoundStore, row: int, saved: Columns) -> None:
    """Changes nothing if it raises."""
    rows = np.array([row])
    try:
        check_names(store, rows, saved := excusing_empty(store, rows, saved))
    except MemberError as error:
        raise AnimationError(f"saved state: {error}") from None
    load(store, rows, saved)


def excusing_empty(store: BoundStore, rows: Rows, saved: Columns) -> Columns:
    """An empty overlay rests on the clip that it last played, which the layers that it has now need not have."""
    if not store.has_overlays or not store.slot_number[rows].any():
        return saved

    def resting_on(binding: Binding, state: str, stopped: bool) -> str:
        return binding.compiled.first_clip if stopped and state not in binding.states else state

    showing = saved["showing"]
    states = each(resting_on, _bindings(store, rows), showing["state"], showing["stopped"], dtype=object)
    return saved | {"showing": showing | {"state": states}}


def check_names(store: BoundStore, rows: Rows, saved: Columns) -> None:
    """Raise unless the clips and graphs of these rows have all that `load` needs."""

    def check(binding: Binding, state: str | None, queue: tuple[str, ...], showing: str) -> int:
        for key, names in ("state", () if state is None else (state,)), ("queue", queue), ("showing", (showing,)):
            try:
                for name in names:
                    binding.leaf(name)
            except AnimationError as error:
                raise AnimationError(f"{error} (in `{key}`)") from None
        return binding.graph is None and not binding.shared

    graphless = each(check, _bindings(store, rows), saved["state"], saved["queue"], saved["showing"]["state"]) > 0
    for kind in BY_NAME:
        for values in saved[kind].values():
            given = ~np.isnan(values) if kind == "params" else values > 0
            refuse(graphless & given, "it has params or triggers, but there is no AnimationGraph")


def load(store: BoundStore, rows: Rows, saved: Columns) -> None:
    """The rows have just begun their first state, and have passed `check_names`."""
    bindings, has_state = _bindings(store, rows), is_given(saved["state"])
    base = np.where(has_state, _states(bindings, saved["state"]), store.first[rows])
    if store.has_overlays:
        base = np.where(~has_state & ((empty := store.ask(rows, _empty_state)) > 0), empty, base)
    store.mode_offset[rows] = store.mode_offset[rows] & ~BACKWARDS | BACKWARDS * saved["backwards"]
    saved = _under_new_rules(store, rows, saved, base, has_state)
    showing, acting = saved["showing"], is_given(saved["action"])
    store.has_limits = store.has_opening_markers = True
    store.has_actions |= bool(acting.any())
    store.has_earlier_laps |= bool(saved["earlier_laps"].any() or saved["awaited"].any())
    flags = FINISHED * saved["state_finished"] | COVERED * acting | PAUSED * saved["paused"]
    store.base[rows] = base | flags | STOPPED * showing["stopped"]
    store.action[rows], store.awaited[rows] = each(ACTIONS.index, saved["action"]), saved["awaited"]
    store.reached[rows] = _states(bindings, saved["last_completed"])
    store.speed[rows], store.facing[rows] = saved["speed"], saved["facing"]
    store.at_marker[rows], store.dirty[rows] = saved["at_marker_stop"], True
    store.stop[rows] = each(_stop, bindings, showing["state"], showing["stopped"], saved["stop_at"])
    if (queued := lengths(saved["queue"])).any():
        names = np.fromiter(chain.from_iterable(saved["queue"]), object)
        actions.enqueue(store, rows.repeat(as_intp(queued)), _states(bindings.repeat(as_intp(queued)), names))
    cycles.note(store, rows, _states(bindings, saved["circling"]))
    _load_values(store, rows, saved)
    skeletons.load(store, rows, saved["skeleton"])
    _load_owed_events(store, rows, bindings, saved)
    _load_playheads(store, rows, bindings, saved)
    if (held := saved["hold"].nonzero()[0]).size:
        freezing.hold(store, rows[held], saved["hold"][held].astype(np.float64))
        store.hold_is_new[rows[held]] = saved["hold_is_new"][held]
    if (moving := store.ask(rows, _has_root_motion).nonzero()[0]).size:
        store.motion[rows[moving]] = saved["root_motion"][moving]
    _load_fades(store, rows, bindings, saved)
    if store.has_mixes:
        _load_mixes(store, rows, bindings, saved["fade"])
    if (begun := rows[~has_state & ~acting & STATES.is_state[base]]).size:  # a graph has come, and gives them a state
        starting.leave(store, begun)
        requests.begin_first(store, begun)
    if (going := (goals := _states(bindings, saved["goal"])).nonzero()[0]).size:
        requests.travel(store, rows[going], goals[going])


def _bindings(store: BoundStore, rows: Rows) -> Objects:
    return np.fromiter(map(store.bindings.all.__getitem__, store.binding[rows].tolist()), object, len(rows))


def _states(bindings: Objects, names: Objects) -> Ints:
    """0 for None, and for a state that is gone."""
    states: Ints = each(lambda binding, name: binding.states.get(name, 0), bindings, names)
    return states


def _stop(binding: Binding, state: str, stopped: bool, marker: str | None) -> int:
    return NO_MARKER if stopped else binding.compiled.markers[state].get(marker or "", NO_MARKER)


def _empty_state(binding: Binding) -> int:
    """0 unless a transition can lead there."""
    logic = binding.compiled.logic
    return logic.no_base if logic.rules.can_empty else 0


def _has_root_motion(binding: Binding) -> int:
    return int(ROOT_MOTION in binding.clips.track_index.widths)


def _under_new_rules(store: BoundStore, rows: Rows, saved: Columns, base: Ints, has_state: Bools) -> Columns:
    """Give the base the looping and direction that its state has now, unless a request had decided those."""
    known, looped = has_state & is_given(saved["state_loops"]), saved["state_loops"].astype(np.bool_)
    routes, showing = routes_of((store.mode_offset[rows] + base) * known), saved["showing"]
    loops = ROUTES.loops[routes]
    follows = known & ~is_given(saved["action"]) & ~showing["stopped"] & (showing["loops"] == looped)
    turns = follows & (ROUTES.speed_index[routes] == NO_INDEX)
    showing = showing | {
        "loops": np.where(follows, loops, showing["loops"]),
        "backwards": np.where(turns, ROUTES.backwards[routes], showing["backwards"]),
        "finished": showing["finished"] & ~(follows & loops),
    }
    return saved | {"showing": showing, "state_finished": saved["state_finished"] & (~known | looped | ~loops)}


def _load_owed_events(store: BoundStore, rows: Rows, bindings: Objects, saved: Columns) -> None:
    owed = OWES_ENTER * saved["owes_enter"] | OWES_MARKERS * saved["owes_markers"]
    store.stage[rows] = np.where(saved["showing"]["stopped"], RESTING, owed) | UNSEEN * ~saved["seen"]
    store.arrivals.append(rows)
    left = _states(bindings, saved["owes_exit"])
    if (which := left.nonzero()[0]).size:
        store.log.append((EXITED, rows[which], first_cells(store.mode_offset[rows[which]] + left[which])))
    if (over := rows[saved["owes_despawn"] | saved["showing"]["finished"]]).size:
        actions.note_despawns(store, over)


def _load_playheads(store: BoundStore, rows: Rows, bindings: Objects, saved: Columns) -> None:
    showing = saved["showing"]
    routes, time = _routes(bindings, showing)
    # In a clip that has become too short it stands on the last edge, and so still completes, with its event.
    on_edge = (showing["on_edge"] | (time >= ROUTES.total[routes])) & (time > 0) & ~showing["finished"]
    cells = placing.locate(routes, time - on_edge)[0]
    first, last = each(_allowed_cells, cells, saved["markers"], saved["on_marker"], dtype=_TWO_INTS).T
    store.cell[rows], began, time = placing.locate_among(routes, time - on_edge, first, last)
    if store.has_mixes:
        store.lean[rows] = saved["lean"]
    if store.has_blend_spaces:
        store.blend_x[rows], store.blend_y[rows] = saved["blend_x"], saved["blend_y"]
    store.earlier_laps[rows] = saved["earlier_laps"] * ~showing["stopped"]
    clock.retime(store, rows)
    placing.put(store, rows, store.cell[rows], began, time + on_edge)
    placing.aim(store, rows)


def _allowed_cells(cell: int, reached: Any, on_marker: bool) -> tuple[int, int]:
    return markers.cells_with_tally(dict(reached), cell, on_marker)


def _mode_and_variant(binding: Binding, state: str, clip: str) -> tuple[int, int]:
    compiled = binding.compiled
    clips = compiled.states[state].rule.clips
    return compiled.mode_offset + binding.states[state] + AS_ACTION, clips.index(clip) if clip in clips else 0


def _routes(bindings: Objects, showing: Columns) -> tuple[Ints, Floats]:
    """The routes, and the time within each."""
    stopped, finished, loops = showing["stopped"], showing["finished"], showing["loops"]
    modes, variants = each(_mode_and_variant, bindings, showing["state"], showing["clip"], dtype=_TWO_INTS).T
    routes = routes_of(modes) + ROUTES_PER_CLIP * variants + ONCE_TO_LOOPING * loops
    routes = np.where(ROUTES.backwards[routes] == showing["backwards"], routes, ROUTES.mirror[routes])
    routes = np.where(stopped, CELLS.route[ROUTES.rest[routes]], routes)
    phase = placing.Phase(showing["lap"].astype(np.float64), showing["progress"], finished)
    by_phase = placing.time_at_phase(routes, phase) + (showing["on_edge"] & ~finished)
    by_time = np.minimum(np.where(finished & ~loops, np.inf, showing["time"]), ROUTES.total[routes])
    return routes, np.where((showing["lap"] == NO_LAP) | stopped, by_time, by_phase)


def _surviving_routes(bindings: Objects, showing: Columns) -> tuple[Bools, Ints, Floats]:
    """Which playheads are in states that still exist, and the routes and times of those."""
    kept = _states(bindings, showing["state"]) > 0
    return kept, *_routes(bindings[kept], only(showing, kept))


def _load_values(store: BoundStore, rows: Rows, saved: Columns) -> None:
    """Params and triggers that the graph no longer has are dropped, and new ones keep their defaults."""
    for name, values in saved["params"].items():
        typed = store.ask(rows, Binding.typed_param, name)
        which = (typed != MISSING) & ~np.isnan(values)
        store.values[rows[which], typed[which] >> 1] = np.where(typed & 1, values != 0, values)[which]
    for name, left in saved["buffered"].items():
        indices = store.ask(rows, Binding.trigger, name)
        left = np.minimum(left, LOGICS.lasting[STATES.logic[store.base[rows]], indices])
        if (which := ((indices != MISSING) & (left > 0)).nonzero()[0]).size:
            store.values[rows[which], indices[which]], store.buffering[rows[which]] = RAISED + left[which], True
    for name, raised in saved["triggers"].items():
        indices = store.ask(rows, Binding.trigger, name)
        if (which := ((indices != MISSING) & (raised > 0)).nonzero()[0]).size:
            store.values[rows[which], indices[which]] = RAISED
            store.raised.append((rows[which], indices[which]))


def _load_mixes(store: BoundStore, rows: Rows, bindings: Objects, fades: Columns) -> None:
    mixture = blending.kept(store, rows)
    mixture.weight[:] = 0
    if fades["owner"].size and (parts := fades["mix"])["owner"].size:
        owners = fades["owner"][parts["owner"]]
        kept, routes, time = _surviving_routes(bindings[owners], parts["source"])
        at = owners[kept], (np.arange(len(owners)) - owners.searchsorted(owners))[kept]
        mixture.routes[at], mixture.time[at], mixture.speed[at] = routes, time, parts["speed"][kept]
        mixture.weight[at] = parts["weight"][kept] * ROUTES.continuous[routes]
    blending.keep(store, rows, mixture)


def _load_fades(store: BoundStore, rows: Rows, bindings: Objects, saved: Columns) -> None:
    """A fade from a state that is gone is simply over."""
    fades, jumped_from = saved["fade"], saved["jumped_from"]
    if (owners := jumped_from["owner"]).size:
        kept, routes, time = _surviving_routes(bindings[owners], jumped_from)
        store.jumps.append((rows[owners[kept]], ROUTES.first[routes], time))
    if (owners := fades["owner"]).size:
        kept, routes, time = _surviving_routes(bindings[owners], fades["source"])
        rows, fades = rows[owners[kept]], only(fades, kept)
        store.has_fades, store.out_still[rows] = True, fades["still"]
        store.out_cell[rows], store.out_time[rows], store.out_speed[rows] = ROUTES.first[routes], time, fades["speed"]
        store.fade_length[rows], store.fade_done[rows] = fades["length"], fades["done"]
        store.fade_since[rows] = store.now
