"""Nested armatures play in their own time. The gun's bone is at x = 20, and `spin` moves it 10 pixels a second."""

import copy
import json

import esper
import numpy as np
import pytest

from ecs_anim import (
    AnimationError,
    AnimationGraph,
    AnimationSystem,
    Batch,
    Clips,
    Overlay,
    SkeletonAnimator,
    Transition,
    bake,
    load_skeleton,
)
from tests.loaders.dragonbones.files import armature, at, place, slide, write

GUN, BOW = ({"name": name, "type": "armature"} for name in ("gun", "bow"))
SPIN = {"name": "spin", "duration": 7, "playTimes": 0, "bone": slide(7, 7), "frame": [{}, {"event": "click"}]}
FIRE = {"name": "fire", "duration": 4, "bone": slide(-8, 4), "frame": [{"event": "bang"}]}
WALK, RUN = ({"name": name, "duration": 2, "playTimes": 0} for name in ("walk", "run"))


def showing(*keys, **more):
    return {"name": "act", "playTimes": 0, "slot": [{"name": "hand", "displayFrame": list(keys)}], **more}


CUED = showing({"duration": 3}, {"actions": [{"gotoAndPlay": "fire"}]})
BLINKING = showing({"duration": 2}, {"duration": 3, "value": -1}, {})


def armed(folder, *animations, gun=(SPIN, FIRE)):
    hero = armature(displays=[GUN, BOW], animations=[*animations, WALK, RUN])
    return write(folder, hero, armature("gun", animations=gun), armature("bow", animations=[SPIN]))


def x(anim, bone="hand/arm"):
    return round(place(anim, bone)[0], 2)


def markers(events):
    return [(event.name, event.overlay) for event in events if event.kind == "marker"]


def test_it_plays_on_through_the_laps_and_the_clips_of_its_host(tmp_path):
    anim = at(load_skeleton(armed(tmp_path)), 0.3)
    assert x(anim) == 23
    anim.play("run", fade=0.2).step(0.1)
    assert x(anim) == 24
    assert markers(anim.pause().step(0.5)) == [("click", "hand")]
    assert x(anim) == 22
    anim.hold(1).step(0.5)
    assert x(anim) == 22


@pytest.mark.parametrize("speed", [1, 2])
@pytest.mark.parametrize("animation", [CUED, BLINKING], ids=["cued", "blinking"])
def test_the_frame_rate_changes_neither_its_pose_nor_its_events(tmp_path, animation, speed):
    skeleton, ends = load_skeleton(armed(tmp_path, animation)), []
    for steps in 11, 23, 99, 200:
        anim = SkeletonAnimator(speed=speed, play="act").bind(skeleton.clips)
        heard = [name for _ in range(steps) for name, _ in markers(anim.step(1.57 / speed / steps))]
        ends.append((x(anim), heard.count("bang")))
    since = (0.27 if animation is CUED else 0.07) / speed
    assert ends == [(round(20 - 20 * since, 2), 2) if animation is CUED else (round(20 + 10 * since, 2), 0)] * 4


@pytest.mark.parametrize("steps", [7, 50])
@pytest.mark.parametrize(
    ("animation", "options", "speed", "seconds", "shown_for"),
    [
        (showing({}, duration=0), {}, 1, 0.35, 0.35),
        (BLINKING, {}, -1, 0.93, 0.13),
        (BLINKING, {"ping_pong": True}, 1, 1.93, 0.13),
    ],
    ids=["a still pose", "backwards", "on the way back"],
)
def test_it_starts_at_its_key_however_its_host_plays(tmp_path, animation, options, speed, seconds, shown_for, steps):
    anim = SkeletonAnimator("act", speed=speed).bind(
        load_skeleton(armed(tmp_path, animation)).clips.replace(act=options)
    )
    for _ in range(steps):
        anim.step(seconds / steps)
    assert anim.overlay("hand").time == pytest.approx(shown_for, abs=1e-5)


def within(folder, *animations):
    """The gun, which plays these, has a bow."""
    gun, bow = armature("gun", [BOW], animations), armature("bow", animations=[FIRE])
    return load_skeleton(write(folder, armature(displays=[GUN], animations=[BLINKING]), gun, bow))


