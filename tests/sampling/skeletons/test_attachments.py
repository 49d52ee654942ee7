"""An `Attachment` on a bone lies as that bone does, whatever the entity's own transform adds."""

import esper
import numpy as np
import pytest

from ecs_anim import AnimationSystem, Attachment, Clip, Clips, SkeletonAnimator, Sprite, SpriteAnimator, Transform
from ecs_anim.data.skeletons.description import Bone, PointAttachment, Skin, Slot
from tests.sampling.skeletons.limbs import moving, skeleton

ALL = ["flip", "scale", "angle"]


def axes(place):
    turn = np.exp(-1j * np.radians(place.angle))
    return np.multiply(place.scale, (1, 1j)) * turn


def holding(made, place, point="hand", *more, **options):
    parent = esper.create_entity(made.clips, anim := SkeletonAnimator(next(iter(made.clips))), place, *more)
    esper.create_entity(held := Transform(), Attachment(parent, point, **options))
    AnimationSystem().process(0.5)
    return anim, held


@pytest.mark.parametrize("own", [(1, 1), (2, 3), (-2, 1), (1, -1), (-1, -1)])
@pytest.mark.parametrize(("scale", "angle"), [((1, 1), 0), ((-2, 2), 0), ((2, -2), 30), ((-1, -1), 200)])
def test_it_takes_the_axes_of_the_bone_and_its_offset_lies_along_them(own, scale, angle):
    bones = [Bone("root"), Bone("hand", 0, x=10, scale_x=own[0], scale_y=own[1])]
    made, place = (
        skeleton(bones, moving("wave", 1, "rotation", {0: 0, 1: 100})),
        Transform(5, 7, scale=scale, angle=angle),
    )
    anim, held = holding(made, place, inherit=ALL, offset=(3, 4))
    x, y, origin = axes(place) @ anim.bone("hand")
    assert axes(held) == pytest.approx(np.array([x, y]), abs=1e-4)
    assert complex(*held.position) == pytest.approx(5 + 7j + origin + 3 * x + 4 * y, abs=1e-4)


def test_it_takes_only_what_it_inherits_and_a_flipped_sprite_mirrors_the_turn():
    made = skeleton([Bone("root"), Bone("hand", 0, rotation=30, scale_x=2, scale_y=2)])
    _, upright = holding(made, Transform())
    _, turned = holding(made, Transform(), "hand", Sprite(flip_x=True), inherit=["flip", "angle"], angle=5)
    assert (upright.angle, upright.scale) == (0, 1)
    assert (turned.angle, turned.scale) == (pytest.approx(25), (-1, 1))


def test_a_point_attachment_adds_its_own_rotation():
    skin = Skin("default", {(0, "it"): PointAttachment("muzzle", 2, 0, rotation=15)})
    made = skeleton([Bone("root", rotation=90)], slots=(Slot("gun", 0, "it"),), skins=(skin,))
    _, held = holding(made, Transform(), "muzzle", inherit="angle")
    assert (*held.position, held.angle) == pytest.approx((0, 2, -105), abs=1e-4)


def test_a_sprites_point_of_the_same_name_keeps_the_entitys_angle():
    parent = esper.create_entity(
        Clips({"a": Clip(1, points={"hand": (1, 0)})}), SpriteAnimator("a"), Transform(angle=9)
    )
    esper.create_entity(beside := Transform(), Attachment(parent, "hand", inherit="angle"))
    _, held = holding(skeleton([Bone("hand", rotation=40)]), Transform(), inherit="angle")
    assert (beside.angle, held.angle) == pytest.approx((9, -40))


def test_an_offset_follows_a_bones_shear():
    _, held = holding(skeleton([Bone("hand", shear_y=-45)]), Transform(), offset=(0, 2**0.5))
    assert tuple(held.position) == pytest.approx((1, 1), abs=1e-4)
