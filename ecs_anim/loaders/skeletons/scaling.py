"""`scale=` of `load_skeleton`: every length of a skeleton grows, and its angles and scales stay."""

from dataclasses import replace
from typing import Any

from ecs_anim.data.skeletons.description import (
    Animation,
    ArmatureAttachment,
    Constraint,
    IkConstraint,
    Keys,
    MeshAttachment,
    PathAttachment,
    PointAttachment,
    SkeletonData,
    SlotAttachment,
    TransformConstraint,
)


class Scaler:
    def __init__(self, factor: float) -> None:
        self._factor = factor

    def skeleton(self, data: SkeletonData) -> SkeletonData:
        return replace(
            data,
            bones=tuple(self._times(bone, "x", "y", "length") for bone in data.bones),
            skins=tuple(
                replace(skin, attachments={key: self._attachment(one) for key, one in skin.attachments.items()})
                for skin in data.skins
            ),
            constraints=tuple(self._times(one, *_lengths(one)) for one in data.constraints),
            animations=tuple(self._animation(one, data.constraints) for one in data.animations),
        )

    def _times(self, record: Any, *fields: str) -> Any:
        values = {name: value for name in fields if (value := getattr(record, name)) is not None}
        return replace(record, **{name: value * self._factor for name, value in values.items()})

    def _attachment(self, attachment: SlotAttachment) -> Any:
        if isinstance(attachment, ArmatureAttachment):
            return attachment
        if isinstance(attachment, PointAttachment):
            return self._times(attachment, "x", "y")
        attachment = replace(attachment, vertices=self._times(attachment.vertices, "points"))
        if isinstance(attachment, MeshAttachment):
            return replace(attachment, pictures=tuple(self._times(one, "points") for one in attachment.pictures))
        return self._times(attachment, "lengths") if isinstance(attachment, PathAttachment) else attachment

    def _animation(self, animation: Animation, constraints: tuple[Constraint, ...]) -> Animation:
        def scaled(keys: Keys, is_length: bool = True) -> Keys:
            return replace(keys, values=keys.values * self._factor) if is_length else keys

        return replace(
            animation,
            bones={key: scaled(keys, key[1] in ("x", "y")) for key, keys in animation.bones.items()},
            constraints={
                (at, name): scaled(keys, name in _lengths(constraints[at]))
                for (at, name), keys in animation.constraints.items()
            },
            deforms={key: scaled(keys) for key, keys in animation.deforms.items()},
        )


def _lengths(constraint: Constraint) -> list[str]:
    """Its fields that are in pixels."""
    if isinstance(constraint, IkConstraint):
        return ["softness"]
    if isinstance(constraint, TransformConstraint):
        return ["x", "y"]
    in_pixels = {
        "position": constraint.position_mode == "fixed",
        "spacing": constraint.spacing_mode in ("length", "fixed"),
    }
    return [name for name, is_length in in_pixels.items() if is_length]
