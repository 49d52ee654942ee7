"""Phase 2: transitions move the base. Only rows that something has happened to are looked at."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ecs_anim.core.columns import FALSE, NEVER, NO_ROWS, ZERO, Bools, Floats, Ints, Rows, all_true, part, spread
from ecs_anim.limits import MAX_CHAIN
from ecs_anim.playback import actions, cycles, exit_times, freezing, journeys, placing, speeds, starting, triggers
from ecs_anim.playback.compile import search
from ecs_anim.playback.compile.tables import (
    CELLS,
    COVERED,
    LOGICS,
    NODES,
    OUTCOMES,
    PAIRS,
    STATES,
    STOPPED,
    TESTS_PER_NODE,
)
from ecs_anim.playback.store import SINK, Store

_FEW = 400  # rows; below this, numpy's calls with the lower fixed cost are faster


def take_transitions(store: Store) -> None:
    """At the start of a step."""
    store.dirty_view[SINK] = False  # it has no graph, and must not take another's transitions
    rows: Rows = store.dirty.nonzero()[0]  # np.flatnonzero costs four times as much on a small crowd
    if store.has_exit_times:
        store.exit_at[rows] = NEVER
    if store.has_holds or store.has_groups or store.has_earlier_laps:
        rows = _set_aside_waiting(store, rows, freezing.waiting(store, rows))
    if rows.size:
        take(store, rows, store.now, driven=store.has_driven_states)


def take_after_hold(store: Store, rows: Rows) -> Rows:
    """Call between steps, or while the rows' clocks still stand. Returns the rows that took a transition."""
    if store.has_exit_times:
        store.exit_at[rows] = NEVER
    if (rows := _set_aside_waiting(store, rows, np.zeros(len(rows), np.bool_))).size:
        return take(store, rows, store.now, driven=store.has_driven_states)
    return rows


def take(
    store: Store, rows: Rows, moment: Floats, driven: bool = False, halted: bool = False, entered: Sequence[Ints] = ()
) -> Rows:
    """Search the transitions of some rows as of a moment in this step. Returns the rows that took one.

    `entered` has the states that each earlier search at this moment led them to.
    """
    flagged = store.base[rows]
    if store.has_exit_times and (timed := STATES.timed[flagged].nonzero()[0]).size:
        exit_times.note_times(store, rows[timed], flagged[timed], part(moment, timed), halted)
    if store.has_journeys:
        travelling, steps, arrives = journeys.go_on(store, rows, flagged)
    if store.has_pairs:
        _compare_params(store, rows, flagged)
    store.answers[rows] = answers = _answer_bits(store, rows, flagged)
    ends = _ends(store, rows, flagged, answers)
    if store.has_circling:
        ends = cycles.without_repeats(store, rows, ends, _first_links)
    if entered:
        ends = cycles.without_returns(store, rows, ends, entered, _first_links)
    if store.has_journeys:  # the chain goes on only from the goal
        ends[travelling] = np.where(arrives & (ends[travelling] > 0), ends[travelling], steps)
    # `sync` and params can move a playhead past an exit time. Only they may make a row dirty until that is seen to.
    may_jump = store.has_exit_times and (store.has_sync or driven) and len(entered) < MAX_CHAIN
    moved = _follow(store, rows, ends, moment, FALSE if may_jump else None)
    if driven:
        speeds.apply_params(store, rows)
    if store.has_exit_times:
        exit_times.aim(store, rows, moment)
        if may_jump:
            again = (store.dirty[rows] & STATES.timed[store.base[rows]]).nonzero()[0]
            store.dirty[rows] |= NODES.cut_short[ends]
            if again.size and (again := again[~cycles.uses_trigger(ends[again])]).size:
                states = NODES.target[ends[again]]
                if store.has_journeys:  # a journey is no cycle, whatever it passes through
                    states *= store.goal[rows[again]] == 0
                starting.flag_announced_unseen(store)
                take(
                    store, rows[again], part(moment, again), driven, entered=[states, *[one[again] for one in entered]]
                )
    return moved


def take_mid_step(store: Store, rows: Rows, moment: Floats, halted: bool) -> Rows:
    """As `take`. Where only triggers can have changed since a row's last search, its answers are used again."""
    waited = store.has_holds or store.has_groups or store.has_earlier_laps or store.has_journeys
    if waited or store.has_exit_times or store.has_buffers or store.has_circling:
        return take(store, rows, moment, halted=halted)
    flagged = store.base[rows]
    return _follow(store, rows, _ends(store, rows, flagged, store.answers[rows] & STATES.steady_tests[flagged]), moment)


def _set_aside_waiting(store: Store, rows: Rows, frozen: Bools) -> Rows:
    """Returns the rows whose transitions need not wait. The others stay dirty."""
    waiting = frozen | store.awaited[rows] if store.has_earlier_laps else frozen
    if store.has_driven_states and np.count_nonzero(waiting):
        speeds.apply_params(store, rows[frozen], frozen=True)
        speeds.apply_params(store, rows[waiting & ~frozen])
    return rows[~waiting]


