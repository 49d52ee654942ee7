"""Ends what a row shows and starts something else: the exit, the fade, the new playhead and its first events."""

import numpy as np

from ecs_anim.core.columns import FALSE, TRUE, ZERO, Floats, Ints, Rows, part
from ecs_anim.playback import blend_states, blending, clock, freezing, moments, reading, spans
from ecs_anim.playback.compile.controller import first_cells
from ecs_anim.playback.compile.tables import CELLS, NO_MARKER, PAUSED, ROUTES
from ecs_anim.playback.log import ENTERED, EXITED, MARKED, STARTED
from ecs_anim.playback.store import JUST_STARTED, OWES_ENTER, OWES_MARKERS, RESTING, UNSEEN, Store

_JUST_STARTED, _SEEN, _SETTLED = (np.array(bits, np.int8) for bits in (JUST_STARTED, ~UNSEEN, 0))
_UNPLAYED, _UNSEEN = np.array(OWES_ENTER | RESTING, np.int8), np.array(UNSEEN, np.int8)
_ANNOUNCEMENTS = {OWES_ENTER | OWES_MARKERS | UNSEEN: STARTED, OWES_ENTER | UNSEEN: ENTERED}


def leave(store: Store, rows: Rows, all_settled: bool = False, moment: Floats | None = None) -> None:
    """Send `exit` for what has played, and keep what was on screen as the source of a fade."""
    cells, moment = store.cell[rows], store.now if moment is None else moment
    if store.halts is not None:
        moments.note_halt(store, rows, moment, leaves=True)
    if store.lags is not None:
        moment = clock.asked_at(store, rows, store.lags)
    if not all_settled and np.count_nonzero(stage := store.stage[rows]):
        played = np.logical_not(stage & _UNPLAYED)
        store.log.append((EXITED, rows[played], cells[played]))
        seen = np.logical_not(stage & _UNSEEN)
        rows, cells, moment = rows[seen], cells[seen], part(moment, seen)
    else:
        store.log.append((EXITED, rows, cells))
    weight = reading.weight(store, rows, moment) if store.has_mixes else None
    store.out_cell[rows] = cells
    if store.has_driven_states:
        store.out_speed[rows] = clock.state_speed(store, rows, cells)
    store.out_time[rows] = clock.own_clock(store, rows, moment) - store.origin[rows]
    if store.jumps:
        leaving = np.zeros(store.capacity, np.bool_)
        leaving[rows] = True
        for moved, cells, times in reversed(store.jumps):
            which = leaving[moved]
            store.out_cell[moved[which]], store.out_time[moved[which]] = cells[which], times[which]
    if weight is not None:
        blending.note_leaving(store, rows, moment, weight)


def note_jump(store: Store, rows: Rows) -> None:
    """Call before moving playheads, as a start later in the step must still fade from what was on screen."""
    store.jumps.append((rows, store.cell[rows], clock.own_clock(store, rows) - store.origin[rows]))


def begin(store: Store, rows: Rows, modes: Ints, moment: Floats) -> Ints:
    """Put rows at the start of a route, as of a moment of the store's time. Returns their cells."""
    store.readings.clear()
    cells = first_cells(store.mode_offset[rows] + modes)
    if store.has_driven_states:
        cells = ROUTES.first[blend_states.chosen_by_params(store, rows, CELLS.route[cells])]
    store.cell[rows] = cells
    if store.has_driven_states:
        blend_states.note_lean(store, rows)
    if not store.uniform or store.has_state_speeds:
        moment = clock.set_rate(store, rows, clock.moving_rate(store, rows, cells), moment)
    store.origin[rows] = moment
    store.edge[rows] = moment + CELLS.length[cells]
    if store.has_limits:
        store.stop[rows], store.at_marker[rows] = NO_MARKER, FALSE
        store.limit[rows] = ROUTES.tail[CELLS.route[cells]]
        forget_laps(store, rows)
    if store.has_circling:
        store.circling[rows] = 0
    return cells


def forget_laps(store: Store, rows: Rows) -> None:
    if store.has_earlier_laps:
        store.earlier_laps[rows] = ZERO


def switch(store: Store, rows: Rows, modes: Ints, fades: Floats, moment: Floats, all_settled: bool = False) -> Ints:
    fade_out(store, rows, fades, moment, all_settled)
    return begin(store, rows, modes, moment)


def fade_out(store: Store, rows: Rows, fades: Floats, moment: Floats, all_settled: bool = False) -> None:
    if store.lags is None:
        leave(store, rows, all_settled, moment)
        _begin_fades(store, rows, fades, moment)
    else:
        with freezing.before_new_holds(store, rows):
            if store.notes_spans:
                spans.note_replaced(store, rows, store.lags)
            leave(store, rows, all_settled, moment)
            _begin_fades(store, rows, fades, store.now - store.lags[rows])


