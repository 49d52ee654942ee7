"""The shared tables into which all clips and graphs are flattened.

A *route* is one way of playing a state: once or looping, forwards or backwards. Its *cells* are its positions in the
order of play, then one cell for having ended. A route that repeats lists at most three laps: a lead, a cycle that is
played any number of times, and a tail. Times are flicks, stored as floats, which are exact for whole numbers.

A state's number is a multiple of `STRIDE`, which leaves its low bits for flags. With those it is *flagged*, and indexes
`STATES`. A *mode* is a state plus `AS_BASE`, `AS_ACTION` or `AS_LOOPING_ACTION`. With a row's `mode_offset` added, it
indexes `MODES`, which gives the route to play.
"""

from collections.abc import Sequence
from weakref import WeakSet

import numpy as np

from ecs_anim.core.columns import Arena, Bools, Floats, Ints, Objects, Points, column, view
from ecs_anim.limits import MAX_BLEND_CLIPS

STRIDE = 16  # rows of STATES, and of MODES, for each state

# The flags of a state.
FINISHED, COVERED, PAUSED, STOPPED = 1, 2, 4, 8  # COVERED: an action shows over the base
FLAGS = STRIDE - 1
WAITING = PAUSED | STOPPED
STATE = np.array(~FLAGS)

# The low bits of a row's `mode_offset`, and then the modes.
BACKWARDS, DESPAWNS = 1, 2
AS_BASE, AS_ACTION, AS_LOOPING_ACTION = 0, 4, 8

KINDS = ("enter", "exit", "marker", "loop", "complete")
ENTER, EXIT, MARKER, LOOP, COMPLETE = range(len(KINDS))

# The routes of one clip in one state are together: resting, once, once backwards, looping, looping backwards.
ROUTES_PER_CLIP, ONCE_TO_LOOPING = 5, 2

NO_MARKER = NO_INDEX = -1
LAPS_INDEX = 0  # of a row's values, in a graph with exit times
# In a graph with `each_lap`: the share of its lap that a playhead has just reached, or 0, and that of a flick earlier.
SHARE_INDEX, SHARE_BEFORE_INDEX = 1, 2
STAY = 0  # the outcome of a search that takes no transition
MOST_TABLED_TESTS = 14
TESTS_PER_NODE = 8  # their answers pack into a byte


class Cells(Arena):
    next: Ints = column(np.int64)
    length: Floats = column(np.float64, np.inf)  # -inf once ended, so that a row which arrives there is still due
    start: Floats = column(np.float64)  # within the laps that the route lists
    key: Points = column(np.complex128, np.inf)  # the route's first cell + start * 1j: sorted across all routes
    route: Ints = column(np.int64)
    state: Ints = column(np.int64)  # without flags; 0 when resting
    position: Ints = column(np.int64)
    place: Ints = column(np.int64)  # among all positions of the Clips, laid end to end
    name: Objects = column(object, None)  # of the state; None when resting
    marker: Objects = column(object, None)  # the first on its position
    lap_first: Ints = column(np.int64)  # the first cell of its lap
    lap_end: Ints = column(np.int64)  # one past the last
    ended: Bools = column(np.bool_)
    has_event: Bools = column(np.bool_)
    has_marker: Bools = column(np.bool_)
    has_loop: Bools = column(np.bool_)
    event_first: Ints = column(np.int64)  # sent on moving into the cell: loop or complete, then markers
    marker_first: Ints = column(np.int64)
    event_end: Ints = column(np.int64)

    def moved(self) -> None:
        self.position_view: Sequence[int] = view(self.position)
        self.ended_view: Sequence[bool] = view(self.ended)
        self.route_view: Sequence[int] = view(self.route)


