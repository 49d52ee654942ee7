"""Saved state from earlier releases, from changed clips, and damaged."""

import json
import math
import random
from pathlib import Path

import esper
import pytest

from ecs_anim import AnimationError, AnimationGraph, AnimationSystem, Clips, SpriteAnimator, State, Transition
from tests.damage import altered, fuzz
from tests.playback.harness import CLIPS, alone, said, spawn

# Never rewrite this file: players have such saves, and every release must open them.
VERSION_1 = Path(__file__).parent / "saves" / "version_1.json"
GRAPH = AnimationGraph(
    params={"speed": 0.0, "armed": True},
    triggers={"attack": 0.5, "wave": 0},
    states={"move": State(blend="speed", clips={"walk": 1, "run": 4})},
    transitions=[
        Transition("idle", "attack", trigger="attack"),
        Transition("idle", "walk", trigger="wave", fade=1),
        Transition("attack", "idle", finished=True),
    ],
)
NAMES = ["walk", "move", "attack", "charge", "hit", "fire", "once", "terminal", ["run"], {"attack": 1}]


def version_1():
    return json.loads(VERSION_1.read_text(encoding="utf-8"))


def loaded(data, clips=CLIPS, graph=GRAPH):
    return SpriteAnimator.from_json(data).bind(clips, graph)


@pytest.mark.parametrize(
    ("name", "shown", "events"),
    [
        ("fading", ("move", "run", 4, 0.2), "loop:move marker:step marker:step"),
        ("queued", ("run", "run", 4, 1), "complete:run exit:run enter:attack marker:hit"),
        ("last lap", ("charge", "charge", 3, 1), "marker:fire complete:charge exit:charge enter:attack"),
        ("held", ("attack", "attack", 0, 1), "marker:hit"),
        ("backwards", ("walk", "walk", 2, 1), "marker:step loop:walk"),
        ("dead", ("attack", "attack", 2, 1), ""),
        ("stopped", (None, "walk", 0, 1), ""),
        ("just asked", ("run", "run", 0, 1), "exit:idle enter:run marker:step marker:step loop:run marker:step"),
        ("just moved", ("idle", "idle", 3, 1), "exit:idle enter:walk marker:step marker:step"),
    ],
)
def test_version_1_opens_and_carries_on(name, shown, events):
    animator = loaded(version_1()[name])
    assert (animator.current, animator.clip, animator.frame, animator.weight) == shown
    assert animator.key == name
    assert said(animator.step(0.25)) == events.split()


def test_version_1_keeps_its_values():
    saves = version_1()
    queued, held, backwards = (loaded(saves[name]) for name in ("queued", "held", "backwards"))
    assert (queued.params, queued.triggers) == ({"speed": math.inf, "armed": False}, {"attack"})
    assert (held.hold_left, held.group, backwards.speed, backwards.facing) == (0.1, "enemies", -1, 0.25)


def test_version_1_in_a_clip_that_has_become_too_short_still_completes():
    animator = loaded(version_1()["last lap"], CLIPS.replace(charge={"fps": 1000}))
    assert said(animator.step(0.001)) == ["complete:charge", "exit:charge", "enter:attack"]


def test_version_1_stays_where_a_seek_took_it_from_its_marker_stop():
    saved = version_1()["held"] | {"at_marker_stop": True, "stop_at": None}
    for frame in range(CLIPS["attack"].frame_count):
        saved["showing"] |= {"time": CLIPS["attack"].timeline.starts[frame] + 1000}
        animator = loaded(saved, CLIPS)
        assert (animator.frame, animator.paused) == (frame, True)


PATCHES = {
    "slower": {"fps": 3},
    "faster": {"fps": 100},
    "long start": {"timing": [5, 0.1, 0.1]},
    "long end": {"timing": [0.1, 0.1, 5]},
    "more frames": {"frames": 9, "markers": {"hit": 7}},
}


def save_and_load(animator, clips, graph=None):
    return loaded(json.loads(json.dumps(animator.to_json())), clips, graph)


def swap(animator, clips, graph=None):
    return animator.bind(clips, graph)


@pytest.fixture(params=[save_and_load, swap])
def patch(request):
    return request.param


@pytest.mark.parametrize("change", PATCHES.values(), ids=PATCHES)
@pytest.mark.parametrize("seconds", [0, 0.05, 0.1, 0.15, 0.29])
def test_no_event_is_lost_or_doubled_by_a_patch(patch, change, seconds):
    animator = alone("attack")
    events = animator.step(seconds)
    events += patch(animator, CLIPS.replace(attack=change)).step(10)
    assert said(events) == ["enter:attack", "marker:hit", "complete:attack"]


@pytest.mark.parametrize("change", PATCHES.values(), ids=PATCHES)
def test_a_marker_stop_stays_on_its_marker(patch, change):
    animator = alone("idle").play_until("attack", "hit")
    animator.step(1)
    animator = patch(animator, CLIPS.replace(attack=change))
    assert (animator.paused, animator.is_at("attack", "hit")) == (True, True)
    assert "marker:hit" not in said(animator.resume().step(10))


