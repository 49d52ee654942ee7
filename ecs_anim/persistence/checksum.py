"""A digest of playback state that does not depend on rows, table offsets, the store's clock or the machine."""

from hashlib import blake2b
from typing import Any

import numpy as np

from ecs_anim.core.columns import NO_ROWS, Bools, Floats, Ints, Rows
from ecs_anim.playback import blend_spaces, blend_states, blending, clock, placing, reading
from ecs_anim.playback.compile.tables import BACKWARDS, CELLS, DESPAWNS, FLAGS, LOGICS, ROUTES, STATES
from ecs_anim.playback.log import EXITED
from ecs_anim.playback.store import OWES_ENTER, OWES_MARKERS, UNSEEN, Store

_FACINGS = 2**24  # steps in a turn; no finer, as the last bits of an arctangent differ between machines


def checksum(store: Store, rows: Rows, keys: Ints, *more: Bools | Floats) -> int:
    """Digest `rows`, which are in the order of their keys and have no requests pending, and `more` columns of them."""
    fading = reading.weight(store, rows) < 1
    unseen = (store.stage[rows] & UNSEEN > 0) & (store.out_cell[rows] > 0)  # a start may yet fade from the same
    out_time = np.minimum(store.out_time[rows], ROUTES.total[CELLS.route[store.out_cell[rows]]])
    outgoing = *_route_of(store.out_cell[rows]), out_time, reading.outgoing_speed(store, rows)
    cells = store.cell[rows]
    columns = [
        *more,
        *(*_route_of(cells), CELLS.position[cells], clock.route_time(store, rows), placing.on_edge(store, rows)),
        *(np.where(fading | unseen, column, 0) for column in outgoing),
        store.fade_length[rows] * fading,
        clock.fade_progress(store, rows, store.now) * fading,
        *(STATES.name_hash[flagged[rows]] for flagged in (store.base, store.first, store.reached)),
        store.base[rows] & FLAGS,
        store.mode_offset[rows] & (BACKWARDS | DESPAWNS),
        store.stage[rows] & (OWES_ENTER | OWES_MARKERS | UNSEEN),
        *(column[rows] for column in (store.action, store.speed, store.first_speed, store.stop, store.at_marker)),
        *(store.awaited[rows], store.earlier_laps[rows]),
        np.rint(store.facing[rows] * _FACINGS),
        np.broadcast_to(reading.hold_left(store, rows), rows.shape),
        store.hold_is_new[rows],
        _owed_exits(store)[rows],
        *(_jumped_from(store)[:, rows] * (store.stage[rows] & UNSEEN == 0)),
        np.isin(rows, np.concatenate([NO_ROWS, *store.despawned])),
        *_inputs(store, rows),
        *_queues(store, rows),
        *([STATES.name_hash[store.goal[rows]]] if store.has_journeys and store.goal[rows].any() else ()),
        *([-STATES.name_hash[store.circling[rows]]] if store.has_circling and store.circling[rows].any() else ()),
        *(_mixes(store, rows, fading | unseen) if store.has_mixes else ()),
    ]
    if store.has_overlays and (strengths := store.strength[rows[store.slot_number[rows] > 0]]).size:
        columns.append(strengths)
    if "aim_bones" in store.columns and (aimed := store.aim_bones[rows].nonzero())[0].size:
        points = store.aim_points[rows][aimed]
        columns += [aimed[0], store.aim_bones[rows][aimed], points.real, points.imag]
    if "costume_key" in store.columns and (costumes := store.costume_key[rows]).any():
        columns.append(costumes)
    digest = blake2b(keys.astype("<i8").tobytes(), digest_size=8)
    for column in columns:
        digest.update(len(column).to_bytes(8))
        digest.update((column + 0.0).astype("<f8").tobytes())  # adding 0 makes -0.0 and 0.0 one value
    return int.from_bytes(digest.digest())


def _route_of(cells: Ints) -> list[Any]:
    routes = CELLS.route[cells]
    how = (
        ROUTES.variant[routes] * 8 + ROUTES.loops[routes] * 4 + ROUTES.backwards[routes] * 2 + (CELLS.state[cells] == 0)
    )
    return [STATES.name_hash[ROUTES.state[routes]], how]


def _mixes(store: Store, rows: Rows, fading: Bools) -> list[Any]:
    """The columns for mixed clips. Empty if no row has a mix, so that a model elsewhere cannot change the digest."""
    routes, time, speed, weight = blending.kept(store, rows)
    used = (weight * fading[:, None]).nonzero()
    lean = blend_states.lean(store, rows, CELLS.route[store.cell[rows]])
    columns = [used[0], *_route_of(ROUTES.first[routes[used]]), time[used], speed[used], weight[used], lean]
    if (points := blend_spaces.noted_points(store, rows, CELLS.route[store.cell[rows]])).any():
        return [*columns, *points]
    return columns if used[0].size or lean.any() else []


def _owed_exits(store: Store) -> Ints:
    names = np.zeros(store.capacity, np.int64)
    for how, rows, cells in store.log:
        if how == EXITED:
            names[rows] = STATES.name_hash[CELLS.state[cells]]
    return names


def _jumped_from(store: Store) -> Floats:
    """What is on screen in rows that have been moved since."""
    shown = np.zeros((3, store.capacity))
    for rows, cells, times in reversed(store.jumps):
        shown[:, rows] = *_route_of(cells), np.minimum(times, ROUTES.total[CELLS.route[cells]])
    return shown


def _inputs(store: Store, rows: Rows) -> list[Any]:
    """Params and triggers, without the values that the step works out from them."""
    logics, indices = STATES.logic[store.base[rows]][:, None], np.arange(store.width)
    return [store.values[rows][(indices >= LOGICS.input_first[logics]) & (indices < LOGICS.input_end[logics])]]


def _queues(store: Store, rows: Rows) -> list[Any]:
    places = np.full(store.capacity, -1)
    places[rows] = np.arange(len(rows))
    owners = places[store.queued_rows]
    order = owners.argsort(kind="stable")[np.count_nonzero(owners < 0) :]
    return [owners[order], STATES.name_hash[store.queued_states[order]]]
