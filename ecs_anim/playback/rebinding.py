"""Carries rows over to other clips or another graph, by names, keeping their state and phase."""

import numpy as np

from ecs_anim.core.columns import TRUE, Bools, Floats, Ints, Rows
from ecs_anim.playback import actions, blend_states, blending, clock, journeys, markers, placing, requests, starting
from ecs_anim.playback.compile.controller import CompiledController, routes_of
from ecs_anim.playback.compile.tables import AS_BASE, CELLS, FINISHED, FLAGS, NO_MARKER, ROUTES, STATE, STATES, STRIDE
from ecs_anim.playback.store import NO_ACTION, OWES_MARKERS, Store
from ecs_anim.playback.triggers import RAISED


class Renaming:
    """Maps the states of one compiled controller to those of another, by name."""

    def __init__(self, old: CompiledController, new: CompiledController) -> None:
        self.old, self.new = old, new
        self._states = np.array([*(new.logic.states.get(name, 0) for name in old.states), new.logic.no_base])
        # Then only timings and markers differ: states and values stay, and the routes are in the same order.
        self.same_logic = old.logic is new.logic

    def __call__(self, flagged: Ints) -> Ints:
        """The new states, without flags; 0 for none, or for one that the new controller lacks."""
        if self.same_logic:
            states: Ints = flagged & STATE
            return states
        return np.where(flagged > 0, self._states[np.maximum(flagged - self.old.logic.first, 0) // STRIDE], 0)

    def lost(self, store: Store, rows: Rows) -> Ints:
        """For each row, a state in use that the new controller lacks, or 0."""
        if self._states.all():
            return np.zeros(len(rows), np.int64)
        lost = np.zeros(store.capacity, np.int64)
        entries = actions.queue_entries(store, rows)
        for owners, states in (
            (store.queued_rows[entries], store.queued_states[entries]),
            (rows, store.base[rows]),
            (rows, CELLS.state[store.cell[rows]]),
        ):
            missing = (states > 0) & (self(states) == 0)
            lost[owners[missing]] = states[missing]
        return lost[rows]


def carry_over(store: Store, rows: Rows, renamed: Renaming, first: Ints) -> None:
    """Rows that lose a state in use, or have never had one, start afresh in their `first` state."""
    old, new = renamed.old, renamed.new
    store.make_room_for(new)
    gains_base = ~STATES.is_state[store.base[rows]] & STATES.is_state[first] & (not new.logic.rules.can_empty)
    afresh = (renamed.lost(store, rows) > 0) | gains_base & (store.action[rows] == NO_ACTION)
    starting.leave(store, rows[afresh])
    store.forget_jumps(rows)
    store.mode_offset[rows] += new.mode_offset - old.mode_offset
    store.first[rows] = first
    store.dirty[rows] = True
    if "exit_at" in store.columns:  # the new graph may have no exit times, and then nothing would clear it
        store.exit_at[rows] = np.inf
    if not renamed.same_logic or new.logic.triggers:  # rows from another store bring raised triggers
        _carry_values(store, rows, old, new)
    _carry_playback(store, rows[~afresh], renamed)
    store.base[rows[gains_base]] = first[gains_base] | store.base[rows[gains_base]] & FLAGS  # under its action
    if store.has_circling:
        store.circling[rows] = renamed(store.circling[rows])
    if store.has_journeys:  # the way may be another now
        goals = renamed(store.goal[rows]) * ~afresh
        journeys.end(store, rows)
        requests.travel(store, rows[goals > 0], goals[goals > 0])

    rows = rows[afresh]
    if not rows.size:
        return
    actions.clear_queue(store, rows)
    actions.stop_awaiting(store, rows)
    store.action[rows], store.reached[rows], store.out_cell[rows] = NO_ACTION, 0, 0
    requests.begin_first(store, rows)


def _carry_values(store: Store, rows: Rows, old: CompiledController, new: CompiledController) -> None:
    values = store.values[rows]
    store.set_defaults(rows)
    for name in old.logic.params.keys() & new.logic.params.keys():
        kept = values[:, old.logic.params[name]]
        store.values[rows, new.logic.params[name]] = kept if name in new.logic.numbers else kept != 0
    store.forget_triggers(rows)  # their indices may now be those of params
    for name in old.logic.triggers.keys() & new.logic.triggers.keys():
        kept = np.minimum(values[:, old.logic.triggers[name]], RAISED + new.logic.rules.triggers[name])
        store.values[rows, new.logic.triggers[name]] = kept
        store.raised.append((rows[kept == RAISED], new.logic.triggers[name]))


def _carry_playback(store: Store, rows: Rows, renamed: Renaming) -> None:
    if (fading := rows[store.out_cell[rows] > 0]).size:
        _carry_fades(store, fading, renamed)
    _carry_stops(store, rows, renamed)
    if renamed.same_logic:
        retimed, keep_mode = _shift_unchanged(store, rows, renamed), TRUE
    else:
        retimed, keep_mode = rows, _rename_states(store, rows, renamed)
    edge = placing.on_edge(store, retimed)
    time = clock.route_time(store, retimed) - edge
    routes, time = _same_phase(store, retimed, store.cell[retimed], time, renamed, keep_mode)
    cells, began, time = placing.locate_among(routes, time, *_between_markers(store, retimed, routes, time))
    store.cell[retimed] = cells
    if not store.uniform or store.has_state_speeds or store.has_groups or store.has_holds:
        clock.retime(store, rows)
    placing.put(store, retimed, cells, began, time + edge)
    if (unsettled := rows[store.stage[rows] != 0]).size:
        store.arrivals.append(unsettled)
        store.unseen.append(unsettled)
    placing.aim(store, rows)


def _between_markers(store: Store, rows: Rows, routes: Ints, time: Floats) -> tuple[Ints, Ints]:
    """The first and last cell of the new routes in which each row has the same markers behind it as in its old one."""
    old, owes = store.cell[rows], store.stage[rows] & OWES_MARKERS > 0
    laps = CELLS.lap_first[placing.locate(routes, time)[0]]
    on_marker = (store.at_marker[rows] | owes) & CELLS.has_marker[old]
    old = old * ~(owes & (time == 0))  # one that has yet to play has passed no marker
    cases, which = np.unique((old * CELLS.capacity + laps) * 2 + on_marker, return_inverse=True)
    ranges = np.zeros((len(cases), 2), np.int64)
    for index, case in enumerate(cases.tolist()):
        cell, lap = divmod(case // 2, CELLS.capacity)
        ranges[index] = markers.cells_with_tally(markers.tally(cell), lap, bool(case % 2))
    return ranges[which, 0], ranges[which, 1]


def _shift_unchanged(store: Store, rows: Rows, renamed: Renaming) -> Rows:
    """Rows whose state is timed as before go to the same cell of the new controller. Returns the others."""
    old, new = renamed.old, renamed.new
    unchanged = np.array([state.timelines == new.states[name].timelines for name, state in old.states.items()])
    if not unchanged.any():
        return rows
    routes = CELLS.route[store.cell[rows]]
    stays = unchanged[(ROUTES.state[routes] - old.logic.first) // STRIDE]
    stays &= store.edge[rows] < np.inf  # one that has been off its entity must be placed again
    routes = routes[stays]
    alike = _same_routes(store, rows[stays], routes)
    store.cell[rows[stays]] += ROUTES.first[alike] - ROUTES.first[routes]
    others: Rows = rows[~stays]
    return others


def _rename_states(store: Store, rows: Rows, renamed: Renaming) -> Bools:
    """Returns, for each row, whether a request and not its base decides if it loops."""
    entries = actions.queue_entries(store, rows)
    store.queued_states[entries] = renamed(store.queued_states[entries])
    store.reached[rows] = renamed(store.reached[rows])
    base, mode_offsets = store.base[rows], store.mode_offset[rows]
    looped, new_base = base_loops(mode_offsets - renamed.new.mode_offset + renamed.old.mode_offset, base), renamed(base)
    now_loops = base_loops(mode_offsets, new_base) & ~looped
    store.base[rows] = new_base | base & FLAGS & ~np.where(now_loops, FINISHED, 0)
    loops = ROUTES.loops[CELLS.route[store.cell[rows]]]
    by_request: Bools = (store.action[rows] != NO_ACTION) | ~STATES.is_state[base] | (loops != looped)
    return by_request


def _carry_fades(store: Store, rows: Rows, renamed: Renaming) -> None:
    cells = store.out_cell[rows]
    routes, store.out_time[rows] = _same_phase(store, rows, cells, store.out_time[rows], renamed, keep_mode=TRUE)
    store.out_cell[rows] = ROUTES.first[routes] * (renamed(ROUTES.state[CELLS.route[cells]]) > 0)
    if store.has_mixes:
        _carry_mixes(store, rows, renamed)


def _carry_mixes(store: Store, rows: Rows, renamed: Renaming) -> None:
    """A part whose state is gone gives its weight to the others."""
    kept = blending.kept(store, rows)
    used = kept.weight.nonzero()
    old = kept.routes[used]
    new, kept.time[used] = _same_phase(store, rows[used[0]], ROUTES.first[old], kept.time[used], renamed, TRUE)
    kept.routes[used] = new
    kept.weight[used] *= (renamed(ROUTES.state[old]) > 0) & ROUTES.continuous[new]
    blending.keep(store, rows, kept)


def _same_phase(
    store: Store, rows: Rows, cells: Ints, time: Floats, renamed: Renaming, keep_mode: Bools
) -> tuple[Ints, Floats]:
    """The new route for each cell's, and the time in it that has the same phase."""
    old = CELLS.route[cells]
    if renamed.same_logic:
        new = _same_routes(store, rows, old)
        return new, placing.same_phase(old, time, new)
    states = renamed(ROUTES.state[old])
    states = np.where(states > 0, states, renamed.new.logic.first)
    new = routes_of(store.mode_offset[rows] + states + np.where(keep_mode, ROUTES.mode[old], AS_BASE))
    if store.has_driven_states:
        new = blend_states.chosen_like(store, rows, new, old)
    new = np.where(ROUTES.backwards[new] == ROUTES.backwards[old], new, np.where(keep_mode, ROUTES.mirror[new], new))
    new = np.where(CELLS.state[cells] > 0, new, CELLS.route[ROUTES.rest[new]])
    return new, placing.same_phase(old, time, new)


def _same_routes(store: Store, rows: Rows, old: Ints) -> Ints:
    """The counterparts of `old` routes in the rows' new controller, which has the same logic."""
    any_route = routes_of(store.mode_offset[rows] + ROUTES.state[old])
    routes: Ints = any_route - ROUTES.rank[any_route] + ROUTES.rank[old]
    return routes


def base_loops(mode_offsets: Ints, flagged: Ints) -> Bools:
    routes = routes_of((mode_offsets + (flagged & STATE)) * STATES.is_state[flagged])
    loops: Bools = ROUTES.loops[routes]
    return loops


def _carry_stops(store: Store, rows: Rows, renamed: Renaming) -> None:
    if not store.has_limits or not (rows := rows[store.stop[rows] != NO_MARKER]).size:
        return
    stops, states = store.stop[rows], CELLS.state[store.cell[rows]]
    for state, stop in np.unique(np.stack((states, stops), axis=1), axis=0).tolist():
        name = STATES.name[state]
        marker = list(renamed.old.markers[name])[stop]
        store.stop[rows[(states == state) & (stops == stop)]] = renamed.new.markers[name].get(marker, NO_MARKER)