class Routes(Arena):
    first: Ints = column(np.int64)
    last: Ints = column(np.int64)  # the cell for having ended
    wrap: Ints = column(np.int64, -1)  # the last cell of the cycle, if that is played more than once
    lap: Floats = column(np.float64, 1)
    lead: Floats = column(np.float64)  # the time before the cycle
    extra_laps: Floats = column(np.float64)  # how often the cycle is played again
    tail: Floats = column(np.float64, np.inf)  # the time at which a cycle that wraps gives way to the tail
    total: Floats = column(np.float64)  # inf for a loop
    laps: Floats = column(np.float64, 1)
    opening: Floats = column(np.float64)  # what the first lap has before the section that repeats
    closing: Floats = column(np.float64)  # what the last has after it: an outro, or a ping-pong's closing position
    section_entry: Floats = column(np.float64)  # where in the clip's own time it enters that section
    way: Floats = column(np.float64, 1)  # -1 if it goes backwards
    closes: Floats = column(np.float64)  # 1 if it has a ping-pong's closing position
    plain_until: Floats = column(np.float64, np.inf)  # the time up to which it is whole laps, played forwards
    positions: Ints = column(np.int64, 1)  # of the clip, without a closing position
    clip: Objects = column(object, None)  # its name
    speed_index: Ints = column(np.int64, NO_INDEX)  # the value index of the param that multiplies `speed`
    blend: Ints = column(np.int64)  # of a blend state: its row of BLENDS
    variant: Ints = column(np.int64)  # which of that state's clips
    rank: Ints = column(np.int64)  # among the routes of its state
    speed: Floats = column(np.float64, 1)  # the state's, without its sign
    loops: Bools = column(np.bool_)
    backwards: Bools = column(np.bool_)
    continuous: Bools = column(np.bool_)  # its clip is mixed with others, as a model's is
    mirror: Ints = column(np.int64)  # the same route in the other direction
    rest: Ints = column(np.int64)  # the cell that `stop` leads to
    mode: Ints = column(np.int64)  # a mode that leads to this route
    state: Ints = column(np.int64)
    enter_event: Ints = column(np.int64)  # exit is the next


class EventTable(Arena):
    kind: Ints = column(np.int8)
    name: Objects = column(object, "")
    marker: Ints = column(np.int64, NO_MARKER)  # its number within the clip
    parent: Ints = column(np.int64)  # of an enter or exit: the same event of its state's parent
    cell: Ints = column(np.int64)


class Blends(Arena):
    value_index: Ints = column(np.int64)  # of its param
    points: Floats = column(np.float64, np.nan, MAX_BLEND_CLIPS)  # the value of the param for each clip
    planar: Bools = column(np.bool_)  # it has a second param, with these two columns
    value_index_y: Ints = column(np.int64)
    points_y: Floats = column(np.float64, np.nan, MAX_BLEND_CLIPS)
    count: Ints = column(np.int64, 2)
    continuous: Bools = column(np.bool_)  # its clips are mixed, so its pace is too


class Modes(Arena):
    cell: Ints = column(np.int64)  # the first of the route; 0 until its state has been flattened
    compiled: Objects = column(object, None)  # a weak reference to its `CompiledController`


class States(Arena):
    logic: Ints = column(np.int64)  # its graph's row of LOGICS
    name: Objects = column(object, "")
    name_hash: Ints = column(np.int64)  # the same in every process
    is_state: Bools = column(np.bool_)  # false for the number that stands for having no base
    first_state: Ints = column(np.int64)  # of its graph
    timed: Bools = column(np.bool_)  # its search tests exit times
    awaits_end: Bools = column(np.bool_)  # it is finished, and has a transition that may have waited for that
    search: Ints = column(np.int64)  # the node at which to look for a transition
    onward: Ints = column(np.int64)  # the same, for a state that a chain has just entered
    outcomes: Ints = column(np.int64)  # its block of OUTCOMES; -1 in a graph too large for one
    steady_tests: Ints = column(np.int64)  # a bit for each of its graph's tabled tests that is not of a trigger
    fade: Floats = column(np.float64)  # the graph's
    first_exit: Ints = column(np.int64)  # its block of EXITS
    exit_count: Ints = column(np.int64)
    first_share: Ints = column(np.int64)  # its block of EXITS for the exit times that come in each lap
    share_count: Ints = column(np.int64)
    parent: Ints = column(np.int64)  # the enter event of its parent
    ways: Ints = column(np.int64)  # its block of WAYS; 0 until something has travelled to it


