"""Notes the spans of route time that each row plays in a step, for root motion. A seek covers no span."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Floats, Ints, Rows, part
from ecs_anim.playback import blending, clock, reading
from ecs_anim.playback.compile.tables import BLENDS, CELLS, ROUTES
from ecs_anim.playback.placing import same_phase
from ecs_anim.playback.store import Store


class Fades(NamedTuple):
    """The crossfades that ran during a span. Each went from `start` to `end` of its `length`."""

    which: Ints  # of the span's rows
    length: Floats
    start: Floats
    end: Floats
    speed: Floats  # flicks of the route for each flick of the fade
    out_cells: Ints
    out_time: Floats  # when the fade began
    out_speed: Floats
    sources: blending.Mixture | None  # in place of those three, where it has weights: all that a model fades from


class Blends(NamedTuple):
    """The blend states that mixed their clips during a span."""

    which: Ints  # of the span's rows
    routes: Ints  # (which, clips)
    weights: Floats


class Span(NamedTuple):
    """Route times, which may lie past the end of a route that has ended."""

    rows: Rows | None  # None: every row of the store as it was, in order
    cells: Ints  # any cell of the route
    start: Floats
    end: Floats
    fades: Fades | None
    blends: Blends | None


def open_spans(store: Store) -> None:
    store.spans, store.replaced_spans = [], []
    store.span_starts, store.step_start = _times(store), store.now


def cut_spans(store: Store, rows: Rows, moment: Floats) -> None:
    """End the spans of some rows at `moment`, as something else may play for the rest of the step."""
    fades = _fades(store, rows, (store.fade_length[rows] > 0).nonzero()[0], moment, store.step_start)
    end = clock.route_time(store, rows, moment)
    store.spans.append(Span(rows, store.cell[rows], store.span_starts[rows], end, fades, _blends(store, rows)))


def resume_spans(store: Store, following: Rows, moment: Floats) -> None:
    """After `cut_spans`: the rows in `following` start a new span, and the others carry on with their old one."""
    cut = store.spans.pop()
    assert cut.rows is not None
    followed = np.isin(cut.rows, following)
    fades = cut.fades and cut.fades._replace(end=np.where(followed[cut.fades.which], cut.fades.end, cut.fades.start))
    store.spans.append(cut._replace(end=np.where(followed, cut.end, cut.start), fades=fades))
    store.span_starts[cut.rows[followed]] = clock.route_time(store, cut.rows[followed], part(moment, followed))


def close_spans(store: Store) -> None:
    fades = _fades(store, None, blending.in_fades(store), store.now, store.step_start) if store.has_fades else None
    store.spans.append(Span(None, store.cell.copy(), store.span_starts, _times(store), fades, _blends(store, None)))


def note_replaced(store: Store, rows: Rows, lags: Floats) -> None:
    """Call before rows start something else as of `lags` by row ago: what they have played since must not count."""
    rows = rows[(lags[rows] > 0) & (store.peek("motion", rows) != 0) & (rows < len(store.span_facings))]
    if rows.size:
        since = clock.asked_at(store, rows, lags)
        store.replaced_spans.append(_until_now(store, rows, clock.route_time(store, rows, since), since))


def note_head_start(store: Store, rows: Rows, start: Floats) -> None:
    """The span of rows that were moved on from `start` after the step."""
    store.spans = [_until_now(store, rows, start, store.step_start)]


def _until_now(store: Store, rows: Rows, start: Floats, since: Floats) -> Span:
    fades = _fades(store, rows, (store.fade_length[rows] > 0).nonzero()[0], store.now, since)
    return Span(rows, store.cell[rows], start, clock.route_time(store, rows), fades, _blends(store, rows))


def _times(store: Store) -> Floats:
    times: Floats = clock.own_clock(store, slice(None)) - store.origin
    return times


def _blends(store: Store, among: Rows | None) -> Blends | None:
    if not (store.has_mixes and store.has_driven_states):
        return None
    routes = CELLS.route.take(store.cell if among is None else store.cell[among])
    mixes = BLENDS.continuous.take(ROUTES.blend.take(routes))
    if not (which := (mixes & store.live if among is None else mixes).nonzero()[0]).size:
        return None
    mixture = blending.blended(store, which if among is None else among[which], routes[which], np.zeros(len(which)))
    return Blends(which, mixture.routes, mixture.weight)


def _sources(store: Store, rows: Rows) -> blending.Mixture:
    """As they were when the fades began, with weights that sum to 1; or none, in a fade to or from a flipbook."""
    routes, time, speed, weight = blending.kept(store, rows)
    own, left = CELLS.route[store.cell[rows]], CELLS.route[store.out_cell[rows]]
    weight *= (ROUTES.continuous[own] & ROUTES.continuous[left])[:, None]
    weight /= np.maximum(sum(weight.T), 1e-300)[:, None]
    speed *= ~(store.out_still[rows][:, None] & (ROUTES.state[routes] == ROUTES.state[left][:, None]))
    return blending.Mixture(routes, time, speed, weight)


def _fades(store: Store, among: Rows | None, which: Ints, moment: Floats, since: Floats) -> Fades | None:
    if not which.size:
        return None
    rows = which if among is None else among[which]
    length, out_cells = store.fade_length[rows], store.out_cell[rows]
    moments = np.stack(np.broadcast_arrays(part(since, which), part(moment, which))).reshape(2, -1)
    start, end = clock.fade_progress(store, rows, moments)
    # One that began or thawed within the step has got no further than `fade_done` when its span starts.
    start = np.maximum(start, store.fade_done[rows])
    start[out_cells == 0] = length[out_cells == 0]  # with no source, it counts as over
    store.fade_length[rows[(start >= length).nonzero()[0]]] = 0  # over, so later steps skip it
    if store.has_state_speeds:
        speed, out_speed = clock.state_speed(store, rows, store.cell[rows]), reading.outgoing_speed(store, rows)
    else:
        speed = out_speed = np.ones(len(rows))
    out_speed = out_speed * ~store.out_still[rows]
    outgoing = out_cells, store.out_time[rows], out_speed, _sources(store, rows) if store.has_mixes else None
    return Fades(which, length, start, np.minimum(end, length), speed, *outgoing)


class Stretch(NamedTuple):
    """A span with a weight: each row played from `start` to `end` of the route of its cell."""

    rows: Rows
    cells: Ints
    start: Floats
    end: Floats
    weights: tuple[Floats, Floats] | None = None  # at the start, and the change in each flick; None for 1


def stretches(spans: Iterable[Span]) -> Iterator[Stretch]:
    for span in spans:
        rows = np.arange(len(span.cells)) if span.rows is None else span.rows
        yield from _of_each_clip(Stretch(rows, span.cells, span.start, span.end), None, span.blends)
        if (fades := span.fades) is not None:
            # The share that is still the old clip's is taken from the new, and given to the old.
            rows, start, old_share = rows[fades.which], span.start[fades.which], 1 - fades.start / fades.length
            end = np.minimum(span.end[fades.which], start + (fades.length - fades.start) * fades.speed)
            taken = Stretch(rows, span.cells[fades.which], start, end, (-old_share, _slope(fades, fades.speed)))
            yield from _of_each_clip(taken, fades.which, span.blends)
            yield from _outgoing(rows, fades, old_share)


def _outgoing(rows: Rows, fades: Fades, old_share: Floats) -> Iterator[Stretch]:
    def stretch(cells: Ints, time: Floats, speed: Floats, weight: Floats | float) -> Stretch:
        start, end = (time + done * speed for done in (fades.start, fades.end))
        return Stretch(rows, cells, start, end, (old_share * weight, -_slope(fades, speed) * weight))

    if fades.sources is None:
        yield stretch(fades.out_cells, fades.out_time, fades.out_speed, 1)
        return
    yield stretch(fades.out_cells, fades.out_time, fades.out_speed * (fades.sources.weight[:, 0] == 0), 1)
    for routes, time, speed, weight in zip(*[column.T for column in fades.sources], strict=True):
        if np.count_nonzero(weight):
            yield stretch(ROUTES.first[routes], time, speed * (weight > 0), weight)


def _of_each_clip(stretch: Stretch, places: Ints | None, blends: Blends | None) -> Iterator[Stretch]:
    """Shares out a blend state's stretch among its clips. `places` are its rows among the span's, if not all."""
    if blends is None:
        yield stretch
        return
    if places is None:
        own, among_blends = blends.which, np.arange(len(blends.which))
    else:
        _, own, among_blends = np.intersect1d(places, blends.which, assume_unique=True, return_indices=True)
    plain_end = stretch.end.copy()
    plain_end[own] = stretch.start[own]
    yield stretch._replace(end=plain_end)
    routes = CELLS.route[stretch.cells[own]]
    played = np.minimum(np.stack((stretch.start[own], stretch.end[own])), ROUTES.total[routes])
    for others, shares in zip(blends.routes[among_blends].T, blends.weights[among_blends].T, strict=True):
        if (used := shares.nonzero()[0]).size:
            others, shares, times, at = others[used], shares[used], played[:, used], own[used]
            start, end = np.where(others == routes[used], times, same_phase(routes[used], times, others))
            weight, slope = (1, 0) if stretch.weights is None else (stretch.weights[0][at], stretch.weights[1][at])
            weights = weight * shares, slope * shares * (times[1] - times[0]) / np.maximum(end - start, 1)
            yield Stretch(stretch.rows[at], ROUTES.first[others], start, end, weights)


def _slope(fades: Fades, speed: Floats) -> Floats:
    """The weight that is gained in a flick of a route at this speed."""
    slope: Floats = 1 / np.maximum(fades.length * speed, 1e-9)
    return slope
