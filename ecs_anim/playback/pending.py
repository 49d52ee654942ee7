"""Requests that wait for the next step, grouped so that each group is applied in one pass."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ecs_anim.core.columns import TRUE, Floats, Rows

# Lists from handles, or arrays from a batch: the rows, and a state and a number for each.
Group = tuple[Any, Any, Any]


class Pending:
    """Rounds, each with a group for each code. A row is in a round at most once, so its requests stay in order."""

    __slots__ = ("_floor", "_next_round", "journal", "lags", "rounds")

    def __init__(self) -> None:
        self.rounds: list[dict[int, Group]] = []
        self._next_round: dict[int, int] = {}
        self._floor = 0  # rounds before this one may include any row
        self.journal: list[Any] | None = None  # while someone listens: the row or rows of each request
        self.lags: Callable[[], Floats] | None = None  # and what `Store.lags` is for requests that are applied then

    def add(self, code: int, row: int, state: int, number: float) -> None:
        if self.journal is not None:
            self.journal.append(row)
        index = self._next_round.get(row, self._floor)
        self._next_round[row] = index + 1
        if index == len(self.rounds):
            self.rounds.append({code: ([row], [state], [number])})
        elif group := self.rounds[index].get(code):
            group[0].append(row)
            group[1].append(state)
            group[2].append(number)
        else:
            self.rounds[index][code] = [row], [state], [number]

    def add_round(self, groups: dict[int, Group]) -> None:
        if self.journal is not None:
            self.journal += [rows for rows, _, _ in groups.values()]
        self.rounds.append(groups)
        self._floor = len(self.rounds)
        self._next_round.clear()

    def may_include(self, row: int) -> bool:
        return self._floor > 0 or row in self._next_round

    def has_any_of(self, codes: frozenset[int]) -> bool:
        return not all(map(codes.isdisjoint, self.rounds))

    def take_all(self) -> list[dict[int, Group]]:
        rounds, self.rounds, self._floor = self.rounds, [], 0
        self._next_round.clear()
        return rounds

    def drop(self, rows: Rows) -> list[dict[int, Group]]:
        """Remove the requests of some rows. Returns the rounds as they were, or none if the rows can have had none."""
        if not self._floor and self._next_round.keys().isdisjoint(rows.tolist()):
            return []
        before, self.rounds = self.rounds, of_rows(self.rounds, rows, invert=True)
        self._floor = len(self.rounds)
        self._next_round.clear()
        return before

    def select(self, rows: Rows) -> list[dict[int, Group]]:
        return of_rows(self.rounds, rows)


def of_rows(rounds: list[dict[int, Group]], rows: Rows, invert: bool = False) -> list[dict[int, Group]]:
    """The requests of some rows, or of all others."""
    if not rounds:
        return []
    chosen = np.zeros(rows.item(rows.argmax()) + 2 if rows.size else 1, np.bool_)  # the last stands for higher rows
    chosen[rows] = TRUE
    if invert:
        chosen = ~chosen
    selected = []
    for groups in rounds:
        kept: dict[int, Group] = {}
        for code, (members, states, numbers) in groups.items():
            if (which := chosen.take(np.asarray(members), mode="clip").nonzero()[0]).size:
                kept[code] = np.asarray(members)[which], np.asarray(states)[which], np.asarray(numbers)[which]
        if kept:
            selected.append(kept)
    return selected
