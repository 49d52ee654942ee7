"""Root motion: how far each row's track went in the last step.

A route's *travel* is its track's value, plus the distance of one lap for each lap that is over. In a crossfade
each bit of travel counts by the weight at that moment. That integral is taken exactly, so that the total cannot
depend on how time was cut into steps.
"""

import numpy as np

from ecs_anim.core.columns import Floats, Ints, Points, Rows
from ecs_anim.core.flicks import FLICKS
from ecs_anim.data.track import ROOT_MOTION
from ecs_anim.data.track_index import CURVES, TRACK_ROWS
from ecs_anim.ecs.bindings import BoundStore
from ecs_anim.ecs.pools import SPRITES, TRANSFORMS
from ecs_anim.playback import clip_time, spans
from ecs_anim.playback.compile.tables import CELLS, ROUTES
from ecs_anim.sampling.quads import FLIP_X, FLIP_Y, Quads
from ecs_anim.sampling.tracks import as_complex, blocks, entries_of, faced_vectors


def note_motion(store: BoundStore, adding: bool = False) -> None:
    """Work out the column `motion`, from what the step has played, or add to it."""
    if not adding:
        store.motion[:] = 0
    if store.replaced_spans:
        _count(store, store.replaced_spans, store.span_facings, -1)
    _count(store, store.spans, store.facing, 1)
    store.spans, store.replaced_spans, store.span_facings = [], [], store.facing.copy()


def _count(store: BoundStore, noted: list[spans.Span], facings: Floats, sign: int) -> None:
    firsts, motion = blocks(store, ROOT_MOTION).take(store.binding), store.motion
    for rows, cells, start, end, weights in spans.stretches(noted):
        entries, routes = entries_of(firsts.take(rows), cells), CELLS.route.take(cells)
        curves, total = TRACK_ROWS.curve.take(entries), ROUTES.total.take(routes)
        which = ((curves > 0) & (start < end) & (start < total)).nonzero()[0]
        if which.size:
            rows = rows.take(which)
            played = curves.take(which), routes.take(which), start.take(which), np.minimum(end, total).take(which)
            moved = (
                _travel(*played) if weights is None else _faded_travel(*played, weights[0][which], weights[1][which])
            )
            motion[rows] += sign * as_complex(faced_vectors(moved, entries.take(which), facings.take(rows)))


def _travel(curves: Ints, routes: Ints, start: Floats, end: Floats) -> Floats:
    jumps, within = clip_time.unwind(routes, np.stack((start, end)))
    values = CURVES.sample(curves, clip_time.from_section(routes, within), 2)
    moved: Floats = values[:, 1] - values[:, 0]
    if (lapped := (jumps[1] != jumps[0]).nonzero()[0]).size:
        ends = CURVES.sample(curves[lapped], clip_time.section_ends(routes[lapped]), 2)
        moved[:, lapped] += (ends[:, 1] - ends[:, 0]) * (jumps[1, lapped] - jumps[0, lapped])
    return moved


def _faded_travel(curves: Ints, routes: Ints, start: Floats, end: Floats, weight: Floats, slope: Floats) -> Floats:
    """Travel under a weight that changes by `slope` in each flick. Integration by parts needs the curve's area."""
    jumps, within = clip_time.unwind(routes, np.stack((start, end)))
    seconds = np.concatenate((clip_time.from_section(routes, within), clip_time.section_ends(routes)))
    values, areas = CURVES.sample_with_area(curves, seconds, 2)
    laps, stride = jumps[1] - jumps[0], values[:, 3] - values[:, 2]
    area = (areas[:, 1] - areas[:, 0] + laps * (areas[:, 3] - areas[:, 2])) * ROUTES.way.take(routes) * FLICKS
    area += stride * laps * (ROUTES.lap.take(routes) * (laps - 1) / 2 + within[1])
    reached = values[:, 1] + laps * stride
    moved: Floats = weight * (reached - values[:, 0]) + slope * (reached * (end - start) - area)
    return moved


def root_motions(store: BoundStore, rows: Rows, transforms: Rows, sprites: Rows) -> Points:
    """How far each row moved in the last step, as x + y * 1j."""
    if "motion" not in store.columns:
        return np.zeros(len(rows), np.complex128)
    moved = store.motion.take(rows)
    warped = np.count_nonzero(TRANSFORMS.warped.take(transforms))
    if not warped and not np.count_nonzero(sprites):
        return moved
    quads = Quads(rows, np.zeros_like(moved), rows)
    quads.flip = SPRITES.flip_x.take(sprites) * np.int8(FLIP_X) + SPRITES.flip_y.take(sprites) * np.int8(FLIP_Y)
    if warped:
        quads.set_scale(TRANSFORMS.scale.take(transforms))
        angles = TRANSFORMS.angle.take(transforms)
        quads.angle = angles if np.count_nonzero(angles) else None
    return quads.placed(moved)