def _ends(store: Store, rows: Rows, flagged: Ints, answers: Ints) -> Ints:
    """The end node of the last transition that each row takes."""
    blocks = STATES.outcomes[flagged]
    ends: Ints = OUTCOMES.node[blocks + answers]
    if store.has_large_graphs and (large := (blocks < 0).nonzero()[0]).size:
        ends[large] = search.follow(flagged[large], partial(_answers, store, rows[large] * store.width_array))
    return ends


def _first_links(store: Store, rows: Rows) -> Ints:
    return search.first_links(store.base[rows], partial(_answers, store, rows * store.width_array))


def _follow(store: Store, rows: Rows, ends: Ints, moment: Floats, dirty: Bools | None = None) -> Rows:
    """Returns the rows that took a transition. Those whose chain was cut short stay dirty, unless `dirty` says."""
    store.dirty[rows] = NODES.cut_short[ends] if dirty is None else dirty
    if len(moving := ends.nonzero()[0]) < len(rows):
        if not moving.size:
            return NO_ROWS
        rows, ends, moment = rows[moving], ends[moving], moment[moving] if moment.ndim else moment
    _move(store, rows, ends, moment)
    if store.has_cycles:
        cycles.note_taken(store, rows, ends)
    return rows


def _answer_bits(store: Store, rows: Rows, flagged: Ints) -> Any:
    """A bit for each test of each row's graph."""
    indices, thresholds, bits = LOGICS.first_tests[store.tabled_tests]
    few, logics = len(rows) < _FEW, STATES.logic[flagged]
    if store.shared_indices is None:
        values = store.flat_values[indices.take(logics, 1) + rows * store.width_array]
    else:
        values = store.values.take(rows, 0).T
        values = values.take(store.shared_indices, 0) if few else values[store.shared_indices]
    answers = values > (thresholds.take(logics, 1) if few or store.sole_thresholds is None else store.sole_thresholds)
    return bits.dot(answers) if few else np.einsum("i,ij", bits.astype(np.int16), answers)


def _answers(store: Store, first_values: Ints, nodes: Ints, which: Ints) -> Bools:
    places = NODES.value_index.take(nodes, 0).ravel()
    places += first_values[which].repeat(TESTS_PER_NODE)
    answers: Bools = store.flat_values[places] > NODES.thresholds.take(nodes, 0).ravel()
    return answers


def _compare_params(store: Store, rows: Rows, flagged: Ints) -> None:
    logics = STATES.logic[flagged]
    owners, pairs = spread(LOGICS.pair_first[logics], LOGICS.pair_end[logics])
    firsts = rows[owners] * store.width_array
    sides = store.flat_values[PAIRS.value_index.take(pairs, axis=0) + firsts[:, None]]
    sides = np.where(PAIRS.absolute.take(pairs, axis=0), np.abs(sides), sides) * PAIRS.signs.take(pairs, axis=0)
    store.flat_values[firsts + PAIRS.answer[pairs]] = sides[:, 0] > sides[:, 1]


def _move(store: Store, rows: Rows, ends: Ints, moment: Floats) -> None:
    if store.repeaters:
        store.repeaters.forget(rows)
    if store.has_buffers:
        triggers.use_up(store, rows, ends)
    store.base[rows] = targets = NODES.target[ends]
    if store.has_actions and np.count_nonzero(acting := store.action[rows]):
        store.base[rows[acting > 0]] |= COVERED
        showing = (acting == 0).nonzero()[0]
        rows, ends, targets, moment = rows[showing], ends[showing], targets[showing], part(moment, showing)
    if store.has_overlays and not all_true(shows := STATES.is_state[targets]):
        _empty(store, rows[~shows], NODES.fade[ends[~shows]], part(moment, ~shows))
        rows, ends, targets, moment = rows[shows], ends[shows], targets[shows], part(moment, shows)
    fades = NODES.fade[ends]
    if store.has_sync and np.count_nonzero(sync := NODES.sync[ends] & (CELLS.state[store.cell[rows]] > 0)):
        _start_in_phase(store, rows[sync], targets[sync], fades[sync], part(moment, sync))
        starting.start_and_announce(store, rows[~sync], targets[~sync], fades[~sync], part(moment, ~sync))
    else:
        starting.start_and_announce(store, rows, targets, fades, moment)
    if store.has_exit_times:
        store.exit_at[rows] = NEVER


def _empty(store: Store, rows: Rows, fades: Floats, moment: Floats) -> None:
    """A chain may lead from empty back to it, which must not cut its fade short."""
    store.base[rows] |= STOPPED
    showing = CELLS.state[store.cell[rows]] > 0
    actions.empty(store, rows[showing], fades[showing], part(moment, showing))


def _start_in_phase(store: Store, rows: Rows, targets: Ints, fades: Floats, moment: Floats) -> None:
    """For `sync`: start each target as far through its first lap as the source was through its own."""
    _, within, length = placing.laps_played(CELLS.route[store.cell[rows]], exit_times.time_at(store, rows, moment))
    progress = within / length % 1
    anew = progress == 0
    starting.start_and_announce(store, rows[anew], targets[anew], fades[anew], part(moment, anew))
    rows, moment = rows[~anew], part(moment, ~anew)
    starting.start_and_announce(store, rows, targets[~anew], fades[~anew], moment, markers=False)
    routes = CELLS.route[store.cell[rows]]
    placing.move(store, rows, routes, placing.time_in_lap(routes, ZERO, progress[~anew]), moment=moment)
