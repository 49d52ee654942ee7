"""Phase 3: time passes. One comparison finds the rows whose frame is over, and only those are touched."""

import numpy as np

from ecs_anim.core.columns import NEVER, NO_ROWS, ZERO, Floats, Ints, Rows, all_true, any_true, part
from ecs_anim.limits import MAX_TIMED_MOMENTS
from ecs_anim.playback import actions, clock, freezing, moments, placing, spans, starting, transitions, triggers
from ecs_anim.playback.compile.tables import CELLS, DESPAWNS, ROUTES, STATES
from ecs_anim.playback.log import MOVED, SPANNED
from ecs_anim.playback.store import Store

_A_FLICK = np.array(1.0)
_MANY, _SAMPLE = 512, 32  # rows
_FEW_CELLS = 4
_MOST_ENTRIES = 16  # in the log, which bounds the moves of one step


def pass_time(store: Store, flicks: int) -> None:
    store.readings.clear()
    store.flicks += flicks
    store.step_start, store.now = store.now, np.array(store.flicks)


def advance(store: Store, flicks: int) -> None:
    pass_time(store, flicks)
    if store.has_holds and (rows := freezing.thawing(store)).size:
        _thaw(store, rows)
    clocks = store.now
    if not store.uniform:
        clocks = clocks - store.since
        clocks *= store.rate
    due, exiting = store.edge <= clocks, NO_ROWS
    if store.has_exit_times and (exiting := (store.exit_at + store.origin <= clocks).nonzero()[0]).size:
        due[exiting] = False  # their next cell may lie past the exit
    rows = due.nonzero()[0]
    if rows.size:
        rows = _move_on(store, rows, store.cell[rows], store.edge[rows], clocks)
    if exiting.size:
        rows = np.concatenate((rows, exiting))
    if rows.size:
        _see_through(store, rows)


def backdate(store: Store, rows: Rows, flicks: Floats) -> None:
    """Play on rows that have been started after `advance`, as if they had been so long before, events and all."""
    shift = np.floor(flicks * store.rate[rows])
    store.origin[rows] -= shift
    store.edge[rows] -= shift
    if store.has_exit_times:
        store.exit_at[rows] = NEVER  # until the next step searches their transitions
    starting.announce_arrivals(store)
    if (due := rows[store.edge[rows] <= clock.own_clock(store, rows)]).size:
        _see_through(store, due)


def _thaw(store: Store, rows: Rows) -> None:
    """The transitions that waited for a hold are taken at its end, with the triggers that were raised meanwhile."""
    if store.has_transitions:
        starting.flag_announced_unseen(store)
        transitions.take_after_hold(store, rows)
        if store.notes_spans:
            store.span_starts[rows] = clock.route_time(store, rows)
    if store.has_buffers:
        triggers.spare_held_time(store, rows)
    freezing.thaw(store, rows)
    if store.raised:
        triggers.drop_raised(store)


def _move_on(store: Store, rows: Rows, cells: Ints, edges: Floats, clocks: Floats) -> Rows:
    """Move rows into their next cell. Returns those that have ended, reached a limit, or have further to go."""
    store.cell[rows] = cells = CELLS.next[cells]
    edges += CELLS.length[cells]
    store.edge[rows] = edges
    store.log.append((MOVED, rows, cells))

    ends = np.minimum(edges, store.limit[rows] + store.origin[rows]) if store.has_limits else edges
    late = (ends <= (clocks if store.uniform else clocks[rows])).nonzero()[0]
    if len(late) > _MANY and _nearly_there(store, rows[late[:_SAMPLE]]):
        plain = edges[late] > -np.inf
        if store.has_limits:
            plain &= store.limit[rows[late]] == np.inf
        late, again = (late[:0], late) if plain.all() else (late[~plain], late[plain])
        if again.size:
            return np.concatenate((rows[late], _move_on(store, rows[again], cells[again], edges[again], clocks)))
    return rows[late] if late.size else late


