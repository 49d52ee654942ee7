"""Waits for the next step and for a moment of a clip. They wake scripts from the tweens' queue, in one order."""

from functools import partial
from math import inf, nan
from typing import Any

import numpy as np

from ecs_anim.components.awaiting import Awaited, Wait, Wake
from ecs_anim.components.head_starts import take_transitions_now
from ecs_anim.core.errors import AnimationError
from ecs_anim.ecs import overlays
from ecs_anim.ecs.animators import Handle, row_of, store_of
from ecs_anim.ecs.events import Events
from ecs_anim.ecs.tween_table import Tweens, Watcher, next_serial
from ecs_anim.ecs.world import World
from ecs_anim.playback import codes, requests
from ecs_anim.playback.compile.tables import CELLS, COMPLETE, EVENTS, LOOP, MARKER, ROUTES, STATES
from ecs_anim.playback.moments import LEFT, Step
from ecs_anim.playback.store import OWES_MARKERS, SINK


class Cue(Wait):
    """It has no leg, and is put in the tweens' queue by hand. This one is due at the start of the next step."""

    def __init__(self, world: World) -> None:
        self.cues = world.kept(Cues)

    def begin(self, wake: Wake) -> None:
        self.watcher = Watcher([next_serial()], self.cues.tweens)
        self.watcher.waiters.append(wake)
        self.cues.new[self] = None

    def cancel(self) -> None:
        self.cues.new.pop(self, None)

    def post(self, lag: float) -> None:
        self.cancel()
        watcher, tweens = self.watcher, self.cues.tweens
        watcher.lag, tweens.watchers[watcher.serials[0]], tweens.ended[watcher] = lag, watcher, None
        if tweens.lag is None:  # it has waited for a step, so it is no part of an endless instant
            watcher.made_at = nan

    def look(self, step: Step) -> None:
        self.post(step.flicks)


class Until(Cue):
    """For a marker of what an animator shows, or with None for its end."""

    def __init__(self, animator: Handle, world: World, marker: str | None) -> None:
        super().__init__(world)
        self.animator, self.marker = animator, marker
        self.row = SINK  # once it is listed by that
        self.ignored: int | None = None  # as for `Step.timeline`

    def _present_row(self) -> int:
        if self.cues.world.touched:
            self.cues.world.table.settle()
        return row_of(self.animator) if store_of(self.animator) is self.cues.world.store else SINK

    def begin(self, wake: Wake) -> None:
        """A script that was woken within a step may find its moment in the rest of that."""
        super().begin(wake)
        step, tweens, row = self.cues.step, self.cues.tweens, self._present_row()
        if step is None or tweens.lag is None or row == SINK or self.cues.has_requests(row):
            return
        if (lag := self._moment(step, row, tweens.lag)) is not None:
            self.post(lag)
        elif self.cues.is_over(row) and not tweens.depth and not self.cues.is_steered(row):
            self.post(tweens.lag)

    def _moment(self, step: Step, row: int, after: float) -> float | None:
        for lag, event in step.timeline(self.cues.world.store, row, self.ignored):
            if lag < after and (event == LEFT or self._is_ended_by(event)):
                return lag
        return None

    def _is_ended_by(self, event: int) -> bool:
        kind = EVENTS.kind.item(event)
        if self.marker is None and kind == LOOP:
            return bool(ROUTES.loops[CELLS.route[EVENTS.cell[event]]])
        return bool(kind == COMPLETE or (kind == MARKER and EVENTS.name[event] == self.marker))

    def look(self, step: Step) -> None:
        cues, row = self.cues, self._present_row()
        if row == SINK or self.row not in (SINK, row):
            self.post(step.flicks)
        elif (lag := self._moment(step, row, inf)) is not None:
            self.post(lag)
        elif cues.is_over(row) or (self.row and cues.clips[row] != cues.showing(row)):
            self.post(step.flicks)
        else:
            self.ignored = 0

    def pin(self) -> None:
        """Watch what shows now, unless a transition may yet replace that."""
        store, row = self.cues.world.store, self._present_row()
        if store.halts is not None and not (store.has_transitions and store.dirty[row]):
            self.ignored = len(store.halts)

    def cancel(self) -> None:
        super().cancel()
        self.cues.unlist(self)

    def skip(self, wake: Wake) -> None:
        super().skip(wake)
        if (row := self._present_row()) == SINK:
            return
        store, rows = self.cues.world.store, np.array([row])
        overlays.apply_requests_of(store, rows)
        if self.ignored is None and store.has_transitions:
            take_transitions_now(store, rows, np.zeros(store.capacity))
        since = (store.halts or [])[self.ignored :] if self.ignored is not None else []
        if not self.cues.is_over(row) and not any(halt.leaves and row in halt.rows for halt in since):
            time = self._goal(store.cell.item(row), bool(store.stage[row] & OWES_MARKERS))
            requests.apply_requests(store, [{codes.SEEK: (rows, rows, np.array([time]))}])

    def _goal(self, cell: int, owes_markers: bool) -> float:
        """The route time of its moment."""
        route = CELLS.route.item(cell)
        events = np.arange(CELLS.event_first[ROUTES.first[route]], CELLS.event_end[ROUTES.last[route]])
        cells = EVENTS.cell[events[(EVENTS.kind[events] == MARKER) & (EVENTS.name[events] == self.marker)]]
        ahead = cells[cells > cell - owes_markers]
        if ROUTES.loops[route]:
            if not cells.size:
                return float(ROUTES.opening[route] + ROUTES.lap[route])
            return float(CELLS.start[[*ahead, *cells[cells >= CELLS.lap_first[cell]], cell][0]])
        if not ahead.size:
            return float(ROUTES.total[route])
        skipped = ROUTES.extra_laps[route] * ROUTES.lap[route] if ahead[0] > ROUTES.wrap[route] else 0
        return float(CELLS.start[ahead[0]] + skipped)


