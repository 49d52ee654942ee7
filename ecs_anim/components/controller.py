"""`AnimationController`: all that a game asks of one animator and reads from it, whatever its clips show."""

from collections.abc import Mapping
from copy import deepcopy
from math import atan2, floor
from numbers import Real
from typing import Any, NoReturn, Self

import numpy as np
from pygame.typing import Point

from ecs_anim.components.layers import Layers
from ecs_anim.components.overlay_playhead import OverlayPlayhead, attach_overlays, bound_row, buffered_in
from ecs_anim.components.playhead import Playhead, load_saved
from ecs_anim.components.stepping import Audience, deliver, step
from ecs_anim.core.checks import finite, pair
from ecs_anim.core.errors import AnimationError, no_such
from ecs_anim.core.esper_hooks import NO_ENTITY, Watched
from ecs_anim.core.flicks import checked_speed, to_flicks
from ecs_anim.data.clips import ClipsLike, as_clips
from ecs_anim.data.facing import PARTS_PER_RADIAN, TURN
from ecs_anim.data.graph import AnimationGraph
from ecs_anim.data.overlay import Overlay
from ecs_anim.ecs.animators import USUAL_OPTIONS, AnimatorTable, Handle, Options, copy_into, keep_call
from ecs_anim.ecs.bindings import UNBOUND
from ecs_anim.ecs.events import AnimationEvent
from ecs_anim.ecs.keys import Key, checked_key
from ecs_anim.ecs.overlays import Slot, slots_of
from ecs_anim.ecs.reshapes import RESHAPES
from ecs_anim.ecs.time_groups import DEFAULT_GROUP, GROUP_NAMES, GroupLease, lease_of
from ecs_anim.ecs.world import ANIMATOR
from ecs_anim.playback import codes, starting

_LEVEL = 0  # as `dy`, in a game that is seen from the side; it needs no check


