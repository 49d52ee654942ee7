"""A skeleton's attachments, numbered, and which of them each key shows under some skins."""

from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Ints
from ecs_anim.core.errors import AnimationError, no_such
from ecs_anim.data.skeletons.description import (
    ArmatureAttachment,
    MeshAttachment,
    Picture,
    SkeletonData,
    SlotAttachment,
)

DEFAULT_SKIN = "default"
MOST_COSTUMES = 4096  # that are remembered


class Costume(NamedTuple):
    """What a game has chosen for one entity. It is by name, so that it outlasts a reload."""

    skins: tuple[str, ...] = ()  # each goes over those before it
    shown: tuple[tuple[str, str | None], ...] = ()  # slots, in the order of their names, with their keys


class View(NamedTuple):
    """An attachment with one of its pictures. Those of a sequence are numbered in a row."""

    slot: int
    attachment: SlotAttachment
    keyed_as: tuple[str, int, str]  # the skin, slot and key whose deform and sequence keys it plays
    picture: Picture | None


class Wardrobe:
    """Views count from 1, as 0 stands for none. Keys are numbered too, starting with each slot's None."""

    def __init__(self, data: SkeletonData, name: str) -> None:
        self._name, self._slots = name, {slot.name: index for index, slot in enumerate(data.slots)}
        self.keys: dict[tuple[int, str | None], int] = {(slot, None): slot for slot in range(len(data.slots))}
        self.views: dict[int, View] = {}
        self.sequences: list[tuple[int, MeshAttachment]] = []  # each with its first view
        self._skins: dict[str, dict[int, int]] = {}  # the view of each key
        for skin in data.skins:
            self._skins[skin.name] = {
                self.keys.setdefault((slot, key), len(self.keys)): self._add(skin.name, slot, key, attachment)
                for (slot, key), attachment in skin.attachments.items()
            }
        self._slot_of_key = np.array([slot for slot, _ in self.keys], np.int64)
        nested = [(at, view.slot, view.attachment) for at, view in self.views.items()]
        # The view and the slot of each nested armature. Outer ones come first, as their slots do.
        self.armatures = sorted(
            [(at, slot, one) for at, slot, one in nested if isinstance(one, ArmatureAttachment)], key=itemgetter(1)
        )
        self.views_by_key = lru_cache(MOST_COSTUMES)(self._views_by_key)

    def _add(self, skin: str, slot: int, key: str, attachment: SlotAttachment) -> int:
        """Returns the view of the setup pose."""
        first = len(self.views) + 1
        if not isinstance(attachment, MeshAttachment) or not attachment.pictures:
            self.views[first] = View(slot, attachment, (skin, slot, key), None)
            return first
        skin, key = attachment.keyed_as or (skin, key)
        for view, picture in enumerate(attachment.pictures, first):
            self.views[view] = View(slot, attachment, (skin, slot, key), picture)
        if len(attachment.pictures) > 1:
            self.sequences.append((first, attachment))
        return first + attachment.setup_picture

    def key(self, slot: int, name: str | None) -> int:
        """One that no skin has shows nothing."""
        return self.keys.get((slot, name), slot)

    def _views_by_key(self, costume: Costume) -> Ints:
        views = np.zeros(len(self.keys), np.intp)
        for skin in DEFAULT_SKIN, *costume.skins:
            if own := self._skins.get(skin):
                views[list(own)] = list(own.values())
        for name, key in costume.shown:
            if (slot := self._slots.get(name)) is not None:
                views[self._slot_of_key == slot] = views[self.key(slot, key)]
        return views

    def check_skin(self, name: str) -> None:
        if name not in self._skins:
            raise AnimationError(f"{self._name} has {no_such('skin', name, self._skins)}")

    def check_key(self, slot: str, key: str | None) -> None:
        if slot not in self._slots:
            raise AnimationError(f"{self._name} has {no_such('slot', slot, self._slots)}")
        if (self._slots[slot], key) not in self.keys:
            known = [name for at, name in self.keys if at == self._slots[slot] and name is not None]
            raise AnimationError(f'slot "{slot}" of {self._name} has {no_such("attachment", key, known)}')
