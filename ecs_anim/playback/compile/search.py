"""Compiles each state's transitions into the search for the first whose conditions are met."""

import heapq
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Bools, Ints
from ecs_anim.core.errors import AnimationError
from ecs_anim.limits import MAX_CHAIN, MAX_GRAPH_TESTS
from ecs_anim.playback.compile.rules import EMPTY, Above, All, Condition, Greater, Not, Rule, Rules
from ecs_anim.playback.compile.tables import (
    BRANCHES,
    COVERED,
    LAPS_INDEX,
    NO_INDEX,
    NODES,
    PAIRS,
    SHARE_BEFORE_INDEX,
    SHARE_INDEX,
    STATES,
    STAY,
    TESTS_PER_NODE,
)

_MOST_FORKS = 32  # in one node
STAYING = -1  # among a graph's own forks, which count from 0
Test = tuple[int, float]  # the index of a value, and the threshold that it must be above
_ANSWERS = np.arange(1 << TESTS_PER_NODE) >> np.arange(TESTS_PER_NODE)[:, None] & 1 > 0


class Entries(NamedTuple):
    """Where a state's search begins, in each situation."""

    running: int
    finished: int
    covered: int  # an action shows over it
    entered: int  # by an earlier transition of the same chain
    exit_times: list[float]
    shares: list[float]  # the exit times that come in each lap
    awaits_end: bool


NO_ENTRIES = Entries(STAYING, STAYING, STAYING, STAYING, [], [], False)


