"""Holds (hit-stop) and time groups: what slows or freezes a row from outside its own playback."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ecs_anim.core.columns import NEVER, ZERO, Bools, Floats, Ints, Rows
from ecs_anim.playback import clock
from ecs_anim.playback.store import Store


def frozen(store: Store, rows: Rows) -> Bools:
    """Held, or in a group that stands still. Their transitions and buffered triggers wait too."""
    still: Bools = np.broadcast_to(clock.outer_pace(store, rows) == 0, rows.shape)
    return still


def waiting(store: Store, rows: Rows) -> Bools:
    """Whose transitions wait: the frozen, except for a new hold, which begins after this step's transitions."""
    still = frozen(store, rows)
    if not store.has_holds:
        return still
    return still & ~(store.hold_is_new[rows] & (store.group_pace[store.group[rows]] > 0))


def hold(store: Store, rows: Rows, flicks: Floats) -> None:
    """Of two holds, the one that ends later counts. A hold of 0 ends any."""
    store.has_holds = True
    store.readings.clear()
    clock.settle_fade(store, rows)
    before = store.thaw_at[rows]
    until = np.maximum(np.where(before == NEVER, ZERO, before), store.now + flicks)
    store.thaw_at[rows] = np.where(flicks > 0, until, NEVER)
    store.hold_is_new[rows] = (store.hold_is_new[rows] | (before == NEVER)) & (flicks > 0)
    store.dirty[rows] = True
    clock.retime(store, rows)


def hold_with(store: Store, rows: Rows, others: Rows) -> None:
    """Give rows the holds that other rows have."""
    unlike = (store.thaw_at[rows] != store.thaw_at[others]) | (store.hold_is_new[rows] != store.hold_is_new[others])
    if (differing := unlike.nonzero()[0]).size:
        rows, others = rows[differing], others[differing]
        store.readings.clear()
        clock.settle_fade(store, rows)
        store.thaw_at[rows], store.hold_is_new[rows] = store.thaw_at[others], store.hold_is_new[others]
        store.dirty[rows] = True
        clock.retime(store, rows)


def end_holds(store: Store, rows: Rows) -> None:
    if store.has_holds:
        hold(store, rows, ZERO)


@contextmanager
def before_new_holds(store: Store, rows: Rows) -> Iterator[None]:
    """Lifts the holds that begin only with the next step, so that clocks can be read as of an earlier moment."""
    if not store.has_holds or not (held := rows[store.hold_is_new[rows]]).size:
        yield
        return
    flicks = store.thaw_at[held] - store.now
    end_holds(store, held)
    yield
    hold(store, held, flicks)


def prolong_holds(store: Store, flicks: int) -> None:
    """Put off the end of holds in groups that stand still, so that a hit-stop outlasts a pause menu."""
    rows = ((store.thaw_at < NEVER) & store.live).nonzero()[0]
    store.thaw_at[rows[store.group_pace[store.group[rows]] == 0]] += flicks


def thawing(store: Store) -> Rows:
    """The rows whose hold has run out during this step."""
    return ((store.thaw_at <= store.now) & store.live).nonzero()[0]


def thaw(store: Store, rows: Rows) -> None:
    """Restart the clocks of rows whose hold has ended, as of that moment in the step."""
    store.fade_since[rows] = moments = store.thaw_at[rows]
    store.thaw_at[rows] = NEVER
    clock.restart_clocks(store, rows, clock.due_rate(store, rows), ZERO, moments)
    store.has_holds = bool(store.thaw_at.min() < NEVER)


def use_groups(store: Store, highest: int) -> None:
    store.has_groups = store.has_state_speeds = True
    if highest >= len(store.group_pace):
        store.group_pace = np.append(store.group_pace, np.ones(highest + 1 - len(store.group_pace)))


def join_groups(store: Store, rows: Rows, groups: Ints) -> None:
    use_groups(store, int(groups.max(initial=0)))
    clock.settle_fade(store, rows)
    store.group[rows] = groups
    store.dirty[rows] = True
    clock.retime(store, rows)


def set_group_pace(store: Store, group: int, pace: float) -> None:
    use_groups(store, group)
    if store.group_pace[group] != pace:
        rows = ((store.group == group) & store.live).nonzero()[0]
        clock.settle_fade(store, rows)
        store.group_pace = store.group_pace.copy()  # snapshots and copies share the old one
        store.group_pace[group] = pace
        clock.retime(store, rows)
