"""Transitions that take no time and lead round in a circle. A row goes round once, and not again in every step.

The column `circling` has the state that a further round would end in. It lasts until a search gives anything else.
"""

from collections.abc import Sequence

import numpy as np

from ecs_anim.core.columns import Bools, Ints, Rows
from ecs_anim.playback.compile.tables import COVERED, NODES, STATES, STAY, WAITING
from ecs_anim.playback.store import Store


def note(store: Store, rows: Rows, states: Ints) -> None:
    if np.count_nonzero(states):
        store.has_circling = True
        store.circling[rows] = states


def note_taken(store: Store, rows: Rows, ends: Ints) -> None:
    """For rows that have just taken these ends. One that starts nothing does no harm by going round again."""
    if (which := NODES.circles[ends].nonzero()[0]).size:
        rows, targets = rows[which], NODES.target[ends[which]]
        note(store, rows, targets * (STATES.is_state[targets] & (store.base[rows] & COVERED == 0)))


def without_repeats(store: Store, rows: Rows, ends: Ints) -> Ints:
    """`ends`, with STAY where a row would only go round again."""
    known, base = store.circling[rows], store.base[rows]
    repeats = _leads_to(ends, known) & (base & COVERED == 0)
    store.circling[rows] = known * (repeats | (base & WAITING > 0))
    return np.where(repeats, STAY, ends)


def without_returns(store: Store, rows: Rows, ends: Ints, entered: Sequence[Ints]) -> Ints:
    """`ends`, with STAY where they lead to a state that earlier searches at the same moment have `entered`."""
    returns = np.any([_leads_to(ends, states) for states in entered], axis=0)
    note(store, rows[returns], NODES.target[ends[returns]])
    return np.where(returns, STAY, ends)


def uses_trigger(ends: Ints) -> Bools:
    uses: Bools = NODES.cut_short[ends] & ~NODES.circles[ends]
    return uses


def _leads_to(ends: Ints, states: Ints) -> Bools:
    leads: Bools = (NODES.target[ends] == states) & (ends != STAY) & ~uses_trigger(ends)
    return leads
