"""`travel`: a row with a goal takes only the next transition on its way there."""

import numpy as np

from ecs_anim.core.columns import NO_ROWS, Bools, Ints, Rows
from ecs_anim.playback.compile.tables import (
    FINISHED,
    LAPS_INDEX,
    LOGICS,
    NODES,
    SHARE_BEFORE_INDEX,
    SHARE_INDEX,
    STATES,
    STAY,
    STOPPED,
    STRIDE,
    WAITING,
    WAYS,
)
from ecs_anim.playback.store import NO_ACTION, Store


def set_out(store: Store, rows: Rows, goals: Ints) -> Bools:
    """Returns which rows have a way to go. One that is stopped or under an action has no playhead to wait for."""
    for goal in np.unique(goals[STATES.ways[goals] == 0]).tolist():
        LOGICS.owner[STATES.logic[goal]]().write_ways(goal)
    flagged = store.base[rows]
    going: Bools = (WAYS.node[_ways(flagged, goals)] != STAY) & (flagged & STOPPED == 0)
    going &= store.action[rows] == NO_ACTION
    end(store, rows)
    if (travellers := rows[going]).size:
        store.has_journeys = True
        store.goal[travellers], store.dirty[travellers] = goals[going], True
    return going


def end(store: Store, rows: Rows) -> None:
    if store.has_journeys:
        store.dirty[rows[store.goal[rows] > 0]] = True  # the transitions that have waited
        store.goal[rows] = 0


def _ways(flagged: Ints, goals: Ints) -> Ints:
    ways: Ints = STATES.ways[goals] + (flagged - STATES.first_state[goals]) // STRIDE
    return ways


def go_on(store: Store, rows: Rows, flagged: Ints) -> tuple[Ints, Ints, Bools]:
    """Gives which of the rows travel, the end node that each of those takes or STAY, and whether it then arrives.

    Those that arrive are made ready, in `flagged` too, for their goal's transitions to be searched.
    """
    which = store.goal[rows].nonzero()[0]
    if not which.size:
        return NO_ROWS, NO_ROWS, NO_ROWS > 0
    rows, base = rows[which], flagged[which]
    goals = store.goal[rows]
    if store.has_circling:
        store.circling[rows] = 0
    ways = _ways(base, goals)
    due = ~WAYS.finished[ways]
    if store.has_exit_times:
        laps, shares = WAYS.laps[ways], WAYS.share[ways]
        due &= (laps == 0) | (store.values[rows, LAPS_INDEX] >= laps)
        if (lapping := shares.nonzero()[0]).size:
            values, shares = store.values[rows[lapping]], shares[lapping]
            due[lapping] &= (values[:, SHARE_BEFORE_INDEX] < shares) & (shares <= values[:, SHARE_INDEX])
    due |= base & FINISHED > 0  # no exit time can still come
    ends = np.where(due & (base & WAITING == 0), WAYS.node[ways], STAY)
    arrives = NODES.target[ends] == goals
    rows, goals = rows[arrives], goals[arrives]
    store.goal[rows], flagged[which[arrives]] = 0, goals
    store.values[rows[STATES.timed[goals]], LAPS_INDEX] = 0
    if (lapping := STATES.share_count[goals].nonzero()[0]).size:
        store.values[rows[lapping], SHARE_INDEX] = 0
    return which, ends, arrives