def test_one_within_another_starts_with_it(tmp_path):
    anim = at(within(tmp_path, SPIN), 0.4)
    anim.step(0.15)
    assert [anim.overlay(name).time for name in ("hand", "hand/hand")] == pytest.approx([0.05, 0.05])


def test_one_that_its_host_hides_from_the_start_sends_no_events(tmp_path):
    anim = SkeletonAnimator("act").bind(within(tmp_path, showing({"value": -1})).clips)
    assert {event.overlay for event in anim.step(0.1)} == {None, "hand"}


def test_an_inner_ones_clip_shows_on_the_body_though_its_host_would_hide_it(tmp_path):
    anim = at(within(tmp_path, showing({"value": -1})), 0.1, "hand/hand/fire")
    assert ([part.slot for part in anim.parts()], x(anim, "hand/hand/arm")) == (["hand/hand/hand"], 28)


@pytest.mark.parametrize("steps", [1, 2, 11])
def test_a_cue_counts_from_its_moment_though_its_clip_is_over_within_the_step(tmp_path, steps):
    anim = at(load_skeleton(armed(tmp_path, CUED | {"duration": 4})), 0.77, "walk").play_once("act")
    for _ in range(steps):
        anim.step(0.55 / steps)
    assert anim.overlay("hand").time == pytest.approx(0.25)


def test_a_hidden_one_sends_no_events(tmp_path):
    anim = at(load_skeleton(armed(tmp_path, showing({"value": -1}))), 0)
    assert (markers(anim.step(3)), anim.overlay("hand").current, anim.parts()) == ([], None, [])


def test_show_brings_in_another_which_starts_then(tmp_path):
    anim = at(load_skeleton(armed(tmp_path)), 0.35)
    anim.show("hand", "bow").step(0.1)
    assert [part.slot for part in anim.parts()] == ["hand_2/hand"]
    assert (x(anim, "hand_2/arm"), anim.overlay("hand").current) == (21, None)


def test_it_goes_along_with_a_clip_of_its_hosts_name_unless_it_is_playing_that(tmp_path):
    anim = at(load_skeleton(armed(tmp_path, gun=[FIRE, SPIN | {"name": "run"}])), 0.1)
    assert anim.overlay("hand").current == "hand/fire"
    anim.play("run").step(0.1)
    anim.play("run", restart=True).step(0.1)
    assert (anim.overlay("hand").current, x(anim)) == ("hand/run", 22)


def test_it_goes_on_to_the_clip_that_its_own_action_names(tmp_path):
    fire = FIRE | {"frame": [{"duration": 2}, {"action": "spin"}]}
    anim = at(load_skeleton(armed(tmp_path, gun=[fire, SPIN])), 0.5)
    assert (anim.overlay("hand").current, x(anim)) == ("hand/spin", 23)


def test_clips_that_start_each_other_at_once_do_not_hang_the_step(tmp_path):
    gun = [SPIN | {"frame": [{"action": "fire"}]}, FIRE | {"frame": [{"action": "spin"}]}]
    assert at(load_skeleton(armed(tmp_path, gun=gun)), 0.1).overlay("hand").current in ("hand/spin", "hand/fire")


def test_a_cue_goes_on_to_an_armature_within_an_armature_in_the_same_step(tmp_path):
    gun = armature("gun", [BOW], [SPIN, showing({}, {"actions": [{"gotoAndPlay": "fire"}]}, name="fire")])
    path = write(tmp_path, armature(displays=[GUN], animations=[CUED]), gun, armature("bow", animations=[SPIN, FIRE]))
    anim = at(load_skeleton(path), 0.5)
    assert x(anim, "hand/hand/arm") == 30 - 2  # the cue of the hero at 0.3, and that of the gun 0.1 later


def test_a_game_plays_its_clips_and_an_action_outlasts_a_cue(tmp_path):
    anim = at(load_skeleton(armed(tmp_path, CUED)), 0.1)
    anim.overlay("hand").play_once("hand/spin")
    anim.step(0.4)
    assert x(anim) == 24


def test_a_games_overlay_leaves_it_alone_and_may_cue_it(tmp_path):
    anim = SkeletonAnimator("walk", overlays={"upper": Overlay("arm")}).bind(load_skeleton(armed(tmp_path, CUED)).clips)
    anim.overlay("upper").play("act")
    anim.step(0.2)
    assert x(anim) == 22
    anim.step(0.2)
    assert x(anim) == 18


