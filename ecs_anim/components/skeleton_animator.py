"""`SkeletonAnimator`: the controller whose clips move a 2D skeleton."""

from collections.abc import Iterable, Mapping
from types import EllipsisType
from typing import Self

import numpy as np
from pygame.typing import Point

from ecs_anim.components.controller import AnimationController
from ecs_anim.core.checks import pair
from ecs_anim.core.columns import Floats
from ecs_anim.core.errors import checked_name
from ecs_anim.data.overlay import Overlay
from ecs_anim.data.skeletons.rig import SkeletonRig
from ecs_anim.data.skeletons.skins import Costume
from ecs_anim.ecs.keys import Key
from ecs_anim.ecs.reshapes import RESHAPES
from ecs_anim.sampling import aiming, costumes, rigs, skeletons, slots


class SkeletonAnimator(AnimationController):
    """One entity's playback of a skeleton's `Clips`. Numbers are in the skeleton's pixels, with y down."""

    __slots__ = ()
    _UNBOUND_HINT = "; those of nested armatures come once it is on an entity with Clips"

    def __init__(
        self,
        play: str | None = None,
        *,
        skin: str | Iterable[str] | None = None,
        speed: float = 1.0,
        despawn: bool = False,
        key: Key | None = None,
        group: str | None = None,
        overlays: Mapping[str, Overlay] | None = None,
    ) -> None:
        super().__init__(play, speed=speed, despawn=despawn, key=key, group=group, overlays=overlays)
        if skin is not None:
            self.skin = skin

    @property
    def skin(self) -> str | tuple[str, ...] | None:
        """A name, or several, of which each goes over those before it. What they lack comes from the default skin."""
        store, row = self._settled()
        if self.bound:
            names = costumes.costume_of(store, row).skins
        else:
            last = self._while_unbound(SkeletonAnimator._wear, "costume", None)
            names = last.skins if isinstance(last, Costume) else last or ()
        return names[0] if len(names) == 1 else names or None

    @skin.setter
    def skin(self, skin: str | Iterable[str] | None) -> None:
        names = () if skin is None else skin if isinstance(skin, Iterable) and not isinstance(skin, str) else [skin]
        self._wear(tuple([checked_name(name, "a skin") for name in names]))

    def _wear(self, skins: tuple[str, ...]) -> None:
        if not self._keep(SkeletonAnimator._wear, skins):
            costumes.wear(self._store, self._row, skins)

    def show(self, slot: str, attachment: str | EllipsisType | None = ...) -> Self:
        """Show an attachment, over what is keyed; `None` empties the slot. `show(slot)` leaves it to the clips."""
        if attachment is not None and attachment is not ...:
            checked_name(attachment, "an attachment")
        if not self._keep(SkeletonAnimator.show, checked_name(slot, "a slot"), attachment):
            costumes.show(self._store, self._row, slot, attachment)
        return self

    def parts(self) -> list[slots.Part]:
        """What is drawn, from back to front: `slot`, `attachment`, `color` (RGBA, 0 to 1) and `vertices`, (n, 2)."""
        self._bound_binding()
        return slots.parts_of(*self._settled())

    def bone(self, name: str) -> Floats:
        """[[a, b, x], [c, d, y]]: a point (u, v) of the bone lies at (a u + b v + x, c u + d v + y)."""
        self._bound_binding()
        store, row = self._settled()
        x, y, origin = skeletons.bone_of(store, row, name).tolist()
        return np.array(((x.real, y.real, origin.real), (x.imag, y.imag, origin.imag)), np.float32)

    def aim(self, bone: str, point: Point | None) -> Self:
        """Hold a bone, such as an IK target, on a point of the world. `None` lets go."""
        at = None if point is None else pair(point, "the point to aim at")
        if not self._keep(SkeletonAnimator.aim, checked_name(bone, "a bone's name"), at):
            rigs.rig_of(self._store, self._row, SkeletonRig).bone(bone)
            aiming.aim(self._store, np.array([self._row]), bone, None if at is None else complex(*at))
            RESHAPES.count += 1
        return self