class Cues:
    """Those of one world. A step looks only at the new ones, and at those whose rows have had something happen."""

    def __init__(self, world: World) -> None:
        self.world, self.tweens = world, world.kept(Tweens)
        self.new: dict[Cue, None] = {}
        self.by_row: dict[int, dict[Until, None]] = {}
        # By row, as they were last seen. One that is not watched has the entity 0.
        self.entities, self.clips, self._cells = np.zeros((3, 1), np.int64)
        self.step: Step | None = None  # while its callbacks run
        self._began, self._version = 0.0, -1

    def showing(self, rows: Any) -> Any:
        """By name, which lasts through a change of `Clips`."""
        return STATES.name_hash[CELLS.state[self.world.store.cell[rows]]]

    def is_over(self, rows: Any) -> Any:
        cells = self.world.store.cell[rows]
        return CELLS.ended[cells] | (CELLS.state[cells] == 0)

    def has_requests(self, row: int) -> bool:
        """Since the step, whether or not they have been applied. Being made counts as one."""
        store = self.world.store
        if (store.raised or store.raised_singly) and row in store.all_raised()[0]:
            return True
        started = [*self.world.table.newcomers, *(halt.rows for halt in store.halts or ())]
        return any(store.pending.select(np.array([row]))) or any(row in rows for rows in started)

    def is_steered(self, row: int) -> bool:
        """Whether the running script has given its animator a param or a trigger, which may start something."""
        store = self.world.store
        body = (store.has_overlays and store.body[row]) or row
        return any(np.any(rows == body) for rows in store.steered or ())

    def unlist(self, until: Until) -> None:
        if (row := until.row) != SINK:
            until.row = SINK
            del self.by_row[row][until]
            if not self.by_row[row]:
                del self.by_row[row]
                self.entities[row] = 0

    def _list(self, until: Until) -> None:
        store, row = self.world.store, row_of(until.animator)
        if (more := store.capacity - len(self.entities)) > 0:
            self.entities, self.clips, self._cells = np.pad(
                [self.entities, self.clips, self._cells], ((0, 0), (0, more))
            )
        until.row, self.entities[row], self.clips[row] = row, store.entity[row], self.showing(row)
        self._cells[row] = store.cell[row]
        self.by_row.setdefault(row, {})[until] = None

    def open_step(self) -> None:
        store = self.world.store
        self._began = store.flicks
        if store.halts is None:
            store.halts = []

    def post_due(self, events: Events, flicks: int) -> None:
        """Call straight after the playheads have moved."""
        store = self.world.store
        self.step = step = Step(events.log, store.halts or [], self._began, flicks)
        store.halts = []
        if self.by_row:
            for row in self._stirred(step):
                for until in [*self.by_row[row]]:
                    until.look(step)
        for cue in [*self.new]:
            cue.look(step)
            if cue in self.new and isinstance(cue, Until):
                del self.new[cue]
                self._list(cue)

    def _stirred(self, step: Step) -> list[int]:
        """The watched rows that have sent an event or halted, or whose clip may have gone in another way."""
        store, entities = self.world.store, self.entities
        if step.log:
            step.look_up(lambda rows: entities.take(rows, mode="clip") > 0)
        stirred = set(step.played)
        for halt in step.halts:
            stirred.update(halt.rows[entities.take(halt.rows, mode="clip") > 0].tolist())
        if self._version != self.world.version:
            self._version, rows = self.world.version, entities.nonzero()[0]
            stirred.update(rows[store.entity[rows] * store.live[rows] != entities[rows]].tolist())
        if (rows := (store.cell[: len(entities)] != self._cells).nonzero()[0]).size:
            self._cells[rows] = store.cell[rows]
            rows = rows[entities[rows] > 0]
            stirred.update(rows[self.is_over(rows) | (self.showing(rows) != self.clips[rows])].tolist())
        return [row for row in stirred if row in self.by_row]

    def close_step(self) -> None:
        undone, self.step = self.step is None, None
        if undone or self.world.closed:
            return
        for cue in self.new:
            if isinstance(cue, Until):
                cue.pin()

    def forget_step(self) -> None:
        """After a restore, or when no script is left."""
        self.step = self.world.store.halts = None
        for cue in self.new:
            if isinstance(cue, Until):
                cue.ignored = None


def until(animator: Handle, world: Any, marker: str | None) -> Awaited:
    if world is None and row_of(animator) != SINK:
        raise AnimationError("until needs an animator on an entity, as scripts run on the time of a world")
    return Awaited(partial(Until, animator, world or World.current(), marker))
