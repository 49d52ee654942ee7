"""Transitions that take no time and lead round in a circle. A row goes round once, and not again in every step.

The column `circling` has the state that a further round would end in. It lasts until a search gives anything else.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ecs_anim.core.columns import Bools, Ints, Rows
from ecs_anim.playback.compile.tables import COVERED, FINISHED, NODES, STATES, STAY, WAITING
from ecs_anim.playback.store import Store

FirstLinks = Callable[[Store, Rows], Ints]  # gives the end node of the first transition of each row's chain


def note(store: Store, rows: Rows, states: Ints) -> None:
    if np.count_nonzero(states):
        store.has_circling = True
        store.circling[rows] = states


def note_taken(store: Store, rows: Rows, ends: Ints) -> None:
    """For rows that have just taken these ends. One that starts nothing does no harm by going round again."""
    if (which := NODES.circles[ends].nonzero()[0]).size:
        rows, targets = rows[which], NODES.target[ends[which]]
        note(store, rows, targets * (STATES.is_state[targets] & (store.base[rows] & COVERED == 0)))


def without_repeats(store: Store, rows: Rows, ends: Ints, first_links: FirstLinks) -> Ints:
    """`ends`, with STAY where a row would only go round again."""
    known, base = store.circling[rows], store.base[rows]
    repeats = _taking_no_time(store, rows, ends, _leads_to(ends, known) & (base & COVERED == 0), first_links)
    store.circling[rows] = known * (repeats | (base & WAITING > 0))
    return np.where(repeats, STAY, ends)


def without_returns(store: Store, rows: Rows, ends: Ints, entered: Sequence[Ints], first_links: FirstLinks) -> Ints:
    """`ends`, with STAY where they lead to a state that earlier searches at the same moment have `entered`."""
    returns = np.any([_leads_to(ends, states) for states in entered], axis=0)
    returns = _taking_no_time(store, rows, ends, returns, first_links)
    note(store, rows[returns], NODES.target[ends[returns]])
    return np.where(returns, STAY, ends)


def uses_trigger(ends: Ints) -> Bools:
    uses: Bools = NODES.cut_short[ends] & ~NODES.circles[ends]
    return uses


def _taking_no_time(store: Store, rows: Rows, ends: Ints, circles: Bools, first_links: FirstLinks) -> Bools:
    """Narrows `circles` in place. A round takes time if it begins with a wait, unless `sync` skips that next time."""
    if (which := circles.nonzero()[0]).size:
        skips = NODES.sync[ends[which]] & (store.base[rows[which]] & FINISHED == 0)
        circles[which] = skips | ~NODES.waits[first_links(store, rows[which])]
    return circles


def _leads_to(ends: Ints, states: Ints) -> Bools:
    leads: Bools = (NODES.target[ends] == states) & (ends != STAY) & ~uses_trigger(ends)
    return leads
