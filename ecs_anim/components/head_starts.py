"""Gives the clips and fades that scripts start within a step the time that is left of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ecs_anim.components.stepping import apply_pending
from ecs_anim.core.columns import Floats, Rows
from ecs_anim.ecs import overlays
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.world import World
from ecs_anim.playback import clock, freezing, spans, speeds, starting, transitions, triggers
from ecs_anim.playback.compile.tables import CELLS, ROUTES
from ecs_anim.playback.store import OWES_ENTER, SINK
from ecs_anim.sampling.root_motion import note_motion

_Noted = list[tuple[Any, float]]  # a row or rows, and the flicks from when that happened to them to the step's end


class HeadStarts:
    """Notes at which moment each row was last asked for something, so that requests are still applied together."""

    def __init__(self, world: World) -> None:
        self._world, store = world, world.store
        self._earlier = len(store.arrivals)
        self._asked: _Noted = []
        self._steered: _Noted = []  # given a param or a trigger
        self._outer, self._newcomers = (store.pending.journal, store.steered), len(world.table.newcomers)
        self._requests: list[Any] = []
        self._inputs: list[Any] = []
        store.pending.journal, store.steered = self._requests, self._inputs

    def note(self, lag: float | None) -> None:
        """All that has been done since the last call happened so long before the step's end; None if by no script."""
        table = self._world.table
        if table.unsettled:
            table.settle()
        self._asked += [(rows, lag or 0) for rows in (*table.newcomers[self._newcomers :], *self._requests)]
        if lag is not None:
            self._steered += [(rows, lag) for rows in self._inputs]
        self._newcomers = len(table.newcomers)
        self._requests.clear()
        self._inputs.clear()

    def stop_noting(self) -> None:
        self._world.store.pending.journal, self._world.store.steered = self._outer

    def apply(self) -> None:
        """Apply the requests, and then take the transitions that scripts have brought about."""
        store = self._world.store
        self.note(None)
        if not (self._asked or self._steered):
            apply_pending(store)
            return
        lags = _by_row(store, self._asked)
        with _as_of(store, lags.clip(0)):
            apply_pending(store)
        self._give(lags.clip(0))
        if store.has_transitions and (self._steered or store.has_journeys):
            steered = _by_row(store, self._steered)
            if store.has_overlays:
                steered = np.maximum(steered, steered[store.body])
            if store.has_journeys:
                steered = np.where((steered < 0) & (store.goal > 0), lags, steered)
            rows = ((steered >= 0) & store.live).nonzero()[0]
            rows = rows[~freezing.waiting(store, rows)]
            steered[rows] = np.minimum(steered[rows], _as_it_stands(store, rows))
            take_transitions_now(store, rows, steered.clip(0))
            self._give(steered.clip(0))

    def _give(self, lags: Floats) -> None:
        """To all that has started since the last call."""
        store = self._world.store
        started, self._earlier = store.arrivals[self._earlier :], len(store.arrivals)
        if not started:
            return
        rows = np.unique(np.concatenate(started))
        rows = rows[(store.stage[rows] & OWES_ENTER > 0) & (lags[rows] > 0)]
        if store.has_driven_states:
            speeds.apply_params(store, rows[~freezing.waiting(store, rows)])
        before = clock.route_time(store, rows) if store.notes_spans else None
        starting.give_head_start(store, rows, lags[rows])
        if before is not None:
            spans.note_head_start(store, rows, before)
            note_motion(store, adding=True)


def _by_row(store: BoundStore, noted: _Noted) -> Floats:
    """The latest for each row, in whole flicks; -1 for none."""
    lags = np.full(store.capacity, -1.0)
    for rows, lag in noted:
        lags[rows] = lag // 1
    lags[SINK] = -1
    return lags


def _as_it_stands(store: BoundStore, rows: Rows) -> Floats:
    """For how long each has shown what it does, or been finished. No transition can lead from that any earlier."""
    cells = store.cell[rows]
    return clock.time_since(store, rows, np.where(CELLS.ended[cells], ROUTES.total[CELLS.route[cells]], 0.0))


@contextmanager
def _as_of(store: BoundStore, lags: Floats) -> Iterator[None]:
    store.lags = lags
    try:
        yield
    finally:
        store.lags = None


def take_transitions_now(store: BoundStore, rows: Rows, lags: Floats) -> None:
    """Those that the next step would begin with, for these animators and their overlays, as of `lags` by row ago.

    Triggers wait for that step, unless they may have been used.
    """
    bodies = rows
    if store.has_overlays:
        bodies = np.unique(np.where(store.body[rows] > 0, store.body[rows], rows))
        parts = (own := store.overlay_rows[bodies])[own > 0]
        overlays.bring_inputs(store, parts, store.body[parts])
        rows = np.concatenate((bodies, parts))
        bodies = np.concatenate((bodies, store.body[parts]))
    searched = rows[store.dirty[rows]]
    with _as_of(store, lags):
        moved = transitions.take_after_hold(store, searched)
    store.dirty[searched] = True  # their exit times have been aimed from an earlier moment
    triggers.drop_those_of(store, rows[np.isin(bodies, bodies[np.isin(rows, moved)])])
