"""Tables of numpy columns. Each column is declared once; growth, reset and copying follow from that."""

import weakref
from collections import defaultdict
from collections.abc import MutableSequence, Sequence
from typing import Any, ClassVar, NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Points: TypeAlias = NDArray[np.complexfloating[Any, Any]]  # x + y * 1j, which numpy gathers faster than rows of two
Bools: TypeAlias = NDArray[np.bool_]
Objects: TypeAlias = NDArray[np.object_]
Rows: TypeAlias = Ints  # distinct row indices, unless a function says otherwise
AnyArray = TypeVar("AnyArray", Ints, Floats, Points, Bools)  # for a function that gives the kind that it takes

# On a small array, numpy is twice as fast with one of these as with a Python scalar.
TRUE, FALSE, ZERO, NEVER = np.array(True), np.array(False), np.array(0.0), np.array(np.inf)
NO_ROWS: Rows = np.zeros(0, np.int64)
_FEW_ROWS = 32
_LARGE_BLOCK = 4096  # rows

# glibc keeps twice as much freed memory as the largest block that it has seen freed. Without this, which touches no
# memory, it hands a frame's arrays back to the system, and fetching them again costs up to a tenth of a frame.
np.empty(2**24, np.uint8)


class Column(NamedTuple):
    dtype: DTypeLike
    default: Any
    width: int | None
    optional: bool


def column(dtype: DTypeLike, default: Any = 0, width: int | None = None, optional: bool = False) -> Any:
    """Declare a column. With `width`, each row holds that many values. An optional one exists once it is touched."""
    return Column(dtype, default, width, optional)


