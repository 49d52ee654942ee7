"""Works out where in its route each row next reaches an exit time, so that the playhead can halt there."""

import numpy as np

from ecs_anim.core.columns import NEVER, Floats, Ints, Rows, part
from ecs_anim.playback import clock, placing
from ecs_anim.playback.compile.tables import CELLS, EXITS, LAPS_INDEX, ROUTES, SHARE_BEFORE_INDEX, SHARE_INDEX, STATES
from ecs_anim.playback.store import Store


def time_at(store: Store, rows: Rows, moment: Floats) -> Floats:
    """The route time of rows whose transitions are being searched.

    A fast playhead can pass its exit time within a flick of the store's time, and counts as being just on it.
    """
    time = clock.route_time(store, rows, moment if store.lags is None else clock.asked_at(store, rows, store.lags))
    return np.minimum(time, store.exit_at[rows]) if store.has_exit_times else time


def note_times(store: Store, rows: Rows, flagged: Ints, moment: Floats, halted: bool) -> None:
    """Write the values that exit times are tested against. Only a playhead that has `halted` has reached a share."""
    time, routes = time_at(store, rows, moment), CELLS.route[store.cell[rows]]
    store.value_columns[LAPS_INDEX][rows] = placing.normalized_time(store, rows, routes, time)
    if store.has_shares and (which := STATES.share_count[flagged].nonzero()[0]).size:
        rows = rows[which]
        if halted:
            _, within, length = placing.laps_played(routes[which], time[which] - 1)
            store.value_columns[SHARE_BEFORE_INDEX][rows] = within / length
        store.value_columns[SHARE_INDEX][rows] = (within + 1) / length if halted else 0


def aim(store: Store, rows: Rows, moment: Floats) -> None:
    """Set `exit_at`. An exit time at the route's very end needs none, as the end is searched in any case."""
    flagged = store.base[rows]
    if store.has_shares and (which := STATES.share_count[flagged].nonzero()[0]).size:
        lapping = rows[which]
        at = _next_share(store, lapping, flagged[which], part(moment, which))
        _aim_at_laps(store, rows, flagged, moment)
        store.exit_at[lapping] = np.where(STATES.exit_count[flagged[which]], np.minimum(store.exit_at[lapping], at), at)
    else:
        _aim_at_laps(store, rows, flagged, moment)


def _next_share(store: Store, rows: Rows, flagged: Ints, moment: Floats) -> Floats:
    """The route time at which each row next reaches an exit time that comes in each lap."""
    routes, first = CELLS.route[store.cell[rows]], STATES.first_share[flagged]
    laps, within, length = placing.laps_played(routes, time_at(store, rows, moment))
    share = _next_exit(first, STATES.share_count[flagged], within / length)
    laps, share = laps + (share > 1), np.where(share > 1, EXITS.laps[first], share)
    length = placing.lap_length(routes, laps)
    within = np.rint(share * length)
    at = placing.lap_start(routes, laps) + within + (within / length < share)
    return np.where((laps < ROUTES.laps[routes]) & (at < ROUTES.total[routes]), at, NEVER)


def _aim_at_laps(store: Store, rows: Rows, flagged: Ints, moment: Floats) -> None:
    which = STATES.exit_count[flagged].nonzero()[0]
    if not which.size:
        return
    rows, flagged, moment = rows[which], flagged[which], part(moment, which)
    time, routes = time_at(store, rows, moment), CELLS.route[store.cell[rows]]
    played = placing.normalized_time(store, rows, routes, time)
    goal = _next_exit(STATES.first_exit[flagged], STATES.exit_count[flagged], played)
    if store.has_uneven_laps or store.has_earlier_laps:
        laps = goal - placing.earlier_laps(store, rows)
        whole = np.minimum(np.floor(laps), ROUTES.laps[routes] - 1)
        at = placing.lap_start(routes, whole) + np.rint((laps - whole) * placing.lap_length(routes, whole))
    else:
        at = np.rint(goal * ROUTES.lap[routes])
    at += placing.normalized_time(store, rows, routes, at) < goal  # the first whole flick at which it is reached
    store.exit_at[rows] = np.where((at > time) & (at < ROUTES.total[routes]), at, NEVER)


def _next_exit(found: Ints, counts: Ints, laps: Floats) -> Floats:
    """The first exit time past `laps`, by a binary search in the blocks of `EXITS` that begin at `found`."""
    end = found + counts
    for power in reversed(range(counts.item(counts.argmax()).bit_length())):
        tried = np.minimum(found + (1 << power), end)
        found = np.where(EXITS.laps[tried - 1] <= laps, tried, found)
    return EXITS.laps[found]
