"""Bindings: each is one `Clips` with one graph, and gives the numbers that playback uses for their names."""

from collections.abc import Callable
from contextvars import copy_context
from typing import Any

import numpy as np

from ecs_anim.core.columns import Ints, Rows
from ecs_anim.core.errors import HINTING, AnimationError, no_such
from ecs_anim.data.base_clip import BaseClip
from ecs_anim.data.clips import AnyClips
from ecs_anim.data.graph import AnimationGraph
from ecs_anim.data.overlay import with_empty, with_inputs_of
from ecs_anim.data.track import ROOT_MOTION
from ecs_anim.playback.compile.controller import CompiledController, compile_controller
from ecs_anim.playback.compile.rules import NO_RULES, Rules
from ecs_anim.playback.store import Store

MISSING = -1  # the answer of a binding that lacks a name
_MOST_QUESTIONS = 4096
_SPARE_BINDINGS = 48
_FOR_NO_ANIMATOR = np.zeros(1, np.int64)

Question = tuple[Any, ...]  # a function of a binding, and its other arguments
Graphs = tuple[AnimationGraph, ...]


def rules_of(graph: AnimationGraph | None, shared: Graphs, is_overlay: bool = False) -> Rules:
    rules = NO_RULES if graph is None else with_empty(graph.rules) if is_overlay else graph.rules
    return with_inputs_of(rules, *[other.rules for other in shared]) if shared else rules


class Binding:
    __slots__ = (
        *("clips", "compiled", "graph", "index", "initial", "is_overlay", "looks"),
        *("needs", "numbers", "params", "shared", "states", "triggers"),
    )

    def __init__(
        self, clips: AnyClips, graph: AnimationGraph | None, shared: Graphs = (), is_overlay: bool = False
    ) -> None:
        self.clips, self.graph = clips, graph
        self.shared = shared  # its overlays' graphs, whose params and triggers it has too
        self.is_overlay = is_overlay  # overlays have bindings of their own
        self.index = 0  # among the bindings of its store
        self.looks: dict[int, Any] = {}  # by cell, for `sampling/looks.py`
        self.needs: set[str] = set()  # the flags that it raises in that store
        self.use(compile_controller(clips.timelines, rules_of(graph, shared, is_overlay)))

    def use(self, compiled: CompiledController) -> None:
        self.compiled, logic = compiled, compiled.logic
        self.states, self.params, self.numbers = logic.states, logic.params, logic.numbers
        self.triggers = logic.triggers
        self.initial = logic.no_base if self.graph is None else self.state(logic.rules.initial or compiled.first_clip)

    def state(self, name: str) -> int:
        """For a parent, its first child."""
        nesting = self.compiled.logic.rules.nesting
        if isinstance(name, str) and (state := self.states.get(nesting.first_leaf(name))):
            return state
        known = [*self.states, *nesting.children]
        raise AnimationError(no_such("clip" if self.graph is None else "state or clip", name, known))

    def leaf(self, name: str) -> int:
        """As `state`, where a parent makes no sense."""
        state = self.state(name)
        if name not in self.states:
            raise AnimationError(f'"{name}" is a parent state, which plays no clip; name one of its children')
        return state

    def parent(self, name: str) -> int:
        """The number of a parent state; 0 for any other."""
        return self.compiled.logic.parents.get(name, 0)

    def marker(self, name: str, marker: str) -> int:
        try:
            return self.compiled.markers[name][marker]
        except (KeyError, TypeError):
            pass
        self.leaf(name)
        return _look_up("marker", marker, self.compiled.markers[name], f'"{name}" has ')

    def any_marker(self, marker: str) -> int:
        return _look_up("marker", marker, {name: 0 for markers in self.compiled.markers.values() for name in markers})

    def param(self, name: str) -> int:
        return _look_up("param", name, self.params, self._without_graph())

    def typed_param(self, name: str) -> int:
        """Twice its index among a row's values, plus 1 for a bool."""
        return 2 * self.param(name) + (name not in self.numbers)

    def trigger(self, name: str) -> int:
        return _look_up("trigger", name, self.triggers, self._without_graph())

    def clip(self, name: str) -> BaseClip:
        self.leaf(name)
        clip: BaseClip = self.clips[self.compiled.states[name].played[0].clip]
        return clip

    def _without_graph(self) -> str:
        return "with no AnimationGraph there is " if self.graph is None and not self.shared else ""


def _look_up(kind: str, name: str, known: dict[str, int], context: str = "") -> int:
    if not isinstance(name, str) or name not in known:
        raise AnimationError(context + no_such(kind, name, known))
    return known[name]


# What an animator has until it binds: no name is found in it.
UNBOUND = Binding.__new__(Binding)
UNBOUND.states = UNBOUND.params = UNBOUND.numbers = UNBOUND.triggers = {}
UNBOUND.looks = {}


