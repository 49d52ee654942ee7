"""The events of a step, and the callbacks that wait for them."""

from collections.abc import Callable, Iterator
from itertools import repeat
from types import MethodType
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pygame

from ecs_anim.core.columns import NO_ROWS, Ints, Objects, looked_up
from ecs_anim.core.errors import AnimationError, checked_name, no_such
from ecs_anim.ecs.hints import check_event_name
from ecs_anim.ecs.keys import key_number
from ecs_anim.ecs.overlays import PLACES
from ecs_anim.playback import log
from ecs_anim.playback.compile.tables import EVENTS, KINDS

_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_ANY: Any = object()
_KIND_NAMES = np.array(KINDS, object)


class AnimationEvent(NamedTuple):
    """`name` is a marker's for the kind "marker", else a state's. Laps skipped in one step fold into `count`."""

    entity: int
    kind: str
    name: str
    count: int = 1  # type: ignore[assignment]

    @property
    def overlay(self) -> str | None:
        """The name of the overlay that sent it, or None. It is no part of the tuple."""
        return None


class _OverlayEvent(AnimationEvent):
    overlay: str = ""

    def __repr__(self) -> str:
        return f"{AnimationEvent(*self)!r} of overlay {self.overlay!r}"


Callback = Callable[[AnimationEvent], object]
Listener: TypeAlias = "Callback | pygame.mixer.Sound"


class OverlayColumns(NamedTuple):
    """Those of a store that say whose overlay each row is."""

    slot: Objects
    slot_number: Ints
    overlay_key: Ints
    body: Ints


class PlaySound:
    """The callback that a `Sound` stands for. A step that is replayed leaves it out."""

    def __init__(self, sound: "pygame.mixer.Sound") -> None:
        self._sound = sound

    def __call__(self, _event: AnimationEvent) -> None:
        self._sound.play()


def kind_number(kind: str) -> int:
    if not isinstance(kind, str) or kind not in _KIND_NUMBERS:
        raise AnimationError(no_such("kind of event", kind, KINDS))
    return _KIND_NUMBERS[kind]


class Events:
    """One step's events, ordered by entity id and then by time. Objects are made only on demand.

    Those of an entity's overlays follow its animator's own, overlay by overlay.
    """

    __slots__ = ("_double_markers", "_entity", "_listed", "_overlays", "_pinned", "log")

    def __init__(
        self,
        entries: list[log.Entry],
        entity: Ints,
        double_markers: bool,
        pinned: object,
        overlays: OverlayColumns | None = None,
    ) -> None:
        self.log = entries
        self._entity = entity
        self._double_markers = double_markers
        self._pinned = pinned  # keeps the tables that the log refers to
        self._overlays = overlays
        self._listed: list[AnimationEvent] | None = None

    def entities(self, kind: str, name: str | None = None, *, overlay: str | None = _ANY) -> Ints:
        """An array with one entity for each event of this kind, in any order.

        With `overlay`, only that overlay's events count, or for None only the animators' own.
        """
        if name is None:
            rows = log.rows_of(self.log, kind_number(kind), self._double_markers)
            return self._entities_of(rows if overlay is _ANY else self._sent_by(rows, overlay))
        rows, events, _ = log.sent(self.log, 1 << kind_number(kind))
        check_event_name(kind, checked_name(name, "an event's name"))
        rows = rows[EVENTS.name[events] == name]
        return self._entities_of(rows if overlay is _ANY else self._sent_by(rows, overlay))

    def _sent_by(self, rows: Ints, overlay: str | None) -> Ints:
        key = 0 if overlay is None else key_number(checked_name(overlay, "an overlay's name"))
        if self._overlays is None:
            return rows if overlay is None else NO_ROWS
        chosen: Ints = rows[self._overlays.overlay_key[rows] == key]
        return chosen

    def _entities_of(self, rows: Ints) -> Ints:
        return self._entity[rows]

    def in_order(self, sent: log.Sent) -> log.Sent:
        if len(sent.rows) < 2:
            return sent
        keys = self._entity[sent.rows]
        if self._overlays is not None:
            numbers = self._overlays.slot_number[sent.rows]
            keys = keys * (PLACES + 1) + (numbers % PLACES + 1) * (numbers > 0)
        order = keys.argsort(kind="stable")
        return log.Sent(sent.rows[order], sent.events[order], sent.counts[order])

    def objects(self, sent: log.Sent) -> list[AnimationEvent]:
        entities = self._entities_of(sent.rows)
        columns = entities, _KIND_NAMES[EVENTS.kind[sent.events]], EVENTS.name[sent.events], sent.counts
        fields = zip(*[column.tolist() for column in columns], strict=True)
        events = list(map(tuple.__new__, repeat(AnimationEvent), fields))  # three times as fast as the constructor
        if self._overlays is not None:
            which = self._overlays.slot_number[sent.rows].nonzero()[0]
            for index, slot in zip(which.tolist(), self._overlays.slot[sent.rows[which]], strict=True):
                events[index] = event = tuple.__new__(_OverlayEvent, events[index])
                event.overlay = slot.name
        return events

    def _list(self) -> list[AnimationEvent]:
        if self._listed is None:
            sent = log.sent(self.log, log.ALL_KINDS)
            self._listed = self.objects(self.in_order(sent)) if sent.rows.size else []
        return self._listed

    def __iter__(self) -> Iterator[AnimationEvent]:
        return iter(self._list())

    def __len__(self) -> int:
        return len(log.sent(self.log, log.ALL_KINDS).rows if self._listed is None else self._listed)

    def __getitem__(self, index: int) -> AnimationEvent:
        return self._list()[index]

    def __repr__(self) -> str:
        return f"Events({self._list()})"