class Exits(Arena):
    """The exit times that lead out of each state, rising, and then one that is never reached."""

    laps: Floats = column(np.float64, 1e30)


class Ways(Arena):
    """For one goal of `travel`, a row for each state of its graph: what it waits for, and where it goes then."""

    node: Ints = column(np.int64)  # the end of the last transition before the next wait; STAY with no way
    finished: Bools = column(np.bool_)
    laps: Floats = column(np.float64)  # an exit time, or 0
    share: Floats = column(np.float64)  # one that comes in each lap, or 0


class Logics(Arena):
    """A row for each graph, with its tests. A test is `values[value_index] > threshold`."""

    value_index: Ints = column(np.int64, 0, MOST_TABLED_TESTS)
    thresholds: Floats = column(np.float64, np.inf, MOST_TABLED_TESTS)
    defaults: Floats = column(np.float64, 0, 1)  # of the values
    lasting: Floats = column(np.float64, 0, 1)  # of the values that are buffered triggers, in flicks
    input_first: Ints = column(np.int64)  # the values that are params and triggers
    input_end: Ints = column(np.int64)
    pair_first: Ints = column(np.int64)
    pair_end: Ints = column(np.int64)
    owner: Objects = column(object, None)  # a weak reference to its `Logic`

    def moved(self) -> None:
        # Stored test by test, which is the faster way to gather a few tests for many rows.
        self.value_index, self.thresholds = np.asfortranarray(self.value_index), np.asfortranarray(self.thresholds)
        self.first_tests = [
            (self.value_index.T[:count], self.thresholds.T[:count], 1 << np.arange(count))
            for count in range(MOST_TABLED_TESTS + 1)
        ]


class Pairs(Arena):
    """Comparisons of two params, whose answer goes into a value of its own. Each has a left and a right side."""

    answer: Ints = column(np.int64)
    value_index: Ints = column(np.int64, 0, 2)
    absolute: Bools = column(np.bool_, False, 2)
    signs: Floats = column(np.float64, 1, 2)


class Nodes(Arena):
    """The search for a transition: nodes whose tests lead to other nodes, until one is an end."""

    is_end: Bools = column(np.bool_, True)
    value_index: Ints = column(np.int64, 0, TESTS_PER_NODE)
    thresholds: Floats = column(np.float64, np.inf, TESTS_PER_NODE)
    tests: Ints = column(np.int64, 62, TESTS_PER_NODE)  # their numbers within the graph; the default is an unused bit
    branches: Ints = column(np.int64)  # its block of BRANCHES
    target: Ints = column(np.int64)  # of an end: the state that it leads to
    fade: Floats = column(np.float64)
    sync: Bools = column(np.bool_)
    waits: Bools = column(np.bool_)  # for `finished` or an exit time
    uses_up: Ints = column(np.int64, NO_INDEX)  # the value index of a buffered trigger
    cut_short: Bools = column(np.bool_)  # of an end: the chain stops here, so more may follow in the next step
    circles: Bools = column(np.bool_)  # it is cut short by no trigger, but as it would enter a state twice
    as_cut_short: Ints = column(np.int64)  # the same end, with `cut_short` set


class Branches(Arena):
    """The next node, by the answers to a node's tests."""

    node: Ints = column(np.int64)


class Outcomes(Arena):
    """The end of the whole chain of transitions, by flagged state and by the answers to all of a graph's tests."""

    node: Ints = column(np.int64)


CELLS, ROUTES, EVENTS = Cells(), Routes(), EventTable()
LOGICS, PAIRS, NODES, OUTCOMES = Logics(), Pairs(), Nodes(), Outcomes()
MODES, STATES, BLENDS, BRANCHES, EXITS = Modes(STRIDE), States(STRIDE), Blends(), Branches(), Exits()
WAYS = Ways()
NESTED: WeakSet[object] = WeakSet()  # the compiled graphs that have parents; with none, no event needs a look for them
CELLS.key[0] = 0
