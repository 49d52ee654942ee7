"""What `tween` can be given as a target, and the checks on the fields that it is to move."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any, NamedTuple

import esper
import numpy as np
import pygame

from ecs_anim.components.batch import Batch, component_rows, frozen, world_of
from ecs_anim.components.sprite import Sprite
from ecs_anim.components.transform import Transform
from ecs_anim.core.checks import positive
from ecs_anim.core.colour import WHITE
from ecs_anim.core.errors import AnimationError, no_such
from ecs_anim.ecs.animators import row_of
from ecs_anim.ecs.pools import SPRITE, TRANSFORM, row_in_pool
from ecs_anim.ecs.tween_fields import FIELDS, Colour, Field, Many, Scale, Share, split_pairs
from ecs_anim.ecs.tween_objects import Attribute, attribute_of, colour_attribute
from ecs_anim.ecs.tween_table import Tweens
from ecs_anim.ecs.world import ANIMATOR, World
from ecs_anim.render.camera import Camera
from ecs_anim.tilemap.layers import Layer

Move = tuple[Field, Any, Any]  # with its goal, and its start or None
SPRITE_BITS = sum(field.bit for field in FIELDS.values() if field.end == "sprite")
TRANSFORM_BITS = sum(field.bit for field in FIELDS.values()) - SPRITE_BITS
_LEAST_ZOOM = 1e-6
_KNOWN = Sprite, Transform, Layer, Camera, pygame.Color


class Ends(NamedTuple):
    """What legs act on. Each is a number, or an array with one for each member; 0 is none."""

    entity: Any = 0
    transform: Any = 0
    sprite: Any = 0
    subject: Any = 0


class Target:
    """This one has no fields, and serves for waiting."""

    __slots__ = ("count", "world")
    has_entities = False

    def __init__(self, world: World) -> None:
        self.world = world
        self.count: Many = None

    def moves(self, tweens: Tweens, goals: dict[str, Any], starts: Mapping[str, Any], relative: bool) -> list[Move]:
        if goals:
            raise AnimationError(f"a wait has no target, and so no {', '.join(goals)}")
        return []

    def ends(self, tweens: Tweens, fields: int) -> Ends:
        """It may add the components that those fields need."""
        return Ends()

    def groups(self) -> Any:
        """The time groups of its animators."""
        return 0


def _split_position(values: Mapping[str, Any], count: Many) -> tuple[Any, Any]:
    if "x" in values or "y" in values:
        raise AnimationError("position is x and y: give either it or them")
    return split_pairs(values["position"], count, "position")


def _with_position_split(values: Mapping[str, Any], count: Many) -> Mapping[str, Any]:
    if "position" not in values:
        return values
    x, y = _split_position(values, count)
    return {name: value for name, value in values.items() if name != "position"} | {"x": x, "y": y}


def _check_starts(goals: Mapping[str, Any], starts: Mapping[str, Any]) -> None:
    for name in starts:
        if name not in goals:
            raise AnimationError(f"start has {name!r}, which has no goal; the goals are {', '.join(goals) or 'none'}")


class _Components(Target):
    __slots__ = ()
    has_entities = True

    def moves(self, tweens: Tweens, goals: dict[str, Any], starts: Mapping[str, Any], relative: bool) -> list[Move]:
        count, moves = self.count, list[Move]()
        if starts:
            _check_starts(_with_position_split(goals, count), starts := _with_position_split(starts, count))
        for name, goal in goals.items():
            if name == "position":
                x, y = _split_position(goals, count)
                for field, part in (FIELDS["x"], x), (FIELDS["y"], y):
                    moves.append(
                        (field, part, field.checked(starts[field.name], count, False) if field.name in starts else None)
                    )
                continue
            if name not in FIELDS:
                raise AnimationError(f"a tween of an entity has {no_such('field', name, [*FIELDS, 'position'])}")
            if isinstance(field := FIELDS[name], Colour) and relative:
                raise AnimationError(f"{name} is a colour, which cannot be relative")
            start = field.checked(starts[name], count, False) if name in starts else None
            moves.append((field, field.checked(goal, count, relative), start))
        return moves


class _Entity(_Components):
    __slots__ = ("_entity",)

    def __init__(self, world: World, entity: int) -> None:
        if entity not in world.entities:
            raise AnimationError(f"there is no entity {entity} to tween")
        self.world, self.count, self._entity = world, None, entity

    def ends(self, tweens: Tweens, fields: int) -> Ends:
        world, entity = self.world, self._entity
        transform, sprite = world.components(entity, TRANSFORM, SPRITE)
        if transform is None and fields & TRANSFORM_BITS:
            raise AnimationError(f"entity {entity} has no Transform to tween")
        if sprite is None and (fields & SPRITE_BITS or transform is None):
            if not world.active:
                raise AnimationError(f'entity {entity} needs a Sprite, and its world "{world.name}" is not active')
            esper.add_component(entity, sprite := Sprite())
        return Ends(
            entity, 0 if transform is None else row_in_pool(transform), 0 if sprite is None else row_in_pool(sprite)
        )

    def groups(self) -> Any:
        self.world.table.settle()
        animator = self.world.animators.get(self._entity)
        return 0 if animator is None else self.world.store.group.item(row_of(animator))


class _Members(_Components):
    __slots__ = ("_batch",)

    def __init__(self, batch: Batch) -> None:
        self.world, self.count, self._batch = world_of(batch), len(batch), frozen(batch)

    def ends(self, tweens: Tweens, fields: int) -> Ends:
        batch = self._batch
        sprites = component_rows(batch, SPRITE)
        if fields & SPRITE_BITS and np.count_nonzero(sprites) < len(sprites):
            sprites = component_rows(batch.set_sprite(), SPRITE)
        return Ends(batch.entities, component_rows(batch, TRANSFORM), sprites)

    def groups(self) -> Any:
        return self.world.store.group.take(component_rows(self._batch, ANIMATOR))


class _Object(Target):
    __slots__ = ("_target",)

    def __init__(self, world: World, target: object) -> None:
        self.world, self.count, self._target = world, None, target

    def moves(self, tweens: Tweens, goals: dict[str, Any], starts: Mapping[str, Any], relative: bool) -> list[Move]:
        target, split = self._target, goals
        if isinstance(target, Camera | Transform) or not hasattr(target, "position"):
            split, starts = dict(_with_position_split(goals, None)), _with_position_split(starts, None)
        _check_starts(split, starts)
        checked = []
        for name, goal in split.items():
            attribute = _attribute(target, name, goal)
            if attribute.is_colour and relative:
                raise AnimationError(f"{name} is a colour, which cannot be relative")
            if name == "zoom" and isinstance(target, Camera):
                for zoom in starts.get(name, 1), 1 if relative else goal:
                    positive(zoom, name)
            attribute.numbers(getattr(target, name), name)
            start = attribute.numbers(starts[name], name) if name in starts else None
            checked.append((attribute, attribute.numbers(goal, name), start))
        tweens.any_closed = True  # so that the object is let go if nothing comes of this
        row = tweens.objects.row_of(target)
        if isinstance(target, Camera):
            tweens.objects.subjects[row].written = lambda name: target.steer() if name in ("x", "y") else None
        return [(tweens.objects.slot_for(row, attribute), goal, start) for attribute, goal, start in checked]

    def ends(self, tweens: Tweens, fields: int) -> Ends:
        return Ends(subject=tweens.objects.row_of(self._target))


def _attribute(target: object, name: str, goal: Any) -> Attribute:
    """For the classes of the engine and of pygame, a value does not always show what it can be set to."""
    if not isinstance(target, _KNOWN):
        return attribute_of(target, name)
    field = FIELDS.get(name) if isinstance(target, Sprite | Transform | Layer) and hasattr(target, name) else None
    if isinstance(field, Colour):
        return colour_attribute(name)._replace(unset=goal if name == "outline" else WHITE)
    if isinstance(field, Scale):
        return Attribute(name, 2, False, tuple)
    attribute = attribute_of(target, name)
    if isinstance(field, Share) or (isinstance(target, Layer) and name == "opacity"):
        return attribute._replace(make=lambda parts: min(max(parts[0], 0), 1))
    if isinstance(target, Camera) and name == "zoom":
        return attribute._replace(make=lambda parts: max(parts[0], _LEAST_ZOOM))
    if isinstance(target, pygame.Color) and attribute.width == 1:
        return attribute._replace(make=lambda parts: min(max(round(parts[0]), 0), 255))
    return attribute


def target_of(given: object) -> Target:
    if type(given) is int:
        return _Entity(World.current(), given)
    if isinstance(given, Batch):
        return _Members(given)
    world = World.current()
    if isinstance(given, Integral) and not isinstance(given, bool):
        return _Entity(world, int(given))
    if isinstance(given, Transform | Sprite):
        index = world.index()
        entries = (index.rows(TRANSFORM if isinstance(given, Transform) else SPRITE) == row_in_pool(given)).nonzero()[0]
        if entries.size:
            return _Entity(world, index.entities.item(entries[0]))
    if given is None or isinstance(given, list | tuple | np.ndarray | Mapping | str | float | type):
        raise AnimationError(
            f"a tween's target is an entity id, a Batch, a Camera or an object with attributes, not {given!r}"
        )
    return _Object(world, given)
