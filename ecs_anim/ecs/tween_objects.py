"""The plain objects that tweens move. Each has a row, and each of its attributes a slot, while any tween is on it."""

from collections import deque
from collections.abc import Callable
from functools import lru_cache
from numbers import Integral, Real
from operator import itemgetter, length_hint
from typing import Any, NamedTuple

import numpy as np
import pygame

from ecs_anim.core.checks import numbers
from ecs_anim.core.colour import packed_colour
from ecs_anim.core.columns import Bools, Floats, Rows, Table, column
from ecs_anim.core.errors import AnimationError, no_such
from ecs_anim.ecs.tween_fields import FIELDS, Field
from ecs_anim.limits import MAX_TWEEN_VALUE, MAX_TWEENED_ATTRIBUTES

WIDTH = 4  # numbers in a value, at most
_NUMBER = itemgetter(0)
_COLOUR_WORDS = ("color", "colour", "tint")


class Attribute(NamedTuple):
    name: str
    width: int  # of its numbers
    is_colour: bool
    make: Callable[[list[float]], Any]  # a value of the type that it had
    unset: Any = None  # what a value of None stands for

    def numbers(self, value: Any, what: str) -> Floats:
        """Padded to `WIDTH`. One number stands for all of a vector's."""
        if self.is_colour:
            value = self.unset if value is None else value
            red_green_blue = packed_colour(value, what).to_bytes(3)
            alpha = value[3] if not isinstance(value, str | Integral) and len(value) == WIDTH else 255
            return np.array([*red_green_blue, alpha], np.float64)
        if self.width == 1 and type(value) in (int, float) and abs(value) <= MAX_TWEEN_VALUE:  # the usual case, quickly
            return np.array((value, 0.0, 0.0, 0.0))
        given = [*value] if isinstance(value, pygame.Vector2 | pygame.Vector3 | pygame.Rect | pygame.FRect) else value
        if isinstance(given, bool) or (np.ndim(given) and (self.width == 1 or np.shape(given) != (self.width,))):
            raise AnimationError(
                f"{what} must be {'a number' if self.width == 1 else f'{self.width} numbers'}, not {value!r}"
            )
        padded = np.zeros(WIDTH)
        padded[: self.width] = numbers(given, self.width, what, -MAX_TWEEN_VALUE, MAX_TWEEN_VALUE)
        return padded


def colour_attribute(name: str, kind: Any = tuple, count: int = 3) -> Attribute:
    return Attribute(name, count, True, lambda parts: kind([min(max(round(part), 0), 255) for part in parts]))


@lru_cache(256)
def _number_attribute(name: str) -> Attribute:
    return Attribute(name, 1, False, _NUMBER)


def attribute_of(target: object, name: str) -> Attribute:
    if type(getattr(target, name, None)) in (float, int):  # the usual case, quickly
        return _number_attribute(name)
    what = type(target).__name__
    if not hasattr(target, name):
        raise AnimationError(
            f"{what} has {no_such('attribute', name, [known for known in dir(target) if known[0] != '_'])}"
        )
    value = getattr(target, name)
    kind: Any = type(value)
    if isinstance(value, pygame.Color) or (
        isinstance(value, str | tuple | list) and any(word in name.lower() for word in _COLOUR_WORDS)
    ):
        count = 3 if isinstance(value, str) else len(value)
        if isinstance(value, str | pygame.Color) or (count in (3, 4) and all(type(part) is int for part in value)):
            return colour_attribute(name, tuple if isinstance(value, str) else kind, count)
    if isinstance(value, Real) and not isinstance(value, bool):
        return _number_attribute(name)
    if (
        isinstance(value, tuple | list | np.ndarray | pygame.Vector2 | pygame.Vector3 | pygame.Rect | pygame.FRect)
        and 1 < len(value) <= WIDTH
    ):
        return Attribute(name, len(value), False, np.array if kind is np.ndarray else getattr(kind, "_make", kind))
    raise AnimationError(f"{what}.{name} is {value!r}, and a tween moves only numbers, vectors and colours")


class Subject:
    __slots__ = ("attributes", "slots", "target", "written")

    def __init__(self, target: object) -> None:
        self.target = target
        self.slots: dict[str, int] = {}
        self.attributes: list[Attribute] = []
        self.written: Callable[[str], None] | None = None  # called with the name of what a tween has just set