def test_a_patch_decides_whether_the_base_loops_unless_a_request_has(patch):
    plain, asked, finished = alone("idle"), alone("attack").set_loop(True), alone("attack")
    for animator in plain, asked, finished:
        animator.step(0.35)
    assert not patch(plain, CLIPS.replace(idle={"loop": False})).loop
    assert patch(asked, CLIPS.replace(attack={"fps": 5})).loop
    assert patch(finished, CLIPS.replace(attack={"loop": True})).playing


def test_a_patched_graph_takes_over(patch):
    looping, without = alone(graph=AnimationGraph(initial="walk")), alone()
    graph = AnimationGraph(initial="run", transitions=[Transition("walk", "idle", finished=True)])
    for animator, then in (looping, "idle"), (without, "run"):
        animator.step(0.1)
        patched = patch(animator, CLIPS, graph)
        patched.step(0.5)
        assert patched.state == then
        patched.reset().step(0)
        assert patched.state == "run"


def test_a_first_state_that_has_gone_costs_no_save():
    animator = alone("run").play("idle")
    animator.step(0.1)
    assert save_and_load(animator, Clips({"idle": CLIPS["idle"]})).frame == 1


def test_root_motion_goes_on_as_it_would_have():
    stride = {"tracks": {"root_motion": {0: (0, 0), 0.2: (20, 0)}}}
    clips, graph = CLIPS.replace(walk=stride, attack=stride), AnimationGraph(fade=1)
    animator = alone("walk", graph, clips)
    animator.step(0.01)
    animator.play_once("attack").step(0.31)  # it is over within the step, so the fade is from the walk
    other = save_and_load(animator, clips, graph)
    for _ in range(3):
        assert other.root_motion == pytest.approx(animator.root_motion)
        other.step(0.05), animator.step(0.05)


def test_root_motion_goes_on_in_a_fade_that_was_only_asked_for():
    clips = CLIPS.replace(walk={"duration": 1, "tracks": {"root_motion": {0: (0, 0), 1: (100, 0)}}})
    animator = alone("walk", clips=clips)
    animator.step(0.01)
    animator.play_once("attack", fade=0.01).step(1)  # so the last fade followed an action's end
    other = save_and_load(animator.play("idle", fade=1), clips)
    other.step(0.1), animator.step(0.1)
    assert other.root_motion == animator.root_motion == pytest.approx((9.5, 0))


def test_a_finished_clip_that_has_become_longer_stays_finished():
    animator = alone("attack")
    animator.step(1)
    animator = loaded(animator.to_json(), CLIPS.replace(attack={"fps": 1}), None)
    assert (said(animator.step(5)), animator.finished, animator.frame) == ([], True, 2)


def test_a_loop_that_has_run_for_ages_can_be_saved():
    graph = AnimationGraph(states={"idle": State(speed=1000)})
    animator = alone(graph=graph, speed=1000)
    animator.step(86_400)
    assert "loop:idle" in said(loaded(animator.to_json(), graph=graph).step(1))


def test_a_lost_state_is_named_with_its_entity_and_harms_no_other():
    other, system = spawn("idle"), AnimationSystem()
    without_run = Clips({name: clip for name, clip in CLIPS.items() if name != "run"})
    esper.create_entity(without_run, SpriteAnimator.from_json(alone("run").reset().to_json()))
    with pytest.raises(AnimationError, match=r'entity 2: .*no clip "run"'):
        system.process(0.1)
    system.process(0.1)
    assert other.frame == 2


def is_sound(animator):
    SpriteAnimator.from_json(json.loads(json.dumps(animator.to_json(), allow_nan=False)))
    in_range = 0 <= animator.progress <= 1 and 0 <= animator.weight <= 1 and 0 <= animator.time < math.inf
    return in_range and 0 <= animator.frame < CLIPS[animator.clip].frame_count and animator.explain()


def test_damaged_state_gives_an_animator_or_an_error():
    dice = random.Random(0)

    def use(data):
        esper.clear_database()
        system, bystander = AnimationSystem(), spawn("walk", GRAPH)
        animator = SpriteAnimator.from_json(data)
        esper.create_entity(CLIPS, GRAPH, animator)
        system.process(0)
        try:
            for dt in (0.1, 86_400, 0.1):
                system.process(dt)
                assert not animator.bound or is_sound(animator)
                dice.choice([animator.resume, animator.release, animator.finish_lap])()
        except AnimationError as error:
            raise AssertionError("it opened, and failed later") from error
        assert (bystander.frame, bystander.time) == (2, 86_400.2)

    saves = [*version_1().values(), *(loaded(saved).to_json() for saved in version_1().values())]
    fuzz(altered(saves, 400, NAMES), use, AnimationError)


def test_a_save_with_the_most_laps_can_be_saved_again():
    animator = loaded(version_1()["just asked"] | {"earlier_laps": 2**53})
    animator.step(1000)
    animator.finish_lap().step(0)
    assert loaded(animator.to_json()).frame == animator.frame
