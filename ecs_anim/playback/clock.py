"""Each row's own clock, and the clock of its fade.

A clock is worked out from the moment at which its rate last changed and is never summed step by step, so how the
time was cut into steps cannot matter.
"""

from typing import Any

import numpy as np

from ecs_anim.core.columns import NEVER, ZERO, Bools, Floats, Ints, Rows
from ecs_anim.playback import blend_states
from ecs_anim.playback.compile.tables import CELLS, PAUSED, ROUTES
from ecs_anim.playback.store import UNIT_RATE, Store

_UNIT = np.array(UNIT_RATE)
RENEWAL = 2.0**40  # flicks, about 26 minutes: how often clocks are wound back so that floats stay exact
_FAR = 2.0**48


def own_clock(store: Store, rows: Rows | int | slice, moment: Floats | None = None) -> Floats:
    """What the rows' clocks read now, or at a moment: one value for all, while every row is at unit rate."""
    moment = store.now if moment is None else moment
    if store.uniform:
        return moment
    clock: Floats = np.floor((moment - store.since[rows]) * store.rate[rows])
    return clock


def route_time(store: Store, rows: Rows | int, moment: Floats | None = None) -> Floats:
    """Flicks since the start of the route, up to its end."""
    total = ROUTES.total[CELLS.route[store.cell[rows]]]
    time: Floats = np.minimum(own_clock(store, rows, moment) - store.origin[rows], total)
    return time


def moment_of(store: Store, rows: Rows, time: Floats) -> Floats:
    """The store's time at which each row reached a route time."""
    reading: Floats = store.origin[rows] + time
    if store.uniform:
        return reading
    moment: Floats = np.minimum(store.since[rows] + np.ceil(reading / store.rate[rows]), store.now)
    return moment


def time_since(store: Store, rows: Rows, time: Floats) -> Floats:
    """The whole flicks of the store's time since each row was at a route time; inf for one that stands still."""
    played, rate = own_clock(store, rows) - store.origin[rows] - time, store.rate[rows]
    since: Floats = np.divide(played.clip(0), rate / _UNIT, out=np.full(len(rows), np.inf), where=rate > 0)
    return np.floor(since)


def asked_at(store: Store, rows: Rows, lags: Floats) -> Floats:
    """The store's time `lags` by row ago, but not before the rows' routes or fades began."""
    moment: Floats = store.now - np.minimum(lags[rows], time_since(store, rows, ZERO))
    if store.has_fades:
        early = (fade_progress(store, rows, moment) < 0) & (store.fade_length[rows] > 0)
        moment = np.where(early, store.fade_since[rows], moment)
    return moment


def outer_pace(store: Store, rows: Rows | int) -> Any:
    """What the row's time group and any hold do to its time."""
    pace = store.group_pace[store.group[rows]] if store.has_groups else 1.0
    return pace * (store.thaw_at[rows] == NEVER) if store.has_holds else pace


def state_speed(store: Store, rows: Rows, cells: Ints) -> Floats:
    routes = CELLS.route[cells]
    return blend_states.speed(store, rows, routes) if store.has_driven_states else ROUTES.speed[routes]


def moving_rate(store: Store, rows: Rows, cells: Ints) -> Floats:
    rate = np.abs(store.speed[rows])
    if store.has_state_speeds:
        rate *= state_speed(store, rows, cells)
    if store.has_groups or store.has_holds:
        rate *= outer_pace(store, rows)
    rate *= _UNIT
    return rate


def due_rate(store: Store, rows: Rows) -> Floats:
    """The rate that each row's clock should have: 0 while it is paused, or stopped at a marker."""
    moving = (store.base[rows] & PAUSED == 0) & ~store.at_marker[rows]
    rate: Floats = moving_rate(store, rows, store.cell[rows]) * moving
    return rate


def set_rate(store: Store, rows: Rows, rate: Floats, moment: Floats) -> Floats:
    """Let clocks go at `rate` from a moment of the store's time. Returns what they read at that moment."""
    other = rate != _UNIT
    store.uniform = store.uniform and not np.count_nonzero(other)
    since = moment * other
    store.since[rows], store.rate[rows] = since, rate
    reading: Floats = moment - since
    return reading


def retime(store: Store, rows: Rows) -> None:
    """Give rows the rate that is due, and keep their playheads."""
    rate = due_rate(store, rows)
    changed = (rate != store.rate[rows]).nonzero()[0]
    if len(changed) < len(rows):
        rows, rate = rows[changed], rate[changed]
    if rows.size:
        restart_clocks(store, rows, rate, own_clock(store, rows))


def restart_clocks(store: Store, rows: Rows, rate: Floats, reading: Floats, moment: Floats | None = None) -> None:
    """Carry playheads over from clocks that read `reading` to clocks that go at `rate` from now, or a moment."""
    shift = set_rate(store, rows, rate, store.now if moment is None else moment) - reading
    store.origin[rows] += shift
    store.edge[rows] = np.floor(store.edge[rows]) + shift + still_margin(rate)


def still_margin(rate: Floats) -> Floats:
    """Added to `edge` while a clock stands, or a row that reversed on a frame's border would step on while paused."""
    return np.where(rate == ZERO, 0.5, ZERO)


def fade_progress(store: Store, rows: Rows | int, now: Floats) -> Floats:
    pace = np.abs(store.speed[rows]) * (store.base[rows] & PAUSED == 0)
    if store.has_groups or store.has_holds:
        pace *= outer_pace(store, rows)
    progress: Floats = store.fade_done[rows] + np.rint((now - store.fade_since[rows]) * pace)
    return progress


def settle_fade(store: Store, rows: Rows) -> None:
    """Store the fade's progress so far in `fade_done`. Call it before a change of speed or pause."""
    if store.has_fades:
        store.fade_done[rows] = fade_progress(store, rows, store.now)
        store.fade_since[rows] = store.now


def shift_time(store: Store, which: Bools, flicks: float) -> None:
    """Set the store's time to `flicks`, and shift the clocks of the rows in the mask so that they stay in place."""
    shift = which * (flicks - store.flicks)
    store.flicks, store.now = flicks, np.array(flicks)
    store.fade_since += shift
    if store.has_holds:
        store.thaw_at += shift
    if not store.uniform:
        # Rows at other rates shift `since` and not the playhead, so that they keep their fraction of a flick.
        own_shift = shift * (store.rate != _UNIT)
        store.since += own_shift
        shift -= own_shift
    store.origin += shift
    store.edge += shift
    if not store.uniform and (far := (which & ((store.now - store.since) * store.rate > _FAR)).nonzero()[0]).size:
        restart_clocks(store, far, store.rate[far], own_clock(store, far))


def check_uniform(store: Store) -> None:
    """Go back to the shared clock if the last row that needed its own no longer does."""
    store.uniform = not np.count_nonzero((store.rate != UNIT_RATE) & store.live)


def carry_from(store: Store, rows: Rows, then: float) -> None:
    """Let rows that were copied from a store whose time was `then` go on from this store's time."""
    store.fade_since[rows] += store.flicks - then
    if store.has_holds:
        store.thaw_at[rows] += store.flicks - then
    rate = store.rate[rows]
    restart_clocks(store, rows, rate, np.floor((then - store.since[rows]) * rate))