def _nearly_there(store: Store, rows: Rows) -> bool:
    """After a short stall, a few more moves cost less than working out where each row lands."""
    behind = (clock.own_clock(store, rows) - store.edge[rows]).clip(0, 1e18) / np.abs(CELLS.length[store.cell[rows]])
    return len(store.log) < _MOST_ENTRIES and bool(behind.mean() < _FEW_CELLS)


def _see_through(store: Store, rows: Rows) -> None:
    """Each pass takes every row as far as its next end, limit or exit time, or else to the end of the step."""
    searches = None  # how often each row's transitions were searched; counted only if there is a second pass
    while True:
        limited = exiting = NO_ROWS
        ended = CELLS.ended[store.cell[rows]]
        if not all_true(ended):
            limited, exiting = _play_on(store, rows[~ended])
            rows = rows[CELLS.ended[store.cell[rows]]]
        rows = _finish(store, rows, exiting, searches)
        if limited.size:
            rows = np.concatenate((rows, limited))
        if not rows.size:
            return
        edges = store.edge[rows]
        if store.has_exit_times:
            edges = np.minimum(edges, store.exit_at[rows] + store.origin[rows])
        if not any_true(behind := edges <= clock.own_clock(store, rows)):
            return
        rows = rows[behind]
        searches = np.zeros(store.capacity, np.int16) if searches is None else searches


def _play_on(store: Store, rows: Rows) -> tuple[Rows, Rows]:
    """Returns the rows that a limit has stopped short, and those that stand a flick before an exit time."""
    now = target = clock.own_clock(store, rows)
    if not store.has_limits and not store.has_exit_times:
        _catch_up(store, rows, target)
        return NO_ROWS, NO_ROWS
    origin = store.origin[rows]
    limit = store.limit[rows] + origin if store.has_limits else NEVER
    before_exit = store.exit_at[rows] + origin - _A_FLICK if store.has_exit_times else NEVER
    target = np.minimum(np.minimum(limit, before_exit), now)
    if (behind := (store.edge[rows] <= target).nonzero()[0]).size:
        _catch_up(store, rows[behind], target[behind])
    if (limited := rows[limit == target] if store.has_limits else NO_ROWS).size:
        _pass_limits(store, limited)
    return limited, rows[(target < now) & (target < limit)]


def _catch_up(store: Store, rows: Rows, target: Floats) -> None:
    """Jump to the cell for a reading of the rows' clocks."""
    cells = store.cell[rows]
    routes = CELLS.route[cells]
    listing_began = store.edge[rows] - CELLS.length[cells] - CELLS.start[cells]
    lap, wrap = ROUTES.lap[routes], ROUTES.wrap[routes]
    time = target - listing_began
    laps = np.floor(np.maximum(time - ROUTES.lead[routes], ZERO) / lap) * (cells <= wrap)
    # The clamp matters only past the range in which floats count flicks exactly.
    landed = placing.cell_at(routes, np.maximum(time - laps * lap, ZERO))
    wraps = laps > 0
    landed = np.where(wraps, np.minimum(landed, wrap), landed)
    store.cell[rows] = landed
    store.edge[rows] = listing_began + laps * lap + CELLS.start[landed] + CELLS.length[landed]

    _log_span(store, rows, CELLS.event_end[cells], CELLS.event_end[np.where(wraps, wrap, landed)], 1)
    if np.count_nonzero(wraps):
        wraps = wraps.nonzero()[0]
        rows, laps, wrap, landed = rows[wraps], laps[wraps], wrap[wraps], landed[wraps]
        cycle = CELLS.event_first[CELLS.lap_first[wrap]]
        _log_span(store, rows, cycle, np.where(laps > 1, CELLS.event_end[wrap], cycle), laps - 1)
        _log_span(store, rows, cycle, CELLS.event_end[landed], 1)


