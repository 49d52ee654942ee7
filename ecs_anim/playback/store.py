"""The playback state of all animators in one world: a row for each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ecs_anim.core.columns import (
    NO_ROWS,
    TRUE,
    Bools,
    Floats,
    Ints,
    Objects,
    Points,
    Rows,
    Table,
    column,
    part,
    view,
)
from ecs_anim.limits import MAX_AIMS, MAX_FADE_SOURCES
from ecs_anim.playback.compile.controller import CompiledController
from ecs_anim.playback.compile.logic import Logic
from ecs_anim.playback.compile.tables import LOGICS, NO_MARKER, STATES
from ecs_anim.playback.log import Entry
from ecs_anim.playback.pending import Pending

# Every rate is stored a hair high, so that a product which is whole on paper (0.3 of 10) is not rounded down.
UNIT_RATE = 1 + 2.0**-51

# What kind of action shows.
NO_ACTION, ONE_SHOT, FORCED, TERMINAL = range(4)

# The bits of `stage`: its enter event or first markers are still to be sent; it has started in this step, and so is
# not on screen yet; it is stopped. All are clear once a clip has played and been drawn.
OWES_ENTER, OWES_MARKERS, UNSEEN, RESTING = 1, 2, 4, 8
JUST_STARTED = OWES_ENTER | OWES_MARKERS | UNSEEN

NO_KEY = np.iinfo(np.int64).min
SINK = 0  # a row that no animator has: it takes the writes that are meant for nobody

OVERLAY_TIES = ("overlay_rows", "body", "slot", "slot_number", "overlay_key")  # columns

_ROW_FEATURES = (
    *("has_actions", "has_limits", "has_state_speeds", "has_despawners", "has_fades", "has_opening_markers"),
    *("has_driven_states", "has_holds", "has_groups", "has_earlier_laps", "has_uneven_laps", "has_mixes"),
    *("notes_spans", "has_blend_spaces", "has_journeys", "has_circling", "has_overlays"),
)


class Repeaters(set[int]):
    """Rows whose handles skip a repeat of their last `play`. Call `forget` when anything else changes their base."""

    def forget(self, rows: Rows) -> None:
        self.difference_update(rows.tolist())


class Store(Table):
    """Each row has a clock of its own, `(now - since) * rate`. At unit rate that is `now` itself."""

    entity: Ints = column(np.int64)
    live: Bools = column(np.bool_)
    binding: Ints = column(np.int32)  # the owner's number for its clips and graph
    mode_offset: Ints = column(np.int64)  # added to a mode, gives the row of MODES for its binding and direction
    listens: Ints = column(np.int8)  # a bit for each kind of event that the animator has callbacks for

    first: Ints = column(np.int64)  # the state that `reset` leads to
    first_speed: Floats = column(np.float64, 1, optional=True)

    base: Ints = column(np.int64)  # the base state, with its flags
    dirty: Bools = column(np.bool_)  # its transitions must be searched
    exit_at: Floats = column(np.float64, np.inf, optional=True)  # route time: the next exit time before the route's end
    goal: Ints = column(np.int64, optional=True)  # the state that it is travelling to
    circling: Ints = column(np.int64, optional=True)  # the state that going round a cycle again would end in
    values: Floats = column(np.float64, 0, 1)  # params and triggers, at the indices that its `Logic` gives

    answers: Ints = column(np.int64)  # a bit for each test of its graph, as of the last search

    facing: Floats = column(np.float64)  # turns; only drawing reads it

    action: Ints = column(np.int8)
    reached: Ints = column(np.int32, optional=True)  # the state of the last action, if it completed
    stage: Ints = column(np.int8)

    cell: Ints = column(np.int64)
    edge: Floats = column(np.float64, np.inf)  # own clock: the end of the cell
    origin: Floats = column(np.float64)  # own clock: the start of the route
    since: Floats = column(np.float64)  # store time: the last change of rate
    rate: Floats = column(np.float64, UNIT_RATE)  # 0 while paused or held
    speed: Floats = column(np.float64, 1)

    stop: Ints = column(np.int32, NO_MARKER, optional=True)  # the marker to pause at
    at_marker: Bools = column(np.bool_)  # paused at that marker
    limit: Floats = column(np.float64, np.inf, optional=True)  # route time: the marker stop, or the start of the tail

    fade_length: Floats = column(np.float64)
    fade_since: Floats = column(np.float64)
    fade_done: Floats = column(np.float64, optional=True)  # as of `fade_since`
    out_cell: Ints = column(np.int64)  # what it fades from; 0 for nothing
    out_time: Floats = column(np.float64)  # its route time when the fade began

    # Only for continuous clips: all that it fades from, and how a blend state leans.
    mix_routes: Ints = column(np.int64, 0, MAX_FADE_SOURCES, optional=True)
    mix_time: Floats = column(np.float64, 0, MAX_FADE_SOURCES, optional=True)
    mix_speed: Floats = column(np.float64, 0, MAX_FADE_SOURCES, optional=True)
    mix_weight: Floats = column(np.float64, 0, MAX_FADE_SOURCES, optional=True)
    lean: Floats = column(np.float64, optional=True)  # the share of the next clip, or minus that of the one before
    blend_x: Floats = column(np.float64, np.inf, optional=True)  # or its two params, as last noted; inf until then
    blend_y: Floats = column(np.float64, optional=True)

    key: Ints = column(np.int64, NO_KEY, optional=True)  # what snapshots know it by, if not by its entity
    key_name: Objects = column(object, None, optional=True)  # a key that is text, of which `key` is the hash
    out_speed: Floats = column(np.float64, -1, optional=True)  # the state's speed when the fade began, if noted
    earlier_laps: Floats = column(np.float64, optional=True)  # played before looping was turned off
    awaited: Bools = column(np.bool_, optional=True)  # `finish_lap` goes on to the base, whose transitions wait
    thaw_at: Floats = column(np.float64, np.inf, optional=True)  # store time: the end of a hold; inf with none
    hold_is_new: Bools = column(np.bool_, optional=True)  # its transitions are searched once before the hold begins
    group: Ints = column(np.int16, optional=True)
    group_lease: Objects = column(object, None, optional=True)  # keeps that number from going to another name
    motion: Points = column(np.complex128, optional=True)  # root motion in the last step
    out_still: Bools = column(np.bool_, optional=True)  # the fade follows an action's end, so its source has no motion
    buffering: Bools = column(np.bool_, optional=True)  # it may have a buffered trigger

    # Only for skeletons: the bones that are held on points of the world.
    aim_bones: Ints = column(np.int64, 0, MAX_AIMS, optional=True)  # the hash of each one's name; 0 for none
    aim_points: Points = column(np.complex128, 0, MAX_AIMS, optional=True)
    costume: Objects = column(object, None, optional=True)  # a skeleton's skins, and what `show` has put in its slots
    costume_key: Ints = column(np.int64, optional=True)  # its hash; 0 for none

    # An overlay has a row of its own. Its *body* is the row of its animator.
    overlay_rows: Ints = column(np.int64, 0, 1, optional=True)  # of a body, in the order of its overlays
    body: Ints = column(np.int64, optional=True)  # of an overlay
    slot: Objects = column(object, None, optional=True)  # its `Slot`
    slot_number: Ints = column(np.int64, optional=True)  # that slot's; 0 for a body
    overlay_key: Ints = column(np.int64, optional=True)  # the hash of its name
    strength: Floats = column(np.float64, 1, optional=True)

    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self.flicks = 0.0
        self.now: Floats = np.array(0.0)  # the same, as numpy likes it
        self.step_start = self.now
        self.pending = Pending()
        self.log: list[Entry] = []
        self.arrivals: list[Rows] = []  # rows that may owe events; they may repeat between arrays
        self.unseen: list[Rows] = []  # rows that may have the bit UNSEEN
        self.announced: list[Rows] = []  # rows that have started in this step, but have not been given UNSEEN yet
        self.jumps: list[tuple[Rows, Ints, Floats]] = []  # where rows were on screen before they were moved
        self.raised: list[tuple[Rows, Any]] = []  # rows and value indices of this step's triggers
        self.raised_singly: defaultdict[int, list[int]] = defaultdict(list)  # the same from handles, by value index
        self.readings: dict[object, Any] = {}  # of `reading.of_row`, until a playhead moves
        self.new_speeds: dict[int, float] = {}  # by row, from handles
        self.new_groups: dict[int, int] = {}  # likewise
        self.turning = False  # some new speed changes a direction
        self.despawned: list[Rows] = []
        self.halts: list[Any] | None = None  # for `moments`; kept only while there are scripts
        self.steered: list[Any] | None = None  # while scripts wake: the row or rows of each new param and trigger
        self.lags: Floats | None = None  # while their calls are applied: how many flicks ago each row's were made
        self.repeaters = Repeaters()
        self.queued_rows, self.queued_states = NO_ROWS, NO_ROWS  # all queues in one, oldest first
        self.queue_gaps = 0  # entries that have been taken out, whose row is now SINK

        self.group_pace: Floats = np.ones(1)  # by time group; replaced, never changed
        self.group_settings: dict[object, tuple[float, bool]] = {}  # speed and pause, by group lease; likewise
        self.spans: list[Any] = []  # what this step played, if `notes_spans`
        self.replaced_spans: list[Any] = []  # the ends of spans that scripts have cut off since
        self.span_starts: Floats = np.zeros(0)
        self.span_facings: Floats = np.zeros(0)  # by row, as its spans were counted

        # Flags by which a phase skips what no row can need. A state is *driven* if a param picks its clip or speed.
        self.uniform = True  # every row is at unit rate
        self.has_transitions = self.has_large_graphs = self.has_exit_times = self.has_pairs = False
        self.has_actions = self.has_limits = self.has_state_speeds = self.has_double_markers = False
        self.has_despawners = self.has_fades = self.has_defaults = self.has_opening_markers = False
        self.has_sync = self.has_buffers = self.has_driven_states = self.has_uneven_laps = False
        self.has_holds = self.has_groups = self.has_earlier_laps = self.has_mixes = False
        self.has_tracks = self.has_blend_spaces = self.notes_spans = False
        self.has_shares = self.has_journeys = self.has_cycles = self.has_circling = self.has_overlays = False
        self.tabled_tests = 0
        self.shared_indices: Ints | None = None  # the values that its graphs test, if those are the same in all
        self.sole_thresholds: Floats | None = None  # what they are compared with, while it has only one graph
        self._first_logic: Logic | None = None

    def moved(self) -> None:
        self.flat_values = self.values.reshape(-1)
        self.width = self.values.shape[1]
        self.width_array = np.array(self.width)
        self.value_columns = list(self.values.T)
        self.value_views = list(map(view, self.value_columns))
        self.cell_view: Sequence[int] = view(self.cell)
        self.dirty_view, self.base_view, self.edge_view = view(self.dirty), view(self.base), view(self.edge)
        self.entity_view, self.live_view, self.binding_view = view(self.entity), view(self.live), view(self.binding)
        self.mode_offset_view, self.first_view = view(self.mode_offset), view(self.first)
        self.speed_view, self.facing_view = view(self.speed), view(self.facing)

    def make_room_for(self, compiled: CompiledController) -> None:
        logic = compiled.logic
        self.widen("values", len(logic.defaults))
        if logic is not self._first_logic:
            indices, thresholds, _ = LOGICS.first_tests[logic.tabled_tests]
            if self._first_logic is None:
                self._first_logic = logic
                self.shared_indices, self.sole_thresholds = indices[:, logic.row].copy(), thresholds[:, [logic.row]]
            else:
                self.sole_thresholds = None
                if self.shared_indices is not None and self.shared_indices.tolist() != indices[:, logic.row].tolist():
                    self.shared_indices = None
        self.tabled_tests = max(self.tabled_tests, logic.tabled_tests)
        for feature in compiled.needs:
            setattr(self, feature, True)

    def keep_only(self, compiled: CompiledController) -> None:
        """Its graph is the only one left in use."""
        self._first_logic, self.tabled_tests = None, 0
        self.make_room_for(compiled)

    def take_on_features(self, other: "Store") -> None:
        """Skip nothing that rows from another store may need."""
        self.need(*other.columns)
        self.uniform &= other.uniform
        for feature in _ROW_FEATURES:
            if getattr(other, feature):
                setattr(self, feature, True)
        if len(other.group_pace) > len(self.group_pace):
            self.group_pace = np.append(self.group_pace, np.ones(len(other.group_pace) - len(self.group_pace)))

    @contextmanager
    def as_of(self, lags: Floats | None) -> Iterator[None]:
        """What starts inside fades from where its row was so many flicks ago."""
        self.lags = lags
        try:
            yield
        finally:
            self.lags = None

    def write_values(self, rows: Rows, indices: Ints | int, values: Floats) -> None:
        if indices.__class__ is int:
            self.value_columns[indices][rows] = values
        else:
            self.flat_values[rows * self.width_array + indices] = values
        self.dirty[rows] = TRUE
        if self.steered is not None:
            self.steered.append(rows)

    def change_values(self, rows: Rows, span: slice | None, index: int, values: Floats) -> None:
        """As `write_values`, but only changed rows become dirty. `span` is `rows` as a slice, if they are one."""
        column = self.value_columns[index]
        if (changed := (column[rows if span is None else span] != values).nonzero()[0]).size:
            rows = rows[changed]
            column[rows], self.dirty[rows] = part(values, changed), TRUE
            if self.steered is not None:
                self.steered.append(rows)

    def set_defaults(self, rows: Rows | int) -> None:
        self.values[rows] = LOGICS.defaults.take(STATES.logic[self.first[rows]], 0)[..., : self.width]

    def all_raised(self) -> tuple[Rows, Ints]:
        """The rows and value indices of this step's triggers. A row may come twice."""
        raised = self.raised + [(np.array(rows), index) for index, rows in self.raised_singly.items()]
        rows, indices = np.concatenate([(NO_ROWS, NO_ROWS), *(np.broadcast_arrays(*pair) for pair in raised)], axis=1)
        return rows, indices

    def forget_triggers(self, rows: Rows) -> None:
        """Do not clear the triggers of these rows when the step is over."""
        if self.raised or self.raised_singly:
            owners, indices = self.all_raised()
            others = ~np.isin(owners, rows)
            self.raised = [(owners[others], indices[others])]
            self.raised_singly.clear()

    def forget_jumps(self, rows: Rows) -> None:
        """Drop these rows from `jumps`."""
        for index, (moved, cells, times) in enumerate(self.jumps):
            others = ~np.isin(moved, rows)
            self.jumps[index] = moved[others], cells[others], times[others]

    def take_in(self, rows: Rows, source: "Store", source_rows: Rows) -> None:
        """Copy rows of another store as they are, with their queues."""
        self.readings.clear()
        self.copy_rows(rows, source, source_rows)
        self.take_on_features(source)
        if source.queued_rows.size:
            new_rows = np.zeros(source.capacity, np.int64)
            new_rows[source_rows] = rows
            queued = new_rows[source.queued_rows]
            self.queued_rows = np.concatenate((self.queued_rows, queued[queued != SINK]))
            self.queued_states = np.concatenate((self.queued_states, source.queued_states[queued != SINK]))

    def extract(self, rows: Rows) -> "Store":
        """A store of just these rows, in order from row 1."""
        small = Store(len(rows) + 1)
        small.flicks, small.now, small.group_pace = self.flicks, self.now, self.group_pace
        small.take_in(np.arange(1, len(rows) + 1), self, rows)
        return small
