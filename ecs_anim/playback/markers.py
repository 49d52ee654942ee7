"""Finds markers among the cells of a route."""

from bisect import bisect_right

import numpy as np

from ecs_anim.core.columns import Bools, Ints, spread
from ecs_anim.playback.compile.tables import CELLS, EVENTS, MARKER, ROUTES

# For each marker of a lap: how many of its positions a playhead has reached, and how many it has.
Tally = dict[str, tuple[int, int]]


def find(markers: Ints, first: Ints, end: Ints) -> Ints:
    """The earliest cell from `first` up to `end` that has the marker, or 0."""
    event_first = CELLS.event_first[first]
    ranges, events = spread(event_first, np.where(end > first, CELLS.event_end[end - 1], event_first))
    matches = (EVENTS.marker[events] == markers[ranges]).nonzero()[0][::-1]
    found = np.zeros(len(first), np.int64)
    found[ranges[matches]] = EVENTS.cell[events[matches]]  # the last write wins, hence the reversal
    return found


def last_played(cells: Ints) -> Ints:
    """The cell whose picture shows: for a route that has ended, the one before."""
    played: Ints = cells - CELLS.ended[cells]
    return played


def on(markers: Ints, cells: Ints) -> Bools:
    cells = last_played(cells)
    return find(markers, cells, cells + 1) > 0


def passed(markers: Ints, cells: Ints) -> Bools:
    """On or past the marker, in this lap or in the intro."""
    routes, end = CELLS.route[cells], last_played(cells) + 1
    earliest = find(markers, ROUTES.first[routes], end)
    in_intro = (earliest > 0) & (CELLS.start[earliest] < ROUTES.opening[routes])
    reached: Bools = in_intro | (find(markers, CELLS.lap_first[cells], end) > 0)
    return reached


def ahead(markers: Ints, cells: Ints) -> Bools:
    """On or before the marker, in this lap."""
    return find(markers, cells, CELLS.lap_end[cells]) > 0


def _cells_in_lap(cell: int) -> dict[str, list[int]]:
    """The cells that each marker is on, in the lap of `cell`."""
    events = slice(CELLS.event_first[CELLS.lap_first[cell]], CELLS.event_end[CELLS.lap_end[cell] - 1])
    found: dict[str, list[int]] = {}
    for kind, name, at in zip(
        EVENTS.kind[events].tolist(), EVENTS.name[events], EVENTS.cell[events].tolist(), strict=True
    ):
        if kind == MARKER:
            found.setdefault(name, []).append(at)
    return found


def tally(cell: int) -> Tally:
    if not CELLS.state[cell]:
        return {}
    return {name: (bisect_right(cells, cell), len(cells)) for name, cells in _cells_in_lap(cell).items()}


def cells_with_tally(reached: Tally, cell: int, on_marker: bool) -> tuple[int, int]:
    """The range of cells in the lap of `cell` that has just the markers in `reached` behind it.

    Going on from there sends none twice and skips none. With `on_marker`, it is the one cell of the marker
    that was reached last.
    """
    first, last, any_reached = int(CELLS.lap_first[cell]), int(CELLS.lap_end[cell]) - 1, False
    for name, cells in _cells_in_lap(cell).items():
        done, count = reached.get(name, (0, 0))
        if count == len(cells):  # otherwise there is no telling which of them is which
            first = max([first, *cells[:done]])
            last = min([last, *(at - 1 for at in cells[done:])])
            any_reached |= done > 0
    return first, first if on_marker and any_reached else max(first, last)
