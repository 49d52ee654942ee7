"""`Attachment`: keeps an entity on a point of another. Its values live in shared columns."""

from collections.abc import Iterable
from typing import Any, Literal

from pygame.typing import Point

from ecs_anim.core.checks import finite, pair, whole
from ecs_anim.core.errors import AnimationError, no_such
from ecs_anim.ecs.pools import ATTACHMENT, ATTACHMENTS, WHEN_MISSING, Pooled
from ecs_anim.sampling.shapes import table_for

INHERITABLE = ("flip", "scale", "angle")
_NO_OFFSET, _NOTHING, _UNSCALED, _UNTURNED = (0, 0), (), 1, 0  # defaults, which need no check


class Attachment(Pooled, role=ATTACHMENT):
    """After each step, the entity's `Transform` is put on `point` of `parent`; with no point, on its pivot.

    `offset` is in the parent's pixels. `inherit` names any of "flip", "scale" and "angle", which on a skeleton are the
    bone's, and `scale` and `angle` go on top of what is inherited. On a frame without the point, `missing` says what
    the entity does: go to the "pivot", "stay" where it is, or "hide". Once the parent is deleted it stays, or with
    `despawn` is deleted too.
    At its parent's `z` it is drawn just in front of the parent, or just `behind`. With `animated=False` it ignores
    the parent's tracks, as a shadow must.
    """

    __slots__ = ("_point",)
    _pool, _fields = ATTACHMENTS, ("_options",)

    def __init__(
        self,
        parent: int,
        point: str | None = None,
        *,
        offset: Point = _NO_OFFSET,
        inherit: str | Iterable[str] = _NOTHING,
        scale: float = _UNSCALED,
        angle: float = _UNTURNED,
        missing: Literal["pivot", "stay", "hide"] = "pivot",
        despawn: bool = False,
        behind: bool = False,
        animated: bool = True,
    ) -> None:
        row, self._point = self._row, point
        ATTACHMENTS.parent[row] = whole(parent, "parent, an entity id,", 1, 2**62)
        if point is not None:
            ATTACHMENTS.table[row] = table = table_for("point", point)
            ATTACHMENTS.table_id[row], ATTACHMENTS.unchecked[row] = id(table), True
            ATTACHMENTS.posed[row] = True
        if inherit is not _NOTHING:
            for name in inherit if isinstance(inherit, Iterable) and not isinstance(inherit, str) else [inherit]:
                if name not in INHERITABLE:
                    raise AnimationError(f"inherit: {no_such('property', name, INHERITABLE)}")
                getattr(ATTACHMENTS, name)[row] = ATTACHMENTS.posed[row] = True
        if missing != "pivot":
            if missing not in WHEN_MISSING:
                raise AnimationError(f"missing: {no_such('choice', missing, WHEN_MISSING)}")
            ATTACHMENTS.missing[row] = WHEN_MISSING.index(missing)
        if despawn:
            ATTACHMENTS.despawn[row] = True
        if behind or not animated:
            ATTACHMENTS.behind[row], ATTACHMENTS.animated[row] = behind, animated
        if offset is not _NO_OFFSET:
            self.offset = offset
        if scale is not _UNSCALED or angle is not _UNTURNED:
            self.scale, self.angle = scale, angle

    @property
    def parent(self) -> int:
        """For another parent or point, add another `Attachment`."""
        return int(ATTACHMENTS.parent[self._row])

    @property
    def point(self) -> str | None:
        """The name of the parent's point; None for its pivot."""
        return self._point

    @property
    def hidden(self) -> bool:
        """Whether `missing="hide"` keeps its entity from being drawn. `Sprite.visible` stays the game's own."""
        return bool(ATTACHMENTS.hidden[self._row])

    @property
    def behind(self) -> bool:
        """Whether it is drawn behind its parent, where the two have one `z`."""
        return bool(ATTACHMENTS.behind[self._row])

    @behind.setter
    def behind(self, behind: bool) -> None:
        ATTACHMENTS.behind[self._row] = behind

    @property
    def animated(self) -> bool:
        """Whether it goes with its parent's tracks."""
        return bool(ATTACHMENTS.animated[self._row])

    @property
    def offset(self) -> tuple[float, float]:
        """From the point, in the parent's pixels."""
        offset = complex(ATTACHMENTS.offset[self._row])
        return offset.real, offset.imag

    @offset.setter
    def offset(self, offset: Point) -> None:
        ATTACHMENTS.offset[self._row] = checked = complex(*pair(offset, "offset"))
        if checked and not ATTACHMENTS.posed[self._row]:
            ATTACHMENTS.posed[self._row] = True
            ATTACHMENTS.newly_posed += 1

    @property
    def scale(self) -> float:
        """A factor, on top of what is inherited."""
        return float(ATTACHMENTS.own_scale[self._row])

    @scale.setter
    def scale(self, scale: float) -> None:
        if finite(scale, "scale") < 0:
            raise AnimationError(f"an attachment's scale must be 0 or more, not {scale!r}")
        ATTACHMENTS.own_scale[self._row] = self._on_top("scale", scale, 1)

    @property
    def angle(self) -> float:
        """Degrees, on top of what is inherited."""
        return float(ATTACHMENTS.own_angle[self._row])

    @angle.setter
    def angle(self, angle: float) -> None:
        ATTACHMENTS.own_angle[self._row] = self._on_top("angle", finite(angle, "angle"), 0)

    def _on_top(self, name: str, value: float, neutral: float) -> float:
        if isinstance(value, bool) or (value != neutral and not getattr(ATTACHMENTS, name)[self._row]):
            raise AnimationError(f'{name} is a number that goes on top of the parent\'s, and needs inherit="{name}"')
        return value

    @property
    def _options(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in ("parent", "point", "offset", "scale", "angle", "behind", "animated")
        } | {
            "inherit": [name for name in INHERITABLE if getattr(ATTACHMENTS, name)[self._row]],
            "missing": WHEN_MISSING[ATTACHMENTS.missing[self._row]],
            "despawn": bool(ATTACHMENTS.despawn[self._row]),
        }

    @_options.setter
    def _options(self, options: dict[str, Any]) -> None:
        Attachment.__init__(self, **options)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.parent}, {self.point!r})"
