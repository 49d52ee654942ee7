"""What a skeleton's nested armatures show at some moments of its animations, found by playing those."""

from collections.abc import Sequence

import numpy as np

from ecs_anim.components.playhead import settled
from ecs_anim.components.skeleton_animator import SkeletonAnimator
from ecs_anim.data.models.mixing import Mix
from ecs_anim.data.skeletons.rig import SkeletonRig
from ecs_anim.data.skeletons.skeleton import clip_of
from ecs_anim.sampling.rigs import mix_of


def mixes(rig: SkeletonRig, skins: tuple[str, ...], poses: Sequence[tuple[int, float]]) -> list[Mix]:
    """One entity's, for each animation and second. The armatures start afresh with each animation."""
    found = {(animation, second): Mix.of(np.array([animation]), np.array([second])) for animation, second in poses}
    playing, reached = -1, 0.0
    for animation, second in sorted(found) if rig.armatures.all else ():
        if animation != playing:
            name, playing, reached = rig.data.animations[animation].name, animation, 0
            anim = SkeletonAnimator(name, skin=skins).bind({name: clip_of(rig, name).replace(loop=False, repeat=None)})
        anim.step(second - reached)
        (store, row), reached = settled(anim), second
        found[animation, second] = found[animation, second]._replace(layers=mix_of(store, np.array([row])).layers)
    return [found[pose] for pose in poses]