class AnimationController(Playhead, Watched, role=ANIMATOR):
    """The base of animators: requests, params, callbacks and getters. It says nothing of what is sampled.

    Requests are applied in the next step, and getters show them from then on; `paused` reads back at once.
    """

    __slots__ = ()
    _UNBOUND_HINT = ""  # for an unknown overlay

    def __init__(
        self,
        play: str | None = None,
        *,
        speed: float = 1.0,
        despawn: bool = False,
        key: Key | None = None,
        group: str | None = None,
        overlays: Mapping[str, Overlay] | None = None,
    ) -> None:
        if play is not None and not isinstance(play, str):
            raise AnimationError(f"play must be the name of a state or clip, not {play!r}")
        options = USUAL_OPTIONS
        if speed != 1.0 or despawn or key is not None or group is not None or overlays is not None:
            options = Options(
                checked_speed(speed),
                bool(despawn),
                None if key is None else checked_key(key),
                lease_of(group),
                slots_of(overlays),
            )
        Handle.__init__(self, play, options)
        if overlays:
            attach_overlays(self)

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # The `__init__` of a dataclass does not call ours. Only a game's classes pay for that.
        if not cls.__module__.startswith("ecs_anim.") and cls.__new__ is object.__new__:
            # An assignment would have pyright take it for the signature of every animator's constructor.
            setattr(cls, "__new__", staticmethod(_new_with_defaults))  # noqa: B010

    def overlay(self, name: str) -> OverlayPlayhead:
        """One of the overlays that it was made with, or once it is bound, a skeleton's nested armature."""
        if not (self._overlays and isinstance(name, str) and name in self._overlays.handles):
            self._settled()
        handles = self._overlays.handles if self._overlays else {}
        if not isinstance(name, str) or name not in handles:
            raise AnimationError(no_such("overlay", name, handles) + ("" if self.bound else self._UNBOUND_HINT))
        return handles[name]  # type: ignore[no-any-return]

    def _new_overlay(self, slot: Slot) -> OverlayPlayhead:
        return OverlayPlayhead(self, slot)

    @property
    def overlays(self) -> dict[str, Overlay]:
        """What it was made with, by name, and then a skeleton's nested armatures."""
        self._settled()
        return {slot.name: slot.overlay for slot in self._options.overlays}

    def _overlay_list(self) -> list[OverlayPlayhead]:
        return [*self._overlays.handles.values()] if self._overlays else []

    # What is set and reads back at once

    def reset(self) -> Self:
        """Make it as new, for a respawn: first state and speed, default params, no fade. Callbacks stay."""
        for overlay in self._overlay_list():
            overlay.reset()
        return self._reset_body()

    def _reset_body(self) -> Self:
        if not self._keep(AnimationController._reset_body):
            self._store.set_defaults(self._row)
            self._set_facing(0.0)
            self._set_speed(self._store.first_speed.item(self._row))
            self._request(codes.RESET)
        return self

    def set(self, param: str, value: float | bool) -> Self:
        """Give a param of the graph a number or a bool."""
        binding, kind, row = self._binding, type(value), self._row
        try:
            values = self._store.value_views[(binding.params if kind is bool else binding.numbers)[param]]
            # Games set the same value in every frame. Other types may be no numbers, or compare at a lower precision.
            if (kind is float or kind is bool or kind is int) and values[row] == value:
                return self
            if value == value:
                values[row] = value
                (store := self._store).dirty_view[row] = True
                if store.steered is not None:
                    store.steered.append(row)
                return self
        except (KeyError, TypeError, ValueError, OverflowError):
            pass
        if not isinstance(value, (Real, np.bool_)) or not (abs(value) <= 1.7e308 or abs(value) == np.inf):
            raise AnimationError(f'param "{param}" takes a number or a bool, not {value!r}')
        if not self._keep(AnimationController.set, param, value):
            self._binding.param(param)
            AnimationController.set(self, param, float(value) if param in self._binding.numbers else bool(value))
        return self

    def get(self, param: str) -> float | bool:
        """The value of a param."""
        store = self._store
        if not self._table.unsettled and type(param) is str and (index := self._binding.params.get(param)) is not None:
            value = float(store.value_views[index][self._row])
            return value if param in self._binding.numbers else value != 0
        if not self.bound:
            for call in reversed(self._kept or ()):
                if call[:2] == (AnimationController.set, param):
                    return call[2]  # type: ignore[no-any-return]
        binding = self._bound_binding()
        value = float(self._store.value_views[binding.param(param)][self._row])
        return value if param in binding.numbers else value != 0

    def trigger(self, name: str) -> Self:
        """Raise a trigger for the next step."""
        index = self._binding.triggers.get(name) if isinstance(name, str) else None
        if index is None:
            if self._keep(AnimationController.trigger, name):
                return self
            index = self._binding.trigger(name)
        store, row = self._store, self._row
        store.value_views[index][row] = 1
        store.dirty_view[row] = True
        store.raised_singly[index].append(row)
        if store.steered is not None:
            store.steered.append(row)
        return self

    @property
    def facing(self) -> float:
        """Turns counter-clockwise from right, from 0 up to 1. It picks the run of a directional clip."""
        if self._binding is not UNBOUND:
            return float(self._store.facing_view[self._row])
        return float(self._while_unbound(AnimationController._set_facing, "facing", 0.0))

    @facing.setter
    def facing(self, turns: float) -> None:
        self._set_facing(finite(turns, "facing") % 1.0 % 1.0)

    def face(self, dx: float | Point, dy: float | None = None) -> Self:
        """Face along a movement on screen, as two numbers or one vector; y runs down. No movement keeps the facing."""
        if type(dx) is not float or dx - dx != 0.0:
            if dy is None:
                dx, dy = pair(dx, "a movement")
            else:
                dx = finite(dx, "dx")
        if dy is not _LEVEL and (type(dy) is not float or dy - dy != 0.0):
            dy = finite(dy, "dy")
        if dy:  # `turns_towards` for one movement
            turns = floor(0.5 - atan2(dy, dx) * PARTS_PER_RADIAN) % TURN / TURN
        elif dx:
            turns = 0.5 if dx < 0.0 else 0.0
        else:
            return self
        if self._binding is UNBOUND:
            self._set_facing(turns)
        elif (facings := self._store.facing_view)[self._row] != turns:  # as `_set_facing` does, less a call
            facings[self._row] = turns
            RESHAPES.count += 1
        return self

    def _set_facing(self, turns: float) -> None:
        if self._binding is UNBOUND:
            self._keep(AnimationController._set_facing, turns)
        elif (facings := self._store.facing_view)[self._row] != turns:
            facings[self._row] = turns
            RESHAPES.count += 1

    @property
    def key(self) -> Key | None:
        """What snapshots know it by: the key that it was given, else its entity's id."""
        if self._options.key is not None:
            return self._options.key
        store, row = self._settled()
        return store.entity_view[row] or None

    @property
    def group(self) -> str | None:
        """The name of its time group; None for the default one."""
        store, row = self._settled()
        if self._binding is not UNBOUND:
            return GROUP_NAMES[store.new_groups.get(row, store.group.item(row) if store.has_groups else 0)]
        lease = self._while_unbound(AnimationController._set_group, "group_lease", self._options.group)
        return GROUP_NAMES[int((lease or DEFAULT_GROUP).number)]

    @group.setter
    def group(self, name: str | None) -> None:
        self._set_group(lease_of(name))

    def _set_group(self, lease: GroupLease) -> None:
        if self._binding is UNBOUND:
            self._keep(AnimationController._set_group, lease)
        else:
            self._store.new_groups[self._row], self._store.group_lease[self._row] = lease.number, lease

    @property
    def params(self) -> dict[str, float | bool]:
        """The value of each param, by name."""
        self._settled()
        return {name: self.get(name) for name in self._binding.params}

    @property
    def triggers(self) -> frozenset[str]:
        """The triggers that are raised for the next step, or buffered."""
        store, row = self._settled()
        own = frozenset(name for name, index in self._binding.triggers.items() if store.value_views[index][row])
        return own.union(*[buffered_in(overlay) for overlay in self._overlay_list()]) if self._overlays else own

    # Alone, copied and saved

    def bind(self, clips: ClipsLike, graph: AnimationGraph | None = None, *, layers: Layers | None = None) -> Self:
        """Use it without a world, through `step`. Binding again keeps its state and phase.

        Its overlays play the clips of the `layers` that they mask; with none, they play from `clips`.
        """
        if not isinstance(layers, Layers | None):
            raise AnimationError(f"layers must be Layers or None, not {layers!r}")
        clips = as_clips(clips, "bind")
        if not isinstance(graph, AnimationGraph | None):
            raise AnimationError(f"bind takes Clips and an optional AnimationGraph, not {clips!r} and {graph!r}")
        member, table = [(NO_ENTITY, self, clips, graph)], self._table if self.bound else AnimatorTable()
        if table.in_world:
            raise AnimationError("the animator is on an entity: replace the entity's Clips or graph instead")
        table.layers = layers
        if table is self._table:
            table.rebind(member)
            table.tidy()
        else:
            table.admit(member)
        for fault in table.take_faults().values():
            raise AnimationError(fault)
        return self

    def step(self, dt: float) -> list[AnimationEvent]:
        """Step an animator that `bind` has bound, and return its events."""
        flicks = to_flicks(dt, "dt")
        table = self._table
        if table.in_world or table.unsettled:
            self._bound_binding()
            if (table := self._table).in_world:
                raise AnimationError("the animator is on an entity: AnimationSystem steps it")
        if table.coast(self._row, flicks):
            return []
        if table.faults:  # from a swap of layers, or a reload
            raise AnimationError(table.take_faults().popitem()[1])
        events = step(table, flicks)
        table.store.despawned.clear()
        try:
            if table.has_listeners:
                deliver(table, events, Audience())
        finally:
            starting.show(table.store)
        return [*iter(events)]  # `list` would first count them

    def __copy__(self) -> Self:
        return self._copy({}, deep=False)

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self._copy(memo, deep=True)

    def __reduce__(self) -> NoReturn:
        raise AnimationError("an animator cannot be pickled: send what its to_json gives, and call from_json")

    def _copy(self, copies: dict[int, Any], deep: bool) -> Self:
        """An animator of its own, on no entity, that carries on from the same point once it binds."""
        twin = copies[id(self)] = object.__new__(type(self))
        self._settled()
        state: Any = object.__getstate__(self)
        attributes, indices = state
        for name, value in (indices | (attributes or {})).items():
            if name not in Handle.__slots__:  # a game's own
                object.__setattr__(twin, name, deepcopy(value, copies) if deep else value)
        Handle.__init__(twin, None, self._options)
        attach_overlays(twin)
        copy_into(twin, self, copies)
        if self._binding is not UNBOUND and not self._table.in_world:
            twin.bind(self._binding.clips, self._binding.graph, layers=self._table.layers)
        return twin

    def to_json(self) -> dict[str, Any]:
        """Its state as plain, versioned data, by names."""
        from ecs_anim.persistence import overlays, writing  # keeps msgspec out of `import ecs_anim`

        self._bound_binding()
        saved = writing.describe(self._table, self._row)
        if self._overlays:
            saved["overlays"] = overlays.describe(self._table, np.array([*map(bound_row, self._overlay_list())]))
        return saved

    @classmethod
    def from_json(cls, data: dict[str, Any], *, overlays: Mapping[str, Overlay] | None = None) -> Self:
        """An animator that carries on from what `to_json` gave. Its names are checked when it binds.

        It has the overlays that it had, or else those given, which carry on by name.
        """
        from ecs_anim.persistence.overlays import read as read_overlays
        from ecs_anim.persistence.saved_columns import read

        slots = slots_of(overlays)
        saved, saved_overlays = read(data), read_overlays(data, overlays)
        if saved_overlays:
            slots = slots_of({**(overlays or {}), **{name: each.overlay for name, each in saved_overlays.items()}})
        animator = object.__new__(cls)
        speed, despawn, key, group = [saved[name].item() for name in ("first_speed", "despawn", "key", "group")]
        Handle.__init__(
            animator, None, Options(speed, despawn, key if key is None else checked_key(key), lease_of(group), slots)
        )
        attach_overlays(animator)
        keep_call(animator, load_saved, saved)
        for name, (_, strength, playhead) in saved_overlays.items():
            keep_call(animator.overlay(name), load_saved, playhead)
            animator.overlay(name).strength = strength
        return animator

    def explain(self) -> str:
        """Each transition out of its state and its overlays' states, with the values that make it hold or fail."""
        return "\n".join([super().explain(), *(overlay.explain() for overlay in self._overlay_list())])


def _new_with_defaults(cls: type[AnimationController], /, *_arguments: Any, **_options: Any) -> AnimationController:
    animator = object.__new__(cls)
    Handle.__init__(animator)
    return animator
