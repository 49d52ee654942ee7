"""The end of triggers. An ordinary one lasts a step; a buffered one counts its flicks down."""

import numpy as np

from ecs_anim.core.columns import NEVER, ZERO, Bools, Floats, Ints, Rows
from ecs_anim.playback import freezing
from ecs_anim.playback.compile.tables import LOGICS, NO_INDEX, NODES, STATES
from ecs_anim.playback.store import Store

RAISED = 1  # a trigger's value until a step has seen it. A buffered one then adds the flicks that it has left


def use_up(store: Store, rows: Rows, ends: Ints) -> None:
    """Clear the buffered triggers that these rows have just used for the transitions `ends`."""
    indices = NODES.uses_up[ends]
    which = (indices != NO_INDEX).nonzero()[0]
    store.values[rows[which], indices[which]] = ZERO


def drop_raised(store: Store) -> None:
    """Clear this step's ordinary triggers, except in rows under a hold, and start the buffered ones' count."""
    kept = []
    if store.has_buffers or store.has_holds:
        rows, indices = store.all_raised()
        lasting = LOGICS.lasting[STATES.logic[store.base[rows]], indices]
        if store.has_holds:
            waits = (lasting == 0) & (store.thaw_at[rows] < NEVER) & ~store.hold_is_new[rows] & store.live[rows]
            if np.count_nonzero(waits):
                kept.append(np.divmod(np.unique(rows[waits] * store.width + indices[waits]), store.width))
                rows, indices, lasting = rows[~waits], indices[~waits], lasting[~waits]
        _see(store, rows, indices, lasting)
    else:
        for rows, indices in store.raised:
            if indices.__class__ is int:
                store.value_columns[indices][rows] = ZERO
            else:
                store.values[rows, indices] = ZERO
        for index, listed in store.raised_singly.items():
            values = store.value_views[index]
            for row in listed:  # as quick as making an array of them
                values[row] = 0
    store.raised = kept
    store.raised_singly.clear()


def drop_those_of(store: Store, rows: Rows) -> None:
    """As `drop_raised`, for rows whose transitions have been searched between steps."""
    owners, indices = store.all_raised()
    chosen = np.zeros(store.capacity, np.bool_)
    chosen[rows] = True
    owners, indices = owners[chosen[owners]], indices[chosen[owners]]
    _see(store, owners, indices, LOGICS.lasting[STATES.logic[store.base[owners]], indices])


def _see(store: Store, rows: Rows, indices: Ints, lasting: Floats) -> None:
    store.values[rows, indices] = left = (RAISED + lasting) * (lasting * store.values[rows, indices] > 0)
    if store.has_buffers:
        store.buffering[rows[left > 0]] = True


def count_down(store: Store, flicks: int) -> None:
    """At the end of a step. Until then, a buffered trigger has the time that it had left at the start."""
    rows = (store.buffering & store.live).nonzero()[0]
    if rows.size:
        rows = rows[~freezing.frozen(store, rows)]
        values, waiting = _buffered(store, rows)
        lasts = waiting & (values - flicks > RAISED)
        store.values[rows] = np.where(waiting, np.where(lasts, values - flicks, ZERO), values)
        store.buffering[rows] = lasts.any(axis=1)


def drop_run_out(store: Store, rows: Rows, moment: Floats) -> None:
    """Clear the buffered triggers that do not last until a moment of this step."""
    values, waiting = _buffered(store, rows)
    elapsed = np.reshape(moment - store.step_start, (-1, 1))
    store.values[rows] = np.where(waiting & (values - elapsed <= RAISED), ZERO, values)


def spare_held_time(store: Store, rows: Rows) -> None:
    """For rows whose hold ends in this step: the time up to then does not count against their buffered triggers."""
    values, waiting = _buffered(store, rows)
    store.values[rows] = values + waiting * (store.thaw_at[rows] - store.step_start)[:, None]


def _buffered(store: Store, rows: Rows) -> tuple[Floats, Bools]:
    """The rows' values, and which of them are buffered triggers that wait."""
    values = store.values[rows]
    return values, (LOGICS.lasting[STATES.logic[store.base[rows]], : store.width] > 0) & (values > 0)
