"""Tweens with callbacks, setters and restores that act on other tweens."""

from dataclasses import dataclass
from types import SimpleNamespace

import esper
import pytest

from ecs_anim import AnimationError, AnimationSystem, tween
from tests.components.test_tween import spawned, step

in_any_steps = pytest.mark.parametrize("steps", [1, 8])


@in_any_steps
@pytest.mark.parametrize("immediate", [True, False])
def test_a_tween_whose_entity_an_earlier_callback_deleted_does_not_complete(steps, immediate):
    (first, _), (second, _), heard = spawned(), spawned(), []
    tween(first, 0.25, x=1).on_complete(lambda: esper.delete_entity(second, immediate))
    tween(second, 0.5, x=1).on_complete(lambda: heard.append("late"))
    step(1 / steps, steps)
    assert heard == []


@in_any_steps
def test_a_despawn_drops_the_completions_after_it_and_no_others(steps):
    (entity, _), heard = spawned(), []
    tween(entity, 0.25, x=1, despawn=True).on_complete(lambda: heard.append("own"))
    tween(entity, 0.25, y=1).on_complete(lambda: heard.append("as soon"))
    tween(entity, 0.5, z=1).on_complete(lambda: heard.append("late"))
    step(1 / steps, steps)
    assert heard == ["own", "as soon"]


@in_any_steps
def test_a_cancel_from_an_earlier_callback_drops_on_complete_and_despawn(steps):
    (first, _), (second, _), heard = spawned(), spawned(), []
    later = tween(second, 0.5, x=1, despawn=True).on_complete(lambda: heard.append("late"))
    sooner = tween(first, 0.25, x=1, despawn=True)
    sooner.on_complete(later.cancel).on_complete(sooner.cancel)
    step(1 / steps, steps)
    assert (heard, esper.entity_exists(first), esper.entity_exists(second)) == ([], False, True)


@in_any_steps
def test_a_finish_from_a_callback_despawns_no_other_entity_early(steps):
    (first, _), (second, _), heard = spawned(), spawned(), []
    tween(first, 0.25, x=1).on_complete(tween(first, 9, y=1).finish)
    tween(second, 0.5, x=1, despawn=True).on_complete(lambda: heard.append(esper.entity_exists(second)))
    step(1 / steps, steps)
    assert (heard, esper.entity_exists(second)) == ([True], False)


def test_a_leg_and_a_callback_that_a_restore_undid_can_be_added_again():
    system, (entity, place), heard = AnimationSystem(), spawned(), []
    moving = tween(entity, 1, x=4)
    snapshot = system.snapshot()
    for _ in range(2):
        system.restore(snapshot)
        moving.then(1, y=4, relative=True).on_complete(lambda: heard.append("done"))
        system.process(0.5)
    system.process(2)
    assert (place.x, place.y, heard) == (4, 4, ["done"])


def test_a_setter_may_start_a_tween():
    entity, place = spawned()

    class Dial:
        value = property(lambda _: 0, lambda _, value: tween(entity, 0, x=value))

    tween(Dial(), 1, value=4)
    step(0.5)
    assert place.x == 2


def test_an_ease_need_not_be_hashable():
    @dataclass
    class Power:
        exponent: int

        def __call__(self, times):
            return times**self.exponent

    entity, place = spawned()
    tween(entity, 1, Power(2), x=4)
    step(0.5)
    assert place.x == 1


@pytest.mark.parametrize(
    ("name", "goal"), [("color", None), ("color", 0.5), ("scale", [[1], [1, 2]]), ("outline", None)]
)
def test_a_goal_of_the_wrong_kind_is_named(name, goal):
    with pytest.raises(AnimationError, match=name):
        tween(SimpleNamespace(color=(0, 0, 0)) if name == "color" else spawned()[0], 1, **{name: goal})


@in_any_steps
def test_a_leg_in_another_group_begins_when_the_one_before_it_ends(steps):
    (entity, place), system = spawned(), AnimationSystem()
    system.group("slow").speed, place.x, place.y, place.z = 0.5, 0, 0, 0
    tween(entity, 0.25, x=1).then(0.25, y=1, group="slow").then(1, z=1, group="ui")
    step(0.5 / steps, steps)
    assert (place.x, place.y, place.z) == (1, 0.5, 0)
    step(0.5 / steps, steps)
    assert (place.y, place.z) == (1, 0.25)


def test_a_tween_whose_end_a_callbacks_restore_undid_completes_at_its_new_moment():
    (first, _), (second, _), system, heard = spawned(), spawned(), AnimationSystem(), []
    tween(first, 0.5, x=1).on_complete(lambda: heard.append("sooner"))
    tween(second, 0.75, x=1).on_complete(lambda: heard.append("later"))
    snapshot = system.snapshot()
    tween(SimpleNamespace(x=0), 0.25, x=1).on_complete(lambda: system.restore(snapshot))
    system.process(0.5)
    system.process(1)
    assert heard == ["sooner", "later"]
