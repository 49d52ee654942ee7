"""Gives the clips and fades that scripts start within a step the time that is left of it."""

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
        self._lag: float | None = None
        self._outer = store.pending.journal, store.pending.lags, store.steered
        self._newcomers = len(world.table.newcomers)
        self._requests: list[Any] = []
        self._inputs: list[Any] = []
        store.pending.journal, store.pending.lags, store.steered = self._requests, self._lags, self._inputs

    def move_to(self, lag: float | None) -> None:
        """From here on a script runs, so long before the step's end; or with None, no script."""
        table = self._world.table
        if table.unsettled:
            table.settle()
        self._asked += [(rows, self._lag or 0) for rows in (*table.newcomers[self._newcomers :], *self._requests)]
        if self._lag is not None:
            self._steered += [(rows, self._lag) for rows in self._inputs]
        self._lag, self._newcomers = lag, len(table.newcomers)
        self._requests.clear()
        self._inputs.clear()

    def _lags(self) -> Floats:
        lags = _by_row(self._world.store, [*self._asked, *[(rows, self._lag or 0) for rows in self._requests]])
        lags[lags < 0] = 0
        return lags

    def stop_noting(self) -> None:
        store = self._world.store
        if not self._world.closed:
            self.move_to(None)
        store.pending.journal, store.pending.lags, store.steered = self._outer

    def apply(self) -> None:
        """Apply the requests, and then take the transitions that scripts have brought about."""
        store = self._world.store
        if not (self._asked or self._steered):
            apply_pending(store)
            return
        with store.as_of(lags := self._lags()):
            apply_pending(store)
        self._give(lags)
        if store.has_transitions and (self._steered or store.has_journeys):
            steered = _by_row(store, self._steered)
            if store.has_overlays:
                steered = np.maximum(steered, steered[store.body])
            if store.has_journeys:
                steered = np.where((steered < 0) & (lags > 0) & (store.goal > 0), lags, steered)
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


def take_transitions_now(store: BoundStore, rows: Rows, lags: Floats) -> None:
    """Those that the next step would begin with, for these animators and their overlays, as of `lags` by row ago.

    Triggers wait for that step, unless they may have been used.
    """
    if store.has_overlays:
        rows = _with_families(store, rows)
        parts = rows[store.body[rows] > 0]
        overlays.bring_inputs(store, parts, store.body[parts])
    rows = rows[store.dirty[rows]]
    with store.as_of(lags):
        moved = transitions.take_after_hold(store, rows)
    store.dirty[rows] = True  # their exit times have been aimed from an earlier moment
    if moved.size and (store.raised or store.raised_singly):
        triggers.drop_those_of(store, _with_families(store, moved) if store.has_overlays else moved)


def _with_families(store: BoundStore, rows: Rows) -> Rows:
    """The rows of the animators that these are or belong to, and of all their overlays."""
    bodies = np.unique(np.where(store.body[rows] > 0, store.body[rows], rows))
    parts = store.overlay_rows[bodies]
    return np.concatenate((bodies, parts[parts > 0]))
