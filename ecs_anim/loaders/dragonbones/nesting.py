"""Grafts nested armatures onto the one that shows them, so that all are posed as one skeleton.

A child's bones hang from a bone of their own under the slot's, and its slots follow that slot. Its animations become
animations of the whole that key only its own parts, so that each child can play them in its own time.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ecs_anim.core.errors import AssetError, no_such
from ecs_anim.data.skeletons.description import (
    GOES_ON,
    NO_PARENT,
    SETUP,
    Animation,
    ArmatureAttachment,
    Bone,
    Event,
    SkeletonData,
    Skin,
    SlotAttachment,
    Switches,
)
from ecs_anim.limits import MAX_SKELETON_BONES
from ecs_anim.loaders.common.faults import log_flaw
from ecs_anim.loaders.dragonbones.animations import Cue
from ecs_anim.loaders.skeletons.options import SkeletonOptions
from ecs_anim.loaders.skeletons.tallies import Budget

_PER_RECORD = 200  # what a bone, slot or run of keys costs, as numbers


class Armature(NamedTuple):
    data: SkeletonData
    own: tuple[str, ...]  # the names of its animations, without those of the armatures that it shows
    default: str | None  # what it plays when nothing else is asked for


class Mount(NamedTuple):
    """One place where an armature is shown."""

    skin: str
    slot: int
    key: str
    bone: Bone  # stands for the child's origin, and its name leads those of the child's parts
    child: Armature
    animation: str | None


class _Offsets(NamedTuple):
    """Where an armature's parts are in the whole."""

    bone: int
    slots: Sequence[int]
    constraint: int