def _begin_fades(store: Store, rows: Rows, fades: Floats, moment: Floats) -> None:
    if store.has_fades:
        store.fade_length[rows], store.fade_since[rows] = fades, moment
        if "fade_done" in store.columns:
            store.fade_done[rows] = ZERO
        if "out_still" in store.columns:
            store.out_still[rows] = FALSE


def rest(store: Store, rows: Rows) -> None:
    """Stand still on the first frame of the clip that is showing."""
    store.readings.clear()
    store.cell[rows] = ROUTES.rest[CELLS.route[store.cell[rows]]]
    store.edge[rows] = np.inf
    if store.has_limits:
        store.limit[rows] = np.inf
    if store.has_exit_times:
        store.exit_at[rows] = np.inf
    store.origin[rows] = clock.own_clock(store, rows)
    store.stage[rows] = RESTING | UNSEEN
    forget_laps(store, rows)
    store.unseen.append(rows)


def owe_start(store: Store, rows: Rows) -> None:
    """Put off the events of a requested start until it plays, as something else may yet replace it."""
    store.stage[rows] = _JUST_STARTED
    if store.has_transitions:
        store.dirty[rows] = TRUE
    store.arrivals.append(rows)


def give_head_start(store: Store, rows: Rows, flicks: Floats) -> None:
    """As if these had started so long ago, but no further than their first cell's end, so that no event is passed."""
    with freezing.before_new_holds(store, rows):
        room = store.edge[rows] - clock.own_clock(store, rows) - 1
        shift = np.maximum(np.floor(np.minimum(flicks * store.rate[rows], room)), ZERO)
        store.origin[rows] -= shift
        store.edge[rows] -= shift
    store.readings.clear()


def start_and_announce(
    store: Store, rows: Rows, modes: Ints, fades: Floats, moment: Floats, markers: bool = True
) -> None:
    """Start something that nothing can replace before it plays; between steps, it owes its events."""
    if store.lags is not None:
        switch(store, rows, modes, fades, moment)
        owe_start(store, rows)
        store.stage[rows] &= ~(OWES_MARKERS * (not markers))
        return
    all_settled = not (store.arrivals or store.unseen or store.has_overlays)  # an empty overlay is resting
    cells = switch(store, rows, modes, fades, moment, all_settled)
    store.log.append((STARTED if store.has_opening_markers and markers else ENTERED, rows, cells))
    if not all_settled:
        store.stage[rows] = _SETTLED
    store.announced.append(rows)


def count_as_seen(store: Store, rows: Rows) -> None:
    """A fade that these rows begin now starts from what they are playing, though no draw may have shown it."""
    if store.arrivals or store.unseen:
        store.stage[rows] &= _SEEN
    if store.jumps:
        store.forget_jumps(rows)


def announce_arrivals(store: Store) -> None:
    """Log the enter and marker events that `owe_start` put off, except for rows that are paused."""
    for rows in store.arrivals:
        stage, cells = store.stage[rows], store.cell[rows]
        stages = stage.tobytes()  # to see that they are all alike, at a fifth of numpy's fixed cost
        if 0 in stages:  # a transition has announced those
            owing, stages = stage.nonzero()[0], stages.replace(b"\0", b"")
            rows, stage, cells = rows[owing], stage[owing], cells[owing]
        if store.uniform and stages and stages.count(stages[0]) == len(stages) and stages[0] in _ANNOUNCEMENTS:
            store.log.append((_ANNOUNCEMENTS[stages[0]] if store.has_opening_markers else ENTERED, rows, cells))
            store.stage[rows] = _SETTLED
            store.announced.append(rows)
        elif stages:
            owed = stage & np.where(store.base[rows] & PAUSED, 0, OWES_ENTER | OWES_MARKERS)
            for how, bit in (ENTERED, OWES_ENTER), (MARKED, OWES_MARKERS):
                if (which := (owed & bit).nonzero()[0]).size:
                    store.log.append((how, rows[which], cells[which]))
            store.stage[rows] = stage ^ owed
            store.unseen.append(rows)
    store.arrivals.clear()


def flag_announced_unseen(store: Store) -> None:
    """Set `UNSEEN` on what has started in this step. Most steps skip it: call before anything can replace those."""
    for rows in store.announced:
        store.stage[rows] |= _UNSEEN
    store.unseen += store.announced
    store.announced.clear()


def show(store: Store) -> None:
    """The step is over: what each row has now is what a later fade starts from."""
    store.announced.clear()
    store.jumps.clear()
    if store.unseen or store.arrivals:
        for rows in store.unseen + store.arrivals:
            store.stage[rows] &= _SEEN
        store.unseen.clear()
