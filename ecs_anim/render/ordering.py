"""The order in which sprites are drawn: by z, then by y if asked, then by entity id, with families kept together."""

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints, any_among
from ecs_anim.ecs.index import EntityIndex
from ecs_anim.ecs.pools import ATTACHMENTS, SPRITE, TRANSFORM, TRANSFORMS
from ecs_anim.ecs.world import ANIMATOR
from ecs_anim.render.sources import Frame
from ecs_anim.sampling.ties import families_of
from ecs_anim.tilemap.component import TILEMAP

_MANY = 300  # sprites, from which small whole numbers sort faster
_SMALL = 2**15 - 1


def ordered(frame: Frame, index: EntityIndex, entries: Ints, y: Floats) -> tuple[Ints, Floats | None, Floats | None]:
    """The entries from back to front, their z unless all are 0, and with y-sort the y by which each was sorted.

    `y` is on screen, for all the entries of the index.
    """
    transforms = index.rows(TRANSFORM)
    if frame.y_sort and any_among(TRANSFORMS.offset_sort, transforms):
        y = y + TRANSFORMS.sort_offset.take(transforms) * frame.view.zoom
    if ATTACHMENTS.lent and (joined := _sorting_with_parents(frame, index)) is not None:
        entries = _by_family(frame, entries, joined, y := y.copy())
    z = TRANSFORMS.z.take(transforms.take(entries))
    depths, feet = z if np.count_nonzero(z) else None, y[entries] if frame.y_sort else None
    if depths is None and feet is None:
        return entries, None, None
    order = in_order(depths, feet)
    return (
        entries.take(order),
        None if depths is None else depths.take(order),
        None if feet is None else feet.take(order),
    )


def _sorting_with_parents(frame: Frame, index: EntityIndex) -> Bools | None:
    """Which ties are at their parents' z; None for none."""
    families = families_of(frame.world)
    ties = families.ties
    joined: Bools = TRANSFORMS.z.take(ties.child_transforms) == TRANSFORMS.z.take(ties.parent_transforms)
    if not np.count_nonzero(joined) or not np.count_nonzero(joined := joined & families.chains.usable):
        return None
    if (on_screen := frame.attached.on_screen) is not None:
        joined &= on_screen[ties.children] == on_screen[ties.parents]
    if maps := frame.world.entities_with(TILEMAP):  # those who ride on a map stand among its tiles
        entries = index.entries_of(np.array([*maps]))
        joined &= ~np.isin(ties.parents, entries[(index.rows(ANIMATOR)[entries] | index.rows(SPRITE)[entries]) == 0])
    return joined


def _by_family(frame: Frame, entries: Ints, joined: Bools, y: Floats) -> Ints:
    """Puts each child just before or after its parent, and gives it the parent's y."""
    families = families_of(frame.world)
    ties, places = families.ties, np.arange(1, 3 * len(y), 3)
    for depth, level in enumerate(families.chains.levels):
        if depth:  # room on both sides of each again
            places[places.argsort(kind="stable")] = np.arange(1, 3 * len(y), 3)
        some = level[joined[level]]
        children, parents = ties.children[some], ties.parents[some]
        places[children], y[children] = places[parents] + 1 - 2 * ATTACHMENTS.behind[ties.rows[some]], y[parents]
    return entries.take(places.take(entries).argsort(kind="stable"))


def in_order(z: Floats | None, y: Floats | None) -> Ints:
    """The indices by z, then by y, and otherwise as they are."""
    keys = [key for key in (y, z) if key is not None]
    if len(keys[0]) < _MANY:
        return np.lexsort(keys)
    (top, bottom), (back, front) = _ends(y), _ends(z)
    if not max(-top, bottom, -back, front) <= _SMALL:
        return np.lexsort(keys)
    digits: list[Ints | Floats] = []  # numpy sorts 16-bit numbers ten times as fast
    if y is not None:
        fixed = (y * 2**16).astype(np.int32)
        fraction = fixed.astype(np.uint16)
        digits += [fraction] * bool(np.count_nonzero(fraction)) + [(fixed >> 16).astype(np.int16)]
    if z is not None:
        whole, lines = z.astype(np.int16), int(bottom - top) + 3
        if np.count_nonzero(whole != z):
            digits.append(z)
        elif y is not None and max(-back, front) * lines + max(-top, bottom) < _SMALL:
            digits[-1] = digits[-1] + whole * lines  # each z has a band of lines, which saves a sort
        else:
            digits.append(whole)
    order = digits[0].argsort(kind="stable")
    for digit in digits[1:]:
        order = order.take(digit.take(order).argsort(kind="stable"))
    return order


def _ends(key: Floats | None) -> tuple[float, float]:
    return (0, 0) if key is None else (key.item(key.argmin()), key.item(key.argmax()))  # faster than `min` and `max`
