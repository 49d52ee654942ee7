"""Faults that the comparison with the scalar model found, each with its right value."""

import pygame
import pytest

from ecs_anim import AnimationGraph, Clip, Clips, SpriteAnimator, Transition


def bound(clips, graph=None, **options):
    anim = SpriteAnimator(**options)
    anim.bind(Clips(clips), graph)
    return anim


def kinds_and_names(events):
    return [(event.kind, event.name) for event in events]


def test_the_first_read_of_a_region_may_grow_the_table_of_pictures():
    anim = bound({"a": Clip([pygame.Surface((3, 2))], sequence=[0] * 20_000)}, play="a")
    assert anim.region.size == (3, 2)


def test_play_after_ends_a_looping_action_that_has_no_base():
    anim = bound({"stun": Clip(4, markers={"last": 3})})
    anim.play("stun", force=True, loop=True).play_after("stun", "last").step(0.1)
    assert (anim.frame, anim.time, anim.progress, anim.finished, anim.loop) == (3, 0.5, 1.0, True, False)


def test_turning_under_an_action_revives_the_finished_base():
    anim = bound({"door": Clip(3, fps=10, loop=False), "shake": Clip(1, fps=10)}, play="door")
    anim.step(1)
    anim.play_once("shake").step(0.05)
    anim.speed = -1
    anim.step(0.1)
    assert (anim.current, anim.frame, anim.finished) == ("door", 2, False)


def test_reset_forgets_the_direction_of_an_animator_made_with_speed_0():
    anim = bound({"a": Clip(5)}, play="a", speed=0)
    anim.speed = -1
    anim.step(0.1)
    anim.reset().step(0.1)
    assert anim.frame == 0


@pytest.mark.parametrize(("verb", "marker"), [("resume_at", "air"), ("play_after", "crouch")])
def test_a_start_in_mid_clip_fires_its_marker_though_no_clip_opens_with_one(verb, marker):
    anim = bound({"jump": Clip(5, markers={"crouch": 1, "air": 2})})
    getattr(anim, verb)("jump", marker)
    assert kinds_and_names(anim.step(0)) == [("enter", "jump"), ("marker", "air")]


def test_an_action_cut_short_fades_from_the_frame_that_showed():
    anim = bound({"idle": Clip(1), "jump": Clip(5, markers={"land": 4})}, AnimationGraph(fade=3))
    anim.play_once("jump").step(0)
    anim.play_after("jump", "land").step(0.05)
    assert (anim.current, anim.fade.source, anim.fade.frame) == ("idle", "jump", 0)


def test_the_first_fade_ever_ignores_a_seek_earlier_in_its_step():
    anim = bound({"idle": Clip(4), "run": Clip(4)}, play="idle")
    anim.step(0)
    anim.seek(frame=2).queue("idle").play_once("run", fade=1).step(0)
    assert (anim.fade.source, anim.fade.frame) == ("idle", 0)


@pytest.mark.parametrize("sync", [False, True])
def test_a_chain_that_would_enter_a_state_twice_waits_whether_or_not_another_transition_has_sync(sync):
    transitions = [
        Transition("run", "walk", when="calm"),
        Transition("walk", "run", exit_time=3, sync=sync),
        Transition("walk", "walk", trigger="trip", restart=True),
    ]
    graph = AnimationGraph(params={"calm": True}, triggers={"trip": 0.25}, transitions=transitions)
    anim = bound({"run": Clip(4), "walk": Clip(4)}, graph).trigger("trip")
    assert kinds_and_names(anim.step(0)) == [("enter", "walk")]
    assert kinds_and_names(anim.step(0)) == [("exit", "walk"), ("enter", "walk")]