class Search:
    """Transitions become *forks*, each a test and the next fork for either answer, which is linear in the graph's size.

    Forks are then gathered into nodes of several tests, so that a search takes few passes.
    """

    def __init__(self, rules: Rules, states: dict[str, int], indices: dict[str, int], first_answer: int) -> None:
        self.rules, self.states, self.value_index, self.first_answer = rules, states, indices, first_answer
        self.tests: dict[Test, int] = {}
        self.pairs: dict[Greater, int] = {}
        self.forks: dict[tuple[Test, int, int], int] = {}  # by test, then next if not, then if so
        size = sum(rule.size * len(rule.sources or states) for rule in rules.transitions)
        if size > MAX_GRAPH_TESTS:
            raise AnimationError(
                f"its graph has {size:,} tests, counting each once for each source; the limit is {MAX_GRAPH_TESTS:,}"
            )
        self.leaving: dict[str, list[tuple[int, Rule]]] = {state: [] for state in states}
        for index, rule in enumerate(rules.transitions):
            for state in rule.sources or states:
                if rule.leaves_empty() if rules.has_empty and state == EMPTY else rule.leaves(state):
                    self.leaving[state].append((index, rule))
        # Numbers below `ends` stand for taking a transition. Each has two: the odd one also stops the chain there.
        self.ends = 2 * len(rules.transitions)

    def entries(self, state: str, loops: bool) -> Entries:
        if not (leaving := self.leaving[state]):
            return NO_ENTRIES
        exit_times = [rule.exit_time for _, rule in leaving if rule.exit_time and not rule.each_lap]
        shares = [rule.exit_time for _, rule in leaving if rule.exit_time and rule.each_lap]
        running = self._compile(state, leaving, finished=False, past_exits=None)
        awaits_end = any(rule.waits for _, rule in leaving)
        if not awaits_end and not any(self._buffered(rule) for _, rule in leaving):
            return Entries(running, running, running, running, exit_times, shares, awaits_end)
        return Entries(
            running,
            self._compile(state, leaving, finished=True, past_exits=None),
            self._compile(state, leaving, finished=not loops, past_exits=True),
            self._compile(state, leaving, finished=False, past_exits=False),
            exit_times,
            shares,
            awaits_end,
        )

    def _buffered(self, rule: Rule) -> bool:
        return rule.trigger is not None and self.rules.triggers[rule.trigger] > 0

    def _compile(self, state: str, leaving: list[tuple[int, Rule]], finished: bool, past_exits: bool | None) -> int:
        """The first fork of a search. With `past_exits` None, exit times are tested."""
        # Where the rest of the search begins: as it is, and once a transition has confined it to a parent's leaves.
        rest: dict[frozenset[str] | None, int] = {None: STAYING}
        rest |= {rule.inside: STAYING for _, rule in leaving if rule.only_when and state in rule.inside}
        for index, rule in reversed(leaving):
            if (rule.finished and not finished) or (rule.exit_time and past_exits is False):
                continue
            if past_exits and (rule.each_lap or self._buffered(rule)):  # these wait until the action is over
                continue
            if not rule.moves(state) and not rule.only_when:
                continue
            later = dict(rest)
            for within, otherwise in later.items():
                if within is not None and rule.target not in within:
                    continue
                if rule.moves(state):
                    taken = 2 * index + (rule.trigger is not None)
                else:
                    taken = later[min(rule.inside, within or rule.inside, key=len)] if rule.inside else STAYING
                rest[within] = self._transition(rule, past_exits is None, otherwise, taken)
        return rest[None]

    def _transition(self, rule: Rule, timed: bool, if_not: int, if_so: int) -> int:
        if_so = self._condition(rule.when, if_not, if_so)
        if rule.exit_time and timed:
            just_short = np.nextafter(float(rule.exit_time), 0)
            if rule.each_lap:
                if_so = self._fork(SHARE_BEFORE_INDEX, just_short, if_so, if_not)
            if_so = self._fork(SHARE_INDEX if rule.each_lap else LAPS_INDEX, just_short, if_not, if_so)
        if rule.trigger is not None:
            if_so = self._fork(self.value_index[rule.trigger], 0, if_not, if_so)
        return if_so

    def _condition(self, condition: Condition, if_not: int, if_so: int) -> int:
        match condition:
            case Above(param, threshold):
                return self._fork(self.value_index[param], threshold, if_not, if_so)
            case Greater():
                answer = self.pairs.setdefault(condition, self.first_answer + len(self.pairs))
                return self._fork(answer, 0, if_not, if_so)
            case Not(inner):
                return self._condition(inner, if_so, if_not)
            case All(parts):
                for part in reversed(parts):
                    if_so = self._condition(part, if_not, if_so)
                return if_so

    def _fork(self, index: int, threshold: float, if_not: int, if_so: int) -> int:
        if if_not == if_so:
            return if_so
        self.tests.setdefault((index, threshold), len(self.tests))
        return self.forks.setdefault(((index, threshold), if_not, if_so), self.ends + len(self.forks))

    def write(self, owner: object, starts: set[int]) -> dict[int, int]:
        """Returns the node for each of the forks at which searches start."""
        forks = list(self.forks)
        nodes: dict[int, tuple[list[Test], Ints]] = {}
        waiting = {fork for fork in starts if fork >= self.ends}
        while waiting:
            fork = waiting.pop()
            nodes[fork] = tests, branches = self._gather(fork, forks)
            waiting |= {following for following in set(branches.tolist()) if following >= self.ends} - nodes.keys()

        self.first_end = first = NODES.claim(owner, self.ends + len(nodes))
        self._write_ends(first)
        node_of = np.append(first + np.arange(self.ends + len(forks)), STAY)  # STAYING is the last
        node_of[list(nodes)] = first + self.ends + np.arange(len(nodes))
        at = BRANCHES.claim(owner, sum(len(branches) for _, branches in nodes.values()))
        for node, (tests, branches) in enumerate(nodes.values(), first + self.ends):
            NODES.is_end[node], NODES.branches[node] = False, at
            NODES.value_index[node, : len(tests)], NODES.thresholds[node, : len(tests)] = zip(*tests, strict=True)
            NODES.tests[node, : len(tests)] = [self.tests[test] for test in tests]
            BRANCHES.write(at, node=node_of[branches])
            at += len(branches)
        return {fork: int(node_of[fork]) for fork in starts}

    def _gather(self, first: int, forks: list[tuple[Test, int, int]]) -> tuple[list[Test], Ints]:
        """The tests of the node that starts at a fork, and where each combination of their answers leads."""
        bits: dict[Test, int] = {}
        inside: list[int] = []
        ahead, met = [-first], {first}  # a fork has a higher number than those that it leads to
        while ahead and len(inside) < _MOST_FORKS:
            fork = -heapq.heappop(ahead)
            test, *following = forks[fork - self.ends]
            if test in bits or len(bits) < TESTS_PER_NODE:
                bits.setdefault(test, len(bits))
                inside.append(fork)
                for other in set(following) - met:
                    if other >= self.ends:
                        met.add(other)
                        heapq.heappush(ahead, -other)
        leads: dict[int, Ints] = {}
        for fork in reversed(inside):
            test, if_not, if_so = forks[fork - self.ends]
            leads[fork] = np.where(
                _ANSWERS[bits[test], : 1 << len(bits)], leads.get(if_so, if_so), leads.get(if_not, if_not)
            )
        return list(bits), leads[first]

    def _write_ends(self, first: int) -> None:
        ends, rules = np.arange(self.ends), self.rules.transitions
        buffers = [self.value_index[rule.trigger or ""] if self._buffered(rule) else NO_INDEX for rule in rules]
        NODES.write(
            first,
            target=np.repeat([self.states[rule.target] for rule in rules], 2),
            fade=np.repeat([rule.fade for rule in rules], 2),
            sync=np.repeat([rule.sync for rule in rules], 2),
            waits=np.repeat([rule.waits for rule in rules], 2),
            uses_up=np.where(ends & 1, np.repeat(buffers, 2), NO_INDEX),  # `travel` takes the even one, and no trigger
            cut_short=ends & 1,
            circles=[odd and rule.trigger is None for rule in rules for odd in (False, True)],
            as_cut_short=first + (ends | 1),
        )

    def write_pairs(self, owner: object) -> int:
        first = PAIRS.claim(owner, len(self.pairs))
        sides = [(pair.left, pair.right) for pair in self.pairs]
        PAIRS.write(
            first,
            answer=list(self.pairs.values()),
            value_index=[[self.value_index[side.param] for side in pair] for pair in sides],
            absolute=[[side.absolute for side in pair] for pair in sides],
            signs=[[side.sign for side in pair] for pair in sides],
        )
        return first


