"""`Skeleton`: a 2D skeleton's clips, and the names of its parts."""

from dataclasses import replace
from typing import Any

from ecs_anim.core.errors import AnimationError
from ecs_anim.core.frozen import Frozen
from ecs_anim.data.clips import Clips
from ecs_anim.data.continuous_clip import ContinuousClip
from ecs_anim.data.skeletons.description import SETUP, Animation, SkeletonData
from ecs_anim.data.skeletons.rig import SkeletonRig


class SkeletonClip(ContinuousClip):
    """One animation of a skeleton."""

    source: tuple[SkeletonRig, str]

    def __init__(self, source: tuple[SkeletonRig, str], **options: Any) -> None:
        super().__init__(source, **options)
        (rig, name), comes_round = source, self.loop or self.timeline.laps > 1
        vars(self).update(animation=rig.variants.get((name, comes_round), self.animation))


class Skeleton(Frozen):
    """A 2D skeleton, which any number of entities share through its `clips`."""

    clips: "Clips[SkeletonClip]"
    rig: SkeletonRig

    def __init__(self, data: SkeletonData, name: str = "the skeleton") -> None:
        rig = SkeletonRig(data if data.animations else replace(data, animations=(Animation(SETUP, 0),)), name)
        vars(self).update(rig=rig, clips=Clips({name: clip_of(rig, name) for name in rig.animations}))

    @property
    def data(self) -> SkeletonData:
        """All that the file holds."""
        return self.rig.data

    @property
    def bones(self) -> tuple[str, ...]:
        """Their names, in the file's order."""
        return tuple(bone.name for bone in self.data.bones)

    @property
    def slots(self) -> tuple[str, ...]:
        """Their names, from back to front in the setup pose."""
        return tuple(slot.name for slot in self.data.slots)

    @property
    def skins(self) -> tuple[str, ...]:
        """Their names."""
        return tuple(skin.name for skin in self.data.skins)

    def __repr__(self) -> str:
        return f"<Skeleton {self.rig.name}: {len(self.data.bones)} bones, clips {', '.join(self.clips)}>"


def clip_of(rig: SkeletonRig, name: str) -> SkeletonClip:
    """An animation, as its file has it."""
    animation, markers = rig.data.animations[rig.animations[name]], dict[str, list[float]]()
    for event in animation.events:
        markers.setdefault(event.name, []).append(min(event.time, animation.duration))
    try:
        once = {name: times[0] if len(set(times)) == 1 else sorted(set(times)) for name, times in markers.items()}
        return SkeletonClip((rig, animation.name), loop=animation.loop, repeat=animation.repeat, markers=once)
    except AnimationError as error:
        raise AnimationError(f'animation "{animation.name}": {error}') from None