def _log_span(store: Store, rows: Rows, first: Ints, end: Ints, times: Floats | int) -> None:
    sending = (end > first).nonzero()[0]
    if sending.size:
        span = np.empty((3, len(sending)), np.int64)
        span[0], span[1], span[2] = first[sending], end[sending], part(times, sending)
        store.log.append((SPANNED, rows[sending], span))


def _pass_limits(store: Store, rows: Rows) -> None:
    """Rows at their limit go on to their last lap, or pause at their marker."""
    time = store.limit[rows]
    if store.halts is not None:
        moments.note_halt(store, rows, clock.moment_of(store, rows, time), leaves=False)
    store.cell[rows] = cells = placing.locate(CELLS.route[store.cell[rows]], time)[0]
    placing.aim(store, rows)
    halted = store.at_marker[rows].nonzero()[0]
    placing.put(store, rows[halted], cells[halted], time[halted], time[halted])


def _finish(store: Store, ended: Rows, exiting: Rows, searches: Ints | None) -> Rows:
    """Start what follows the routes that have ended or reached an exit time. Returns the rows that may play on."""
    store.edge[ended] = NEVER
    following = NO_ROWS
    if store.has_actions and any_true(acting := store.action[ended].astype(np.bool_)):
        following, ended = _finish_actions(store, ended[acting], searches), ended[~acting]
        if not ended.size and not exiting.size:
            return following
    if ended.size:
        actions.finish_bases(store, ended)
    if not store.has_transitions:
        return following
    waiting = STATES.awaits_end[store.base[ended]]
    if store.has_despawners:
        waiting &= store.mode_offset[ended] & DESPAWNS == 0
    rows = ended if all_true(waiting) else ended[waiting]
    rows = np.concatenate((rows, exiting)) if exiting.size else rows
    if not rows.size:
        return following
    _leave_if_due(store, rows, searches)
    return np.concatenate((following, rows)) if following.size else rows


def _halting_moment(store: Store, rows: Rows) -> Floats:
    """When rows reached their exit time, or else their end."""
    time = ROUTES.total[CELLS.route[store.cell[rows]]]
    return clock.moment_of(store, rows, np.minimum(time, store.exit_at[rows]) if store.has_exit_times else time)


def _leave_if_due(store: Store, rows: Rows, searches: Ints | None) -> None:
    """Search the transitions of bases that have halted."""
    moment = _halting_moment(store, rows)
    starting.count_as_seen(store, rows)
    if store.notes_spans:
        spans.cut_spans(store, rows, moment)
    moved = _search(store, rows, moment, searches, halted=True)
    if store.notes_spans:
        spans.resume_spans(store, moved, moment)


def _finish_actions(store: Store, rows: Rows, searches: Ints | None) -> Rows:
    moment = _halting_moment(store, rows)
    starting.flag_announced_unseen(store)
    if store.notes_spans:
        spans.cut_spans(store, rows, moment)
    following = actions.complete(store, rows, moment)
    # What waited for the action, such as a buffered trigger, is taken before the base is announced.
    if store.has_transitions and (back := np.logical_not(store.action[rows]).nonzero()[0]).size:
        _search(store, rows[back], moment[back], searches, halted=False)
    if store.notes_spans:
        spans.resume_spans(store, following, moment)
        if store.has_fades:  # the source may be an older clip than the action, and must add no root motion
            store.out_still[following] = True
    starting.announce_arrivals(store)
    return following


def _search(store: Store, rows: Rows, moment: Floats, searches: Ints | None, halted: bool) -> Rows:
    """Take transitions in mid-step. A row that has reached the limit on those plays on until the next step."""
    if searches is not None:
        if np.count_nonzero(spent := searches[rows] >= MAX_TIMED_MOMENTS):
            store.dirty[rows[spent]] = True
            if store.has_exit_times:
                store.exit_at[rows[spent]] = NEVER
            rows, moment = rows[~spent], moment[~spent]
        searches[rows] += 1
    if store.has_buffers:
        triggers.drop_run_out(store, rows, moment)
    return transitions.take_mid_step(store, rows, moment, halted)