class Objects:
    def __init__(self) -> None:
        self.subjects: list[Any] = [None]
        self._rows: dict[int, int] = {}  # by id
        self._free: list[int] = []
        self._slots: list[Slot] = []
        self.failures: list[tuple[int, Exception]] = []  # rows whose reads or writes raised
        self.writing = 0  # above 0 while their setters run
        self.put_off: list[Callable[[], None]] = []  # calls by those setters, for when the tables are whole

    def __len__(self) -> int:
        return len(self._rows)

    def row_of(self, target: object) -> int:
        if (row := self._rows.get(id(target))) is None:
            row = self._rows[id(target)] = self._free.pop() if self._free else len(self.subjects)
            self.subjects[row : row + 1] = [Subject(target)]
        return row

    def slot_for(self, row: int, attribute: Attribute) -> "Slot":
        subject: Subject = self.subjects[row]
        if attribute.name not in subject.slots and len(subject.slots) == MAX_TWEENED_ATTRIBUTES:
            raise AnimationError(f"at most {MAX_TWEENED_ATTRIBUTES} attributes of one object can have tweens at once")
        number = subject.slots.setdefault(attribute.name, len(subject.slots))
        subject.attributes[number : number + 1] = [attribute]
        if number == len(self._slots):
            self._slots.append(Slot(self, number))
        self._slots[number].use(row, subject, attribute)
        return self._slots[number]

    def keep_only(self, rows: Rows) -> None:
        unused = np.ones(len(self.subjects), np.bool_)
        unused[rows] = unused[self._free] = unused[0] = False
        for slot in self._slots if (rows := unused.nonzero()[0]).size else ():
            slot.forget(rows)
        for row in rows.tolist():
            del self._rows[id(self.subjects[row].target)]
            self.subjects[row] = None
            self._free.append(row)


class _Setters(Table):
    """What one slot sets, by row."""

    is_plain: Bools = column(np.bool_)  # it is one number, and need only be set
    target: Any = column(object, None)
    name: Any = column(object, None)


class Slot(Field):
    """Each object's attribute of one number. Its own code may raise, which must not leave the tables half written."""

    width = WIDTH

    def __init__(self, objects: Objects, number: int) -> None:
        super().__init__(f"attribute {number}", 2 << len(FIELDS) + number, "subject")
        self._objects, self._number = objects, number
        self._setters = _Setters(1)

    def use(self, row: int, subject: Subject, attribute: Attribute) -> None:
        if row >= (setters := self._setters).capacity:
            setters.grow(2 * row)
        setters.is_plain[row] = attribute.make is _NUMBER and subject.written is None
        setters.target[row], setters.name[row] = subject.target, attribute.name

    def forget(self, rows: Rows) -> None:
        self._setters.target[rows[rows < self._setters.capacity]] = None

    def capacity(self) -> int:
        return len(self._objects.subjects)

    def read(self, rows: Any, goals: Any) -> Any:
        if type(rows) is int:
            return self._read_one(rows, goals)
        return np.array([*map(self._read_one, rows.tolist(), goals)]).reshape(goals.shape)

    def _read_one(self, row: int, goal: Floats) -> Floats:
        subject = self._objects.subjects[row]
        attribute: Attribute = subject.attributes[self._number]
        try:
            return attribute.numbers(getattr(subject.target, attribute.name), attribute.name)
        except Exception as error:
            self._objects.failures.append((row, error))
            return goal.copy()

    def write(self, rows: Any, values: Any) -> None:
        self._objects.writing += 1
        try:
            self._set_all(rows, values)
        finally:
            self._objects.writing -= 1

    def _set_all(self, rows: Any, values: Any) -> None:
        rows, values, subjects = np.ravel(rows), np.reshape(values, (-1, WIDTH)), self._objects.subjects
        is_plain = self._setters.is_plain.take(rows)
        if (plain := is_plain.nonzero()[0]).size:
            self._set_numbers(rows.take(plain), values[plain, 0])
        for at in ((rows > 0) & ~is_plain).nonzero()[0].tolist():
            subject = subjects[row := rows.item(at)]
            name, width, _, make, _ = subject.attributes[self._number]
            try:
                setattr(subject.target, name, make(values[at, :width].tolist()))
            except Exception as error:
                self._objects.failures.append((row, error))
            if subject.written is not None:
                subject.written(name)

    def _set_numbers(self, rows: Rows, values: Floats) -> None:
        """`map` loops five times as fast as Python. After a setter has raised, it goes on with the next."""
        left = iter(values.tolist())
        calls = map(setattr, self._setters.target.take(rows).flat, self._setters.name.take(rows).flat, left)
        while length_hint(left):
            try:
                deque(calls, maxlen=0)
            except Exception as error:
                self._objects.failures.append((rows.item(-1 - length_hint(left)), error))
