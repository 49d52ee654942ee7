"""Starts and stops the playheads of nested armatures, each of which is an overlay, as their hosts' clips ask.

It runs once the playheads have moved, and backdates each start to its moment within the step.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints, Rows, groups
from ecs_anim.core.flicks import FLICKS
from ecs_anim.data.continuous_clip import animation_seconds
from ecs_anim.data.skeletons.armatures import BODY, Nested
from ecs_anim.data.skeletons.rig import SkeletonRig
from ecs_anim.ecs.bindings import Binding, BoundStore
from ecs_anim.ecs.overlays import armatures_of, rows_named
from ecs_anim.limits import MAX_ARMATURE_NESTING
from ecs_anim.playback import clip_time, clock, codes, log, playhead, requests, starting
from ecs_anim.playback.compile.tables import CELLS, ENTER, EVENTS, MARKER, ROUTES, STATES
from ecs_anim.sampling.costumes import costumes_of
from ecs_anim.sampling.rigs import ANIMATIONS, by_rig, entries_of
from ecs_anim.sampling.skeletons import kept_mix

_MOST_ROUNDS = 2 * MAX_ARMATURE_NESTING  # clips that start each other at once would go round for ever


class _Start(NamedTuple):
    """One clip of one armature, on some of the bodies."""

    armature: int
    clip: str
    which: Ints
    lag: Floats  # flicks from then to the step's end
    restarts: bool  # even if it is playing already


def _has_armatures(binding: Binding) -> int:
    return not binding.is_overlay and bool(armatures_of(binding.clips))


def play_armatures(store: BoundStore, flicks: int) -> None:
    if not store.bindings.any((_has_armatures,)):
        return
    bodies = (store.live & (store.bindings.ask((_has_armatures,)).take(store.binding) > 0)).nonzero()[0]
    for rig, which in by_rig(store, bodies, SkeletonRig):
        cast, heard = _Cast(store, rig, bodies[which], flicks), 0
        for _ in range(_MOST_ROUNDS):  # what one armature starts may in turn start those within it
            entries, heard = store.log[heard:], len(store.log)
            if not cast.follow(entries):
                break


class _Cast:
    """The armatures of the entities that have one skeleton."""

    def __init__(self, store: BoundStore, rig: SkeletonRig, bodies: Rows, flicks: int) -> None:
        self._store, self._armatures, self._bodies, self._flicks = store, rig.armatures, bodies, flicks
        # A row for each armature, and the last for the bodies.
        self._rows = np.array([*[rows_named(store, bodies, one.name) for one in rig.armatures.all], bodies])
        self._places = np.full(store.capacity, -1)  # of each row's entity, among the bodies
        self._places[bodies] = np.arange(len(bodies))
        self._places[store.overlay_rows.take(bodies, 0).T] = np.arange(len(bodies))
        self._places[0] = -1

    def follow(self, entries: list[log.Entry]) -> bool:
        """Act on these entries of the log, and on what the slots show now. Returns whether anything started."""
        store, rows = self._store, self._rows[:BODY]
        wanted, playing = self._wanted() & (rows > 0), self._is_playing(rows)
        if (hidden := rows[playing & ~wanted]).size:
            self._request(codes.STOP, hidden, hidden)
        states, lags = np.zeros(rows.shape, np.int64), np.full(rows.shape, np.inf)
        for armature, clip, which, lag, restarts in self._asked(entries):
            own = rows[armature, which]
            state = store.ask(own, Binding.state, clip)
            counts = wanted[armature, which] & (lag <= lags[armature, which])  # of two, the later one
            counts &= restarts | (CELLS.state.take(store.cell.take(own)) != state)
            states[armature, which[counts]], lags[armature, which[counts]] = state[counts], lag[counts]
        due, hosts = wanted & ~playing, self._armatures.hosts
        appearing = due & (states <= 0) & ~(due[hosts] & (hosts != BODY)[:, None])  # its host's clip may yet hide it
        for armature in np.flatnonzero(appearing.any(1)).tolist():
            nested, which = self._armatures.all[armature], appearing[armature].nonzero()[0]
            first = store.first.take(own := rows[armature, which])  # a game's graph for it may name one
            states[armature, which] = np.where(
                STATES.is_state.take(first), first, store.ask(own, Binding.state, nested.clips[0])
            )
            host = self._rows[nested.host, which]
            host = np.where(self._is_playing(host), host, self._bodies[which])  # else it has given way to the body
            lags[armature, which] = self._shown_for(nested, host)
        if not np.count_nonzero(started := states > 0):
            return False
        self._request(codes.PLAY + codes.RESTART, rows[started], states[started])
        free = started & (store.action.take(rows) == 0)  # under a game's action, it has only become the base
        playhead.backdate(store, rows[free], lags[free].clip(0, self._flicks))
        return True

    def _is_playing(self, rows: Rows) -> Bools:
        return CELLS.state.take(self._store.cell.take(rows)) > 0

    def _request(self, code: int, rows: Rows, states: Ints) -> None:
        starting.flag_announced_unseen(self._store)
        self._store.repeaters.forget(rows)
        requests.apply_requests(self._store, [{code: (rows, states, np.full(len(rows), codes.GRAPH_FADE))}])

    def _wanted(self) -> Bools:
        """Those that are shown, unless the body itself plays a clip of theirs, or of an armature within them."""
        store, armatures, bodies = self._store, self._armatures, self._bodies
        costumes, worn = costumes_of(store, bodies)
        if armatures.are_keyed:
            shown = armatures.shown(kept_mix(store, bodies), costumes, worn)
        else:
            shown = armatures.shown_in(costumes)
            shown = shown if worn is None else shown.take(worn, 1)
        wanted: Bools = shown & ~armatures.giving_way.take(ANIMATIONS.animation.take(entries_of(store, bodies)), 1)
        return wanted

    def _asked(self, entries: list[log.Entry]) -> Iterator[_Start]:
        """By clips that a host has entered, and then by markers."""
        store, places = self._store, self._places
        rows, events, _ = log.sent(entries, 1 << ENTER | 1 << MARKER, lambda rows: places.take(rows) >= 0)
        if not rows.size:
            return
        entered = rows[is_enter := EVENTS.kind.take(events) == ENTER]
        for animation, some in groups(ANIMATIONS.animation.take(entries_of(store, entered))) if entered.size else ():
            for armature, clip in self._armatures.namesakes[animation]:
                hosts = entered[some]
                yield _Start(armature, clip, places[hosts], self._since(hosts, self._played(hosts)), False)
        rows, events = rows[~is_enter], events[~is_enter]
        for event, some in groups(events) if rows.size else ():
            if cue := self._armatures.cues.get(EVENTS.name[event]):
                yield _Start(*cue, places[rows[some]], self._since_marker(rows[some], EVENTS.cell.item(event)), True)

    def _played(self, rows: Rows) -> Floats:
        """The route's time, running on past its end."""
        time: Floats = clock.own_clock(self._store, rows) - self._store.origin.take(rows)
        return time

    def _since(self, rows: Rows, played: Floats) -> Floats:
        """The flicks of the step in which rows played so much. For one that stands still, the whole step."""
        rate = self._store.rate.take(rows)
        flicks: Floats = np.divide(played, rate, out=np.full(len(rows), float(self._flicks)), where=rate > 0)
        return flicks.round()

    def _since_marker(self, rows: Rows, cell: int) -> Floats:
        store, route = self._store, CELLS.route.item(cell)
        has_left = CELLS.route.take(store.cell.take(rows)) != route
        was_seen = CELLS.route.take(store.out_cell.take(rows)) == route  # not if it also began in this step
        whole = ROUTES.total[route] if ROUTES.total[route] < np.inf else ROUTES.lap[route]
        time = self._played(rows) + np.where(was_seen, store.out_time.take(rows), whole) * has_left
        within = np.minimum(time, ROUTES.total[route] - 1)
        return self._since(rows, (within - CELLS.start[cell]) % ROUTES.lap[route] + time - within)

    def _shown_for(self, nested: Nested, hosts: Rows) -> Floats:
        """Since a key brought it into its slot, or else since its host's clip began."""
        store, played = self._store, self._played(hosts)
        entries, routes = entries_of(store, hosts), CELLS.route.take(store.cell.take(hosts))
        pace, over = ANIMATIONS.pace.take(entries), np.maximum(played - ROUTES.total.take(routes), 0)
        clip_seconds, turn = clip_time.seconds_at(routes, played), ANIMATIONS.turn.take(entries)
        seconds = animation_seconds(clip_seconds, pace, turn)
        backwards = ROUTES.backwards.take(routes) != (clip_seconds * pace > turn)
        for animation, some in groups(ANIMATIONS.animation.take(entries)):
            passed = self._armatures.since_switch(nested, animation, seconds[some], backwards[some])
            flicks = passed * FLICKS / np.where(pace[some] > 0, pace[some], np.nan)  # a still pose has no pace
            played[some] = np.fmin(played[some], flicks + over[some])
        return self._since(hosts, played)
