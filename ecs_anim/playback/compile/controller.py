"""`CompiledController`: the tables for a set of clips, as a graph's states play them."""

import weakref
from functools import lru_cache
from itertools import accumulate

import numpy as np

from ecs_anim.core.columns import Ints
from ecs_anim.core.errors import AnimationError, no_such
from ecs_anim.playback.compile.flattening import CompiledState, Flattening, Played
from ecs_anim.playback.compile.logic import logic_for
from ecs_anim.playback.compile.rules import EMPTY, Rules, StateRule, Timeline, Timelines
from ecs_anim.playback.compile.tables import CELLS, MODES, STRIDE

_PAGE = 8  # states that are flattened together, as one alone costs half as much


class CompiledController:
    """Its rows of the shared tables last as long as this object. A state is flattened when it is first played."""

    def __init__(self, timelines: Timelines, rules: Rules) -> None:
        self.timelines, self.states = timelines, _states(timelines.by_name, rules)
        self.logic = logic_for(rules, tuple((name, state.loops) for name, state in self.states.items()))
        self.first_clip = next(iter(timelines.by_name))
        self.markers = {name: state.markers for name, state in self.states.items()}
        self._in_order = list(self.states.values())
        self._first_mode = MODES.claim(self, len(self.states) * STRIDE)
        MODES.compiled[self._first_mode : self._first_mode + len(self.states) * STRIDE] = weakref.ref(self)
        self.mode_offset = self._first_mode - self.logic.first
        self.marker_answers: dict[tuple[object, int, int], bool] = {}  # by question, marker and cell, once asked

        # The `has_` flags that a store must set before any of its rows plays this.
        clips = timelines.by_name.values()
        stated, transitions = rules.states.values(), rules.transitions
        driven = any(state.speed_param or state.blend_params for state in stated)
        positions = [[at for _, marked in clip.markers for at in marked] for clip in clips]
        needs = {
            "has_transitions": bool(transitions) or driven,
            "has_large_graphs": not self.logic.tabled,
            "has_cycles": self.logic.may_circle,
            "has_exit_times": self.logic.has_exit_times,
            "has_shares": self.logic.has_shares,
            "has_pairs": self.logic.has_pairs,
            "has_defaults": any(rules.params.values()),
            "has_fades": bool(rules.fade) or any(rule.fade for rule in transitions),
            "has_sync": any(rule.sync for rule in transitions),
            "has_buffers": any(rules.triggers.values()),
            "has_driven_states": driven,
            "has_blend_spaces": any(len(state.blend_params) == 2 for state in stated),
            "has_mixes": any(clip.continuous for clip in clips),
            "has_state_speeds": driven or any(abs(state.speed) != 1 for state in stated),
            "has_limits": any(clip.laps > 2 for clip in clips),
            "has_uneven_laps": any(clip.closes or clip.section != (0, clip.positions) for clip in clips),
            "has_double_markers": any(len(set(marked)) < len(marked) for marked in positions),
            "has_opening_markers": any(
                0 in marked or len(clip.starts) - 2 in marked for clip, marked in zip(clips, positions, strict=True)
            ),
        }
        self.needs = [feature for feature, needed in needs.items() if needed]

    def flatten(self, mode: int) -> None:
        """Build the routes of this mode's state, and of the states near it."""
        first = (mode - self._first_mode) // (STRIDE * _PAGE) * _PAGE
        Flattening(self._in_order[first : first + _PAGE]).write(self, self.logic, self._first_mode + first * STRIDE)


def first_cells(modes: Ints) -> Ints:
    """The first cell of each mode's route. This may grow the shared tables, so take their columns only afterwards."""
    cells: Ints = MODES.cell[modes]
    if np.count_nonzero(cells) < cells.size:
        for mode in np.unique(modes).tolist():
            if mode and not MODES.cell[mode]:
                MODES.compiled[mode]().flatten(mode)
        cells = MODES.cell[modes]
    return cells


def routes_of(modes: Ints) -> Ints:
    cells = first_cells(modes)
    return CELLS.route[cells]


@lru_cache(maxsize=128)
def compile_controller(timelines: Timelines, rules: Rules) -> CompiledController:
    return CompiledController(timelines, rules)


def _states(timelines: dict[str, Timeline], rules: Rules) -> dict[str, CompiledState]:
    counts = (timeline.positions for timeline in timelines.values())
    first_places = dict(zip(timelines, accumulate(counts, initial=0), strict=False))
    states = {}
    plain = {name: StateRule((name,)) for name in timelines if name not in rules.nesting.children}
    if rules.has_empty and EMPTY in plain:
        raise AnimationError(f'an overlay with a graph cannot have a clip named "{EMPTY}"')
    for name, rule in (plain | rules.states).items():
        for clip in rule.clips:
            if clip not in timelines:
                raise AnimationError(f'state "{name}": {no_such("clip", clip, timelines)}')
        played = tuple(Played(clip, timelines[clip], first_places[clip]) for clip in rule.clips)
        loops = name not in rules.played_once and (played[0].timeline.loop if rule.loop is None else bool(rule.loop))
        markers = dict.fromkeys(marker for clip in played for marker, _ in clip.timeline.markers)
        states[name] = CompiledState(
            name, rule, played, loops, {marker: number for number, marker in enumerate(markers)}
        )
    for name in rules.named:
        if name not in states:
            raise AnimationError(f"its graph names a state that its clips lack: {no_such('state', name, states)}")
    return states
