"""Transitions that take no time and lead round in a circle are followed once, at any frame rate."""

import json

import pytest

from ecs_anim import AnimationGraph, SpriteAnimator, Transition
from tests.harness import advance, alone
from tests.playback.test_timed_transitions import CLIPS, playing

in_any_steps = pytest.mark.parametrize("steps", [1, 7, 60])


def entered(anim, seconds, steps):
    return [event.name for _ in range(steps) for event in anim.step(seconds / steps) if event.kind == "enter"]


@in_any_steps
def test_a_cycle_is_followed_once_and_its_last_state_plays_on(steps):
    anim = playing(*[Transition(*pair, when="go") for pair in ("ab", "bc", "cb")], params={"go": False})
    assert entered(anim.set("go", True), 0.35, steps) == ["c"]
    assert (anim.frame, anim.time) == (3, pytest.approx(0.35))
    assert 'c -> b: holds, but is not taken while it leads round a cycle to "c"' in anim.explain()


@in_any_steps
def test_a_restart_on_a_param_happens_once_each_time_that_it_comes_to_hold(steps):
    anim = playing(Transition("a", "a", when="hurt", restart=True), params={"hurt": False, "other": 0})
    for _ in range(2):
        assert entered(anim.set("hurt", True), 0.35, steps) == ["a"]
        assert entered(anim.set("other", 1), 0.7, steps) == []
        assert entered(anim.set("hurt", False), 0.35, steps) == []
        assert anim.time == pytest.approx(1.4)


@in_any_steps
@pytest.mark.parametrize(
    ("pairs", "names"), [(["aa"], ["a"]), (["ab", "ba"], ["b", "a"]), (["ab", "bc", "cb"], ["b", "c"])]
)
def test_sync_past_an_exit_time_enters_no_state_twice(pairs, names, steps):
    anim = playing(*[Transition(*pair, exit_time=0.5, sync=True, restart=True) for pair in pairs])
    assert entered(anim, 0.7, steps) == names
    assert (anim.current, anim.time) == (names[-1], pytest.approx(0.7))


@in_any_steps
@pytest.mark.parametrize("wait", [{"finished": True}, {"finished": True, "sync": True}, {"exit_time": 1}])
@pytest.mark.parametrize("by_way_of", "ab")
def test_a_round_that_takes_time_goes_on_beside_one_that_takes_none(wait, by_way_of, steps):
    anim = playing(Transition("a", by_way_of, restart=True, **wait), Transition("*", "a", when="true", restart=True))
    assert entered(anim, 2.5 * CLIPS["a"].duration, steps) == ["a", "a"]
    assert anim.normalized_time == pytest.approx(0.5)


def test_saved_state_and_other_clips_do_not_send_it_round_again():
    graph = AnimationGraph(transitions=[Transition("a", "a", when="true", restart=True)])
    anim = alone(None, graph, CLIPS)
    loaded = SpriteAnimator.from_json(json.loads(json.dumps(anim.to_json()))).bind(CLIPS, graph)
    assert advance(loaded, 0.1) == []
    assert advance(anim.bind(CLIPS.replace(d=CLIPS["a"]), graph), 0.1) == []