class Grafter:
    def __init__(self, parent: Armature, mounts: Sequence[Mount], options: SkeletonOptions, budget: Budget) -> None:
        self._parent, self._mounts, self._options, self._budget = parent, mounts, options, budget
        data = parent.data
        if len(data.bones) + sum(1 + len(mount.child.data.bones) for mount in mounts) > MAX_SKELETON_BONES:
            raise AssetError(f"with its nested armatures, it has over {MAX_SKELETON_BONES:,} bones")
        budget.spend(len(mounts) * len(data.slots))
        self._bones, self._constraints = [*data.bones], [*data.constraints]
        self._skins = {skin.name: dict[tuple[int, str], SlotAttachment]() for skin in data.skins}
        self._slots: list[Any] = []
        self._groups: list[range] = []  # for each of the parent's slots: its new index, then its children's
        self._animations: list[Animation] = []  # the children's
        for index, slot in enumerate(data.slots):
            first = len(self._slots)
            self._slots.append(slot)
            for mount in mounts:
                if mount.slot == index:
                    self._graft(mount, first)
            self._groups.append(range(first, len(self._slots)))
        for skin in data.skins:
            self._skins[skin.name] |= {(self._groups[at][0], key): one for (at, key), one in skin.attachments.items()}

    def armature(self, cues: Mapping[str, Sequence[Cue]]) -> Armature:
        """`cues` are those of each of the parent's animations. A child's animation is named "slot/animation"."""
        offsets, own = _Offsets(0, [group[0] for group in self._groups], 0), []
        markers = {name: tuple(self._markers(name, some)) for name, some in cues.items()}
        for one in self._parent.data.animations or [Animation(SETUP, 0)]:
            events = sorted((*one.events, *markers.get(one.name, ())), key=lambda event: event.time)
            own.append(replace(self._moved(one, offsets), events=tuple(events), draw_order=self._draw_order(one)))
        names = {one.name for one in own}
        animations = *own, *(one for one in self._animations if one.name not in names)
        skins = tuple(Skin(name, held) for name, held in self._skins.items())
        data = SkeletonData(tuple(self._bones), tuple(self._slots), skins, tuple(self._constraints), animations)
        return self._parent._replace(data=data)

    def _markers(self, animation: str, cues: Sequence[Cue]) -> Iterator[Event]:
        """A cue goes to each armature of its slot, as it is not known here which of them will be showing."""
        self._budget.spend(len(cues) * len(self._mounts))
        for time, slot, name in cues:
            mounts = [mount for mount in self._mounts if mount.slot == slot]
            known = dict.fromkeys(one for mount in mounts for one in mount.child.own)
            if mounts and name not in known:
                where = f'the armature in slot "{mounts[0].bone.name}"'
                log_flaw(f'an action of "{animation}" does nothing, as {where} has {no_such("animation", name, known)}')
            yield from (Event(f"{GOES_ON}{one.bone.name}/{name}", time) for one in mounts if name in one.child.own)

    def _draw_order(self, animation: Animation) -> Switches[tuple[int, ...]] | None:
        if (order := animation.draw_order) is None:
            return None
        self._budget.spend(len(self._slots) * len(order.values))
        orders = [[slot for host in hosts for slot in self._groups[host]] for hosts in order.values]
        return Switches(order.times, tuple(map(tuple, orders)))

    def _graft(self, mount: Mount, host: int) -> None:
        child, prefix = mount.child.data, f"{mount.bone.name}/"
        self._budget.spend(_PER_RECORD * (len(child.bones) + len(child.slots) + len(child.constraints)))
        self._bones.append(replace(mount.bone, name=prefix))
        first, slots = len(self._bones), range(len(self._slots), len(self._slots) + len(child.slots))
        offsets = _Offsets(first, slots, len(self._constraints))
        for bone in child.bones:
            parent, space = first + bone.parent, first + bone.space  # none, at -1, becomes the mount
            inherit = "normal" if bone.parent == NO_PARENT else bone.inherit
            self._bones.append(replace(bone, name=prefix + bone.name, parent=parent, inherit=inherit, space=space))
        self._slots += [replace(slot, name=prefix + slot.name, bone=first + slot.bone) for slot in child.slots]
        ik: Any
        for ik in child.constraints:
            bones = tuple(first + bone for bone in ik.bones)
            self._constraints.append(replace(ik, name=prefix + ik.name, bones=bones, target=first + ik.target))
        for skin in child.skins:
            held = self._skins.setdefault(skin.name, {})
            for (index, key), one in skin.attachments.items():
                held[slots[index], key] = self._attachment(one, prefix, offsets)
        clips = tuple(prefix + name for name in _clips(mount))
        shown = ArmatureAttachment(mount.bone.name, first - 1, slots, clips)
        self._skins[mount.skin][host, mount.key] = shown
        self._animations += [self._animation(one, mount, host, offsets) for one in child.animations]

    def _attachment(self, one: Any, prefix: str, offsets: _Offsets) -> Any:
        if isinstance(one, ArmatureAttachment):
            start, clips = offsets.slots[0] + one.slots.start, tuple(prefix + clip for clip in one.clips)
            return ArmatureAttachment(
                prefix + one.name, offsets.bone + one.bone, range(start, start + len(one.slots)), clips
            )
        self._budget.spend(_PER_RECORD + one.vertices.points.size)
        weighted = None if one.vertices.bones is None else one.vertices.bones + offsets.bone
        return replace(one, vertices=replace(one.vertices, bones=weighted))

    def _animation(self, one: Animation, mount: Mount, host: int, offsets: _Offsets) -> Animation:
        """One of a child's. Played as the whole skeleton's clip, it also brings that child into its slot."""
        if one.draw_order:
            self._options.refuse("nested draw order", f'keys of draw order in the nested armature "{mount.bone.name}"')
        moved, prefix = self._moved(one, offsets), f"{mount.bone.name}/"
        shown = Switches[str | None](np.zeros(1), (mount.key,))
        events = [
            replace(event, name=event.name.replace(GOES_ON, GOES_ON + prefix, 1))
            if event.name.startswith(GOES_ON)
            else event
            for event in one.events
        ]
        return replace(
            moved,
            name=prefix + one.name,
            attachments={**moved.attachments, **({} if self._slots[host].attachment == mount.key else {host: shown})},
            draw_order=None,
            events=tuple(events),
        )

    def _moved(self, one: Animation, offsets: _Offsets) -> Animation:
        """With the indices that its parts have in the whole."""
        bone, slots, constraint = offsets
        lines: list[Any] = [*one.bones.values(), *one.constraints.values(), *one.colors.values(), *one.deforms.values()]
        self._budget.spend(_PER_RECORD * (1 + len(one.attachments) + len(one.events)))
        self._budget.spend(sum(_PER_RECORD + keys.values.size for keys in lines))
        return replace(
            one,
            bones={(bone + at, field): keys for (at, field), keys in one.bones.items()},
            constraints={(constraint + at, field): keys for (at, field), keys in one.constraints.items()},
            attachments={slots[at]: line for at, line in one.attachments.items()},
            colors={(slots[at], channel): keys for (at, channel), keys in one.colors.items()},
            deforms={(skin, slots[at], key): keys for (skin, at, key), keys in one.deforms.items()},
        )


def _clips(mount: Mount) -> list[str]:
    """What a child can play, with what it starts on first. None at all, if it never moves."""
    child = mount.child
    if mount.animation is not None and mount.animation not in child.own:
        known = no_such("animation", mount.animation, child.own)
        raise AssetError(f'the armature in slot "{mount.bone.name}" has {known}')
    own = [one for one in child.data.animations if one.name in child.own]
    if not any(
        one.bones or one.constraints or one.attachments or one.colors or one.deforms or one.events for one in own
    ):
        return []
    return [*dict.fromkeys([mount.animation or child.default or child.own[0], *child.own])]
