import esper
import numpy as np
import pytest

from ecs_anim import (
    AnimationError,
    AnimationGraph,
    AnimationSystem,
    Attachment,
    Batch,
    Clip,
    Clips,
    Overlay,
    SkeletonAnimator,
    Sprite,
    State,
    Transform,
    limits,
)
from ecs_anim.data.skeletons.description import Animation, Bone, Event, Switches, TransformConstraint
from ecs_anim.data.skeletons.rig import SkeletonRig
from tests.sampling.skeletons.limbs import ARM, arm, keys, moving, place, playing, skeleton


def near(value):
    return pytest.approx(value, abs=2e-3)


def test_a_child_may_come_first_and_angles_are_clockwise():
    made = skeleton([Bone("child", 1, x=10, shear_y=-90), Bone("parent", x=1, y=2, rotation=90, scale_x=2)])
    assert playing(made).bone("child") == near(np.array([[0, 0, 1], [2, 2, 22]]))


@pytest.mark.parametrize(("seconds", "x"), [(0.1, 5), (0.25, 15), (0.5, 25), (0.9, 35)])
def test_keys_add_to_the_setup_pose_which_shows_before_them(seconds, x):
    made = skeleton([Bone("a", x=5)], moving("slide", 0, "x", {0.25: 10, 0.75: 30}))
    assert place(playing(made, seconds=seconds), "a") == near(x)


def test_stepped_scale_keys_multiply_and_hold():
    grow = Animation("grow", 1, bones={(0, "scale_x"): keys({0: 2, 1: 9}, stepped=True)})
    assert playing(skeleton([Bone("a", scale_x=3)], grow), seconds=0.9).bone("a")[0, 0] == near(6)


@pytest.mark.parametrize(
    ("inherit", "axes"),
    [
        ("normal", [[0, 3], [2, 0]]),
        ("only_translation", [[1, 0], [0, 1]]),
        ("no_rotation_or_reflection", [[3, 0], [0, 2]]),
        ("rotation", [[0, 1], [1, 0]]),
        ("rotation_no_reflection", [[0, -1], [1, 0]]),
        ("no_scale", [[0, 1], [1, 0]]),
        ("no_scale_or_reflection", [[0, -1], [1, 0]]),
    ],
)
def test_inheritance_whether_set_up_or_keyed(inherit, axes):
    parent, expected = Bone("parent", rotation=90, scale_x=2, scale_y=-3), near(np.column_stack((axes, (0, 20))))
    assert playing(skeleton([parent, Bone("a", 0, x=10, inherit=inherit)])).bone("a") == expected
    keyed = Animation("keyed", 1, inherits={1: Switches(np.array([0.5]), (inherit,))})
    assert playing(skeleton([parent, Bone("a", 0, x=10)], keyed), seconds=0.5).bone("a") == expected


def test_a_fade_turns_the_short_way():
    made = skeleton(ARM, moving("a", 1, "rotation", {0: 170}), moving("b", 1, "rotation", {0: -170}))
    anim = playing(made, seconds=0.1).play("b", fade=1)
    anim.step(0.5)
    assert place(anim, "hand") == near(-70)


def test_a_fade_mixes_before_constraints_are_solved():
    anim = playing(arm(moving("up", 4, "y", {0: -40}), moving("down", 4, "y", {0: 40})), seconds=0.1)
    anim.play("down", fade=1).step(0.25)
    assert place(anim, "hand") == near(50 - 20j)


@pytest.mark.parametrize(("additive", "y"), [(False, 20), (True, 25)])
def test_an_overlay_moves_only_its_bones_and_constraints_follow(additive, y):
    lift = Animation("lift", 1, bones={(4, "y"): keys({0: 30}), (0, "x"): keys({0: 99})})
    overlays = {"top": Overlay(["target"], additive=additive, strength=0.5)}
    anim = playing(arm(moving("rest", 4, "y", {0: 10}), lift), overlays=overlays)
    anim.overlay("top").play("lift")
    anim.step(0.1)
    assert place(anim, "hand") == near(50 + y * 1j)


def test_events_are_markers():
    events = Event("step", 0.25), Event("step", 1), Event("hit", 0)
    assert skeleton(ARM, Animation("a", 1, events=events)).clips["a"].markers == {"step": (0.25, 1), "hit": 0}


def test_a_crowd_agrees_with_each_member_and_is_posed_once_a_step(monkeypatch):
    made, system = arm(moving("a", 4, "y", {0: 0, 1: 40}), moving("b", 1, "y", {0: 0, 1: 9})), AnimationSystem()
    names = ["a", "b", "a"]
    crowd = Batch().spawn(3, made.clips, play=names)
    system.process(0.5)
    expected = [[playing(made, name, 0.5).bone(bone) for bone in made.bones] for name in names]
    assert crowd.bones() == near(np.array(expected))
    monkeypatch.delattr(SkeletonRig, "poses")
    assert crowd.bones("hand") == near(np.array(expected)[:, 3])
    assert esper.component_for_entity(int(crowd.entities[1]), SkeletonAnimator).bone("hand") == near(expected[1][3])


