"""The components whose values are a row of shared columns, so that crowds read and write them as arrays.

To add one, declare its `Pool` and its `Role`, and subclass `Pooled` with both. The entity index then has its rows.
"""

from collections.abc import Collection, MutableSequence
from operator import attrgetter
from types import MemberDescriptorType
from typing import Any, ClassVar, Self, SupportsIndex, TypeVar

import numpy as np

from ecs_anim.core.colour import NO_COLOUR, NORMAL, WHITE
from ecs_anim.core.columns import (
    TRUE,
    Arena,
    Bools,
    Floats,
    Ints,
    Objects,
    Points,
    Pool,
    Rows,
    column,
    view,
)
from ecs_anim.core.errors import AnimationError
from ecs_anim.core.esper_hooks import Role, Watched
from ecs_anim.ecs.reshapes import RESHAPES
from ecs_anim.limits import MAX_LAYERS

BASE = "base"  # among an entity's layers, its own Clips, which are number 0
WHEN_MISSING = ("pivot", "stay", "hide")  # what an attachment does on a frame that lacks its point
PIVOT, STAY, HIDE = range(len(WHEN_MISSING))

_new_object = object.__new__
row_in_pool = attrgetter("_row")
TRANSFORM, SPRITE = Role("Transform", row_in_pool), Role("Sprite", row_in_pool)
LAYERS, ATTACHMENT = Role("Layers", row_in_pool), Role("Attachment", row_in_pool)


class Pooled(Watched):
    """The base of such components. It has a row for as long as it lives, and a copy gets one of its own.

    The row comes with its defaults, so `__init__` need write only what it is given.
    """

    __slots__ = ("__weakref__", "_row")
    _row: int
    _pool: ClassVar[Pool]
    _fields: ClassVar[tuple[str, ...]]  # what a copy takes over

    def __new__(cls, /, *_arguments: Any, **_options: Any) -> Self:
        pool = cls._pool  # not in `__init__`, as a game's dataclass does not call ours
        if not pool.free:
            pool.refill()
        component = _new_object(cls)
        component._row = pool.free.pop()
        return component

    def __del__(self) -> None:
        self._pool.release(self._row)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name, default in list(vars(cls).items()):
            ours = getattr(super(cls, cls), name, None)
            is_plain = isinstance(default, MemberDescriptorType) or not hasattr(default, "__get__")
            if is_plain and isinstance(ours, property):
                setattr(cls, name, _Field(ours, default))
            elif is_plain and (inherited := _inherited_field(cls, name)):
                setattr(cls, name, _Field(inherited.stored, default))

    def __getstate__(self) -> dict[str, Any]:
        own: Any = object.__getstate__(self)  # a subclass's dict and slots
        state = {name: getattr(self, name) for name in self._fields} | (own[0] or {}) | own[1]
        return {name: value for name, value in state.items() if name != "_row"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)

    def __reduce_ex__(self, protocol: SupportsIndex) -> Any:
        return super().__reduce_ex__(max(int(protocol), 2))  # older protocols skip `__new__`


Component = TypeVar("Component", bound=Pooled)


def many(kind: type[Component], count: int) -> tuple[list[Component], Rows]:
    """Components with their defaults, and their rows. `__init__` is not called."""
    rows, components = kind._pool.take(count), []
    for row in rows:
        component = _new_object(kind)
        component._row = row
        components.append(component)
    return components, np.array(rows, np.int64)


def copies(original: Component, count: int) -> tuple[list[Component], Rows]:
    """Likewise, with the values of a component of one of our own classes."""
    (components, rows), pool = many(type(original), count), original._pool
    for name, declared in pool.columns.items():
        values = getattr(pool, name)
        if declared.width is not None or values.item(original._row) != declared.default:  # most are still at that
            values[rows] = values[original._row : original._row + 1]
    for name in original.__slots__:
        value = getattr(original, name)
        for component in components:
            setattr(component, name, value)
    return components, rows


class _Field:
    """Replaces a subclass's default, such as `x: float = 5`, which would hide the property that writes to the pool."""

    def __init__(self, stored: property, default: object) -> None:
        self.stored, self._default = stored, default

    def __get__(self, component: Pooled | None, _: type) -> object:
        return self._default if component is None else self.stored.__get__(component)

    def __set__(self, component: Pooled, value: object) -> None:
        self.stored.__set__(component, value)


def _inherited_field(cls: type, name: str) -> _Field | None:
    return next((found for base in cls.__mro__[1:] if isinstance(found := vars(base).get(name), _Field)), None)


class Transforms(Pool):
    position: Points = column(np.complex128)
    scale: Points = column(np.complex128, 1 + 1j)
    z: Floats = column(np.float64)
    angle: Floats = column(np.float64)
    warped: Bools = column(np.bool_)  # set with `scale` or `angle`, which are read only where it is
    sort_offset: Floats = column(np.float64)
    offset_sort: Bools = column(np.bool_)  # likewise set with `sort_offset`
    screen: Bools = column(np.bool_)
    trail: Ints = column(np.int64)  # the same for as long as it may be interpolated; 0 when new or teleported
    _last_trail = 0

    def mark_trails(self, rows: Rows) -> None:
        """Give a number that was never used to each that has none."""
        new = rows[(self.trail.take(rows) == 0) & (rows > 0)]
        self.trail[new] = np.arange(1, len(new) + 1) + self._last_trail
        self._last_trail += len(new)

    def moved(self) -> None:
        self.x_view: MutableSequence[float] = view(self.position.real)
        self.y_view: MutableSequence[float] = view(self.position.imag)