class _Optional:
    """Stands in for an optional column until it is first touched."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, table: "Table", _: type) -> Any:
        table.need(self._name)
        return getattr(table, self._name)


class Table:
    declared: ClassVar[dict[str, Column]] = {}

    def __init_subclass__(cls) -> None:
        own = {name: value for name, value in vars(cls).items() if isinstance(value, Column)}
        cls.declared = cls.declared | own
        for name, declared in own.items():
            delattr(cls, name)  # a class attribute of the same name would slow every access
            if declared.optional:
                setattr(cls, name, _Optional(name))

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.columns: dict[str, Column] = {}
        self.need(*(name for name, declared in self.declared.items() if not declared.optional))
        self.moved()

    def need(self, *names: str) -> None:
        for name in names:
            if name not in self.columns:
                dtype, default, width, _ = self.columns[name] = self.declared[name]
                setattr(self, name, np.full(self.capacity if width is None else (self.capacity, width), default, dtype))

    def peek(self, name: str, rows: Rows) -> Any:
        """Some values of an optional column that has no width, without bringing it into being."""
        if name in self.columns:
            return getattr(self, name)[rows]
        dtype, default, _, _ = self.declared[name]
        return np.full(len(rows), default, dtype) if default else np.zeros(len(rows), dtype)

    def drop(self, *names: str) -> None:
        """Let go of optional columns. They come back, with their defaults, when they are next touched."""
        for name in names:
            if self.columns.pop(name, None):
                delattr(self, name)

    def moved(self) -> None:
        """Called whenever a column has been replaced, to renew views of it."""

    def grow(self, capacity: int) -> None:
        for name, declared in self.columns.items():
            old = getattr(self, name)
            new = np.full((capacity, *old.shape[1:]), declared.default, old.dtype)
            new[: len(old)] = old
            setattr(self, name, new)
        self.capacity = capacity
        self.moved()

    def widen(self, name: str, width: int) -> None:
        old = getattr(self, name)
        if width > old.shape[1]:
            new = np.full((len(old), width), self.declared[name].default, old.dtype)
            new[:, : old.shape[1]] = old
            setattr(self, name, new)
            self.moved()

    def gather(self, rows: Rows, end: int, capacity: int) -> None:
        """Move these rows to the front, in this order. No row from `end` on is in use."""
        for name, declared in self.columns.items():
            values = getattr(self, name)
            kept = values.take(rows, 0)
            if capacity != self.capacity:
                setattr(self, name, values := np.full((capacity, *values.shape[1:]), declared.default, values.dtype))
            values[: len(rows)], values[len(rows) : end] = kept, declared.default
        self.capacity = capacity
        self.moved()

    def clear(self, rows: Rows | slice | int) -> None:
        for name, declared in self.columns.items():
            getattr(self, name)[rows] = declared.default

    def copy_rows(self, rows: Rows, source: Self, source_rows: Rows) -> None:
        self.need(*source.columns)
        for name, declared in source.columns.items():
            values = getattr(source, name)[source_rows]
            if declared.width is None:
                getattr(self, name)[rows] = values
            else:
                self.widen(name, values.shape[1])
                getattr(self, name)[rows, : values.shape[1]] = values


class Arena(Table):
    """A table lent out in blocks that never move. A block returns when its owner is collected.

    The first `reserved` rows keep their defaults, so that index 0 means "none". Blocks are aligned to that count.
    """

    def __init__(self, reserved: int = 1) -> None:
        super().__init__(reserved)
        self._top = self._smallest = reserved
        self._free: defaultdict[int, list[int]] = defaultdict(list)
        self.lent = 0

    def claim(self, owner: object, size: int) -> int:
        """The first row of a block of at least `size` rows."""
        size = self.block_size(size)
        if self._free[size]:
            first = self._free[size].pop()
            self.clear(slice(first, first + size))
        else:
            first, self._top = self._top, self._top + size
            if self._top > self.capacity:
                self.grow(max(self._top, self.capacity * 3 // 2))
        self.lent += size
        weakref.finalize(owner, self.release, first, size).atexit = False
        return first

    def block_size(self, size: int) -> int:
        """Rounded up to a power of two, so that a returned block fits another owner. Large ones waste an eighth."""
        power = max(self._smallest, 1 << (size - 1).bit_length())
        unit = power if power <= _LARGE_BLOCK else power // 8
        return max(-(-size // unit), 1) * unit

    def release(self, first: int, size: int) -> None:
        self.lent -= size
        self._free[size].append(first)

    def write(self, first: int, /, **columns: Sequence[Any] | NDArray[Any]) -> None:
        for name, values in columns.items():
            getattr(self, name)[first : first + len(values)] = values


class Pool(Table):
    """A table lent out a row at a time, each with its defaults. Row 0 is never lent, and stands for none."""

    def __init__(self) -> None:
        super().__init__(1)
        self.free: list[int] = []  # take from its end, after `refill` if it is empty
        self._returned: list[int] = []
        self._objects = [name for name, declared in self.declared.items() if declared.dtype is object]

    @property
    def lent(self) -> int:
        return self.capacity - 1 - len(self.free) - len(self._returned)

    def refill(self) -> None:
        if len(self._returned) > _FEW_ROWS + self.capacity // 16:  # they are cleared together, which costs less
            rows, self._returned = self._returned, []
            self.clear(np.array(rows))
            self.free = rows[::-1]
        else:
            first = self.capacity
            self.grow(first + 2 * _FEW_ROWS + first // 2)
            self.free = list(range(self.capacity - 1, first - 1, -1))

    def take(self, count: int) -> list[int]:
        rows: list[int] = []
        while short := count - len(rows):
            if not self.free:
                self.refill()
            rows += self.free[: -short - 1 : -1]
            del self.free[-short:]
        return rows

    def release(self, row: int) -> None:
        for name in self._objects:
            getattr(self, name)[row] = None
        self._returned.append(row)


def view(array: NDArray[Any]) -> MutableSequence[Any]:
    """For reading and writing single values, at half the cost of indexing the array."""
    return array.data  # type: ignore[return-value]


def any_true(mask: Bools) -> bool:
    """`mask.any()`, at a tenth of its fixed cost."""
    return 1 in mask.tobytes()


def all_true(mask: Bools) -> bool:
    return 0 not in mask.tobytes()


def any_among(flags: Bools, rows: Ints) -> bool:
    """Whether any of these rows has its flag set. Looking through all flags is many times as fast as gathering."""
    if len(flags) < 16 * len(rows) and not flags.item(flags.argmax()):
        return False
    return bool(np.count_nonzero(flags.take(rows)))


def as_intp(values: Ints | Sequence[int] | int) -> NDArray[np.intp]:
    """Counts for `repeat`, or indices for `put`. On a 32-bit Python, such as the browser's, those refuse int64."""
    return np.asarray(values, np.intp)


def spread(first: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Expands the ranges from `first` up to `end`. Returns which range each index came from, and the indices."""
    counts = end - first
    ranges = np.arange(len(counts)).repeat(as_intp(counts))
    return ranges, np.arange(len(ranges)) + (end - counts.cumsum())[ranges]


def looked_up(numbers: Ints, known: Ints, answers: Ints) -> Ints:
    """The answer for each number. Those that are not known stay as they are. `known` is not empty."""
    order = known.argsort()
    at = order.take(known[order].searchsorted(numbers), mode="clip")
    return np.where(known[at] == numbers, answers[at], numbers)


def part(values: Any, which: Bools | Ints) -> Any:
    """`values[which]`, or `values` itself if it is one value that stands for all."""
    return values[which] if getattr(values, "ndim", 0) else values


def groups(keys: Ints) -> list[tuple[int, Ints]]:
    """Each distinct key, with the indices at which it stands."""
    if keys.size and not np.count_nonzero(keys != keys[0]):
        return [(keys.item(0), np.arange(len(keys)))]
    order = keys.argsort(kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    return list(zip(distinct.tolist(), np.split(order, firsts[1:]), strict=False))