def test_an_aim_holds_a_point_of_the_world_and_is_rolled_back():
    system, anim, transform = AnimationSystem(), SkeletonAnimator("setup"), Transform(100, 50, angle=30, scale=2)
    sprite = Sprite(flip_x=True)
    hero = esper.create_entity(anim, arm().clips, transform, sprite)
    esper.create_entity(held := Transform(), Attachment(hero, "hand"))
    anim.aim("target", (140, 110))
    system.process(0.1)
    assert (held.x, held.y) == near((140, 110))
    snapshot = system.snapshot()
    transform.x, sprite.flip_x = 120, False
    system.process(0)
    assert (held.x, held.y) == near((140, 110))
    before = system.snapshot().checksum()
    assert place(anim.aim("target", None), "hand") == near(50)
    assert system.snapshot().checksum() != before
    system.restore(snapshot)
    assert (held.x, held.y) == near((140, 110))


def test_wrong_names_and_clips_are_refused():
    with pytest.raises(AnimationError, match='did you mean "hand"'):
        playing(arm()).bone("hnad")
    with pytest.raises(AnimationError, match='did you mean "hand"'):
        playing(arm()).aim("hnad", (0, 0))
    with pytest.raises(AnimationError, match="not a skeleton's"):
        SkeletonAnimator("a").bind(Clips({"a": Clip(1)})).bone("hand")
    with pytest.raises(AnimationError, match="cycle"):
        skeleton([Bone("a", 1), Bone("b", 0)])


def aim_all(count):
    anim = playing(made := skeleton(Bone(str(index)) for index in range(count)))
    for bone in made.bones:
        anim.aim(bone, (1, 2))


@pytest.mark.parametrize(
    ("limit", "attempt"),
    [
        (limits.MAX_SKELETON_BONES, lambda n: skeleton([Bone("a")] * n)),
        (limits.MAX_SKELETON_DEPTH, lambda n: skeleton(Bone("a", index - 1) for index in range(n))),
        (
            limits.MAX_SKELETON_CONSTRAINTS,
            lambda n: skeleton(ARM, constraints=(TransformConstraint("a", (1,), 4),) * n),
        ),
        (limits.MAX_AIMS, aim_all),
    ],
)
def test_limits(limit, attempt):
    attempt(limit)
    with pytest.raises(AnimationError, match=f"{limit:,}"):
        attempt(limit + 1)


def test_a_blend_state_mixes_before_constraints_and_is_saved():
    made = arm(moving("up", 4, "y", {0: -40}), moving("down", 4, "y", {0: 40}))
    states = {"lean": State(blend="x", clips={"up": 0, "down": 1})}
    graph = AnimationGraph(params={"x": 0.75}, states=states, initial="lean")
    anim = SkeletonAnimator().bind(made.clips, graph)
    anim.step(0.1)
    assert place(anim, "hand") == near(50 + 20j)
    assert place(SkeletonAnimator.from_json(anim.to_json()).bind(made.clips, graph), "hand") == near(50 + 20j)


def test_a_kept_pose_gives_way_to_a_new_strength_and_to_a_new_entity():
    made = arm(moving("rest", 4, "y", {0: 0}), moving("lift", 4, "y", {0: 30}))
    system, anim = AnimationSystem(), SkeletonAnimator("rest", overlays={"top": Overlay(["target"])})
    hero = esper.create_entity(anim, made.clips)
    anim.overlay("top").play("lift")
    system.process(0.1)
    assert place(anim, "hand") == near(50 + 30j)
    anim.overlay("top").strength = 0.5
    assert place(anim, "hand") == near(50 + 15j)
    esper.delete_entity(hero, immediate=True)
    assert Batch().spawn(3, made.clips, play="rest").bones("hand")[:, 1, 2] == near(np.zeros(3))


def test_a_batch_aims_each_member_and_lets_go():
    crowd, system = Batch().spawn(3, (made := arm()).clips, position=[(0, 0), (100, 0), (0, 100)]), AnimationSystem()
    late = esper.create_entity(waiting := SkeletonAnimator(), Transform())
    crowd.add(late).aim("target", [(0, 40), (130, 30), (-40, 100), (0, -30)])
    esper.add_component(late, made.clips)
    system.process(0)
    assert crowd.bones("hand")[..., 2] == near(np.array([(0, 40), (30, 30), (-40, 0), (0, -30)]))
    assert place(waiting, "hand") == near(-30j)
    crowd[2:].aim("target", None)
    crowd[:1].aim("target", (0, 45))
    assert place(waiting, "hand") == near(50)
    assert crowd.bones("hand")[..., 2] == near(np.array([(0, 45), (30, 30), (50, 0), (50, 0)]))
    with pytest.raises(AnimationError, match='did you mean "target"'):
        crowd.aim("taget", (0, 0))
