"""Flattens a graph's rules, over a given set of states, into the tables that transitions read."""

import weakref
import zlib
from functools import lru_cache

import numpy as np

from ecs_anim.core.columns import as_intp
from ecs_anim.playback.compile.rules import EMPTY, Rule, Rules
from ecs_anim.playback.compile.search import NO_ENTRIES, Entries, Search, follow
from ecs_anim.playback.compile.tables import (
    COVERED,
    ENTER,
    EVENTS,
    EXIT,
    EXITS,
    FINISHED,
    LOGICS,
    MOST_TABLED_TESTS,
    NESTED,
    NODES,
    OUTCOMES,
    SHARE_BEFORE_INDEX,
    STATES,
    STOPPED,
    STRIDE,
    WAYS,
)
from ecs_anim.playback.compile.ways import next_steps

# A graph whose table of outcomes would pass either size is searched in each step instead.
_LARGEST_TABLE = 1 << 17
_ALL_TABLES = 1 << 21


class Logic:
    """A graph's states, its tests, and the index of each param and trigger among a row's values.

    Entities whose clips differ only in timing share one.
    """

    def __init__(self, rules: Rules, loops: dict[str, bool]) -> None:
        self.rules, self._loops = rules, loops
        self.first = STATES.claim(self, (len(loops) + 1) * STRIDE)
        self.states = {name: self.first + index * STRIDE for index, name in enumerate(loops)}
        self.no_base = self.first + len(loops) * STRIDE

        self.has_exit_times = any(rule.exit_time for rule in rules.transitions)
        self.has_shares = any(rule.each_lap for rule in rules.transitions)
        first_input = SHARE_BEFORE_INDEX + 1 if self.has_shares else int(self.has_exit_times)
        indices = {name: index for index, name in enumerate((*rules.params, *rules.triggers), first_input)}
        self.numbers = {name: indices[name] for name, value in rules.params.items() if not isinstance(value, bool)}
        self.params = {name: indices[name] for name in rules.params}
        self.triggers = {name: indices[name] for name in rules.triggers}

        empty = {EMPTY: self.no_base} if rules.has_empty else {}
        search = Search(rules, self.states | empty, indices, len(indices) + first_input)
        entries = [search.entries(name, looping) for name, looping in (loops | dict.fromkeys(empty, True)).items()]
        self.has_pairs = bool(search.pairs)
        self.defaults = np.zeros(search.first_answer + len(search.pairs))
        self.defaults[list(self.params.values())] = list(rules.params.values())
        self._write_states(entries, search.write(self, {fork for entry in entries for fork in entry[:4]}))
        self._leaving, self._first_end = search.leaving, search.first_end
        self.parents = self._write_parents()
        self.may_circle = False
        self.tabled = self._write_outcomes(len(search.tests))
        self.tabled_tests = len(search.tests) if self.tabled else 0

        self.row = row = LOGICS.claim(self, 1)
        LOGICS.input_first[row], LOGICS.input_end[row] = first_input, search.first_answer
        LOGICS.owner[row] = weakref.ref(self)
        LOGICS.widen("defaults", len(self.defaults))
        LOGICS.widen("lasting", len(self.defaults))
        LOGICS.defaults[row, : len(self.defaults)] = self.defaults
        LOGICS.lasting[row, list(self.triggers.values())] = list(rules.triggers.values())
        STATES.logic[self.first : self.no_base + STRIDE] = row
        for (index, threshold), test in search.tests.items() if self.tabled else ():
            LOGICS.value_index[row, test], LOGICS.thresholds[row, test] = index, threshold
            if index not in self.triggers.values():
                STATES.steady_tests[self.first : self.no_base + STRIDE] |= 1 << test
        if search.pairs:
            first = search.write_pairs(self)
            LOGICS.pair_first[row], LOGICS.pair_end[row] = first, first + len(search.pairs)

    def _write_states(self, entries: list[Entries], nodes: dict[int, int]) -> None:
        STATES.fade[self.first : self.no_base + STRIDE] = self.rules.fade
        STATES.first_state[self.first : self.no_base + STRIDE] = self.first
        STATES.is_state[self.first : self.no_base] = True
        names, flagged = np.array([*self.states], object), slice(self.first, self.no_base)
        STATES.name[flagged] = names.repeat(STRIDE)
        STATES.name_hash[flagged] = np.repeat(
            [zlib.crc32(name.encode(errors="surrogatepass")) for name in names], STRIDE
        )
        for state, entry in zip(range(self.first, self.no_base + 1, STRIDE), entries, strict=False):
            if entry is NO_ENTRIES:
                continue
            running, finished, covered, entered = (nodes[fork] for fork in entry[:4])
            STATES.write(state, search=(running, finished, covered, covered), onward=(entered, 0, covered))
            if state == self.no_base:  # an empty overlay counts as stopped, but its transitions do not wait
                STATES.search[state + STOPPED] = running
            STATES.awaits_end[state + FINISHED] = entry.awaits_end
            showing = [state, state + FINISHED]
            STATES.timed[showing] = bool(entry.exit_times or entry.shares)
            if entry.exit_times:
                STATES.first_exit[state], STATES.exit_count[state] = self._write_exits(entry.exit_times)
            if entry.shares:
                STATES.first_share[showing], STATES.share_count[showing] = self._write_exits(entry.shares)

    def _write_exits(self, times: list[float]) -> tuple[int, int]:
        rising = sorted(set(times))
        first = EXITS.claim(self, len(rising) + 1)
        EXITS.write(first, laps=rising)
        return first, len(rising)

    def _write_parents(self) -> dict[str, int]:
        """Returns the enter event of each parent. Its exit is the next."""
        nesting = self.rules.nesting
        if not nesting.children:
            return {}
        NESTED.add(self)
        first = EVENTS.claim(self, 2 * len(nesting.children))
        events = {name: first + 2 * index for index, name in enumerate(nesting.children)}
        for name, event in events.items():
            EVENTS.write(event, kind=(ENTER, EXIT), name=(name, name))
        for name, parent in nesting.parent.items():
            if name in events:
                EVENTS.write(events[name], parent=(events[parent], events[parent] + 1))
            else:
                STATES.parent[self.states[name] : self.states[name] + STRIDE] = events[parent]
        return events

    def next_steps(self, goal: str) -> dict[str, tuple[int, Rule]]:
        return next_steps(self._leaving, self._loops, goal)

    def write_ways(self, goal: int) -> None:
        STATES.ways[goal] = first = WAYS.claim(self, len(self.states) + 1)
        passing: dict[str, int] = {}  # the end for each state that has nothing to wait for
        for name, (number, rule) in self.next_steps(STATES.name[goal]).items():
            way = first + (self.states[name] - self.first) // STRIDE
            WAYS.node[way] = end = passing.get(rule.target, self._first_end + 2 * number)
            WAYS.finished[way] = rule.finished
            (WAYS.share if rule.each_lap else WAYS.laps)[way] = rule.exit_time or 0
            if not rule.waits:
                passing[name] = end

    def _write_outcomes(self, tests: int) -> bool:
        """Follow every chain in advance, if there are few enough."""
        flagged = np.arange(self.first, self.no_base + STRIDE)
        if not self.rules.transitions:
            return True
        # Flagged states whose searches start alike share a block of outcomes, as do all that have no search.
        alike = np.where(STATES.search[flagged] == 0, 0, STATES.search[flagged] * 2 + (flagged & COVERED > 0))
        _, examples, blocks = np.unique(alike, return_index=True, return_inverse=True)
        size = len(examples) << tests
        if tests > MOST_TABLED_TESTS or size > _LARGEST_TABLE or OUTCOMES.lent + size > _ALL_TABLES:
            STATES.outcomes[flagged], self.may_circle = -1, True
            return False
        first = OUTCOMES.claim(self, size)
        STATES.outcomes[flagged] = first + (blocks << tests)
        bits = np.tile(np.arange(1 << tests), len(examples))
        ends = follow(
            flagged[examples].repeat(as_intp(1 << tests)),
            lambda nodes, which: bits[which, None] >> NODES.tests[nodes] & 1,
        )
        OUTCOMES.write(first, node=ends)
        self.may_circle = bool(NODES.circles[ends].any())
        return True


@lru_cache(maxsize=64)
def logic_for(rules: Rules, loops: tuple[tuple[str, bool], ...]) -> Logic:
    return Logic(rules, dict(loops))
