"""What a tween can move. A *field* reads and writes one value of many targets, which it knows by rows of a pool."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from ecs_anim.core import checks
from ecs_anim.core.colour import NO_COLOUR, SHIFTS, WHITE, channels, packed_colour, packed_colours
from ecs_anim.core.columns import Pool
from ecs_anim.core.errors import AnimationError
from ecs_anim.ecs.pools import SPRITES, TRANSFORMS
from ecs_anim.ecs.reshapes import RESHAPES
from ecs_anim.limits import MAX_TWEEN_VALUE

Many = int | None  # the number of members; None for one target, whose values are plain numbers
_ZERO, _ONE = np.array(0.0), np.array(1.0)


class Field:
    """It takes one row or an array of them. Row 0 takes the writes that are meant for nobody."""

    width: int | None = None  # of a value that is several numbers

    def __init__(self, name: str, bit: int, end: str) -> None:
        self.name, self.bit = name, bit
        self.end = end  # the column of `Legs` that has its rows

    def capacity(self) -> int:
        raise NotImplementedError

    def read(self, rows: Any, goals: Any) -> Any:
        raise NotImplementedError

    def write(self, rows: Any, values: Any) -> None:
        raise NotImplementedError

    def claim(self, rows: Any) -> None:
        """A tween has begun on these."""


class Number(Field):
    """A column of a `Transform` or a `Sprite`."""

    def __init__(self, name: str, pool: Pool, column: str = "", flag: str = "") -> None:
        super().__init__(name, 2 << len(FIELDS), "transform" if pool is TRANSFORMS else "sprite")
        self._pool, self._flag = pool, flag
        self._column: Callable[[Pool], Any] = attrgetter(column or name)
        self._default = self._column(pool)[0].copy()
        FIELDS[name] = self

    def capacity(self) -> int:
        return self._pool.capacity

    def checked(self, given: Any, count: Many, relative: bool) -> Any:
        return _within(given, count, self.name, -MAX_TWEEN_VALUE, MAX_TWEEN_VALUE)

    def read(self, rows: Any, goals: Any) -> Any:
        return self._column(self._pool)[rows]

    def write(self, rows: Any, values: Any) -> None:
        column = self._column(self._pool)
        column[rows] = values
        column[0] = self._default
        RESHAPES.count += self._flag == "warped"

    def claim(self, rows: Any) -> None:
        if self._flag:
            flags = getattr(self._pool, self._flag)
            flags[rows], flags[0] = True, False


class Share(Number):
    """From 0 to 1, whatever an ease overshoots."""

    def checked(self, given: Any, count: Many, relative: bool) -> Any:
        return _within(given, count, self.name, -relative, 1)

    def write(self, rows: Any, values: Any) -> None:
        super().write(rows, np.minimum(np.maximum(values, _ZERO), _ONE))


class Scale(Number):
    """As x + y * 1j."""

    def checked(self, given: Any, count: Many, relative: bool) -> Any:
        if (isinstance(given, tuple) and len(given) == 2) or _depth(given) > (count is not None):
            across, down = split_pairs(given, count, "scale")
            return across + down * 1j
        return super().checked(given, count, relative) * (1 + 1j)


class Colour(Number):
    """As red, green and blue."""

    width = 3

    def checked(self, given: Any, count: Many, relative: bool) -> Any:
        if given is None and self._default == NO_COLOUR:
            raise AnimationError(f"{self.name} must be a colour to tween; set it to None in on_complete")
        if count is None:
            return channels(WHITE if given is None else packed_colour(given, self.name))
        return channels(packed_colours(given, count, self.name))

    def read(self, rows: Any, goals: Any) -> Any:
        """An outline that is not there yet has its colour from the first."""
        packed = np.asarray(super().read(rows, goals))
        return np.where(packed[..., None] == NO_COLOUR, goals, channels(packed))

    def write(self, rows: Any, values: Any) -> None:
        super().write(rows, np.rint(values).clip(0, 255).astype(np.int64) @ (1 << SHIFTS))


def _depth(given: Any) -> int:
    """As `np.ndim`, which raises for ragged lists."""
    return 1 + _depth(given[0]) if isinstance(given, list | tuple) and given else np.ndim(given)


def _within(given: Any, count: Many, what: str, least: float, most: float) -> Any:
    if count is not None:
        return checks.numbers(given, count, what, least, most)
    if not least <= (number := checks.finite(given, what)) <= most:
        checks.numbers(number, 1, what, least, most)  # which says so
    return number


def split_pairs(given: Any, count: Many, what: str) -> tuple[Any, Any]:
    if count is None:
        x, y = checks.pair(given, what)
        _within(max(x, y, key=abs), None, what, -MAX_TWEEN_VALUE, MAX_TWEEN_VALUE)
        return x, y
    points = checks.pairs(given, count, what, MAX_TWEEN_VALUE)
    return points.real, points.imag


WAITS = 1  # in place of a field's bit, for a leg that moves nothing
FIELDS: dict[str, Number] = {}
Number("x", TRANSFORMS, "position.real")
Number("y", TRANSFORMS, "position.imag")
Number("z", TRANSFORMS)
Scale("scale", TRANSFORMS, flag="warped")
Number("angle", TRANSFORMS, flag="warped")
Number("sort_offset", TRANSFORMS, flag="offset_sort")
Share("alpha", SPRITES, flag="styled")
Colour("tint", SPRITES, flag="styled")
Share("flash", SPRITES, flag="effects")
Colour("flash_color", SPRITES, flag="effects")
Colour("outline", SPRITES, flag="effects")