class Bindings:
    """The bindings that one store's column `binding` refers to. The first stands for none."""

    def __init__(self) -> None:
        self.all: list[Binding] = [UNBOUND]
        # Each step's `Events` keep this list, so that the rows of the shared tables that they refer to stay valid.
        self.pinned: list[CompiledController] = []
        self.agreed: dict[Question, int] = {}  # where all bindings but those of overlays give one answer
        self.agreed_by_overlays: dict[Question, int] = {}
        self._answers: dict[Question, Ints] = {}
        self._any: dict[Question, bool] = {}
        self._by_ids: dict[tuple[int, int, Graphs, bool], Binding] = {}
        self.has_overlay_graphs = False
        self._of_overlays = bytearray()  # `is_overlay` of each but the first
        self._in_use = 1
        self.needs: set[str] = set()  # the flags of the store that these bindings have raised

    def find(
        self, store: Store, clips: AnyClips, graph: AnimationGraph | None, shared: Graphs = (), is_overlay: bool = False
    ) -> Binding:
        binding = self._by_ids.get(key := (id(clips), id(graph), shared, is_overlay))
        if binding is None:
            binding = self._by_ids[key] = Binding(clips, graph, shared, is_overlay)
            self.has_overlay_graphs |= bool(shared)
            binding.index = len(self.all)
            self.all.append(binding)
            self._of_overlays.append(is_overlay)
            self.agreed.clear()
            self.agreed_by_overlays.clear()
            self._any.clear()
            self._prepare(store, binding)
        return binding

    def _prepare(self, store: Store, binding: Binding) -> None:
        store.make_room_for(binding.compiled)
        self.pinned.append(binding.compiled)
        binding.needs = set(binding.compiled.needs)
        if tracks := binding.clips.track_index.widths:
            binding.needs |= {"has_tracks", "notes_spans"} if ROOT_MOTION in tracks else {"has_tracks"}
            store.has_tracks = True
            store.notes_spans |= ROOT_MOTION in tracks
        self.needs |= binding.needs

    def _narrow(self, store: Store) -> None:
        """Forget what only bindings that have gone were asking for."""
        self._forget_answers()
        self.needs = set().union(*(binding.needs for binding in self.all[1:]))
        self.has_overlay_graphs = any(binding.shared for binding in self.all[1:])
        if len({binding.compiled.logic for binding in self.all[1:]}) == 1:
            store.keep_only(self.all[1].compiled)

    def ask(self, question: Question) -> Ints:
        """The answer of each binding, so that a name can be looked up for many rows at once."""
        answers = self._answers.get(question, _FOR_NO_ANIMATOR)
        if len(answers) < len(self.all):
            if len(self._answers) > _MOST_QUESTIONS:
                self._forget_answers()
            new = copy_context().run(_answers, self.all[len(answers) :], question)
            answers = self._answers[question] = np.concatenate((answers, new))
            of_overlays = np.frombuffer(bytes(self._of_overlays), np.bool_)
            for agreed, some in (
                (self.agreed, answers[1:][~of_overlays]),
                (self.agreed_by_overlays, answers[1:][of_overlays]),
            ):
                if some.size and some[0] != MISSING and not np.count_nonzero(some != some[0]):
                    agreed[question] = int(some[0])
        return answers

    def any(self, question: Question) -> bool:
        """Whether some binding's answer is not 0."""
        if (found := self._any.get(question)) is None:
            found = self._any[question] = bool(np.count_nonzero(self.ask(question)))
        return found

    def _forget_answers(self) -> None:
        self._any.clear()
        self._answers.clear()
        self.agreed.clear()
        self.agreed_by_overlays.clear()

    def forget_readings(self, store: Store) -> None:
        """Call after any reload."""
        store.readings.clear()
        for binding in self.all:
            binding.looks.clear()

    def renew(self, store: Store) -> None:
        """Call after a reload that changes bindings which are in use, and leaves the others out of date."""
        self.sweep(store)
        for binding in self.all[1:]:
            self._prepare(store, binding)
        self._narrow(store)

    def sweep_if_many(self, store: Store) -> None:
        if len(self.all) > 2 * self._in_use + _SPARE_BINDINGS:
            self.sweep(store)

    def sweep(self, store: Store) -> None:
        """Let go of the clips and graphs that no live row uses."""
        used = np.zeros(len(self.all), np.bool_)
        used[0] = used[store.binding[store.live]] = True
        self._in_use = int(np.count_nonzero(used))
        if self._in_use < len(used):
            store.binding[:] = (used.cumsum() - 1)[store.binding] * store.live
            self.all = [self.all[index] for index in used.nonzero()[0].tolist()]
            for index, binding in enumerate(self.all):
                binding.index = index
            self._by_ids = {(id(one.clips), id(one.graph), one.shared, one.is_overlay): one for one in self.all[1:]}
            self._of_overlays = bytearray(one.is_overlay for one in self.all[1:])
            self._narrow(store)
        if not store.log:  # or it may still refer to the controllers that are no longer in use
            self.pinned = [binding.compiled for binding in self.all[1:]]


def _answers(bindings: list[Binding], question: Question) -> list[int]:
    HINTING.set(False)
    return [_answer(binding, *question) for binding in bindings]


def _answer(binding: Binding, method: Callable[..., int], *arguments: str) -> int:
    try:
        return method(binding, *arguments)
    except AnimationError:
        return MISSING


class BoundStore(Store):
    """A store that knows its rows' clips and graphs. It is all that sampling needs."""

    def __init__(self, capacity: int) -> None:
        super().__init__(capacity)
        self.bindings = Bindings()

    def binding_of(self, row: int) -> Binding:
        return self.bindings.all[int(self.binding_view[row])]

    def ask(self, rows: Rows, *question: Any) -> Ints:
        """What a function gives for the binding of each row; 0 for a row that has none."""
        return self.bindings.ask(question).take(self.binding.take(rows))
