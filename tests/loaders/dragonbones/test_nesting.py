import numpy as np
import pytest

from ecs_anim import AssetError, load_skeleton
from ecs_anim.limits import MAX_ARMATURE_NESTING, MAX_NESTED_ARMATURES
from tests.loaders.dragonbones.files import armature, at, place, slide, write

GUN = {"name": "gun", "type": "armature", "transform": {"y": 3}}
SPIN = {"name": "spin", "duration": 4, "playTimes": 0, "bone": slide(4, 4), "frame": [{}, {"event": "click"}]}
FIRE = {"name": "fire", "duration": 2, "bone": slide(-8, 2)}


def armed(folder, gun=None, **animation):
    hero = armature(displays=[GUN, {"name": "red"}], animations=[{"name": "go", **animation}])
    return write(folder, hero, gun or armature("gun", animations=[SPIN, FIRE]))


def played(skeleton, seconds, steps=None):
    anim, steps = at(skeleton, 0), steps or round(seconds * 20)
    for _ in range(steps):
        anim.step(seconds / steps)
    return anim


def test_a_child_loops_under_its_slot_and_fires_its_events(tmp_path):
    skeleton = load_skeleton(armed(tmp_path, bone=slide(100)))
    assert (skeleton.slots, [*skeleton.clips]) == (("hand", "hand/hand"), ["go", "hand/spin", "hand/fire"])
    assert place(at(skeleton, 0.5), "hand/arm") == [10 + 50 + 10 + 1, 3]
    heard = [(event.name, event.overlay) for event in at(skeleton, 0).step(0.3) if event.kind == "marker"]
    assert heard == [("click", "hand")]
    assert place(at(skeleton, 0.1, "hand/fire"), "hand/arm") == [16, 3]


def test_a_cue_cuts_in_and_a_child_starts_again_when_it_is_shown_again(tmp_path):
    keys = [{"duration": 2}, {"duration": 4, "actions": [{"gotoAndPlay": "fire"}]}, {"value": 1}, {}]
    skeleton = load_skeleton(armed(tmp_path, slot=[{"name": "hand", "displayFrame": keys}]))
    assert [place(played(skeleton, time), "hand/arm")[0] for time in (0.1, 0.3, 0.5, 0.8)] == [21, 16, 12, 21]
    drawn = [[part.slot for part in at(skeleton, time).parts()] for time in (0.3, 0.65, 0.8)]
    assert drawn == [["hand/hand"], ["hand"], ["hand/hand"]]


def test_what_a_nested_bone_does_not_inherit_it_takes_from_its_own_armature(tmp_path):
    loose = {"name": "arm", "parent": "root", "inheritRotation": False, "inheritScale": False, "transform": {"x": 10}}
    gun = armature("gun", bone=[{"name": "root", "transform": {"skX": 90, "skY": 90, "scX": 3}}, loose])
    turn = [{"name": "arm", "rotateFrame": [{"rotate": 90}], "scaleFrame": [{"x": 2, "y": 2}]}]
    anim = at(load_skeleton(armed(tmp_path, gun, bone=turn)), 0)
    assert anim.bone("hand/arm") == pytest.approx(np.array([[0, -2, 10 - 2 * 33], [2, 0, 0]]), abs=1e-4)


def test_a_slot_fades_the_armature_that_it_shows(tmp_path):
    faded = [{"name": "hand", "colorFrame": [{"duration": 10, "tweenEasing": 0}, {"value": {"aM": 50}}]}]
    path = armed(tmp_path, armature("gun", animations=[{"slot": faded}]), slot=faded)
    assert [at(load_skeleton(path), time).parts()[0].color[3] for time in (0, 0.5, 1)] == [1, 0.75**2, 0.25]


def test_nested_draw_order_is_refused_unless_ignored(tmp_path):
    path = armed(tmp_path, armature("gun", animations=[{"zOrder": {"frame": [{}]}}]))
    with pytest.raises(AssetError, match=r'ignore=\["nested draw order"\]'):
        load_skeleton(path)
    assert "hand/arm" in load_skeleton(path, ignore=["nested draw order"]).bones


def test_endless_and_deep_nesting_are_refused(tmp_path):
    with pytest.raises(AssetError, match='"gun" is nested in itself'):
        load_skeleton(armed(tmp_path, armature("gun", [GUN])))
    chain = [armature(str(depth), [GUN | {"name": str(depth + 1)}]) for depth in range(MAX_ARMATURE_NESTING + 2)]
    with pytest.raises(AssetError, match="nested more than 16 deep"):
        load_skeleton(write(tmp_path, *chain))


def test_where_a_child_would_go_on_its_marker_names_a_clip_of_the_whole(tmp_path):
    fire = FIRE | {"frame": [{}, {"action": "spin"}]}
    skeleton = load_skeleton(armed(tmp_path, armature("gun", animations=[SPIN, fire])))
    assert [*skeleton.clips["hand/fire"].markers] == ["play:hand/spin"]
    assert [*skeleton.clips["hand/spin"].markers] == ["click"]


def test_a_child_plays_on_while_its_parent_holds_a_pose(tmp_path):
    skeleton = load_skeleton(armed(tmp_path, duration=0))
    assert skeleton.clips["go"].duration == 1
    assert [place(at(skeleton, time), "hand/arm")[0] for time in (0, 0.1, 0.7)] == pytest.approx([20, 21, 23])


@pytest.mark.parametrize(("attachment", "drawn"), [(None, []), ("red", ["hand"])])
def test_what_is_shown_in_a_slot_takes_the_place_of_its_armature(tmp_path, attachment, drawn):
    anim = at(load_skeleton(armed(tmp_path)), 0).show("hand", attachment)
    assert [part.slot for part in anim.parts()] == drawn
    assert [part.slot for part in anim.show("hand").parts()] == ["hand/hand"]


def test_a_nested_armature_may_be_in_any_skin(tmp_path):
    hero = armature(displays=[{"name": "red"}])
    hero["skin"].append({"name": "armed", "slot": [{"name": "hand", "display": [GUN]}]})
    anim = at(load_skeleton(write(tmp_path, hero, armature("gun", animations=[SPIN]))), 0.1)
    assert ([part.slot for part in anim.parts()], anim.overlay("hand").current) == (["hand"], None)
    anim.skin = "armed"
    anim.step(0.1)
    assert ([part.slot for part in anim.parts()], place(anim, "hand/arm")) == (["hand/hand"], [21, 3])


def test_an_action_that_names_no_animation_is_only_a_flaw(tmp_path, caplog):
    keys = [{"actions": [{"gotoAndPlay": "fier"}]}]
    skeleton = load_skeleton(armed(tmp_path, slot=[{"name": "hand", "displayFrame": keys}]))
    assert 'did you mean "fire"' in caplog.text
    assert at(skeleton, 0.1).overlay("hand").current == "hand/spin"


def test_armatures_that_never_move_cost_no_playhead_and_those_that_do_have_a_limit(tmp_path):
    def loaded(count, animations):
        hero = armature(displays=[GUN | {"name": f"gun{number}", "path": "gun"} for number in range(count)])
        return load_skeleton(write(tmp_path, hero, armature("gun", animations=animations)))

    assert at(loaded(MAX_NESTED_ARMATURES + 1, [{"name": "idle"}]), 0).overlays == {}
    assert len(at(loaded(MAX_NESTED_ARMATURES, [SPIN]), 0).overlays) == MAX_NESTED_ARMATURES
    with pytest.raises(AssetError, match=f"at most {MAX_NESTED_ARMATURES} nested"):
        loaded(MAX_NESTED_ARMATURES + 1, [SPIN])
