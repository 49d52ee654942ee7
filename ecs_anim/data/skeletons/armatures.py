"""The nested armatures of a skeleton that play in their own time, and what starts their clips."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ecs_anim.core.columns import Bools, Floats, Ints
from ecs_anim.core.errors import AnimationError
from ecs_anim.data.models.mixing import Mix
from ecs_anim.data.skeletons.description import GOES_ON, SkeletonData
from ecs_anim.data.skeletons.parts import SlotRig
from ecs_anim.data.skeletons.skins import MOST_COSTUMES, Costume
from ecs_anim.data.skeletons.timelines import EARLY
from ecs_anim.limits import MAX_NESTED_ARMATURES

BODY = -1  # in place of an armature: the skeleton itself


class Nested(NamedTuple):
    name: str
    slot: int
    view: int  # of that slot, while it is shown
    root: str  # the bone that it hangs from
    clips: tuple[str, ...]  # it starts with the first
    host: int  # the armature whose clips key its slot


class Armatures:
    """They are numbered with outer ones first."""

    def __init__(self, data: SkeletonData, slots: SlotRig) -> None:
        self._data, self._slots, self.all = data, slots, list[Nested]()
        hosts = np.full(len(data.slots), BODY)
        for view, slot, one in slots.wardrobe.armatures:
            if one.clips:
                hosts[one.slots.start : one.slots.stop], root = len(self.all), data.bones[one.bone].name
                self.all.append(Nested(one.name, slot, view, root, one.clips, hosts.item(slot)))
        if len(self.all) > MAX_NESTED_ARMATURES:
            raise AnimationError(f"at most {MAX_NESTED_ARMATURES} nested armatures can move, not {len(self.all):,}")
        owners = {clip: number for number, one in enumerate(self.all) for clip in one.clips}
        self._owner = np.array([owners.get(one.name, BODY) for one in data.animations])  # of each animation
        self.hosts = np.array([one.host for one in self.all], np.int64)
        # (armatures, animations): those that leave an animation to the body, as it is theirs or of one within them.
        self.giving_way: Bools = self._owner == np.arange(len(self.all))[:, None]
        for number in np.flatnonzero(self.hosts != BODY)[::-1]:
            self.giving_way[self.hosts[number]] |= self.giving_way[number]
        self.cues = {GOES_ON + clip: (number, clip) for clip, number in owners.items()}  # by the name of a marker
        self.namesakes = [self._namesakes(index) for index in range(len(data.animations))]
        showing = {slot for _, slot, _ in slots.wardrobe.armatures}
        self.are_keyed = any(not showing.isdisjoint(one.attachments) for one in data.animations)
        self._shown_in = lru_cache(MOST_COSTUMES)(self._new_shown_in)

    def _namesakes(self, animation: int) -> list[tuple[int, str]]:
        """The armatures that have a clip of its name, with that clip. They go along with their host."""
        host, name = self._owner[animation], self._data.animations[animation].name
        name = name if host == BODY else name.removeprefix(f"{self.all[host].name}/")
        clips = [(number, one, f"{one.name}/{name}") for number, one in enumerate(self.all) if one.host == host]
        return [(number, clip) for number, one, clip in clips if clip in one.clips]

    def shown(self, mix: Mix, costumes: Sequence[Costume], worn: Ints | None) -> Bools:
        """(armatures, entities)."""
        views = self._slots.views(mix, costumes, worn)
        return np.array([views[one.slot] == one.view for one in self.all])

    def shown_in(self, costumes: Sequence[Costume]) -> Bools:
        """(armatures, costumes), unless they `are_keyed`."""
        return np.hstack([self._shown_in(costume) for costume in costumes])

    def _new_shown_in(self, costume: Costume) -> Bools:
        return self.shown(Mix.of(np.zeros(1, np.int64), np.zeros(1)), [costume], None)

    def since_switch(self, nested: Nested, animation: int, seconds: Floats, backwards: Bools) -> Floats:
        """An animation's seconds since it last changed what the armature's slot shows; NaN if it has not."""
        played = self._data.animations[animation]
        if (keys := played.attachments.get(nested.slot)) is None:
            return np.full(len(seconds), np.nan)
        changes = [0, *(at for at in range(1, len(keys.values)) if keys.values[at] != keys.values[at - 1])]
        times = np.array([np.nan, *keys.times[changes], played.duration])
        since: Floats = np.abs(seconds - times[times[1:-1].searchsorted(seconds + 2 * EARLY, "right") + backwards])
        return since
