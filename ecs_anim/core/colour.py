"""Colours, as 0xRRGGBB."""

from functools import lru_cache
from typing import Any, Literal, get_args

import numpy as np
import pygame

from ecs_anim.core.checks import numbers
from ecs_anim.core.columns import Floats, Ints
from ecs_anim.core.errors import AnimationError, no_such

Colour = pygame.Color | tuple[int, ...] | str | int
WHITE = 0xFFFFFF
NO_COLOUR = -1
SHIFTS = np.array([16, 8, 0])  # of red, green and blue

Blend = Literal["normal", "add", "multiply", "screen"]
BLENDS: tuple[Blend, ...] = get_args(Blend)
NORMAL, ADD, MULTIPLY, SCREEN = range(len(BLENDS))


def blend_number(blend: str) -> int:
    if not isinstance(blend, str) or blend not in BLENDS:
        raise AnimationError(no_such("blend", blend, BLENDS))
    return BLENDS.index(blend)


def packed_colour(colour: Colour, what: str = "") -> int:
    """Anything that `pygame.Color` takes, as 0xRRGGBB. A number already is that."""
    try:
        if isinstance(colour, str) or (type(colour) is tuple and np.ndarray not in map(type, colour)):
            return _packed(colour)
        if not isinstance(colour, (int, np.integer)):
            return _packed(tuple(map(int, colour)))
        if 0 <= colour <= WHITE and type(colour) is not bool:  # `outline=False` would be a black one
            return int(colour)
    except (TypeError, ValueError, OverflowError):
        pass
    raise AnimationError(
        f"{what and f'{what}: '}{colour!r} is not a colour: give (red, green, blue), 0xRRGGBB or a name"
    )


@lru_cache(maxsize=1024)
def _packed(colour: tuple[int, ...] | str) -> int:
    return int(pygame.Color(colour if isinstance(colour, str) else tuple(map(int, colour)))) >> 8


def channels(packed: Any) -> Floats:
    """Red, green and blue from 0 to 255, along one more axis."""
    split: Floats = (np.asarray(packed)[..., None] >> SHIFTS & 255) * 1.0
    return split


def multiplied(these: Ints, those: Ints) -> Ints:
    red, green, blue = (((these >> shift & 255) * (those >> shift & 255) + 127) // 255 for shift in (16, 8, 0))
    tints: Ints = red << 16 | green << 8 | blue
    return tints


def packed_colours(colours: Any, count: int, what: str, for_none: int = WHITE) -> Any:
    """One colour or None, or one for each of `count`: a list of those, or an array of 0xRRGGBB or of rows of three."""
    if colours is None:
        return for_none
    if isinstance(colours, list) and len(colours) == count and not (colours and isinstance(colours[0], int)):
        return [for_none if colour is None else packed_colour(colour, what) for colour in colours]
    if not isinstance(colours, np.ndarray):
        return packed_colour(colours, what)
    if colours.shape == (count, 3):
        channels = numbers(colours.reshape(-1), count * 3, what, 0, 255).astype(np.int64).reshape(-1, 3)
        return channels @ [1 << 16, 1 << 8, 1]
    return numbers(colours, count, what, 0, WHITE).astype(np.int64)