TRANSFORMS = Transforms()


class Sprites(Pool):
    still: Objects = column(object, None)  # keeps `picture` alive
    picture: Ints = column(np.int64)
    flip_x: Bools = column(np.bool_)
    flip_y: Bools = column(np.bool_)
    tint: Ints = column(np.int64, WHITE)  # 0xRRGGBB
    alpha: Floats = column(np.float64, 1)
    visible: Bools = column(np.bool_, True)
    styled: Bools = column(np.bool_)  # set with a flip, `tint` or `alpha`, which are read only where it is
    blend: Ints = column(np.int8, NORMAL)
    flash: Floats = column(np.float64)
    flash_color: Ints = column(np.int64, WHITE)
    outline: Ints = column(np.int64, NO_COLOUR)
    effects: Bools = column(np.bool_)  # likewise set with any of those four
    pivot: Objects = column(object, None)  # as it was given for `still`

    def moved(self) -> None:
        self.alpha_view: MutableSequence[float] = view(self.alpha)
        self.styled_view: MutableSequence[bool] = view(self.styled)

    def flag(self, rows: Rows, written: Collection[str]) -> None:
        """Note that these columns have been written."""
        if any(name in written for name in ("flip_x", "flip_y", "tint", "alpha")):
            self.styled[rows] = TRUE
        if any(name in written for name in ("blend", "flash", "flash_color", "outline")):
            self.effects[rows] = TRUE


SPRITES = Sprites()


class Orders(Arena):
    """The orders in which layers are drawn."""

    numbers: Ints = column(np.int8, np.arange(MAX_LAYERS + 1), MAX_LAYERS + 1)  # of the layers, from back to front
    serial: Ints = column(np.int64)  # of its stack; never used again


class LayerPool(Pool):
    """A row for each `Layers`. The wide columns have a value for each layer, by its number."""

    stack: Objects = column(object, None)  # the names and their order
    order: Ints = column(np.int64)  # its stack's first row of ORDERS
    compass: Ints = column(np.int64)  # in `COMPASSES`, which picks among those rows by facing
    count: Ints = column(np.int64, 1)  # of layers, with the base
    clips: Objects = column(object, None, 1)
    serial: Ints = column(np.int64, 0, 1)  # of the clips
    visible: Bools = column(np.bool_, True, 1)
    tint: Ints = column(np.int64, WHITE, 1)
    alpha: Floats = column(np.float64, 1, 1)

    wearers: Objects = column(object, None)  # a weak set of the overlays that must hear of new clips

    # What `sampling.layers.summarize` has worked out from those.
    stale: Bools = column(np.bool_)  # the row has changed since
    outfit: Ints = column(np.int64)  # a hash of them all
    coloured: Bools = column(np.bool_)  # some layer has a tint or an alpha
    reach: Floats = column(np.float64, -np.inf)
    shape_bits: Ints = column(np.int64)  # a bit for the name of each box and point of its layers

    def __init__(self) -> None:
        super().__init__()
        self.any_stale = False
        self.generation = 0  # of the pictures, when rows were summarized

    def change(self, rows: Rows | int, numbers: Ints | int, columns: dict[str, Any]) -> None:
        """Write checked values."""
        if "clips" in columns and not np.all(numbers):
            raise AnimationError(f'the layer "{BASE}" is the entity\'s own Clips: replace that component')
        for name, values in columns.items():
            getattr(self, name)[rows, numbers] = values
        RESHAPES.count += 1
        if "clips" in columns:
            for wearers in filter(None, self.wearers[np.atleast_1d(rows)]):
                for wearer in wearers:
                    wearer.unsettle()
        self.stale[rows] = self.any_stale = True


ORDERS, LAYER_POOL = Orders(), LayerPool()


class Attachments(Pool):
    parent: Ints = column(np.int64)
    table: Objects = column(object, None)  # the `ShapeTable` of its point
    table_id: Ints = column(np.int64)
    offset: Points = column(np.complex128)
    own_scale: Floats = column(np.float64, 1)
    own_angle: Floats = column(np.float64)
    flip: Bools = column(np.bool_)  # this and the next two: whether it inherits that
    scale: Bools = column(np.bool_)
    angle: Bools = column(np.bool_)
    behind: Bools = column(np.bool_)
    animated: Bools = column(np.bool_, True)
    missing: Ints = column(np.int8)
    hidden: Bools = column(np.bool_)  # for want of its point
    despawn: Bools = column(np.bool_)
    unchecked: Bools = column(np.bool_)  # its point has yet to be looked for on its parent
    posed: Bools = column(np.bool_)  # it has a point or an offset or inherits, and so needs its parent's pose
    parent_entry: Ints = column(np.int64)  # where in an entity index its parent was last found
    newly_posed = 0  # rises when `posed` is set on a row that may be in use


ATTACHMENTS = Attachments()
