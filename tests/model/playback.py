"""What one animator is showing, and how that starts, ends, turns and moves on."""

import math
from copy import copy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from tests.model.graph import EMPTY, ModelState, never
from tests.model.playhead import Playhead
from tests.model.units import flicks


@dataclass(frozen=True)
class Action:
    forced: bool = False
    terminal: bool = False
    loops: bool = False


@dataclass
class Crossfade:
    source: ModelState
    head: Playhead | None  # None when the source was stopped
    length: int
    speed: Fraction  # the source's, when the fade began
    elapsed: Fraction = Fraction(0)


class Playback:
    most_searches = math.inf  # within one step
    is_overlay = False

    def __init__(self, graph, first_state, despawn):
        self.graph, self.first_state, self.despawn = graph, first_state, despawn
        self.speed, self.backwards = Fraction(1), False
        self.params = dict(graph.params)
        self.pace = self.last_rate = 1  # of its time group; of the playhead when it last moved
        self.raised, self.buffered = set(), {}  # triggers; the buffered ones with their flicks left
        self.events, self.searches = [], 0  # of this step
        self.head = None  # None when stopped
        self.just_left = []  # the parents that this step has sent `exit` for, with no `enter` since
        self.entered = False  # `enter` was sent, so `exit` is owed
        self.wants_deleting = False
        self.circling = None  # the state that going round a cycle of transitions again would end in
        self.begin_anew()

    def begin_anew(self):
        self.circling = None
        self.stop()
        self.backwards = self.speed < 0
        self.showing = self.graph.states[self.graph.first_clip]
        self.base = self.first_state
        self.completed_action, self.hold_left, self.hold_is_new = None, 0, False
        self.last_shown = None  # None where nothing may fade
        if self.base:
            self.start_base()

    def remember_what_shows(self):
        self.last_shown = self.showing, self.head

    def prepare_to_jump(self):
        """A fade begun later in this step must still start from where the playhead was."""
        self.head = replace(self.head, earlier_laps=0)

    # Starting and ending

    def stop(self):
        self._leave()
        self.head = self.action = self.fade = self.goal = None
        self.queue = []
        self.base_finished = self.base_awaited = False

    def start_base(self, fade=None):
        self.action, self.base_awaited = None, False
        self._start(self.base, self.graph.states[self.base].loops and not self.despawn, fade)
        if self.base_finished:
            self.head.finish()
            self.owes_markers = False
        self.base_finished = False

    def start_action(self, name, action, fade=None):
        if self.base and self.head and not self.action:
            self.base_finished = self.head.finished
        self.action, self.completed_action = action, None
        self._start(name, action.loops, fade)

    def change_base(self, name, fade):
        self.base, self.base_finished, self.base_awaited = None if name == EMPTY else name, False, False
        if self.base and not self.action:
            self.start_base(fade)
        elif self.head and not self.action:
            self.empty(fade)

    def finish(self):
        """End what is showing, and start what follows it."""
        self.head.finish()
        if self.despawn and (not self.action or self.action.terminal):
            self.wants_deleting = True
        if self.action:
            self._end_action()

    def _end_action(self):
        self.completed_action = self.showing.name
        if self.action.terminal:
            return
        if self.queue:
            self.start_action(self.queue.pop(0), Action())
        elif self.base:
            self.start_base()
        elif self.is_overlay:
            self.empty()
        else:
            self.action, self.base_awaited = None, False

    def empty(self, fade=None):
        """As `stop`, but with a fade."""
        self.stop()
        self._begin_fade(fade)

    def run_on(self):
        self.paused = self.held = False
        self.stop_marker = None

    def hold_if_on_the_stop(self):
        if not self.head.finished and self.stop_marker in self.head.markers:
            self.held, self.stop_marker = True, None
            self.drop_remainder()

    def _start(self, name, loops, fade):
        self._leave()
        self.goal = self.circling = None
        self.showing = self.graph.states[name].blended(self.params)
        self.head = Playhead(self.showing.clip, loops, self._should_go_backwards())
        self.owes_markers = True
        self._begin_fade(fade)

    def _begin_fade(self, fade):
        length = flicks(self.graph.fade if fade is None else fade)
        self.fade = None
        if length and self.last_shown:
            source, head = self.last_shown
            self.fade = Crossfade(source, copy(head), length, self._speed_of(source))

    def _leave(self):
        if self.entered:
            self._send("exit")
            self.just_left = self.graph.lineage(self.showing.name)[1:]
            self.events += [("exit", parent, 1) for parent in self.just_left]
        self.entered = self.owes_markers = False
        self.run_on()

    # Speed

    def drop_remainder(self):
        """A change of rate costs the playhead its fraction of a flick."""
        if self.head:
            self.head.remainder = Fraction(0)

    def set_speed(self, speed):
        if abs(speed) != abs(self.speed):
            self.drop_remainder()
        self.speed = speed
        if speed and self.backwards != (speed < 0):
            self.backwards, self.base_finished = not self.backwards, False
            if self.head:
                self._turn()

    def set_pace(self, pace):
        if pace != self.pace:
            self.drop_remainder()
        self.pace = pace

    def _turn(self):
        head = self.head
        if not self.entered and head.time == 0:
            head.backwards, head.earlier_laps = not head.backwards, head.earlier_laps * head.loops
            head.jump(0, 0)
        else:
            head.turn()
        self.hold_if_on_the_stop()

    def _should_go_backwards(self):
        return (self.backwards + (self.showing.speed < 0) + (self.showing.factor(self.params) < 0)) % 2 == 1

    def _speed_of(self, state):
        return abs(state.speed * state.factor(self.params))

    @property
    def rate(self):
        return abs(self.speed) * self.pace * self._speed_of(self.showing)

    @property
    def frozen(self):
        return self.hold_left > 0 or self.pace == 0

    # The phases that follow the requests

    @property
    def triggers(self):
        return self.raised | self.buffered.keys()

    @property
    def waits(self):
        return self.pace == 0 or (self.hold_left > 0 and not self.hold_is_new)

    def next_transitions(self, halted=False):
        if not (self.head if self.base else self.is_overlay) or self.paused or self.waits or self.base_awaited:
            return [], False
        usable = self.triggers - self.graph.buffers.keys() if self.action else self.triggers
        standing = partial(self._standing, halted)
        if not self.goal:
            return self.graph.chain(self.base or EMPTY, self.params, usable, standing)
        journey = self.graph.journey(self.base, self.goal, standing)
        if not journey or journey[-1].target != self.goal:
            return journey, False
        onward, cut_short = self.graph.chain(self.goal, self.params, usable, lambda state, _: standing(state, True))
        return journey + onward, cut_short

    def _without_circling(self, halted, entered):
        """The next transitions, unless they would only go round a cycle again."""
        chain, cut_short = self.next_transitions(halted)
        target = chain[-1].target if chain and not (chain[-1].trigger or self.goal or self.action) else None
        takes_time = target and (chain[0].finished or chain[0].exit_time) and (self.head.finished or not chain[-1].sync)
        if target and target in (self.circling, *entered) and not takes_time:
            return [], False, target
        is_searched = self.head and not (self.paused or self.waits or self.base_awaited)
        return chain, cut_short, None if is_searched else self.circling

    def take_transitions(self, halted=False, entered=()):
        """`entered` are the states that earlier searches at this moment have led to."""
        chain, cut_short, self.circling = self._without_circling(halted, entered)
        goal = None if any(taken.target == self.goal for taken in chain) else self.goal
        jumped = False
        for taken in chain[-1:]:
            share = (
                self.head.progress % 1 if taken.sync and self.head and not self.action and taken.target != EMPTY else 0
            )
            self.change_base(taken.target, taken.fade)
            self.goal = goal
            if cut_short and not (taken.trigger or self.action):
                self.circling = self.base
            entered = entered if goal else (*entered, taken.target)
            if jumped := bool(share):
                self.head.jump_to_share(0, share)
                self.owes_markers = False
            if taken.trigger in self.graph.buffers:
                self.raised.discard(taken.trigger)
                self.buffered.pop(taken.trigger, None)
        jumped |= self.follow_params()
        if jumped and not ((chain and chain[-1].trigger) or self.action) and self.base and self._is_timed():
            if chain and self._without_circling(False, entered)[0]:
                self._announce()
            self.take_transitions(entered=entered)

    def drop_raised(self):
        self.buffered |= {name: self.graph.buffers[name] for name in self.raised & self.graph.buffers.keys()}
        self.raised = self.raised - self.buffered.keys() if self.hold_left and not self.hold_is_new else set()
        self.hold_is_new = False

    def follow_params(self):
        """Returns whether that moved the playhead."""
        if not self.head or self.paused:
            return False
        wanted = self.showing.blended(self.params)
        if changes := wanted.clip is not self.showing.clip and not self.frozen:
            self.showing = wanted
            self.head.change_clip(wanted.clip)
            self.hold_if_on_the_stop()
        if turns := bool(self.showing.factor(self.params)) and self.head.backwards != self._should_go_backwards():
            self._turn()
        return changes or turns

    def _is_timed(self):
        return self.graph.exit_times(self.base) or self.graph.exit_times(self.base, each_lap=True)

    def _standing(self, halted, state, is_new):
        if state == EMPTY:
            return False, 0, never
        if self.action:
            return not self.graph.states[state].loops, math.inf, never
        if is_new:
            return False, 0, never
        return self.head.finished, self.head.normalized_time, self.head.has_just_reached if halted else never

    def advance(self, step_time):
        if self.head and not self.paused:
            self._announce()
        time_held = min(self.hold_left, step_time) if self.pace else 0
        self.hold_left -= time_held
        if thaws := time_held > 0 and not self.hold_left:
            self.take_transitions()
            self.drop_raised()
        time_left = step_time - time_held
        while self.head and not self.paused and (time_left_over := self._play_what_shows(time_left, thaws)) is not None:
            thaws, time_left = True, time_left_over
        self._let_pass(time_left)

    def _let_pass(self, step_time):
        """What time does to the fade and to buffered triggers."""
        if self.fade and not self.paused:
            self._advance_fade(step_time * abs(self.speed) * self.pace)
        if not self.frozen:
            self.buffered = {name: left - step_time for name, left in self.buffered.items() if left > step_time}

    def _play_what_shows(self, step_time, sets_off):
        """Play as far as the next moment at which something else may start. Returns the time left then, or None."""
        self._announce()
        head, rate = self.head, self.rate
        if rate != self.last_rate:
            self.drop_remainder()
        self.last_rate = rate
        if self.held or head.finished or not rate or not (step_time or sets_off):
            return None
        before, exit_at = copy(head), self._next_exit()
        goal = head.time + head.remainder + step_time * rate
        passed, self.held = head.play_to(min(goal, exit_at - 1), self.stop_marker)
        for kind, marker, count in passed:
            self._send(kind, marker, count)
        if self.held:
            self.stop_marker = None
            return None
        if not head.finished and goal < exit_at:
            head.time, head.remainder = divmod(goal, 1)
            return None
        head.time = head.time if head.finished else exit_at
        used = before.step_time_until(head.time, rate)
        self._let_pass(used)
        was_action = self.action
        if head.finished:
            self._send("complete")
            self.finish()
        else:  # if it stays, the rest of the step counts from here
            head.remainder = before.time + before.remainder + used * rate - exit_at
        if was_action and not self.action:
            self._search()
        elif not was_action and not self.wants_deleting and self.graph.awaits_end(self.base):
            self.remember_what_shows()
            self._search(halted=True)
        return step_time - used

    def _search(self, halted=False):
        self.searches += 1
        if self.searches > self.most_searches:
            raise OverflowError("the step is too long to follow")
        self.take_transitions(halted=halted)

    def exit_times(self):
        """The base's, with those that come in each lap as they fall in this lap and the next."""
        lap, shares = math.floor(self.head.normalized_time), self.graph.exit_times(self.base, each_lap=True)
        return sorted(
            self.graph.exit_times(self.base) + [whole + share for whole in (lap, lap + 1) for share in shares]
        )

    def _next_exit(self):
        """The time of the playhead at which the base next reaches an exit time, short of its end."""
        head = self.head
        to_come = [laps for laps in self.exit_times() if laps > head.normalized_time]
        if self.action or not self.base or not to_come:
            return math.inf
        time = head.time_of(to_come[0])
        return time if head.loops or time < head.total_length else math.inf

    def _announce(self):
        if not self.entered:
            for parent in self.graph.lineage(self.showing.name)[:0:-1]:
                if parent in self.just_left:  # it has not left that after all
                    del self.events[-1 - self.events[::-1].index(("exit", parent, 1))]
                else:
                    self._send("enter", parent)
            self.just_left = []
            self._send("enter")
        if self.owes_markers and not self.head.finished:
            for marker in self.head.markers:
                self._send("marker", marker)
        self.entered, self.owes_markers = True, False

    def _advance_fade(self, time):
        if self.fade.head:
            self.fade.head.advance(time, self.fade.speed)
        self.fade.elapsed += time
        if self.fade.elapsed >= self.fade.length:
            self.fade = None

    def _send(self, kind, marker=None, count=1):
        self.events.append((kind, marker or self.showing.name, count))