# Takes nodes and the searches that have reached them, and gives the answer to each test of each node.
Answers = Callable[[Ints, Ints], Bools | Ints]


def follow(flagged: Ints, answers: Answers) -> Ints:
    """The end node of the last transition that each state takes, or STAY."""
    outcomes = np.zeros(len(flagged), np.int64)
    searches = np.arange(len(flagged))
    covered = flagged & COVERED
    nodes = STATES.search[flagged]
    entered: list[Ints] = []  # by each search, for each link of the chains so far
    for _ in range(MAX_CHAIN):
        _search(nodes, searches, answers)
        found = nodes.nonzero()[0]
        if not found.size:
            return outcomes
        searches, ends = searches[found], nodes[found]
        targets = NODES.target[ends]
        for earlier in entered:
            if (again := (earlier[searches] == targets).nonzero()[0]).size:
                ends[again] = NODES.as_cut_short[outcomes[searches[again]]]
        outcomes[searches] = ends
        entered.append(NODES.target[outcomes])
        nodes = STATES.onward[targets + covered[searches]]
        nodes[NODES.cut_short[ends]] = STAY
    outcomes[searches] = NODES.as_cut_short[outcomes[searches]]  # the next step goes on from there
    return outcomes


def first_links(flagged: Ints, answers: Answers) -> Ints:
    """The end node of the first transition that each state takes, or STAY."""
    nodes: Ints = STATES.search[flagged]
    _search(nodes, np.arange(len(flagged)), answers)
    return nodes


def _search(nodes: Ints, searches: Ints, answers: Answers) -> None:
    """Move each node on, in place, until it is an end."""
    going = (~NODES.is_end[nodes]).nonzero()[0]
    while going.size:
        at = nodes[going]
        packed = np.packbits(answers(at, searches[going]), bitorder="little")
        nodes[going] = at = BRANCHES.node[NODES.branches[at] + packed]
        going = going[~NODES.is_end[at]]
