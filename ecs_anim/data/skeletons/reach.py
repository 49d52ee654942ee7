"""How far from its origin a skeleton draws, so that those which are far off screen need not be posed."""

import numpy as np

from ecs_anim.core.columns import Floats
from ecs_anim.data.models.mixing import Mix
from ecs_anim.data.skeletons.description import MeshAttachment, SkeletonData
from ecs_anim.data.skeletons.rig import SkeletonRig

_MOMENTS = 24  # of each animation


def reach_of(rig: SkeletonRig) -> float:
    """In any skin, at even moments of every animation."""
    radii, reach = _radii(rig.data), 0.0
    drawn = (radii >= 0).nonzero()[0]
    animations = np.arange(len(rig.durations)).repeat(_MOMENTS)
    seconds = np.outer(rig.durations, np.linspace(0, 1, _MOMENTS)).ravel()
    for _, mix in Mix.of(animations, seconds).in_blocks(8 * _MOMENTS):
        x_axes, y_axes, origins = np.abs(rig.poses(mix)[:, drawn]).astype(np.float64)
        with np.errstate(invalid="ignore"):
            reach = np.fmax.reduce(origins + np.maximum(x_axes, y_axes) * radii[drawn, None], None, initial=reach)
    return float(reach)


def _radii(data: SkeletonData) -> Floats:
    """For each bone, the furthest that anything which it draws is in its own space; negative if it draws nothing."""
    radii, deformed = np.full(len(data.bones), -1.0), np.zeros(len(data.slots))
    for animation in data.animations:
        for (_, slot, _), keys in animation.deforms.items():
            deformed[slot] = max(deformed[slot], np.abs(keys.values).max(initial=0) * 2**0.5)
    for (slot, _), shown in [item for skin in data.skins for item in skin.attachments.items()]:
        bone = data.slots[slot].bone
        if isinstance(shown, MeshAttachment):
            _, bones, _ = shown.vertices.influences(bone)
            for picture in shown.pictures:
                lengths = np.hypot(*(shown.vertices.points if picture.points is None else picture.points).T)
                np.maximum.at(radii, bones, lengths + deformed[slot])
    return radii