def test_a_games_overlay_of_its_name_gives_it_a_graph(tmp_path):
    shoot = Transition("hand/spin", "hand/fire", trigger="shoot")
    graph = AnimationGraph(triggers=["shoot"], transitions=[shoot], initial="hand/spin")
    anim = SkeletonAnimator("walk", overlays={"hand": Overlay("hand/", graph)})
    anim.bind(load_skeleton(armed(tmp_path)).clips).step(0.3)
    anim.trigger("shoot").step(0.1)
    assert (x(anim), [*anim.overlays]) == (18, ["hand", "hand_2"])


def test_it_plays_though_the_game_has_left_its_clips_out(tmp_path):
    anim = SkeletonAnimator("go").bind(Clips({"go": load_skeleton(armed(tmp_path)).clips["walk"]}))
    anim.step(0.3)
    assert x(anim) == 23


def test_its_overlay_is_there_once_the_animator_is_on_an_entity(tmp_path):
    anim = SkeletonAnimator("walk")
    with pytest.raises(AnimationError, match="once it is on an entity"):
        anim.overlay("hand")
    esper.create_entity(load_skeleton(armed(tmp_path)).clips, anim)
    heard = []
    anim.overlay("hand").on_marker("click", heard.append)
    AnimationSystem().process(0.2)
    assert len(heard) == 1


def test_a_spawned_crowd_is_cued_each_at_its_own_moment(tmp_path):
    crowd = Batch().spawn(3, load_skeleton(armed(tmp_path, CUED)).clips, play="act")
    crowd.seek(np.array([0, 0.15, 0.25]))
    AnimationSystem().process(0.2)
    assert crowd.bones("hand/arm")[:, 0, 2].round(2).tolist() == [22, 19, 17]
    assert [*crowd.overlay("hand").currents()] == ["hand/spin", "hand/fire", "hand/fire"]


def test_it_comes_and_goes_with_the_skeleton(tmp_path):
    nested, plain = load_skeleton(armed(tmp_path)), load_skeleton(write(tmp_path, armature(animations=[WALK])))
    anim, system = SkeletonAnimator("walk", overlays={"upper": Overlay("arm")}), AnimationSystem()
    entity = esper.create_entity(plain.clips, anim)
    for skeleton, names in (
        (nested, ["upper", "hand", "hand_2"]),
        (plain, ["upper"]),
        (nested, ["upper", "hand", "hand_2"]),
    ):
        esper.add_component(entity, skeleton.clips)
        system.process(0.3)
        assert [*anim.overlays] == names
    assert x(anim) == 23


@pytest.mark.parametrize("way", ["copy", "json", "json with overlays"])
def test_copies_and_saved_state_carry_on(tmp_path, way):
    skeleton = load_skeleton(armed(tmp_path, CUED))
    anim = at(skeleton, 0.4)
    given = {"overlays": {"upper": Overlay("arm")}} if "overlays" in way else {}
    saved = json.loads(json.dumps(anim.to_json()))
    twin = copy.copy(anim) if way == "copy" else SkeletonAnimator.from_json(saved, **given).bind(skeleton.clips)
    twin.step(0.1)
    assert x(twin) == 16


def test_snapshots_and_a_crowds_saved_state_hold_it(tmp_path):
    crowd, system = Batch().spawn(2, load_skeleton(armed(tmp_path, CUED)).clips, play="act"), AnimationSystem()
    system.process(0.4)
    snapshot, saved = system.snapshot(), crowd.to_json()
    for go_back in lambda: system.restore(snapshot), lambda: crowd.load_json(saved):
        system.process(0.85)
        go_back()
        system.process(0.1)
        assert crowd.bones("hand/arm")[:, 0, 2].round(2).tolist() == [16, 16]


def test_baked_frames_show_it(tmp_path):
    sheet = bake(load_skeleton(armed(tmp_path, CUED)), clips="act", fps=10, antialias=False)
    middles = [frame.surface().get_bounding_rect(128).centerx - frame.pivot[0] for frame in sheet.frames]
    assert middles[:7] == [20, 21, 22, 20, 18, 16, 14]