NO_EVENTS = Events([], NO_ROWS, False, None)


class _OwnedEvents(Events):
    """Events whose `entity` is an object, such as a sprite."""

    __slots__ = ("owners",)
    owners: list[Any]  # by row

    def _entities_of(self, rows: Ints) -> Any:
        if self._overlays is not None:
            rows = np.where(bodies := self._overlays.body[rows], bodies, rows)
        return np.fromiter(map(self.owners.__getitem__, rows.tolist()), object, len(rows))


def with_owners(events: Events, owners: list[Any]) -> Events:
    owned = _OwnedEvents(events.log, events._entity, events._double_markers, events._pinned, events._overlays)
    owned.owners = owners
    return owned


def only_of(events: Events, entities: set[int]) -> Events:
    kept = np.isin(events._entity, list(entities))
    entries = [(how, rows[kept[rows]], cells[..., kept[rows]]) for how, rows, cells in events.log]
    return Events(entries, events._entity, events._double_markers, events._pinned, events._overlays)


def renumbered(events: Events, old: Ints, new: Ints) -> Events:
    """The same events, for entities that have other ids now."""
    entity = looked_up(events._entity, old, new)
    return Events(events.log, entity, events._double_markers, events._pinned, events._overlays)


class Subscription:
    __slots__ = ("callback", "name")

    def __init__(self, callback: Callback, name: str | None) -> None:
        self.callback: Callback | None = callback  # None once unsubscribed, also in the middle of a delivery
        self.name = name


class Listeners:
    """Callbacks by kind of event, held strongly."""

    __slots__ = ("by_kind", "kinds")

    def __init__(self) -> None:
        self.by_kind: dict[str, tuple[Subscription, ...]] = {}
        self.kinds = 0  # a bit for each kind that has any

    def add(self, kind: str, callback: Listener, name: str | None = None) -> Callable[[], None]:
        bit = 1 << kind_number(kind)
        if not callable(callback):
            if not isinstance(callback, pygame.mixer.Sound):
                raise AnimationError(f"a callback must be a function or a Sound, not {callback!r}")
            callback = PlaySound(callback)
        subscription = Subscription(callback, name)
        self.by_kind[kind] = (*self.by_kind.get(kind, ()), subscription)
        self.kinds |= bit

        def unsubscribe() -> None:
            subscription.callback = None
            self.by_kind[kind] = tuple(other for other in self.by_kind[kind] if other is not subscription)
            if not self.by_kind[kind]:
                self.kinds &= ~bit

        return unsubscribe

    def copy(self, copies: dict[int, object]) -> "Listeners":
        """The same callbacks. A method of an object that has been copied goes to its copy, found by id."""
        listeners = Listeners()
        for kind, subscriptions in self.by_kind.items():
            for subscription in subscriptions:
                callback: Any = subscription.callback
                if isinstance(callback, MethodType) and id(callback.__self__) in copies:
                    callback = MethodType(callback.__func__, copies[id(callback.__self__)])
                listeners.add(kind, callback, subscription.name)
        return listeners
